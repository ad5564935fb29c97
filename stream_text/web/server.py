"""A page on this machine's loopback address, served from a thread."""

import os
import socket
import subprocess
import sys
import threading
from collections.abc import Sequence
from pathlib import Path

import uvicorn
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route, Router

from stream_text.errors import OutputError
from stream_text.web.guard import Guard
from stream_text.web.tokens import kept_token, new_token

STYLE = Path(__file__).with_name("base.css")
KINDS = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}


def file_route(address: str, path: Path) -> Route:
    async def answer(_: Request) -> Response:
        return Response(path.read_bytes(), media_type=KINDS[path.suffix])

    return Route(address, answer)


class LocalServer:
    def __init__(self, name: str, routes: Sequence[BaseRoute], port: int | None) -> None:
        """With a port, the address is the same after a restart; without, both port and token are new."""
        try:
            self._socket = socket.create_server(("127.0.0.1", port or 0))
        except OSError as error:
            raise OutputError(f"port {port}: {os.strerror(error.errno or 0).lower()}; choose another") from None
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        token = kept_token(f"{name}-{port}") if port else new_token()
        self._root = f"http://127.0.0.1:{self._socket.getsockname()[1]}"
        self.address = f"{self._root}/{token}/"
        self._guard = Guard(Router([Mount(f"/{token}", routes=[*routes, file_route("/base.css", STYLE)])]), token)
        config = uvicorn.Config(
            self._guard,
            log_config=None,
            log_level="error",
            access_log=False,
            lifespan="off",
            proxy_headers=False,
            server_header=False,
            ws="websockets-sansio",
            ws_max_size=1024,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=0,
        )
        self._server = uvicorn.Server(config)

    def start(self) -> None:
        threading.Thread(target=self._server.run, args=[[self._socket]], name="stream-text-web", daemon=True).start()

    def stop(self) -> None:
        self._server.should_exit = True

    def open_in_browser(self, query: str = "") -> None:
        """From a process of its own: a browser must not write into our output, nor end with our Ctrl-C."""
        if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))):
            return  # it would be a text browser, in our terminal
        command = [sys.executable, "-P", "-m", "webbrowser", "-t", f"{self._root}/{self._guard.new_ticket()}{query}"]
        silence = subprocess.DEVNULL
        subprocess.Popen(command, stdin=silence, stdout=silence, stderr=silence, start_new_session=True)
