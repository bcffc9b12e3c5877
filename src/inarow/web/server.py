"""Running the page's server, on this machine only."""

import os
import socket
import sys
import threading
import webbrowser

import uvicorn
from starlette.applications import Starlette

from inarow.support.errors import InputError
from inarow.web.guards import HOST

MOST_CONNECTIONS = 128


def serve(app: Starlette, port: int, open_browser: bool) -> None:
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise InputError(f"cannot use port {port}: {reason}. Choose another with --port") from error
    # asyncio sets this only on its own sockets, and without it every answer waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address = f"http://{HOST}:{listener.getsockname()[1]}/"
    print(f"Play at {address} and stop the server with Ctrl-C.", flush=True)
    if open_browser and sys.stdout.isatty():
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    config = uvicorn.Config(
        app, log_level="warning", lifespan="off", ws="none", limit_concurrency=MOST_CONNECTIONS
    )
    _Server(config).run([listener])


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        if self.server_state.tasks:  # a search cannot be interrupted, and has nothing to save
            os._exit(130)
        await super().shutdown(sockets)
