"""The quick way into MLflow's and Prefect's pages."""

import os
import sys

from inarow.errors import InputError
from inarow.tracking.store import tracking_uri

HOST = "127.0.0.1"


def serve_ui(prefect: bool, port: int | None) -> None:
    """Becomes the server, so that Ctrl-C reaches it and nothing is left behind."""
    if prefect:
        port, command = port or 4200, ["prefect", "server", "start"]
    elif (uri := tracking_uri()).startswith("http"):
        raise InputError("MLFLOW_TRACKING_URI names a server already: open that in a browser")
    else:
        # By default MLflow starts 16 processes, and takes four times as long.
        os.environ.setdefault("MLFLOW_SERVER_ENABLE_JOB_EXECUTION", "false")
        os.environ["MLFLOW_BACKEND_STORE_URI"] = uri
        port, command = port or 5000, ["mlflow", "ui", "--workers", "1"]
    print(f"Open http://{HOST}:{port} in a few seconds. Ctrl-C stops the server.", flush=True)
    os.execv(sys.executable, [sys.executable, "-m", *command, "--host", HOST, "--port", str(port)])
