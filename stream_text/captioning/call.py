"""Captions in one call."""

import math
import os
from collections.abc import Iterable
from typing import Any

from stream_text.captioning.areas import Area, AreaLike
from stream_text.captioning.choosing import Captions, Choice
from stream_text.captioning.videos import Finder, find_videos
from stream_text.choices import Role
from stream_text.errors import InputError
from stream_text.pipeline.engine import Location, Pipeline
from stream_text.pipeline.settings import Settings
from stream_text.tracking.roles import judged
from stream_text.tracks import Track
from stream_text.video.sources import Selection


def captions(
    video: Location | Iterable[Track],
    role: Role | Iterable[Role] = "subtitle",
    *,
    start: float = 0.0,
    end: float = math.inf,
    offset: float = 0.0,
    region: AreaLike | None = None,
    ignore: Iterable[AreaLike] = (),
    program: int | None = None,
    settings: Settings | None = None,
    **changes: Any,
) -> Captions:
    """The cues of one video: a file, a URL, a tracks file, or the tracks that a pipeline gave."""
    roles = (role,) if isinstance(role, str) else tuple(role)
    ignored = [Area.of(area) for area in ([ignore] if isinstance(ignore, str) else ignore)]
    choice = Choice(roles, start, end, offset, None if region is None else Area.of(region), ignored)
    if not isinstance(video, str | os.PathLike):
        return choice.captions(judged(list(video)))
    found, *others = find_videos([os.fspath(video)])
    if isinstance(found, InputError):
        raise found
    if others:
        raise InputError(os.fspath(video), "holds several videos; take them one at a time")
    finder = Finder(lambda: Pipeline(settings, **changes), Selection(program, start, end), with_pictures=False)
    for event in finder.fill(found):
        if isinstance(event, InputError):
            raise event
    return choice.captions(found.tracks)
