"""Which frames are searched."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from stream_text.imaging.arrays import Pixels
from stream_text.types import Frame

THUMBNAIL = 48, 27
# Grey levels, as the mean over a thumbnail.
LEAST_CUT, LEAST_FLASH, WHITE = 14, 35, 195
MOST_FRAMES_APART = 15
PASS_SECONDS = 2.0  # a shot that has passed the measures seldom fails them a moment later


class Beat(NamedTuple):
    frame: Frame
    is_key: bool
    is_cut: bool
    """Whether the picture differs abruptly from the one before."""
    is_flash: bool
    is_last: bool
    may_hold_text: bool
    """Whether a key frame's shot has passed the four measures."""


class Schedule:
    """A key frame is due before any text could have come, stayed for `shortest` seconds and gone; and at a cut."""

    def __init__(self, shortest: float, every: int | None, measures: Callable[[Frame], bool]) -> None:
        self._measures = measures
        self._passed_until = -np.inf
        self.shortest = shortest
        self._every = every
        self._thumbnail: Pixels | None = None
        self._motion = self._usual_tone = 0.0
        self._size = 0, 0
        self._key: tuple[int, float] | None = None

    def beat(self, frame: Frame, is_last: bool = False) -> Beat:
        is_resized, self._size = self._size != (frame.width, frame.height), (frame.width, frame.height)
        thumbnail = np.asarray(cv2.resize(frame.luma, THUMBNAIL, interpolation=cv2.INTER_LINEAR), np.uint8)
        tone = float(cv2.mean(thumbnail)[0])
        is_cut = is_flash = False
        if self._thumbnail is None:
            self._usual_tone = tone
        else:
            motion = cv2.norm(thumbnail, self._thumbnail, cv2.NORM_L1) / thumbnail.size
            is_cut, self._motion = motion > LEAST_CUT + 1.5 * self._motion, (self._motion + motion) / 2
            is_flash = tone > max(WHITE, self._usual_tone + LEAST_FLASH)
            self._usual_tone += (tone - self._usual_tone) / 10
        self._thumbnail = thumbnail

        end, is_key = frame.time + frame.duration, True
        if self._key and not is_resized:
            frames, seconds = frame.index - self._key[0], end - self._key[1]
            is_due = seconds > self.shortest - 1e-6 or frames >= MOST_FRAMES_APART or (is_cut and frames > 1)
            is_key = frame.index % self._every == 0 if self._every else is_due or is_last
        if is_key:
            self._key = frame.index, end
        if is_cut:
            self._passed_until = -np.inf
        if is_key and frame.time > self._passed_until and self._measures(frame):
            self._passed_until = frame.time + PASS_SECONDS
        return Beat(frame, is_key, is_cut, is_flash, is_last, frame.time <= self._passed_until)
