"""Carrying the tracker's boxes forward from the frame that it has reached to the one that is due."""

import copy
import time
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from stream_text.imaging.arrays import Floats
from stream_text.live.labels import Labels
from stream_text.pipeline.holdback import Showing
from stream_text.tracking.follower import Follower, State
from stream_text.tracking.lines import Hold
from stream_text.types import Detection, Frame

MOST_SECONDS = 0.015  # for one frame; on a page full of text, the rest of the boxes stay where they were
FORESEEN_FRAMES = 2  # so far ahead, a line is where its last step leads, and need not be looked for
REMEMBERED_FRAMES = 32


class Known(NamedTuple):
    box: Detection
    hold: Hold
    """Only to tell whether it is still the same one: it belongs to another thread."""
    follower: Follower

    @property
    def step(self) -> Floats:
        follower = self.follower
        if not follower.moves:
            return follower.step
        local = follower.pattern.local(self.box.quad, follower.window)
        return follower.pattern.placed(local, follower.window + follower.step) - self.box.quad


class Scene(NamedTuple):
    frame: Frame
    lines: list[Known]

    @classmethod
    def of(cls, frame: Frame, showing: Sequence[Showing], labels: Labels) -> "Scene":
        lines = []
        for line, box, _ in showing:
            text = label.text if (label := labels.get(line.id)) else None
            lines.append(Known(box._replace(track=line.id, text=text), line.hold, copy.copy(line.hold.follower)))
        return cls(frame, lines)


class Rider:
    """Follows one line with a pattern of its own."""

    def __init__(self, seen_in: Frame, known: Known, behind: int, before: "Rider | None") -> None:
        self.token = known.hold
        box = known.box._replace(strokes=None)
        self._hold = Hold(seen_in, box, known.follower.pattern.is_light, known.follower)
        self._windows: deque[tuple[float, Floats]] = deque(maxlen=REMEMBERED_FRAMES)
        follower = self._hold.follower
        if before and (moved := before.moved(follower.window, seen_in.time)) is not None:
            follower.window = moved
        elif follower.moves:
            follower.window = follower.window + follower.step * np.float32(behind - 1)

    def moved(self, quad: Floats, since: float) -> Floats | None:
        """Where the line has taken a quad since then."""
        follower = self._hold.follower
        then = next((window for at, window in self._windows if at == since), None)
        if then is None or not follower.moves:
            return None
        return follower.pattern.placed(follower.pattern.local(quad, then), follower.window)

    def follow(self, frame: Frame) -> Floats | None:
        if self._hold.follower.follow(frame) is State.GONE:
            return None
        self._windows.append((frame.time, self._hold.follower.window))
        return self._hold.box.quad


class Riders:
    def __init__(self) -> None:
        self._riders: dict[int | None, Rider] = {}

    def boxes(self, scene: Scene | None, frame: Frame) -> Iterator[Detection]:
        earlier, self._riders = self._riders, {}
        if not scene or scene.frame.luma.shape != frame.luma.shape:
            return
        behind = max(round((frame.time - scene.frame.time) / max(frame.duration, 1e-3)), 0)
        deadline = time.thread_time() + MOST_SECONDS
        for known in sorted(scene.lines, key=lambda known: not known.follower.moves):
            if behind <= FORESEEN_FRAMES or time.thread_time() > deadline:
                yield known.box._replace(quad=known.box.quad + known.step * np.float32(min(behind, FORESEEN_FRAMES)))
                continue
            rider = earlier.get(known.box.track)
            if not rider or rider.token is not known.hold:
                rider = Rider(scene.frame, known, behind, rider)
            if (quad := rider.follow(frame)) is not None:
                self._riders[known.box.track] = rider
                yield known.box._replace(quad=quad)
