"""Turning a stream's timestamps into the time that a player shows."""

import math
from collections.abc import Iterator, Sequence
from typing import Generic, TypeVar

from stream_text.spans import Span

Item = TypeVar("Item")

# In a format that allows jumps, FFmpeg too takes a step this long for a splice, not a pause.
LONGEST_PAUSE = 10.0
LONGEST_JITTER = 0.5
HOLE_SLACK = 1.0  # a playlist may round its lengths to whole seconds


class Clock:
    """Gives the pictures times that always rise, whatever the timestamps do."""

    def __init__(
        self, origin: float | None, may_jump: bool, holes: Sequence[Span] = (), length: float = math.inf
    ) -> None:
        """`origin` is the timestamp of time zero; without one, the first timestamp is.

        `holes` are stretches that are known to be missing, and so are no splice. The list may grow.
        A leap to far beyond the stated `length` is a splice in any format.
        """
        self._holes, self._length = holes, length
        self.origins = [] if origin is None else [origin]
        """The timestamp of time zero, in each stretch between splices so far."""
        self.may_jump = may_jump
        self._last: float | None = None
        self.end = 0.0
        """When the latest picture stops showing."""

    def time(self, stamp: float | None, duration: float) -> float:
        time = self.end
        if stamp is not None:
            if not self.origins or self._is_splice(stamp - self.origins[-1]):
                resumed = (end for start, end in self._holes if start - HOLE_SLACK < time < end - HOLE_SLACK)
                self.origins.append(stamp - max(resumed, default=time))
            if self._last is None or stamp - self.origins[-1] > self._last:
                time = stamp - self.origins[-1]
        self._last, self.end = time, time + duration
        return time

    def _is_splice(self, time: float) -> bool:
        if self._last is None or -LONGEST_JITTER < time - self._last < LONGEST_PAUSE:
            return False
        return self.may_jump or time > max(self._length, self._last) + LONGEST_PAUSE


def is_stray(before: float | None, stamp: float | None, after: float | None) -> bool:
    """Whether a timestamp lies far outside its neighbours. Believed, it would shift every time after it."""
    if before is None or stamp is None or after is None:
        return False
    return before < after and not before - LONGEST_JITTER < stamp < after + LONGEST_JITTER


class Steadier(Generic[Item]):
    """Holds back a picture whose timestamp leaps, until the next tells whether it is a stray.

    It hands on each item with the timestamp to use, which for a stray lies between its neighbours.
    """

    def __init__(self) -> None:
        self._last: float | None = None
        self._held: tuple[float, Item] | None = None

    def push(self, stamp: float | None, item: Item) -> Iterator[tuple[float | None, Item]]:
        yield from self.flush(stamp)
        if stamp is not None and self._last is not None and abs(stamp - self._last) > LONGEST_JITTER:
            self._held = stamp, item
        else:
            self._last = stamp
            yield stamp, item

    def flush(self, after: float | None = None) -> Iterator[tuple[float | None, Item]]:
        if self._held:
            (stamp, item), self._held, before = self._held, None, self._last
            self._last = ((before or 0) + (after or 0)) / 2 if is_stray(before, stamp, after) else stamp
            yield self._last, item


class SoundClock:
    """Follows the pictures' clock across its splices, so that the two stay in step."""

    def __init__(self, pictures: Clock) -> None:
        self._pictures = pictures
        self._stretch = 0
        self._last = -LONGEST_PAUSE

    def shift(self, stamp: float) -> float | None:
        """What to add to the timestamp; None if it lies past a splice that the pictures have not reached."""
        pictures = self._pictures
        for stretch in range(self._stretch, len(pictures.origins)):
            time = stamp - pictures.origins[stretch]
            if not pictures.may_jump or self._last - LONGEST_JITTER < time < pictures.end + LONGEST_PAUSE:
                self._stretch, self._last = stretch, time
                return time - stamp
        return None
