"""Following one pattern through frames, forwards or backwards."""

from collections import deque
from enum import IntEnum
from itertools import pairwise

import numpy as np

from stream_text.imaging import quads
from stream_text.imaging.arrays import Floats
from stream_text.tracking import flow
from stream_text.tracking.pattern import Check, Pattern
from stream_text.types import Frame

LEAST_LIKENESS = 0.5
CLOSE_LIKENESS = 0.72
FAINTEST = 0.1  # of the pattern's own contrast
# Pixels of the pattern. The least difference between two digits is about twice this.
TOLERANCE = 6
MOVING_TOLERANCE = 40
STIR_TOLERANCE = 10
LEAST_MOVE = 0.012  # line heights a frame
LEAST_DRIFT = 0.08
LEARNING_RATE = 0.25
STEADY_FRAMES = 3
# Across a leap: how far a line may end from where it was heading, in window heights; and how its contrast may differ.
LEAP_ERROR, LEAP_FADE = 0.06, 0.05


class State(IntEnum):
    GONE = 0
    CHANGED = 1
    SAME = 2


class Follower:
    def __init__(self, pattern: Pattern, like: "Follower | None" = None, direction: int = 1) -> None:
        """It starts in the pattern's own frame; `like` followed the same line up to here."""
        self.pattern = pattern
        self.window = pattern.window
        self.check = pattern.own_check
        self.state = State.SAME
        self.step = np.zeros((4, 2), np.float32)
        """How far each corner of the window moved in the last frame."""
        self.moves = 0
        """For how many frames in a row it has moved."""
        self.leniency = 1.0
        self._drift = self.step
        self._contrasts = deque([self.check.contrast], maxlen=4)
        self._jitter, self._stir = 0.0, float(TOLERANCE)
        self._misses = 0
        self._usual_likeness = self.check.likeness
        if like:
            self.moves, self.leniency, self._jitter = like.moves, like.leniency, like._jitter
            self._stir = like._stir
            local = like.pattern.local(self.window, like.window)
            self.step = direction * (like.pattern.placed(local, like.window + like.step) - self.window)
            self._drift = direction * like._drift

    @property
    def is_moving(self) -> bool:
        """Steadily, and not just to and fro as film weaves."""
        return self.moves >= STEADY_FRAMES and abs(self._drift).max() > LEAST_DRIFT * quads.heights(self.window)

    @property
    def is_fading(self) -> bool:
        """Whether it has grown faint, frame by frame."""
        is_falling = all(now < 0.97 * before for before, now in pairwise(self._contrasts))
        return is_falling and self.check.contrast < 0.7 * self.pattern.contrast

    @property
    def is_spent(self) -> bool:
        """Whether so many strokes are gone that what still matches is more likely the background."""
        return self.check.lost > 2 * TOLERANCE and self.check.contrast < 0.7 * self.pattern.contrast

    def follow(self, frame: Frame, is_cut: bool = False) -> State:
        window, check = self._locate(frame)
        is_there = check.contrast > FAINTEST * self.pattern.contrast
        is_there &= check.likeness >= (CLOSE_LIKENESS if self._misses else LEAST_LIKENESS)
        if not is_there:
            self._misses += 1
            self.window = self.window + self.step if self.is_moving else self.window
            self.state, self.check = State.GONE, check
            return self.state

        return self._arrive(window, check, 1, is_cut)

    def leap(self, frame: Frame, frames: int) -> bool:
        """Follow it to a frame so many ahead, but only if it has kept its course, its contrast and its strokes."""
        if self.state is not State.SAME or (self.moves and not self.is_moving):
            return False
        window = self.window + frames * self.step if self.moves else self.window
        check = self.pattern.check(frame, window)
        if self.moves:
            fine, height = flow.aligned(self.pattern, check.ridge, window), quads.heights(window)
            if fine is None or (error := abs(fine - window).max()) > LEAP_ERROR * height:
                return False
            window, check = fine, self.pattern.check(frame, fine) if error > LEAP_ERROR / 8 * height else check
        has_faded = abs(check.contrast / self.check.contrast - 1) > LEAP_FADE * (2 if self.moves else 1)
        if has_faded or check.likeness < self._usual_likeness - (0.08 if self.moves else 0.03) or self._differs(check):
            return False
        self._usual_likeness += (check.likeness - self._usual_likeness) * (1 if self.moves else 0.25)
        self._arrive(window, check, frames)
        return True

    def _arrive(self, window: Floats, check: Check, frames: int, is_cut: bool = False) -> State:
        step, self._misses = (window - self.window) / np.float32(frames), 0
        if window is not self.window and abs(step).max() > LEAST_MOVE * quads.heights(window):
            self.step, self.moves = step, self.moves + frames
        else:
            self.step, self.moves = np.zeros_like(step), 0
        self._drift = 0.8**frames * self._drift + 5 * (1 - 0.8**frames) * step
        self._contrasts.append(check.contrast)
        if is_cut and self.state is State.SAME and check.lost <= 1 and self.pattern.has_clear_rim(check):
            self.pattern.learn(check, rate=1)
            check = check._replace(changed=0, stirred=0)
        self.state = State.CHANGED if self._differs(check) else State.SAME
        self._jitter += (min(abs(check.changed - self.check.changed), self._tolerance) - self._jitter) / 12
        if self.state is State.SAME:
            self._stir += (check.stirred - self._stir) / 5
            self.pattern.learn(check, 1 - (1 - LEARNING_RATE) ** frames)
        self.window, self.check = window, check
        return self.state

    @property
    def _tolerance(self) -> float:
        """A check that swings from frame to frame, as on a translucent mark, needs more to be believed."""
        return self.leniency * (MOVING_TOLERANCE if self.is_moving else TOLERANCE) + 3 * self._jitter

    def _differs(self, check: Check) -> bool:
        is_stirred = not self.moves and check.stirred > self.leniency * STIR_TOLERANCE + 8 * self._stir
        return is_stirred or check.changed > self._tolerance

    def _locate(self, frame: Frame) -> tuple[Floats, Check]:
        """The cheapest first: in place, then by optical flow, then by a search."""
        window = self.window + self.step if self.moves else self.window
        best = window, self.pattern.check(frame, window)
        if not self.moves and best[1].likeness > self._usual_likeness - 0.03:
            self._usual_likeness += max(best[1].likeness - self._usual_likeness, 0) / 8
            return best
        if self._misses > 1 and not self.is_moving:
            return best
        if best[1].likeness > 0.15:
            # Text that has stood still moves only for a clear gain, or a busy background would shake it.
            gain = -0.01 if self.moves else max(0.03, CLOSE_LIKENESS - best[1].likeness)
            best = self._better(frame, best, flow.aligned(self.pattern, best[1].ridge, window), gain)
        if self.moves and (not self.is_moving or best[1].likeness < 0.9):
            best = self._better(frame, best, self.window, -0.005)
        if best[1].likeness < min(CLOSE_LIKENESS, self._usual_likeness - 0.15) and (self.moves or not self._misses):
            rough = flow.sought(self.pattern, frame, window)
            if rough is not None:
                fine = flow.aligned(self.pattern, self.pattern.check(frame, rough).ridge, rough)
                best = self._better(frame, best, fine, max(CLOSE_LIKENESS - best[1].likeness, 0.1))
        if best[1].likeness >= LEAST_LIKENESS:
            self._usual_likeness = best[1].likeness
        return best

    def _better(
        self, frame: Frame, best: tuple[Floats, Check], window: Floats | None, gain: float
    ) -> tuple[Floats, Check]:
        if window is None:
            return best
        check = self.pattern.check(frame, window)
        return (window, check) if check.likeness > best[1].likeness + gain else best

    def take_motion(self, backwards: "Follower") -> None:
        """From a follower that has gone a few frames back in time."""
        self.step, self.moves, self._drift = -backwards.step, backwards.moves, -backwards._drift

    def is_back_in(self, frame: Frame) -> bool:
        """Whether the strokes are where they were last seen."""
        return self.pattern.check(frame, self.window).likeness >= CLOSE_LIKENESS
