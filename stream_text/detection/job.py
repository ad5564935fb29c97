"""The `detect` job: search the inputs, and feed the results to the sinks."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path

from stream_text.choices import RowFormat
from stream_text.errors import InputError
from stream_text.output.files import Claims
from stream_text.output.overlay import Overlay, OverlayPlan
from stream_text.output.rows import header, rows
from stream_text.output.stage_pictures import StagePictures
from stream_text.output.table import TextSink
from stream_text.output.track_files import as_lines
from stream_text.pipeline.engine import Event, Pipeline
from stream_text.tracking.roles import judged
from stream_text.tracks import Track
from stream_text.types import FrameResult
from stream_text.video.decoding import Media
from stream_text.video.sources import Selection, Source, find_sources

MOST_TEXTS = 12


@dataclass
class Tally:
    frames: int = 0
    frames_with_text: int = 0
    footage_seconds: float = 0.0
    routes: Counter[str] = field(default_factory=Counter)
    roles: Counter[str] = field(default_factory=Counter)
    texts: list[str] = field(default_factory=list)
    """The first few."""
    unread: int = 0
    failures: int = 0
    explained: int = 0
    rows: list[Path] = field(default_factory=list)
    overlays: list[Path] = field(default_factory=list)

    def note(self, texts: Iterable[str | None]) -> None:
        for text in texts:
            self.unread += text is None
            if text and len(self.texts) < MOST_TEXTS and text not in self.texts:
                self.texts.append(text)


class DetectJob:
    """Checks every output when it is made, so that a clash costs no work."""

    def __init__(
        self,
        inputs: Sequence[str],
        output: Path | None,
        row_format: RowFormat | None,
        overlay: Path | None,
        tracks: Path | None = None,
        explain: Path | None = None,
    ) -> None:
        """With a format and no file, the rows go to standard output; with neither, nowhere."""
        self.sources = find_sources(inputs)
        self.tally = Tally()
        readable = [source for source in self.sources if isinstance(source, Source)]
        claims = Claims(readable)
        self._format = row_format
        self._rows = TextSink(claims.claim(output) if output else None, header(row_format)) if row_format else None
        self._tracks = TextSink(claims.claim(tracks)) if tracks else None
        self._ended: list[Track] = []
        self._overlays = OverlayPlan(overlay, readable, claims) if overlay else None
        self._overlay: Overlay | None = None
        self._stages = StagePictures(explain, claims) if explain else None
        self._media: Media | None = None
        self._earlier_footage = 0.0

    def run(self, pipeline: Pipeline, program: int | None, watch: Callable[[Event], None]) -> None:
        """`watch` sees each event once the sinks have. However the run ends, the outputs are left valid."""
        is_whole = False
        with ExitStack() as stack:
            stack.callback(lambda: self._close_rows(is_whole and not self.tally.failures))
            stack.callback(lambda: self._close_overlay(is_whole))
            for event in stack.enter_context(
                closing(pipeline.events(self.sources, Selection(program, with_sound=bool(self._overlays))))
            ):
                self._handle(event)
                self._explain(event, pipeline)
                watch(event)
            is_whole = True

    def _handle(self, event: Event) -> None:
        tally = self.tally
        if isinstance(event, Media):
            self._close_overlay(is_whole=True)
            self._write_tracks()
            self._media, self._earlier_footage = event, tally.footage_seconds
            self._overlay = self._overlays.start(event) if self._overlays else None
        elif isinstance(event, InputError):
            tally.failures += 1
            self._close_overlay(is_whole=not self._media or self._media.source.name != event.source)
        elif isinstance(event, FrameResult):
            if self._overlay:
                self._overlay.write(event)
            if self._rows and self._format:
                self._rows.write(rows(event, self._format))
            self._ended += event.ended
            if event.frame.is_still:
                tally.note(event.detections.texts)
            tally.frames += 1
            tally.frames_with_text += bool(event.detections)
            tally.routes.update(event.detections.routes.tolist())
            if self._media and not self._media.is_image:
                tally.footage_seconds = self._earlier_footage + event.frame.time + 1 / self._media.rate
        elif self._overlay:
            self._overlay.write_sound(event)

    def _explain(self, event: Event, pipeline: Pipeline) -> None:
        if self._stages and isinstance(event, Media):
            self._stages.start(event.source, pipeline.settings.method)
        elif self._stages and isinstance(event, FrameResult) and self._stages.wants(event):
            self._stages.write(event, pipeline.explain(event.frame))
            self.tally.explained += 1

    def _close_overlay(self, is_whole: bool) -> None:
        overlay, self._overlay = self._overlay, None
        if overlay:
            self.tally.overlays += overlay.close(is_whole)

    def _close_rows(self, is_whole: bool) -> None:
        self._write_tracks()
        for sink in filter(None, (self._rows, self._tracks)):
            self.tally.rows += sink.close(is_whole)

    def _write_tracks(self) -> None:
        """A role is surest once the whole video is known."""
        tracks, self._ended = judged(self._ended), []
        self.tally.roles.update(track.role for track in tracks)
        self.tally.note(shown.text for track in tracks for shown in track.appearances)
        if self._tracks and self.tally.frames:
            self._tracks.write(as_lines(tracks))
