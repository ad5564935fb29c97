"""A stretch of a line's life with the same strokes, and the readings that were ordered for it."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import NamedTuple

from stream_text.imaging import quads
from stream_text.imaging.arrays import Floats
from stream_text.reading.reader import Read
from stream_text.reading.readings import Reading, vote
from stream_text.reading.strips import View


class Promise(Future[Read]):
    preview: Reading | None = None
    """The first legible attempt, while others are still to come."""


Order = Callable[[Sequence[View], int], Promise]
"""Has a line read on another thread, in at most so many attempts."""

# Seconds from one reading of an unsure line to the next.
SECOND_THOUGHTS = (0.5, 1.0, 3.0)
NEARER = 1.25


class Request(NamedTuple):
    time: float
    quad: Floats
    future: Promise


@dataclass(eq=False)
class Spell:
    is_kin: bool = False
    """Whether it began with no stroke lost, as when the background changes or a word is added."""
    is_cut_off: bool = False
    """Whether it was read while it ran over the edge of the frame."""
    start: float = 0.0
    requests: list[Request] = field(default_factory=list)
    _verdict: tuple[int, Reading] = (0, Reading())

    def request(self, order: Order, views: Sequence[View], time: float, attempts: int) -> None:
        self.requests.append(Request(time, views[0].quad, order(views, attempts)))

    def so_far(self) -> Reading | None:
        """Without waiting. None while there is nothing to go by."""
        reading = self.reading(wait=False)
        return reading if self._verdict[0] else self.requests[0].future.preview if self.requests else None

    def start_afresh(self) -> None:
        self.requests, self.is_cut_off, self._verdict = [], False, (0, Reading())

    def is_due(self, time: float, quad: Floats) -> bool:
        """Whether it is time to read again. Waits for the earlier readings, which have long been under way."""
        count = len(self.requests)
        return bool(
            0 < count <= len(SECOND_THOUGHTS)
            and time - self.requests[-1].time >= SECOND_THOUGHTS[count - 1]
            and not self.reading().is_sure
            and (
                not any(r.is_hopeless for r in self.requests[-1].future.result().readings)
                or quads.heights(quad) > NEARER * quads.heights(self.requests[-1].quad)
            )
        )

    def reading(self, until: float = float("inf"), wait: bool = True) -> Reading:
        """The vote among the first reading and those ordered by `until`."""
        reads = ready(self.requests, until, wait)
        if len(reads) != self._verdict[0]:
            self._verdict = len(reads), vote([reading for read in reads for reading in read.readings])
        return self._verdict[1]

    def best_request(self) -> Request | None:
        chosen = self.reading()
        return next((r for r in self.requests if chosen in r.future.result().readings), None)


def ready(requests: Sequence[Request], until: float, wait: bool) -> list[Read]:
    """Waiting by the stream's time, not by what happens to be done, makes every run give the same results."""
    reads = []
    for number, request in enumerate(requests):
        if (number and request.time > until) or not (wait or request.future.done()):
            break
        reads.append(request.future.result())
    return reads
