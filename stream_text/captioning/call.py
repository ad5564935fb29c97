"""Captions in one call."""

import math
import os
from collections.abc import Iterable
from typing import Any, Literal

from stream_text.captioning.areas import Area, AreaLike
from stream_text.captioning.choosing import Captions, Choice
from stream_text.captioning.videos import Finder, find_videos
from stream_text.choices import Role
from stream_text.errors import InputError, SettingsError
from stream_text.naming import roles_named
from stream_text.pipeline.engine import Location, Pipeline
from stream_text.pipeline.settings import Settings
from stream_text.tracking.roles import judged
from stream_text.tracks import Track
from stream_text.video.sources import Selection


def captions(
    video: Location | Iterable[Track],
    role: Role | Literal["all"] | Iterable[Role] = "subtitle",
    *,
    start: float = 0.0,
    end: float | None = None,
    offset: float = 0.0,
    region: AreaLike | None = None,
    ignore: Iterable[AreaLike] = (),
    program: int | None = None,
    settings: Settings | None = None,
    **changes: Any,
) -> Captions:
    """The cues of one video: a file, a URL, a tracks file, or the tracks that a pipeline gave."""
    settings = (settings or Settings()).updated(**changes | {"read": True})
    roles, end = roles_named([role] if isinstance(role, str) else role), math.inf if end is None else end
    ignored = [Area.of(area) for area in ([ignore] if isinstance(ignore, str) else ignore)]
    choice = Choice(roles, start, end, offset, None if region is None else Area.of(region), ignored)
    if not isinstance(video, str | os.PathLike):
        tracks = list(video)
        if (
            not all(isinstance(track, Track) for track in tracks)
            or len({(t.source, t.id) for t in tracks}) != len(tracks)
            or len({t.source for t in tracks}) > 1
        ):
            raise SettingsError("captions takes one video, or the tracks of one; take several one at a time")
        return choice.captions(judged(tracks))
    found, *others = find_videos([os.fspath(video)])
    if isinstance(found, InputError):
        raise found
    if others:
        raise InputError(os.fspath(video), "holds several videos; take them one at a time")
    finder = Finder(lambda: Pipeline(settings), Selection(program, start, end), with_pictures=False)
    for event in finder.fill(found):
        if isinstance(event, InputError):
            raise event
    return choice.captions(found.tracks)
