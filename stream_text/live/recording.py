"""`--record`: the overlay as a video that plays however the run ends."""

import math
import os
import time
from collections.abc import Callable
from pathlib import Path

from stream_text.live.backlog import Backlog
from stream_text.live.moments import Notice
from stream_text.live.rotation import NamePattern
from stream_text.output.drawing import outline
from stream_text.output.files import numbered, writing
from stream_text.output.overlay import encoding
from stream_text.types import FrameResult
from stream_text.video.decoding import Media
from stream_text.video.encoding import CONTAINERS, VideoWriter

ROOM_SECONDS = 10.0


class Recording:
    def __init__(
        self,
        name: NamePattern,
        media: Callable[[], Media],
        on_gap: Callable[[Notice], None],
        on_end: Callable[[], None],
    ) -> None:
        self._name, self._media, self._on_gap = name, media, on_gap
        self._container = CONTAINERS[Path(name.pattern).suffix.lower()]
        self._backlog: Backlog[tuple[FrameResult, float] | None] = Backlog("the recording", ROOM_SECONDS, 0)
        self._on_end = on_end
        self._writer: VideoWriter | None = None
        self._named = self._path = Path()
        self._origin = self._offered = 0.0
        self.deadline = math.inf

    def offer(self, result: FrameResult, epoch: float) -> None:
        self._offered = result.frame.time + result.frame.duration
        self._backlog.offer(result.frame, epoch, lambda: (result, epoch))

    def end(self) -> None:
        self._backlog.put(None)

    def run(self) -> None:
        try:
            self._record()
        finally:
            self._on_end()

    def _record(self) -> None:
        items, wake = self._backlog.items, self._backlog.wake
        while wake.wait():
            wake.clear()
            while items:
                item = items.popleft()
                if item is None:
                    return self._close()
                if isinstance(item, Notice):
                    self._on_gap(item)
                elif time.monotonic() < self.deadline:
                    self._write(*item)
                else:
                    self._on_gap(self._backlog.abandon(item[0].frame.time, self._offered, item[1]))
                    return self._close()
        return None

    def _write(self, result: FrameResult, epoch: float) -> None:
        frame = result.frame
        named = self._name.path(epoch + frame.time)
        if not self._writer or named != self._named:
            self._close()
            self._named, self._path, self._origin = named, new_file(named), frame.time
            with encoding(self._path):
                size = frame.width, frame.height
                self._writer = VideoWriter(self._path, self._container, self._media(), size, is_live=True)
        picture = frame.rgb()
        outline(picture, result.detections)
        with encoding(self._path):
            self._writer.write(picture, frame.time - self._origin, frame.duration)

    def _close(self) -> None:
        writer, self._writer = self._writer, None
        if writer:
            with encoding(self._path):
                writer.close()


def new_file(path: Path) -> Path:
    """A video cannot be added to, so after a restart it is NAME-2.EXT, and so on."""
    free = next(name for name in numbered(path) if not os.path.lexists(name))
    with writing(free):
        free.parent.mkdir(parents=True, exist_ok=True)
        free.touch(exist_ok=False)
    return free
