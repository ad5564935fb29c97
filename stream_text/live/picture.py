"""The lane that shows each frame when it is due, with whatever is known of its text by then."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable

import cv2

from stream_text.imaging.scaling import fitted
from stream_text.live.moments import Shot, Vitals
from stream_text.live.viewer import Viewer
from stream_text.types import Detection, Frame

MOST_PIXELS, JPEG_QUALITY = 1280 * 720, 80
MOST_WAITING = 2  # frames: a network hands them over two at a time
RATE_FRAMES = 50


class PictureLane:
    def __init__(self, viewer: Viewer, vitals: Vitals) -> None:
        self.boxes_in: Callable[[Frame], Iterable[Detection]] = lambda _: ()
        self._viewer, self._vitals = viewer, vitals
        self._waiting: deque[Shot] = deque(maxlen=MOST_WAITING)
        self._wake = threading.Event()
        self._times: deque[float] = deque(maxlen=RATE_FRAMES)

    def offer(self, shot: Shot, counts: bool = True) -> None:
        """Returns at once. The oldest frame makes room."""
        self._vitals.dropped += counts and len(self._waiting) == MOST_WAITING
        self._waiting.append(shot)
        self._wake.set()

    def run(self) -> None:
        while self._wake.wait():
            self._wake.clear()
            while self._waiting:
                self._show(self._waiting.popleft())

    def _show(self, shot: Shot) -> None:
        frame, vitals = shot.frame, self._vitals
        boxes = list(self.boxes_in(frame))
        # A lone frame, as before the run begins, must be there for a page that opens later.
        picture = jpeg(frame) if self._viewer.wants_pictures or not self._times else b""
        self._times.append(now := time.monotonic())
        vitals.shown, vitals.time = vitals.shown + 1, frame.time
        vitals.delay += (now - shot.due - vitals.delay) / min(vitals.shown, 10)
        recent = [at for at in self._times if now - at < 2]
        vitals.fps = (len(recent) - 1) / max(now - recent[0], 1e-3)
        self._viewer.show(shot, boxes, picture)


def jpeg(frame: Frame) -> bytes:
    rgb = frame.rgb()
    rgb = fitted(rgb, MOST_PIXELS)[0] if frame.luma.size > MOST_PIXELS else rgb
    bgr = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR, dst=rgb)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()
