"""Which of a video's cues the user wants, and the captions that result."""

import math
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import overload

import msgspec.structs

from stream_text.captioning.areas import Area
from stream_text.captioning.cues import Cue, cues_of
from stream_text.captioning.formats import WRITERS
from stream_text.choices import Role
from stream_text.errors import OutputError, SettingsError
from stream_text.output.files import OutputFile
from stream_text.tracks import Appearance, Track


@dataclass(frozen=True)
class Captions(Sequence[Cue]):
    """The cues that were asked for, in order."""

    cues: tuple[Cue, ...]
    left_out: tuple[Cue, ...] = ()
    """Those of other roles."""
    outside: tuple[Cue, ...] = ()
    """Those outside the region, or in an ignored area."""

    def __len__(self) -> int:
        return len(self.cues)

    @overload
    def __getitem__(self, index: int) -> Cue: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Cue, ...]: ...
    def __getitem__(self, index: int | slice) -> Cue | tuple[Cue, ...]:
        return self.cues[index]

    def save(self, path: str | os.PathLike[str], overwrite: bool = False) -> None:
        """The suffix chooses the format."""
        write = WRITERS[format_of(path := Path(path))]
        refuse_existing(path, overwrite)
        OutputFile(path).write(write(self.cues), is_whole=True)


def format_of(path: Path) -> str:
    if (name := path.suffix.lower().removeprefix(".")) not in WRITERS:
        raise SettingsError(f"{path}: captions go in a file that ends in .{', .'.join(WRITERS)}")
    return name


def refuse_existing(path: Path, overwrite: bool) -> None:
    if os.path.isfile(path) and not overwrite:
        raise OutputError(f"{path}: already exists, and may have been proofread; replace it with --overwrite")


@dataclass(frozen=True)
class Choice:
    roles: Collection[Role]
    start: float = 0.0
    end: float = math.inf
    offset: float = 0.0
    region: Area | None = None
    ignored: Sequence[Area] = ()

    def __post_init__(self) -> None:
        if not 0 <= self.start < self.end or not math.isfinite(self.offset):
            raise SettingsError("the start must be 0 or later, the end after it, and the offset finite")

    def captions(self, tracks: Sequence[Track]) -> Captions:
        """From the tracks of one video."""
        inside, outside = (self._timed(cues_of(self._placed(tracks, is_inside))) for is_inside in (True, False))
        chosen = tuple(cue for cue in inside if cue.role in self.roles)
        return Captions(chosen, tuple(cue for cue in inside if cue.role not in self.roles), outside)

    def _is_inside(self, shown: Appearance, track: Track) -> bool:
        is_in_region = not self.region or self.region.holds(shown, track)
        return is_in_region and not any(area.holds(shown, track) for area in self.ignored)

    def _placed(self, tracks: Iterable[Track], is_inside: bool) -> Iterator[Track]:
        for track in tracks:
            appearances = tuple(shown for shown in track.appearances if self._is_inside(shown, track) == is_inside)
            if appearances:
                yield msgspec.structs.replace(track, appearances=appearances)

    def _timed(self, cues: list[Cue]) -> tuple[Cue, ...]:
        spans = ((max(max(c.start, self.start) + self.offset, 0), min(c.end, self.end) + self.offset) for c in cues)
        return tuple(replace(c, start=a, end=b) for c, (a, b) in zip(cues, spans, strict=True) if b - a >= 0.001)
