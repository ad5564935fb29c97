"""The frames that wait for a slower stage, and an account of those that there was no room for."""

import threading
from collections import deque
from collections.abc import Callable
from typing import Generic, TypeVar

from stream_text.live.moments import Notice
from stream_text.types import Frame

Item = TypeVar("Item")

MOST_PIXELS, FEWEST_FRAMES = 120e6, 16


class Backlog(Generic[Item]):
    """One thread puts, and never waits; one other takes from the left of `items` when `wake` is set."""

    def __init__(self, stage: str, most_seconds: float, least_gap: float) -> None:
        """With `least_gap`, an overflow thins the frames out. Without, it is one gap, until half the room is free."""
        self.items: deque[Item | Notice] = deque()
        self.wake = threading.Event()
        self._cause, self._most_seconds, self._least_gap = f"{stage} fell behind", most_seconds, least_gap
        self._gap: Notice | None = None

    def offer(self, frame: Frame, epoch: float, make: Callable[[], Item]) -> None:
        room = min(max(MOST_PIXELS / frame.luma.size, FEWEST_FRAMES), self._most_seconds / max(frame.duration, 1e-3))
        if len(self.items) >= max(room / (2 if self._gap and not self._least_gap else 1), 2):
            start = self._gap.time if self._gap else frame.time
            self._gap = Notice("gap", start, epoch, self._cause, frame.time + frame.duration)
        else:
            self.put(make())

    def put(self, item: Item | Notice) -> None:
        gap, self._gap = self._gap, None
        if gap and gap.end and gap.end - gap.time >= self._least_gap:
            self.items.append(gap)
        self.items.append(item)
        self.wake.set()

    def abandon(self, start: float, end: float, epoch: float) -> Notice:
        """What a stop leaves no time for."""
        self.items.clear()
        return Notice("gap", start, epoch, self._cause, end)
