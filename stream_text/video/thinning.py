"""Leaving out frames that show only briefly. One that stays, as a slide does, is always kept."""

import math
from collections.abc import Iterator
from typing import Generic, TypeVar

Item = TypeVar("Item")

SPACING, BRIEF = 0.15, 0.25  # seconds


class Thinner(Generic[Item]):
    def __init__(self) -> None:
        self._newest = self._kept = -math.inf
        self._passed: tuple[float, Item] | None = None

    def may_skip(self, stamp: float | None) -> bool:
        """For each packet. One that is to show just before a picture that came earlier cannot show for long."""
        if stamp is None:
            return False
        is_brief = 0 < self._newest - stamp <= BRIEF
        self._newest = self._newest if 0 < self._newest - stamp <= 1 else stamp
        return is_brief

    def push(self, time: float, item: Item) -> Iterator[Item]:
        """For each picture."""
        if self._passed and time - self._passed[0] > SPACING + BRIEF:
            yield self._passed[1]
        self._passed = (time, item) if time < self._kept + SPACING else None
        if not self._passed:
            self._kept = time
            yield item

    def flush(self) -> Iterator[Item]:
        passed, self._passed = self._passed, None
        yield from passed[1:] if passed else ()
