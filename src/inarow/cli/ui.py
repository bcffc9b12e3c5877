"""The quick way into MLflow's and Prefect's pages."""

import os
import sys
from argparse import ArgumentParser, Namespace

from inarow.support.errors import InputError
from inarow.tracking.store import tracking_uri

HOST = "127.0.0.1"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--prefect", action="store_true", help="browse flows in Prefect instead")
    parser.add_argument("--port", type=int, help="(default: 5000, or 4200 for Prefect)")


def run(given: Namespace) -> None:
    """Becomes the server, so that Ctrl-C reaches it and nothing is left behind."""
    if given.prefect:
        port, command = given.port or 4200, ["prefect", "server", "start"]
    elif (uri := tracking_uri()).startswith("http"):
        raise InputError("MLFLOW_TRACKING_URI names a server already: open that in a browser")
    else:
        # By default MLflow starts 16 processes, and takes four times as long.
        os.environ.setdefault("MLFLOW_SERVER_ENABLE_JOB_EXECUTION", "false")
        os.environ["MLFLOW_BACKEND_STORE_URI"] = uri
        port, command = given.port or 5000, ["mlflow", "ui", "--workers", "1"]
    print(f"Open http://{HOST}:{port} in a few seconds. Ctrl-C stops the server.", flush=True)
    os.execv(sys.executable, [sys.executable, "-m", *command, "--host", HOST, "--port", str(port)])
