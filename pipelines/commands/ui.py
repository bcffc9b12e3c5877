"""`inarow ui`: the quick way into MLflow's and Prefect's pages."""

import os
import socket
import subprocess
import sys
from argparse import ArgumentParser, Namespace

from inarow.support.errors import InputError

HOST = "127.0.0.1"
# A process of its own, since this one becomes the server.
OPEN_WHEN_UP = """
import socket, sys, time, webbrowser
for _ in range(300):
    if not socket.socket().connect_ex((sys.argv[1], int(sys.argv[2]))):
        sys.exit(not webbrowser.open(sys.argv[3]))
    time.sleep(0.2)
"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--prefect", action="store_true", help="browse flows in Prefect instead")
    parser.add_argument(
        "--port", type=int, help="(default: 5000, or 4200 for Prefect; if that is taken, any)"
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the page's address")


def run(given: Namespace) -> None:
    """Becomes the server, so that Ctrl-C reaches it and nothing is left behind."""
    port = _free_port(given.port, 4200 if given.prefect else 5000)
    command, page = _prefect(port) if given.prefect else _mlflow()
    address = f"http://{HOST}:{port}/{page}"
    print(f"Open {address} in a few seconds. Ctrl-C stops the server.", flush=True)
    if sys.stdout.isatty() and not given.no_browser:
        subprocess.Popen([sys.executable, "-c", OPEN_WHEN_UP, HOST, str(port), address])
    os.execv(sys.executable, [sys.executable, "-m", *command, "--host", HOST, "--port", str(port)])


def _mlflow() -> tuple[list[str], str]:
    """Its command, and the page with the runs of the board that was last worked on."""
    from inarow.tracking.store import connect, reaching_mlflow, tracking_uri

    if tracking_uri().startswith("http"):
        raise InputError("MLFLOW_TRACKING_URI names a server already: open that in a browser")
    with reaching_mlflow():
        client = connect()
        ours = [
            one.experiment_id
            for one in client.search_experiments(filter_string="name LIKE 'inarow-%'")
        ]
        newest = client.search_runs(ours, max_results=1) if ours else []
    # By default MLflow starts 16 processes, and takes four times as long.
    os.environ.setdefault("MLFLOW_SERVER_ENABLE_JOB_EXECUTION", "false")
    os.environ["MLFLOW_BACKEND_STORE_URI"] = tracking_uri()
    page = f"#/experiments/{newest[0].info.experiment_id}/runs" if newest else "#/experiments"
    # Or its menu would be the one for language models.
    return ["mlflow", "ui", "--workers", "1"], f"{page}?workflowType=machine_learning"


def _prefect(port: int) -> tuple[list[str], str]:
    from prefect.settings import get_current_settings

    from inarow_pipelines.runtime import server

    api = f"http://{HOST}:{port}/api"
    if (configured := get_current_settings().api.url) not in (None, api):
        raise InputError(f"flows report to the Prefect server at {configured}: open its page")
    server.bypass_proxies()
    server.create_database(home := server.server_home())
    # The page would call port 4200, whatever port serves it.
    own = {"PREFECT_HOME": str(home), "PREFECT_API_URL": api, "PREFECT_SERVER_UI_API_URL": "/api"}
    os.environ.update(server.database_setting(home) | own)
    return ["prefect", "server", "start"], "runs"


def _free_port(wanted: int | None, usual: int) -> int:
    """On macOS, AirPlay holds MLflow's usual one."""
    for port in [usual, 0] if wanted is None else [wanted]:
        try:
            with socket.socket() as caller:  # macOS lets us bind a port that another holds for all
                if port and not caller.connect_ex((HOST, port)):
                    raise OSError("it is in use")
            with socket.create_server((HOST, port)) as probe:
                return probe.getsockname()[1]
        except (OSError, OverflowError) as error:
            reason = error
    raise InputError(f"cannot use port {wanted}: {reason}. Choose another with --port")
