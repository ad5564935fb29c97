"""Handing on each frame when it is due, on one clock for the whole run."""

import math
import queue
import threading
import time
from collections.abc import Iterator
from dataclasses import replace

from stream_text.errors import InputError
from stream_text.live.capture import Capture, Dropped
from stream_text.live.moments import Notice, Shot
from stream_text.types import Frame
from stream_text.video.decoding import Media

PUSHED_SCHEMES = ("rtsp", "rtmp", "udp", "rtp", "tcp")
UNTIMED_FORMATS = ("mpjpeg", "mjpeg", "jpeg_pipe", "image2")
# A sender whose clock is a little fast must not leave us further behind every day.
HASTE = 1.001
# Seconds.
SILENCE, LEAST_GAP, LONGEST_CATCH_UP, POLL = 3.0, 1.0, 0.1, 0.1
PLAYLIST_SILENCE = 15.0  # a long segment is late, but nothing of it is lost


def is_paced(media: Media) -> bool:
    """Whether its frames come as fast as they are asked for, or in bursts; a camera's come when they are taken."""
    source = media.source
    if source.device:
        return source.device.format == "lavfi"
    return source.scheme not in PUSHED_SCHEMES and not is_untimed(media)


def is_untimed(media: Media) -> bool:
    return media.is_endless and media.format in UNTIMED_FORMATS


class Player:
    def __init__(self, capture: Capture, duration: float, ready: threading.Event, stopping: threading.Event) -> None:
        """The run's time begins once `ready` is set. Until then a camera is only shown, and a file waits."""
        self._capture, self._duration, self._ready, self._stopping = capture, duration, ready, stopping
        self.media: Media | None = None
        self._last_media: Media | None = None
        self._last: Shot | None = None
        self._stamp: float | None = None
        """The source's own time for the last frame, while the two clocks are in step."""
        self._is_lost = False

    def __iter__(self) -> Iterator[Shot | Notice | Frame]:
        """A bare frame comes before the run begins."""
        while not self._stopping.is_set():
            try:
                item = self._capture.items.get(timeout=POLL)
            except queue.Empty:
                last = self._last
                if last and last.frame.time + time.monotonic() - last.due > self._duration:
                    return
                silence = PLAYLIST_SILENCE if self.media and self.media.format == "hls" else SILENCE
                if last and time.monotonic() - last.due > max(silence, 3 * last.frame.duration):
                    yield from self._lose("no pictures are coming")
                continue
            if item is None:
                return
            if isinstance(item, InputError):
                raise item
            if isinstance(item, Media):
                self.media = item
            elif isinstance(item, Dropped):
                yield from self._lose(item.cause)
            else:
                for played in self._play(item):
                    if isinstance(played, Shot) and played.frame.time >= self._duration:
                        return
                    yield played

    def _lose(self, cause: str) -> Iterator[Notice]:
        if self._last and not self._is_lost:
            self._is_lost, self._stamp = True, None
            yield Notice("lost", self._last.frame.time + self._last.frame.duration, self._last.epoch, cause)

    def _play(self, frame: Frame) -> Iterator[Shot | Notice | Frame]:
        media, last = self.media, self._last
        assert media
        if not self._ready.is_set():
            yield frame
            while is_paced(media) and not self._ready.wait(POLL) and not self._stopping.is_set():
                pass
            if not self._ready.is_set():
                return
        due = time.monotonic()
        step, stamp = due - last.due if last else 0.0, media.origin + frame.time
        stated = 0.0 if self._stamp is None or is_untimed(media) else stamp - self._stamp
        # A playlist that is opened anew goes on where it was, unless its encoder has begun again.
        if last and not 0 < stated < (PLAYLIST_SILENCE if media is not self._last_media else math.inf):
            step = step if is_untimed(media) else max(step, last.frame.duration)
        elif last:
            if is_paced(media):
                # After a stall it goes on from where it is, which leaves the more in hand for the next.
                step, due = stated, max(last.due + stated / HASTE, due - LONGEST_CATCH_UP)
                self._stopping.wait(min(due - time.monotonic(), self._duration - last.frame.time))
            elif stated < step + SILENCE:  # or else its clock was set
                step = stated
        now = last.frame.time + max(step, 1e-3) if last else 0.0 if media.is_endless else frame.time
        epoch = time.time() - (time.monotonic() - due) - now
        if self._is_lost:
            yield Notice("restored", now, epoch)
        elif last and media.is_endless and step > max(LEAST_GAP, 5 * last.frame.duration):
            yield Notice("gap", last.frame.time + last.frame.duration, epoch, "the stream skipped frames", now)
        played = replace(frame, index=last.frame.index + 1 if last else 0, time=now, is_still=False)
        self._last, self._stamp, self._is_lost = Shot(played, due, epoch), stamp, False
        self._last_media = media
        yield self._last
