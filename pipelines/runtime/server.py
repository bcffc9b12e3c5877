"""A local Prefect server, shared by the stages of one command and ending with it.

Its database is in the project, so the user's own Prefect is never opened or migrated.
"""

import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from filelock import FileLock

from inarow.support.errors import InputError
from inarow.support.files import cache_root, drafting, sqlite_url, untracked_folder
from inarow.support.processes import end_with, label_of
from inarow.support.project import project_root

HOST = "127.0.0.1"
START_SECONDS = 300
RECORDING_SECONDS = 2  # the last tasks' records wait this long at most to be written
LEAN = {
    "PREFECT_UI_ENABLED": "false",
    "PREFECT_SERVER_LOGGING_LEVEL": "ERROR",
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": "false",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "100",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_READ_BATCH_SIZE": "100",
    # Prefect rounds this down, and at 0 spins on a whole core.
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
}


def server_home() -> Path:
    """The `PREFECT_HOME` of the project's server, with its database and its log."""
    return untracked_folder(project_root() / ".prefect")


def command_label() -> str:
    """The label of the process that the user started: DVC, or else this one."""
    process = psutil.Process()
    with suppress(psutil.Error):  # macOS hides the terminal's `login`, which is above DVC
        while "DVC_STAGE" in os.environ and (process := process.parent()):
            if any(Path(word).name == "dvc" for word in process.cmdline()[:3]):
                return label_of(process)
    return label_of()


def bypass_proxies() -> None:
    """Prefect's and MLflow's clients would send even calls to this machine through a proxy."""
    for name in ("NO_PROXY", "no_proxy"):
        hosts = (os.environ.get(name) or os.environ.get(name.swapcase(), "")).split(",")
        if "*" not in hosts:
            os.environ[name] = ",".join(dict.fromkeys(filter(None, [*hosts, HOST, "localhost"])))
    for name in ("ALL_PROXY", "all_proxy"):
        if os.environ.get(name, "").startswith("socks://"):  # as GNOME sets it, and httpx refuses
            os.environ[name] = os.environ[name].replace("socks", "socks5", 1)


def start_server() -> str:
    """Starts it if need be, and returns its address at once: early requests wait for it."""
    home = server_home()
    command = [sys.executable, "-m", __name__, command_label(), str(home)]
    user = psutil.Process().username()
    for process in psutil.process_iter(["cmdline", "username"]):
        words = process.info["cmdline"] or []
        if words[1:5] == command[1:] and process.info["username"] == user:
            return words[-1]
    with socket.create_server((HOST, 0)) as listener, (home / "server.log").open("w") as log:
        url = f"http://{HOST}:{listener.getsockname()[1]}/api"
        subprocess.Popen(
            [*command, str(listener.fileno()), url],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[listener.fileno()],
            env=LEAN | dict(os.environ) | {"PREFECT_HOME": str(home)},
            start_new_session=True,  # so that it can still record a Ctrl-C
        )
    return url


def await_server(url: str) -> None:
    import httpx

    try:
        httpx.get(f"{url}/health", timeout=START_SECONDS, trust_env=False).raise_for_status()
    except httpx.HTTPError as error:
        log = server_home() / "server.log"
        causes = [line for line in log.read_text(errors="replace").splitlines() if "Error" in line]
        raise InputError(
            f"the local Prefect server cannot start: {causes[-1] if causes else error}. See {log}. "
            f"Deleting {log.parent} loses only Prefect's own records."
        ) from None


def create_database(home: Path) -> None:
    """Under a lock and another name, as a race or a kill would leave it broken for good."""
    empty = cache_root() / f"prefect-{version('prefect')}.db"
    with FileLock(f"{empty}.lock"):
        if not empty.exists():  # its migrations take seconds, so all projects start from a copy
            with TemporaryDirectory() as folder, drafting(empty) as draft:
                migrate = [sys.executable, "-m", "prefect", "server", "database", "upgrade", "-y"]
                own = {k: v for k, v in os.environ.items() if "_DATABASE_" not in k}
                subprocess.run(migrate, env=own | {"PREFECT_HOME": folder}, check=True)
                with closing(sqlite3.connect(Path(folder) / "prefect.db")) as database:
                    database.execute("VACUUM INTO ?", [str(draft)])
        if not (home / "prefect.db").exists():
            with drafting(home / "prefect.db") as draft:
                shutil.copyfile(empty, draft)


def database_setting(home: Path) -> dict[str, str]:
    """Prefect's own default breaks on a path with `%` or `?`. A user's own database wins."""
    name = "PREFECT_SERVER_DATABASE_CONNECTION_URL"
    if name in os.environ or "PREFECT_API_DATABASE_CONNECTION_URL" in os.environ:
        return {}
    return {name: sqlite_url(home / "prefect.db").replace("sqlite", "sqlite+aiosqlite", 1)}


def _serve(owner: str, home: Path, listener: socket.socket) -> None:
    os.environ.update(database_setting(home))
    create_database(home)
    import uvicorn
    from prefect.server.api.server import create_app

    def stop() -> None:
        time.sleep(RECORDING_SECONDS)
        server.should_exit = True

    app = create_app(ephemeral=True, final=True)
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", timeout_graceful_shutdown=1))
    end_with(owner, stop)
    server.run([listener])
    os._exit(0)  # skips a second of tearing modules down


if __name__ == "__main__":
    _serve(sys.argv[1], Path(sys.argv[2]), socket.socket(fileno=int(sys.argv[3])))
