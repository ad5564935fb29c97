"""Reading a live source on a thread of its own, and opening it again whenever it drops."""

import math
import queue
import threading
import time
import zlib
from collections import deque
from contextlib import closing
from typing import NamedTuple, TypeAlias

from stream_text.errors import InputError
from stream_text.types import Frame
from stream_text.video.decoding import Media, decode
from stream_text.video.sources import Selection, Source

# Seconds between tries. Cameras lock an account that tries a wrong password too often.
FIRST_WAIT, LONGEST_WAIT, REFUSED_WAIT = 0.125, 1.0, 15.0
# A playlist's next segment takes a while to fetch, so frames are decoded ahead.
PIXELS_AHEAD, MOST_AHEAD, FEWEST_AHEAD = 45e6, 60, 3
RESTART_SECONDS = 30.0  # an encoder that restarts in good order writes an end tag first
MOST_REMEMBERED = 4000  # frames
FINISHED_SLACK = 200  # milliseconds


class Dropped(NamedTuple):
    cause: str


Captured: TypeAlias = Media | Frame | Dropped | InputError | None
"""An error or None is the last."""


class Capture:
    def __init__(self, source: Source, program: int | None, stopping: threading.Event) -> None:
        self.items: queue.Queue[Captured] = queue.Queue(FEWEST_AHEAD)
        self._source, self._selection, self._stopping = source, Selection(program, is_live=True), stopping
        self._reconnects = False
        self._wait, self._over_at = FIRST_WAIT, math.inf
        self._played: deque[tuple[int, int]] = deque(maxlen=MOST_REMEMBERED)

    def run(self) -> None:
        """A source that never gave a picture is more likely mistyped than down, and is not tried again."""
        while True:
            error = None
            try:
                self._read()
            except InputError as raised:
                error = raised
            if not self._reconnects or time.monotonic() > self._over_at:
                return self.items.put(None if self._reconnects else error)
            # To FFmpeg, a sender that dies is a stream that ends. A playlist may only be late, or finished.
            if error or not self._played:
                self.items.put(Dropped(error.cause if error and not error.lost else "the stream broke off"))
            is_refused = error and any(word in error.cause.lower() for word in ("unauthorized", "forbidden"))
            if self._stopping.wait(REFUSED_WAIT if is_refused else self._wait):
                return None
            self._wait = min(2 * self._wait, LONGEST_WAIT)

    def _read(self) -> None:
        with closing(decode(self._source, self._selection)) as items:
            media, repeats = next(items), set(self._played)
            assert isinstance(media, Media)
            has_finished = bool(self._reconnects and self._played and media.duration)
            played_until = self._played[-1][0] if has_finished else -math.inf
            if has_finished:
                self._over_at = min(self._over_at, time.monotonic() + RESTART_SECONDS)
            elif self._over_at < math.inf:  # its encoder has begun anew
                self._played.clear()
                self._over_at, repeats = math.inf, set()
            self._reconnects &= media.is_endless or has_finished
            if 1000 * (media.origin + (media.duration or math.inf)) < played_until + FINISHED_SLACK:
                return
            self.items.put(media)
            for frame in items:
                if self._stopping.is_set() or not isinstance(frame, Frame):
                    return
                if frame.is_still and not media.is_endless:
                    raise InputError(self._source.name, "is an image; `stream-text detect` reads those")
                if media.format == "hls":  # opened anew, a playlist begins with segments that were played
                    identity = round(1000 * (media.origin + frame.time)), zlib.crc32(frame.luma[::16, ::16].tobytes())
                    if identity in repeats or identity[0] <= played_until:
                        continue
                    self._played.append(identity)
                if self._source.scheme:
                    self.items.maxsize = int(max(min(PIXELS_AHEAD / frame.luma.size, MOST_AHEAD), FEWEST_AHEAD))
                self._reconnects, self._wait = media.is_endless or has_finished, FIRST_WAIT
                self.items.put(frame)
