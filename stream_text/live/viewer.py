"""The live page's side of the server: each browser gets the newest frame whenever it is ready for one."""

import asyncio
import json
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from starlette.routing import BaseRoute, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from stream_text.live.moments import Shot, Vitals
from stream_text.types import Detection
from stream_text.web.server import file_route

PAGE = Path(__file__).with_name("page")
MOST_TEXTS = 200
IN_FLIGHT = 3  # frames that a browser has not answered; more would only queue up in a slow tunnel
HEARTBEAT_SECONDS = 0.5


class Viewer:
    def __init__(self, vitals: Vitals) -> None:
        self._vitals = vitals
        self._watchers: dict[Callable[[], object], bool] = {}
        """How to wake each, and whether it takes the picture."""
        self._newest: tuple[dict[str, Any], bytes] = {}, b""
        self._texts: deque[dict[str, Any]] = deque(maxlen=MOST_TEXTS)
        self.routes: list[BaseRoute] = [
            file_route("/", PAGE / "index.html"),
            file_route("/overlay", PAGE / "overlay.html"),
            *(file_route(f"/{name}", PAGE / name) for name in ("live.css", "feed.js", "live.js", "overlay.js")),
            WebSocketRoute("/frames", partial(self._serve, with_pictures=True)),
            WebSocketRoute("/boxes", partial(self._serve, with_pictures=False)),
        ]

    @property
    def wants_pictures(self) -> bool:
        return any(list(self._watchers.values()))

    def show(self, shot: Shot, boxes: Sequence[Detection], picture: bytes) -> None:
        frame = shot.frame
        drawn = [{"track": b.track, "text": b.text, "quad": b.quad.astype(float).round(1).tolist()} for b in boxes]
        size = {"width": frame.width, "height": frame.height}
        self._newest = {"frame": frame.index, "due": shot.epoch + frame.time, **size, "boxes": drawn}, picture
        for wake in list(self._watchers):
            wake()

    def list_text(self, track: int, text: str, unix: float) -> None:
        number = self._texts[-1]["number"] + 1 if self._texts else 1
        self._texts.append({"number": number, "track": track, "text": text, "at": unix})

    async def _serve(self, socket: WebSocket, with_pictures: bool) -> None:
        await socket.accept()
        news, loop = asyncio.Event(), asyncio.get_running_loop()
        wake = partial(loop.call_soon_threadsafe, news.set)
        self._watchers[wake] = with_pictures
        sent, listed, unanswered = None, 0, 0
        try:
            with suppress(WebSocketDisconnect, RuntimeError):  # the second is a send after the close
                while True:
                    news.clear()
                    newest, texts = self._newest, [text for text in list(self._texts) if text["number"] > listed]
                    picture = newest[1] if with_pictures and newest is not sent else b""
                    await socket.send_bytes(self._message(newest[0], texts if with_pictures else [], picture))
                    sent, listed, unanswered = newest, texts[-1]["number"] if texts else listed, unanswered + 1
                    if unanswered == IN_FLIGHT:
                        unanswered -= 1
                        if (await socket.receive())["type"] == "websocket.disconnect":
                            break
                    with suppress(TimeoutError):
                        await asyncio.wait_for(news.wait(), HEARTBEAT_SECONDS)
        finally:
            del self._watchers[wake]

    def _message(self, overlay: dict[str, Any], texts: list[dict[str, Any]], picture: bytes) -> bytes:
        """One line of JSON, then a JPEG file or nothing."""
        vitals = self._vitals
        figures = {"name": vitals.name, "state": vitals.state, "fps": vitals.fps, "delay": vitals.delay}
        record = {**overlay, **figures, "dropped": vitals.dropped, "texts": texts}
        return json.dumps(record).encode() + b"\n" + picture
