"""A local Prefect server, shared by the stages of one command and ending with it."""

import os
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from filelock import FileLock

from inarow.support.files import drafting
from inarow.support.processes import end_with, label_of

LEAN = {
    "PREFECT_UI_ENABLED": "false",
    "PREFECT_SERVER_LOGGING_LEVEL": "CRITICAL",  # the stage reports a failure, in one line
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": "false",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "100",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_READ_BATCH_SIZE": "100",
    # Prefect rounds this down, and at 0 spins on a whole core.
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
}


def command_label() -> str:
    """The label of the process that the user started: DVC, or else this one."""
    # DVC starts a stage directly, or through a shell.
    for process in psutil.Process().parents()[:2]:
        if any(Path(word).name == "dvc" for word in process.cmdline()[:3]):
            return label_of(process)
    return label_of()


def local_server_url() -> str:
    """Starts the server if need be, and returns at once: early requests wait for it."""
    command = [sys.executable, "-m", __name__, command_label()]
    user = psutil.Process().username()
    for process in psutil.process_iter(["cmdline", "username"]):
        words = process.info["cmdline"] or []
        if words[1:4] == command[1:] and process.info["username"] == user:
            return words[-1]
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/api"
        subprocess.Popen(
            [*command, str(listener.fileno()), url],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            pass_fds=[listener.fileno()],
            env=LEAN | dict(os.environ),
            start_new_session=True,  # so that it can still record a Ctrl-C
        )
    return url


def _create_database() -> None:
    """Under a lock and another name, as a race or a kill would leave it broken for good."""
    from prefect.settings import get_current_settings

    settings = get_current_settings()
    file, url = settings.home / "prefect.db", settings.server.database.connection_url
    if not url or url.get_secret_value() != f"sqlite+aiosqlite:///{file}":
        return  # the user has a database of their own
    with FileLock(f"{file}.lock"):
        if not file.exists():
            with TemporaryDirectory() as folder, drafting(file) as draft:
                migrate = [sys.executable, "-m", "prefect", "server", "database", "upgrade", "-y"]
                subprocess.run(migrate, env=os.environ | {"PREFECT_HOME": folder}, check=True)
                with closing(sqlite3.connect(Path(folder) / file.name)) as database:
                    database.execute("VACUUM INTO ?", [str(draft)])


def _serve(owner: str, listener: socket.socket) -> None:
    import uvicorn
    from prefect.server.api.server import create_app

    _create_database()
    app = create_app(ephemeral=True, final=True)
    server = uvicorn.Server(uvicorn.Config(app, log_level="critical", timeout_graceful_shutdown=1))
    end_with(owner, lambda: setattr(server, "should_exit", True))
    server.run([listener])
    os._exit(0)  # skips a second of tearing modules down


if __name__ == "__main__":
    _serve(sys.argv[1], socket.socket(fileno=int(sys.argv[2])))
