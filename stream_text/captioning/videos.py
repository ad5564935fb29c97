"""The tracks of each input: found in a video, or loaded from a tracks file."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import PurePath
from typing import TYPE_CHECKING

from stream_text.errors import InputError
from stream_text.output.track_files import load_tracks
from stream_text.tracking.roles import judged
from stream_text.tracks import Track
from stream_text.types import FrameResult
from stream_text.video.sources import IMAGE_SUFFIXES, Selection, Source, find_sources

if TYPE_CHECKING:
    from stream_text.pipeline.engine import Event, Pipeline

TRACKS_SUFFIXES = (".jsonl", ".ndjson")


@dataclass(eq=False)
class Video:
    source: Source
    name: PurePath
    """To name its outputs by, without a suffix."""
    is_saved: bool = False
    """Whether its tracks come from a file."""
    tracks: list[Track] = field(default_factory=list)
    frames: int = 0
    subtitle_streams: int = 0
    is_whole: bool = False


def find_videos(inputs: Sequence[str]) -> list[Video | InputError]:
    videos: list[Video | InputError] = []
    for source in find_sources(inputs):
        if isinstance(source, InputError):
            videos.append(source)
        elif source.path and source.path.suffix.lower() in TRACKS_SUFFIXES:
            try:
                saved = load_tracks(source.path) or {source.name: []}
            except InputError as error:
                videos.append(error)
                continue
            for name, tracks in saved.items():
                videos.append(Video(source, Source(name).short_name.with_suffix(""), True, tracks, is_whole=True))
        elif not (source.folder and source.short_name.suffix.lower() in IMAGE_SUFFIXES):
            videos.append(Video(source, source.short_name.with_suffix("")))
    return videos or [InputError(", ".join(inputs), "holds no video")]


class Finder:
    def __init__(self, make_pipeline: Callable[[], "Pipeline"], selection: Selection, with_pictures: bool) -> None:
        self._pipeline = cache(make_pipeline)  # a tracks file needs no models
        self._selection = replace(selection, is_draft=True)
        self._with_pictures = with_pictures

    def fill(self, video: Video) -> Generator["Event", None, None]:
        """Find the video's tracks, and pass on each event. However this ends, the video has those that were found."""
        if video.is_saved:
            return
        has_failed = False
        try:
            with closing(self._pipeline().events([video.source], self._selection, self._with_pictures)) as events:
                for event in events:
                    if isinstance(event, FrameResult):
                        if event.frame.is_still:
                            yield InputError(video.source.name, "is an image; `stream-text detect` reads those")
                            return
                        video.tracks += event.ended
                        video.frames += 1
                    has_failed |= isinstance(event, InputError)
                    video.subtitle_streams += getattr(event, "subtitle_streams", 0)
                    yield event
            video.is_whole = not has_failed
        finally:
            video.tracks = judged(video.tracks)
