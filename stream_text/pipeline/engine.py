"""The pipeline: frames in from inputs or from the caller, results out in order."""

import os
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from functools import lru_cache
from time import monotonic
from typing import TYPE_CHECKING, Any, TypeAlias

from stream_text.choices import Color
from stream_text.errors import InputError
from stream_text.imaging.arrays import Pixels
from stream_text.imaging.colour import to_grey, to_rgb
from stream_text.pipeline.search import Search
from stream_text.pipeline.settings import Settings
from stream_text.pipeline.workers import map_in_order
from stream_text.types import Detections, Frame, FrameResult
from stream_text.video.sources import Source, find_sources

if TYPE_CHECKING:
    from stream_text.video.decoding import Media, Sound

Location: TypeAlias = str | os.PathLike[str]
Event: TypeAlias = "Media | FrameResult | Sound | InputError"

MOST_DEFAULT_THREADS = 8
FRAMES_AHEAD_PER_THREAD = 2


class Pipeline:
    """Finds the text in each frame of videos and images.

    `Pipeline(method="er", level="word")` changes fields of `settings`, or of the defaults.
    """

    def __init__(self, settings: Settings | None = None, **changes: Any) -> None:
        self.settings = (settings or Settings()).updated(**changes)
        self._search = Search(self.settings)
        self._pushed = 0
        self._first_push = 0.0

    def open(
        self, *inputs: Location, program: int | None = None, on_error: Callable[[InputError], object] | None = None
    ) -> Generator[FrameResult, None, None]:
        """A result for every frame of the files, folders and URLs, in order; "-" is standard input.

        A bad input raises InputError once the frames before the fault have come. With `on_error`,
        that is called instead, and the other inputs go on.
        """
        with closing(self.events(find_sources(inputs), program)) as events:
            for event in events:
                if isinstance(event, FrameResult):
                    yield event
                elif isinstance(event, InputError):
                    if on_error is None:
                        raise event
                    on_error(event)

    def events(
        self, sources: Iterable[Source | InputError], program: int | None = None, with_sound: bool = False
    ) -> Generator[Event, None, None]:
        """For each source: its `Media`, its results and sound, and last its error if it has one.

        The threads work across the ends of inputs, so a folder of images uses every core. A stage
        that needs frames in order, such as a tracker, belongs on this stream, after the workers.
        """
        from stream_text.video.decoding import decode  # only here: callers of `push` never load FFmpeg

        def decoded() -> Generator["Media | Frame | Sound | InputError", None, None]:
            for source in sources:
                try:
                    yield from [source] if isinstance(source, InputError) else decode(source, program, with_sound)
                except InputError as error:
                    yield error

        def searched(item: "Media | Frame | Sound | InputError") -> Event:
            return self._search(item) if isinstance(item, Frame) else item

        threads = self.settings.threads or min(available_cores(), MOST_DEFAULT_THREADS)
        return map_in_order(
            searched, decoded(), threads, FRAMES_AHEAD_PER_THREAD * threads, lambda item: isinstance(item, Frame)
        )

    def push(self, array: Pixels, time: float | None = None, color: Color = "bgr") -> FrameResult:
        """Search the next frame of the caller's own stream, on the caller's thread.

        The array is copied, so a camera may reuse it. Without `time`, the seconds since the first push stand in.
        """
        if not self._pushed:
            self._first_push = monotonic()
        frame = frame_of(array, color, self._pushed, monotonic() - self._first_push if time is None else time)
        self._pushed += 1
        return self._search(frame)

    def flush(self) -> None:
        """End the pushed stream. The next `push` is frame 0 of a new one."""
        self._pushed = 0


def frame_of(array: Pixels, color: Color, index: int, time: float, is_still: bool = False) -> Frame:
    rgb = to_rgb(array, color)
    return Frame("", index, time, to_grey(rgb), rgb.copy, is_still)


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def detect(image: Pixels | Location, color: Color = "bgr", **changes: Any) -> Detections:
    """The text in one picture: an array of uint8, or an image file. `changes` are fields of `Settings`."""
    if isinstance(image, str | os.PathLike):
        from stream_text.video.decoding import still_image

        frame = still_image(Source(os.fspath(image)))
    else:
        frame = frame_of(image, color, 0, 0.0, is_still=True)
    return _search_with(Settings().updated(**changes))(frame).detections


_search_with = lru_cache(maxsize=4)(Search)
