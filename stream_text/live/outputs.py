"""Everything that a live run tells or saves, fed by the analysis lane."""

import math
import threading
import time
from collections.abc import Callable, Iterable, Sequence

from stream_text.live.analysis import Digest
from stream_text.live.cue_file import CueFile
from stream_text.live.event_file import EventFile
from stream_text.live.labels import Labels, TextEvent
from stream_text.live.ledger import Ledger
from stream_text.live.moments import Notice, Vitals
from stream_text.live.recording import Recording
from stream_text.live.riders import Riders, Scene
from stream_text.live.rotation import NamePattern
from stream_text.live.targets import Targets
from stream_text.live.viewer import Viewer
from stream_text.output.files import replace_atomically
from stream_text.pipeline.holdback import Showing
from stream_text.pipeline.settings import Settings
from stream_text.types import Detection, Frame, FrameResult
from stream_text.video.decoding import Media
from stream_text.video.sources import Source


class Outputs:
    def __init__(
        self,
        targets: Targets,
        source: Source,
        media: Callable[[], Media],
        settings: Settings,
        viewer: Viewer,
        vitals: Vitals,
        on_notice: Callable[[Notice], None],
    ) -> None:
        self._viewer, self._vitals, self._on_notice = viewer, vitals, on_notice
        self._events = EventFile(NamePattern(targets.events), targets.match, source.name) if targets.events else None
        self._text_file = NamePattern(targets.text_file) if targets.text_file else None
        self.recording = (
            Recording(NamePattern(targets.record), media, self._report, self._end_events) if targets.record else None
        )
        self._ledgers: dict[str, Ledger] = {}
        if targets.captions:
            self._ledgers["--captions"] = Ledger(CueFile(NamePattern(targets.captions), targets.roles, time.time()))
        if targets.db:
            from stream_text.live.index_book import IndexBook

            self._ledgers["--db"] = Ledger(IndexBook(targets.db, source.name, settings))
        self._labels, self._riders = Labels(), Riders()
        self._scene: Scene | None = None
        self._telling = threading.Lock()
        self._write_text_file([])

    def savers(self) -> dict[str, Callable[[], None]]:
        """What each output does on its own thread, by its option."""
        savers = {"--events": self._events, "--record": self.recording, **self._ledgers}
        return {option: saver.run for option, saver in savers.items() if saver}

    def boxes_in(self, frame: Frame) -> Iterable[Detection]:
        """For the picture lane."""
        return self._riders.boxes(self._scene, frame)

    def see(self, frame: Frame, showing: Sequence[Showing], epoch: float) -> None:
        events = list(self._labels.update_from(frame, showing))
        self._scene = Scene.of(frame, showing, self._labels)
        self._tell(events, epoch)

    def keep(self, result: FrameResult, epoch: float) -> None:
        if self.recording:
            self.recording.offer(result, epoch)

    def digest(self, digest: Digest) -> None:
        for ledger in self._ledgers.values():
            ledger.items.put(digest)
        if digest.is_last:
            self._scene = None
            self._tell(list(self._labels.leave(math.inf)), digest.epoch)

    def notice(self, notice: Notice) -> None:
        for ledger in self._ledgers.values():
            ledger.items.put(notice)
        self._report(notice)

    def end(self) -> None:
        for ledger in self._ledgers.values():
            ledger.items.put(None)
        if self.recording:
            self.recording.end()
        else:
            self._end_events()

    def _end_events(self) -> None:
        """After the recording, which may have a gap to tell."""
        with self._telling:
            if self._events:
                self._events.end()

    def _report(self, notice: Notice) -> None:
        with self._telling:
            self._vitals.gaps += notice.event == "gap"
            self._on_notice(notice)
            if self._events:
                self._events.notice(notice)

    def _tell(self, events: list[TextEvent], epoch: float) -> None:
        with self._telling:
            for event in events:
                if event.text and event.event != "left":
                    self._viewer.list_text(event.track, event.text, epoch + event.time)
                if self._events:
                    self._events.text(event, epoch)
        if (texts := self._labels.on_screen()) != self._vitals.on_screen:
            self._vitals.on_screen = texts
            self._write_text_file(texts)

    def _write_text_file(self, texts: list[str]) -> None:
        if self._text_file:
            replace_atomically(self._text_file.path(time.time()), "".join(f"{text}\n" for text in texts))
