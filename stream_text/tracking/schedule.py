"""Which frames are searched."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from stream_text.imaging.arrays import Pixels
from stream_text.tracking.novelty import has_new_strokes
from stream_text.types import Frame

THUMBNAIL = 48, 27
# Grey levels, as the mean over a thumbnail.
LEAST_CUT, LEAST_FLASH, WHITE = 14, 35, 195
MOST_FRAMES_APART = 15
FEWEST_STEPS = 4  # in `shortest`; at a lower frame rate, stillness cannot be told
WALK_BACK = 0.5  # seconds: how far back a key frame carries what it finds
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
    """A key frame is due before any text could have come, stayed for `shortest` seconds and gone; and at a cut.

    A patient schedule puts it off while no new strokes show, for as long as the walk back can make up for that.
    """

    def __init__(self, shortest: float, every: int | None, measures: Callable[[Frame], bool], is_patient: bool) -> None:
        self._is_patient = is_patient
        self._measures = measures
        self._passed_until = -np.inf
        self.shortest = shortest
        self._every = every
        self._thumbnail: Pixels | None = None
        self._motion = self._usual_tone = 0.0
        self._key: Frame | None = None
        self._compared: Frame | None = None
        """What new strokes are told against."""
        self._before: Frame | None = None

    def beat(self, frame: Frame, is_last: bool = False) -> Beat:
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

        if is_key := self._is_key(frame, is_cut, is_last):
            self._key = self._compared = frame
        self._before = frame
        if is_cut:
            self._passed_until = -np.inf
        if is_key and frame.time > self._passed_until and self._measures(frame):
            self._passed_until = frame.time + PASS_SECONDS
        return Beat(frame, is_key, is_cut, is_flash, is_last, frame.time <= self._passed_until)

    def _is_key(self, frame: Frame, is_cut: bool, is_last: bool) -> bool:
        key, compared, before = self._key, self._compared, self._before
        if not (key and compared and before) or before.luma.shape != frame.luma.shape:
            return True
        if self._every:
            return frame.index % self._every == 0
        if is_last or (is_cut and before is not key):
            return True
        if not self._is_patient or frame.duration * FEWEST_STEPS > self.shortest:
            return is_due(key, frame, self.shortest, MOST_FRAMES_APART)
        if is_due(key, frame, WALK_BACK - frame.duration / 2, 2 * MOST_FRAMES_APART):
            return True
        # Strokes count once two frames show them.
        if not is_due(compared, frame, self.shortest - frame.duration, MOST_FRAMES_APART):
            return False
        steps, self._compared = frame.index - compared.index, before
        return has_new_strokes(compared.luma, before.luma, frame.luma, steps)


def is_due(since: Frame, frame: Frame, seconds: float, frames: int) -> bool:
    passed = frame.time + frame.duration - (since.time + since.duration)
    return passed > seconds - 1e-6 or frame.index - since.index >= frames
