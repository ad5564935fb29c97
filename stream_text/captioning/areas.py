"""Parts of the picture, as `--region` and `--ignore` name them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from stream_text.errors import SettingsError
from stream_text.tracks import Appearance, Track

AreaLike: TypeAlias = str | Sequence[float]
LENGTH = re.compile(r"\s*(\d+(?:\.\d+)?)\s*(%?)\s*")


@dataclass(frozen=True)
class Area:
    lengths: tuple[tuple[float, bool], ...]
    """Left, top, width and height, each with whether it is a percentage."""

    @classmethod
    def of(cls, given: AreaLike) -> "Area":
        parts = (
            given.split(",") if isinstance(given, str) else map(str, given if isinstance(given, Iterable) else [given])
        )
        found = [LENGTH.fullmatch(part) for part in parts]
        lengths = tuple((float(length[1]), bool(length[2])) for length in found if length)
        if (
            len(lengths) != 4
            or len(found) != 4
            or any((size <= 1 and not share) or not size for size, share in lengths[2:])
        ):
            raise SettingsError(f"{given}: an area is X,Y,WIDTH,HEIGHT in pixels or percent, such as 0,70%,100%,30%")
        return cls(lengths)

    def holds(self, shown: Appearance, track: Track) -> bool:
        """Whether the middle of the text lies in it."""
        sides = track.width, track.height, track.width, track.height
        left, top, width, height = (
            length * side / 100 if is_share else length
            for (length, is_share), side in zip(self.lengths, sides, strict=True)
        )
        x, y = (sum(values) / 4 for values in zip(*shown.quad, strict=True))
        return left <= x <= left + width and top <= y <= top + height
