"""Serving the page to this machine only, and keeping other sites and too much work away."""

import asyncio
import os
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from inarow.support.errors import InputError

HOST = "127.0.0.1"
MOST_BYTES = 4096
MOST_RUNNING, MOST_ADMITTED = 2, 16
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-cache",  # or an upgrade could leave a mix of old and new scripts
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def middleware() -> list[Middleware]:
    """Checking the host stops a site that points its own name at this machine."""
    hosts = Middleware(TrustedHostMiddleware, allowed_hosts=[HOST, "localhost"])
    return [Middleware(_with_headers), hosts]


def require_json(request: Request) -> None:
    """Browsers let no other site send this type without asking first."""
    if request.headers.get("content-type", "").partition(";")[0] != "application/json":
        raise HTTPException(400, "the content type must be application/json")


class Queue:
    """Runs a few requests' work at a time, lets a few more wait, and turns the rest away."""

    def __init__(self) -> None:
        self._admitted = 0
        self._running = asyncio.Semaphore(MOST_RUNNING)

    async def run[Result](self, request: Request, work: Callable[[], Result]) -> Result:
        if self._admitted >= MOST_ADMITTED:
            raise HTTPException(503, "the server is busy: try again in a moment")
        self._admitted += 1
        try:
            async with self._running:
                if await request.is_disconnected():  # as after an undo
                    raise HTTPException(408, "nobody waits for the answer")
                return await run_in_threadpool(work)
        finally:
            self._admitted -= 1


def _with_headers(app: ASGIApp) -> ASGIApp:
    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        await app(scope, receive, send_with_headers)

    return wrapped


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
