"""The lane that searches, tracks and reads every frame in order, a little behind the picture."""

import math
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from itertools import count
from typing import NamedTuple, Protocol

from stream_text.live.backlog import Backlog
from stream_text.live.moments import Notice, Shot
from stream_text.pipeline.engine import Pipeline
from stream_text.pipeline.holdback import HoldBack, Showing
from stream_text.tracking.schedule import WALK_BACK, Beat
from stream_text.tracks import Track
from stream_text.types import Frame, FrameResult

# Seconds. Key frames come closer than in a file while there is time, so that new text is told sooner.
QUICKEST_KEYS = 0.11
SAVING_ROOM, WATCHING_ROOM, LEAST_GAP = 10.0, 0.8, 0.5
DIGEST_SECONDS, MEMORY = 1.0, 45.0


class Digest(NamedTuple):
    """The tracks as they stand, up to a time that nothing can revise."""

    ended: list[Track]
    open: list[Track]
    time: float
    epoch: float
    is_last: bool
    """Whether the signal breaks off here."""


class Listener(Protocol):
    def see(self, frame: Frame, showing: Sequence[Showing], epoch: float) -> None: ...
    def keep(self, result: FrameResult, epoch: float) -> None: ...
    def digest(self, digest: Digest) -> None: ...
    def notice(self, notice: Notice) -> None: ...


class Waiting(NamedTuple):
    beat: Beat
    search: Future[FrameResult] | None
    epoch: float


class Analysis:
    def __init__(self, pipeline: Pipeline, listener: Listener, is_saving: bool, with_pictures: bool) -> None:
        self._pipeline, self._listener, self._with_pictures = pipeline, listener, with_pictures
        self._is_saving = is_saving
        room = (SAVING_ROOM, 0.0) if is_saving else (WATCHING_ROOM, LEAST_GAP)
        self._backlog: Backlog[Waiting | None] = Backlog("the search", *room)
        self._searchers = ThreadPoolExecutor(pipeline.threads, "stream-text-search")
        self._schedule = pipeline.schedule()
        self._numbers, self._ids = count(), count(1)
        self._held: HoldBack | None = None
        self._latest: Waiting | None = None
        self._ended: list[Track] = []
        self._digested = self._final = self._offered = 0.0
        self.deadline = math.inf
        """By the monotonic clock: when to stop working off the backlog."""

    def offer(self, shot: Shot) -> None:
        """Returns at once."""

        def waiting() -> Waiting:
            self._schedule.shortest = self._key_interval(lag=len(self._backlog.items) * shot.frame.duration)
            beat = self._schedule.beat(replace(shot.frame, index=next(self._numbers)))
            search = self._searchers.submit(self._pipeline.search_key, beat) if beat.is_key else None
            if search:
                search.add_done_callback(lambda _: self._backlog.wake.set())
            return Waiting(beat, search, shot.epoch)

        self._offered = shot.frame.time + shot.frame.duration
        self._backlog.offer(shot.frame, shot.epoch, waiting)

    def _key_interval(self, lag: float) -> float:
        """The reader's work comes first. Keys are no further apart than in a file, unless even those are too many."""
        usual, readings = self._pipeline.settings.track.shortest, self._pipeline.readings
        wanted = max(usual if readings and readings.is_busy else QUICKEST_KEYS, lag)
        return min(wanted, max(usual, lag / 1.5), WALK_BACK)

    def put(self, notice: Notice | None) -> None:
        """None ends the run."""
        self._backlog.put(notice)

    def run(self) -> None:
        items, wake = self._backlog.items, self._backlog.wake
        while True:
            wake.wait()
            wake.clear()
            self._show()  # a reading may have come
            while items and not (isinstance(item := items[0], Waiting) and item.search and not item.search.done()):
                item = items.popleft()
                if item is None:
                    return self._finish()
                if isinstance(item, Notice):
                    self._finish()
                    self._listener.notice(item)
                elif time.monotonic() < self.deadline:
                    self._track(item)
                else:
                    self._finish()
                    return self._listener.notice(self._backlog.abandon(item.beat.frame.time, self._offered, item.epoch))

    def _track(self, item: Waiting) -> None:
        beat, searched = item.beat, item.search.result() if item.search else None
        if not self._held:
            self._held = self._pipeline.hold_back(self._with_pictures, self._ids, self._backlog.wake.set)
            beat = beat._replace(is_key=True)
            searched = searched or self._pipeline.search_key(beat)
        self._latest = item
        results = self._held.add(beat, searched)
        self._show()
        self._keep(results, item.epoch)
        if self._final - self._digested >= DIGEST_SECONDS:
            self._held.forget(MEMORY)
            self._digest(self._held.open_tracks() if self._is_saving else [], item.epoch, is_last=False)

    def _show(self) -> None:
        if self._held and self._latest:
            self._listener.see(self._latest.beat.frame, self._held.showing(), self._latest.epoch)

    def _keep(self, results: Sequence[FrameResult], epoch: float) -> None:
        for result in results:
            self._ended += result.ended
            self._final = result.frame.time + result.frame.duration
            self._listener.keep(result, epoch)

    def _digest(self, open_tracks: list[Track], epoch: float, is_last: bool) -> None:
        ended, self._ended, self._digested = self._ended, [], self._final
        self._listener.digest(Digest(ended, open_tracks, self._final, epoch, is_last))

    def _finish(self) -> None:
        """Nothing is known of the frames that follow, so every line ends here."""
        held, self._held = self._held, None
        if held and self._latest:
            self._keep(list(held.finish()), self._latest.epoch)
            self._digest([], self._latest.epoch, is_last=True)
