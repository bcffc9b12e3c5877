"""A local Prefect server, shared by the stages of one `dvc repro` and ending with it."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

NOTE = Path(".plan/prefect.json")  # how later stages find the server
LEAN = {
    "PREFECT_UI_ENABLED": "false",
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": "false",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "100",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_READ_BATCH_SIZE": "100",
    # Prefect rounds this down, and at 0 spins on a whole core.
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
}


def local_server_url() -> str:
    """Starts the server if need be, and returns at once: early requests wait for it."""
    owner = str(_dvc_or_this_process().pid)
    with suppress(OSError, ValueError, psutil.Error):
        note = json.loads(NOTE.read_bytes())
        if psutil.Process(note["pid"]).cmdline()[2:4] == [__name__, owner]:
            return note["url"]
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/api"
        server = subprocess.Popen(
            [sys.executable, "-m", __name__, owner, str(listener.fileno())],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            pass_fds=[listener.fileno()],
            env=LEAN | dict(os.environ),
            start_new_session=True,  # so that it can still record a Ctrl-C
        )
    NOTE.write_text(json.dumps({"pid": server.pid, "url": url}))
    return url


def _dvc_or_this_process() -> psutil.Process:
    # DVC starts a stage directly, or through a shell.
    for process in psutil.Process().parents()[:2]:
        if any(Path(word).name == "dvc" for word in process.cmdline()[:3]):
            return process
    return psutil.Process()


def _serve(owner: psutil.Process, listener: socket.socket) -> None:
    import uvicorn
    from prefect.server.api.server import create_app

    app = create_app(ephemeral=True, final=True)
    server = uvicorn.Server(uvicorn.Config(app, log_level="critical", timeout_graceful_shutdown=1))

    def end_with_owner() -> None:
        with suppress(psutil.Error):
            while owner.is_running() and owner.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        server.should_exit = True

    threading.Thread(target=end_with_owner, daemon=True).start()
    server.run([listener])
    os._exit(0)  # skips a second of tearing modules down


if __name__ == "__main__":
    _serve(psutil.Process(int(sys.argv[1])), socket.socket(fileno=int(sys.argv[2])))
