"""The pipeline: frames in from inputs or from the caller, results out in order."""

import math
import os
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import lru_cache, partial
from itertools import count
from time import monotonic
from typing import TYPE_CHECKING, Any, TypeAlias

from stream_text.choices import Color
from stream_text.errors import InputError, SettingsError
from stream_text.imaging.colour import to_grey
from stream_text.imaging.stages import Stage
from stream_text.machine import available_cores
from stream_text.pipeline.explaining import explained
from stream_text.pipeline.holdback import HoldBack
from stream_text.pipeline.methods import models_folder
from stream_text.pipeline.reading_queue import ReadingQueue
from stream_text.pipeline.search import Search
from stream_text.pipeline.settings import Settings
from stream_text.pipeline.stills import search_still
from stream_text.pipeline.workers import map_in_order
from stream_text.reading.reader import LineReader, Reader
from stream_text.tracking.schedule import Beat, Schedule
from stream_text.tracks import Track
from stream_text.types import Detections, Detector, Frame, FrameResult
from stream_text.video.given import PictureLike, rgb_of
from stream_text.video.sources import Selection, Source, find_sources

if TYPE_CHECKING:
    from stream_text.video.decoding import Media, Sound

Location: TypeAlias = str | os.PathLike[str]
Event: TypeAlias = "Media | FrameResult | Sound | InputError"
Decoded: TypeAlias = "Media | Frame | Beat | Sound | InputError"

MOST_DEFAULT_THREADS = 8
MOST_PIXELS_AHEAD, MOST_PACKETS_AHEAD = 45e6, 256
USUAL_KEY_INTERVAL, USUAL_FRAME_SECONDS = 9, 1 / 30


class Pipeline:
    """Finds, follows and reads the text in videos and images.

    `Pipeline(method="er", level="word")` changes fields of `settings`, or of the defaults.
    """

    def __init__(self, settings: Settings | None = None, *, detector: Detector | None = None, **changes: Any) -> None:
        if not isinstance(settings, Settings | None):
            raise TypeError(f"Pipeline takes Settings, not {type(settings).__name__}; inputs go to Pipeline().open()")
        self.settings = settings = (settings or Settings()).updated(**changes)
        self.threads = worker_count(settings)
        self._search = Search(settings, detector)
        self.readings = (
            ReadingQueue(reader_for(settings), self.threads, settings.track.hasty) if settings.read else None
        )
        self._pushed: tuple[Schedule, HoldBack, Frame, float] | None = None

    def open(
        self, *inputs: Location, program: int | None = None, on_error: Callable[[InputError], object] | None = None
    ) -> Generator[FrameResult, None, None]:
        """A result for every frame of the files, folders and URLs, in order; "-" is standard input.

        A bad input raises InputError once the frames before the fault have come. With `on_error`,
        that is called instead, and the other inputs go on.
        """
        with closing(self.events(find_sources(inputs), Selection(program))) as events:
            for event in events:
                if isinstance(event, FrameResult):
                    yield event
                elif isinstance(event, InputError):
                    if on_error is None:
                        raise event
                    on_error(event)

    def events(
        self, sources: Iterable[Source | InputError], selection: Selection, with_pictures: bool = False
    ) -> Generator[Event, None, None]:
        """For each source: its `Media`, its results and sound, and last its error if it has one.

        The threads work across the ends of inputs, so a folder of images uses every core.
        """

        def is_searched(item: Decoded) -> bool:
            return isinstance(item, Frame) or (isinstance(item, Beat) and item.is_key)

        def weight(item: Decoded) -> float:
            """Its share of the queue. A long queue keeps the workers busy while the tracker waits for a reading."""
            if not isinstance(item, Beat):
                return 1 / (2 * threads) if isinstance(item, Frame) else 1 / MOST_PACKETS_AHEAD
            fitting = MOST_PIXELS_AHEAD / item.frame.luma.size
            return 1 / max(min(fitting, interval * (3 * threads + 2)), min(interval * (threads + 1), 24))

        def searched(item: Decoded) -> tuple[Decoded, FrameResult | None]:
            if isinstance(item, Frame):
                return item, self._still(item)
            return item, self.search_key(item) if isinstance(item, Beat) and item.is_key else None

        interval, threads = self.settings.every or USUAL_KEY_INTERVAL, self.threads
        hold_back = partial(self.hold_back, with_pictures, is_patient=True)
        held, decoded = hold_back(), self._decoded(sources, selection)
        with closing(map_in_order(searched, decoded, threads, 1, weight, is_searched)) as items:
            for item, result in items:
                if isinstance(item, Beat):
                    yield from held.add(item, result)
                    if item.is_last:
                        yield from held.finish()
                        held = hold_back()
                elif result:
                    yield result
                elif not isinstance(item, Frame):
                    yield item

    def push(self, array: PictureLike, time: float | None = None, color: Color = "bgr") -> FrameResult:
        """Take the next frame of the caller's own stream, and return its result at once.

        The array is copied, so a camera may reuse it. Without `time`, the seconds since the first push stand in.
        """
        schedule, held, last, started = self._pushed or (self.schedule(), self.hold_back(), None, monotonic())
        time = monotonic() - started if time is None else float(time)
        if not math.isfinite(time) or (last and time < last.time):
            raise ValueError(f"time is in seconds and cannot go back, but {time} came; flush() starts a new stream")
        duration = time - last.time if last else USUAL_FRAME_SECONDS
        frame = replace(frame_of(array, color), index=last.index + 1 if last else 0, time=time, duration=duration)
        self._pushed = schedule, held, frame, started
        beat = schedule.beat(frame)
        final = held.add(beat, self.search_key(beat) if beat.is_key else None)
        return replace(held.latest(), ended=tuple(track for result in final for track in result.ended))

    def flush(self) -> tuple[Track, ...]:
        """End the pushed stream, and return the tracks that were still open. The next `push` starts a new one."""
        pushed, self._pushed = self._pushed, None
        return tuple(track for result in pushed[1].finish() for track in result.ended) if pushed else ()

    def explain(self, frame: Frame) -> list[Stage]:
        """A name and a picture for each stage of the frame's search."""
        return explained(self._search, frame)

    def schedule(self, is_patient: bool = False) -> Schedule:
        every = self.settings.every
        measure = self._search.shot_passes
        # When every frame is searched, the workers measure it.
        return Schedule(self.settings.track.shortest, every, lambda frame: every == 1 or measure(frame), is_patient)

    def search_key(self, beat: Beat) -> FrameResult:
        is_afresh = self.settings.every == 1
        return self._search(beat.frame) if is_afresh else self._search.rough(beat.frame, beat.may_hold_text)

    def hold_back(
        self,
        with_pictures: bool = False,
        ids: Iterator[int] | None = None,
        on_read: Callable[[], None] | None = None,
        is_patient: bool = False,
    ) -> HoldBack:
        """For one stream. `on_read` is called, on any thread, as each reading is done."""
        order = partial(self.readings.order, with_picture=with_pictures, on_read=on_read) if self.readings else None
        return HoldBack(self.settings, self._search, order, ids or count(1), is_patient)

    def _decoded(self, sources: Iterable[Source | InputError], selection: Selection) -> Generator[Decoded, None, None]:
        for source in sources:
            try:
                yield from [source] if isinstance(source, InputError) else self._beats(source, selection)
            except InputError as error:
                yield error

    def _beats(self, source: Source, selection: Selection) -> Iterator[Decoded]:
        """A frame waits for the next, which tells how long it shows, or that it is the last."""
        from stream_text.video.decoding import decode  # only here: callers of `push` never load FFmpeg

        schedule, waiting = self.schedule(is_patient=True), None
        try:
            for item in decode(source, selection):
                if not isinstance(item, Frame) or item.is_still:
                    yield item
                    continue
                if waiting:
                    yield schedule.beat(replace(waiting, duration=item.time - waiting.time))
                waiting = item
        except InputError:
            yield from [schedule.beat(waiting, is_last=True)] if waiting else []
            raise
        yield from [schedule.beat(waiting, is_last=True)] if waiting else []

    def _still(self, frame: Frame) -> FrameResult:
        return search_still(frame, self._search, self.readings, self.settings)


def frame_of(picture: PictureLike, color: Color, is_still: bool = False) -> Frame:
    rgb = rgb_of(picture, color)
    return Frame("", 0, 0.0, to_grey(rgb), rgb.copy, is_still)


def worker_count(settings: Settings) -> int:
    return settings.threads or min(available_cores(), MOST_DEFAULT_THREADS)


def reader_for(settings: Settings) -> LineReader:
    if settings.reader == "glyph":
        from stream_text.reading.glyph_reader import GlyphReader

        if settings.reader_model or settings.script:
            raise SettingsError(
                "the glyph reader knows Latin letters only, and takes neither a script nor a reader model"
            )
        return GlyphReader(models_folder(settings))
    return Reader(settings.reader_model, settings.script, models_folder(settings))


def detect(image: PictureLike, color: Color = "bgr", *, detector: Detector | None = None, **changes: Any) -> Detections:
    """The text in one picture: an array, a PIL image or a file. `changes` are fields of `Settings`."""
    if isinstance(image, str | os.PathLike):
        from stream_text.video.decoding import still_image

        frame = still_image(Source(os.fspath(image)))
    else:
        frame = frame_of(image, color, is_still=True)
    settings = Settings().updated(**changes)
    pipeline = _pipeline_with(settings) if detector is None else Pipeline(settings, detector=detector)
    return pipeline._still(frame).detections


_pipeline_with = lru_cache(maxsize=4)(Pipeline)
if hasattr(os, "register_at_fork"):  # a child has none of the reading threads
    os.register_at_fork(after_in_child=_pipeline_with.cache_clear)
