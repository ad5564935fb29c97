"""The recent tracks with their roles, for the outputs that need whole appearances."""

import math
import queue
from collections.abc import Sequence
from typing import Protocol

from msgspec.structs import replace

from stream_text.live.analysis import MEMORY, Digest
from stream_text.live.moments import Notice
from stream_text.tracking.roles import judged
from stream_text.tracks import Track

MOST_TRACKS = 300
# Seconds after its end: when an appearance can no longer go on, and when its role is no longer reconsidered.
SETTLED, CLOSED = 1.0, 20.0


class Book(Protocol):
    def enter(self, tracks: Sequence[Track], since: float, until: float, digest: Digest) -> None:
        """What ended after `since` may be new or revised; what ends after `until` may still go on."""

    def note(self, notice: Notice) -> None: ...


class Ledger:
    """Works on a thread of its own, since a disk or a database may keep it waiting."""

    def __init__(self, book: Book) -> None:
        self.items: queue.SimpleQueue[Digest | Notice | None] = queue.SimpleQueue()
        self._book = book
        self._ended: list[Track] = []

    def run(self) -> None:
        while item := self.items.get():
            if isinstance(item, Notice):
                self._book.note(item)
            else:
                self._enter(item)

    def _enter(self, digest: Digest) -> None:
        horizon, since = digest.time - MEMORY, digest.time - CLOSED
        recent = [track for track in self._ended + digest.ended if track.end > horizon]
        self._ended = [t for n, t in enumerate(recent) if n >= len(recent) - MOST_TRACKS or t.end > since]
        # A role depends on the share of the footage that a line stays for, and only this much is remembered.
        tracks = judged(
            [replace(t, footage=(max(t.footage[0], horizon), digest.time)) for t in self._ended + digest.open]
        )
        self._book.enter(tracks, since, math.inf if digest.is_last else digest.time - SETTLED, digest)
