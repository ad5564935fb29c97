"""What an input is, and how to name it safely. Nothing here needs FFmpeg."""

import math
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePath

from stream_text.errors import InputError

STANDARD_INPUT = "-"
IMAGE_SUFFIXES = frozenset(".avif .bmp .jfif .jp2 .jpeg .jpg .pbm .pgm .png .ppm .tif .tiff .webp".split())
VIDEO_SUFFIXES = frozenset(
    ".264 .265 .3gp .asf .avi .dv .flv .gif .h264 .h265 .hevc .m2t .m2ts .m2v .m4v .mjpeg .mjpg .mkv .mov .mp4 "
    ".mpeg .mpg .mts .mxf .nut .ogv .ts .vob .webm .wmv .y4m".split()
)
URL = re.compile(
    r"""(?P<scheme> [a-z][a-z0-9+.-]+ ) ://
    # People paste passwords unescaped. So unless a plain host comes first, all up to the last "@" is secret.
    (?: (?! [^/?#@:]* (?::\d+)? (?:[/?#]|$) ) (?: (?!\?[^@]*=) . )* @ )?
    (?P<host> [^/?#]* ) (?P<path> [^?#]* ) .*""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)


@dataclass(frozen=True)
class Source:
    location: str
    """A path, a URL or "-". A URL may hold secrets: show `name` instead."""
    folder: Path | None = None
    """The folder that was named, if the file was found by searching one."""

    @property
    def scheme(self) -> str | None:
        return url["scheme"].lower() if (url := URL.fullmatch(self.location)) else None

    @property
    def path(self) -> Path | None:
        return None if self.scheme or self.location == STANDARD_INPUT else Path(self.location)

    @property
    def name(self) -> str:
        """The location without password, query or RTMP stream key."""
        if not (url := URL.fullmatch(self.location)):
            return self.location
        path = url["path"].rpartition("/")[0] if url["scheme"].lower().startswith("rtmp") else url["path"]
        return f"{url['scheme']}://{url['host']}{path}"

    @property
    def short_name(self) -> PurePath:
        """A relative path to name this input's outputs by."""
        if self.folder:
            return PurePath(self.location).relative_to(self.folder)
        name = PurePath(self.name).name
        return PurePath("input" if name in ("", "..", STANDARD_INPUT) else name)


@dataclass(frozen=True)
class Selection:
    """What to take from each input."""

    program: int | None = None
    start: float = 0.0
    end: float = math.inf
    with_sound: bool = False
    is_draft: bool = False
    """Leave out the codec's deblocking, a quarter of its work, where nobody watches the pictures."""


def find_sources(inputs: Iterable[str | os.PathLike[str]]) -> list[Source | InputError]:
    """The inputs in order, each folder replaced by the media under it, or by why it has none."""
    found: list[Source | InputError] = []
    for source in (Source(os.fspath(given)) for given in inputs):
        if source.location and source.path and os.path.isdir(source.path):
            found += _search(source.path) or [InputError(source.name, "the folder holds no video or image")]
        else:
            found.append(source)
    return found


def _search(folder: Path) -> list[Source | InputError]:
    found: list[Source | InputError] = []

    def unreadable(error: OSError) -> None:
        found.append(InputError(error.filename, str(error.strerror).lower()))

    for parent, folders, files in os.walk(folder, onerror=unreadable):
        folders[:] = sorted((name for name in folders if not name.startswith(".")), key=_natural)
        for name in sorted(files, key=_natural):
            if not name.startswith(".") and Path(name).suffix.lower() in IMAGE_SUFFIXES | VIDEO_SUFFIXES:
                found.append(Source(str(Path(parent, name)), folder))
    return found


def _natural(name: str) -> tuple[str, str]:
    """Sorts frame2 before frame10."""
    return re.sub(r"[0-9]+", lambda number: number[0].zfill(20), name), name
