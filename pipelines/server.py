"""A Prefect server for one stage. It ends when its standard input closes, so it outlives nobody."""

import os
import socket
import sys
import threading

import uvicorn
from prefect.server.api.server import create_app


def main() -> None:
    app = create_app(ephemeral=True, final=True)
    server = uvicorn.Server(uvicorn.Config(app, log_level="critical", timeout_graceful_shutdown=1))

    def stop_with_parent() -> None:
        sys.stdin.read()
        server.should_exit = True

    threading.Thread(target=stop_with_parent, daemon=True).start()
    server.run([socket.socket(fileno=int(sys.argv[1]))])
    os._exit(0)  # skips a second of tearing modules down


if __name__ == "__main__":
    main()
