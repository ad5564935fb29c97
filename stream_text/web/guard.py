"""What a request must show before a page answers it."""

import re
import secrets

from starlette.datastructures import URL, Headers, MutableHeaders
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

# Any port, since an SSH tunnel may give it another. A name that merely resolves to this machine is refused.
LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; "
    "media-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token
        self._ticket: str | None = None

    def new_ticket(self) -> str:
        """A path that leads to the page once. Other users can read a browser's command line, so it gets this."""
        self._ticket = secrets.token_urlsafe(16)
        return self._ticket

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        await self._answerer(scope)(scope, receive, send_guarded)

    def _answerer(self, scope: Scope) -> ASGIApp:
        headers, given = Headers(scope=scope), scope["path"].removeprefix("/").partition("/")[0].encode()
        host = headers.get("host", "")
        if LOOPBACK.fullmatch(host) and headers.get("origin", f"http://{host}") == f"http://{host}":
            if secrets.compare_digest(given, self._token.encode()):
                return self._app
            if scope["type"] == "http" and self._ticket and secrets.compare_digest(given, self._ticket.encode()):
                self._ticket = None
                return RedirectResponse(str(URL(f"/{self._token}/").replace(query=scope["query_string"].decode())))
        if scope["type"] == "websocket":
            return WebSocketClose()
        return PlainTextResponse("Use the whole address that stream-text printed.", 403)
