"""What an input is, and how to name it safely. Nothing here needs FFmpeg."""

import math
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import NamedTuple

from stream_text.errors import InputError

STANDARD_INPUT = "-"
IMAGE_SUFFIXES = frozenset(".avif .bmp .jfif .jp2 .jpeg .jpg .pbm .pgm .png .ppm .tif .tiff .webp".split())
VIDEO_SUFFIXES = frozenset(
    ".264 .265 .3gp .asf .avi .dv .flv .gif .h264 .h265 .hevc .m2t .m2ts .m2v .m4v .mjpeg .mjpg .mkv .mov .mp4 "
    ".mpeg .mpg .mts .mxf .nut .ogv .ts .vob .webm .wmv .y4m .3g2 .divx .f4v .m2p .mpv .qt .rm .rmvb .trp .wtv".split()
)
URL = re.compile(
    r"""(?P<scheme> [a-z][a-z0-9+.-]+ ) ://
    # People paste passwords unescaped. So unless a plain host comes first, all up to the last "@" is secret.
    (?: (?! [^/?#@:]* (?::\d+)? (?:[/?#]|$) ) (?: (?!\?[^@]*=) . )* @ )?
    (?P<host> [^/?#]* ) (?P<path> [^?#]* ) .*""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)


class Device(NamedTuple):
    format: str
    options: dict[str, str]


class Mark(NamedTuple):
    """A key frame that decoding can begin at."""

    time: float
    origin: float | None
    """The timestamp of time zero, from here to the next splice; None where time is counted."""
    stamp: int
    """In the stream's units."""
    position: int
    """In bytes, where timestamps cannot be sought; otherwise 0."""
    header: bytes
    """The codec's, which a stream need not repeat."""


@dataclass(frozen=True)
class Source:
    location: str
    """A path, a URL or "-". A URL may hold secrets: show `name` instead."""
    folder: Path | None = None
    """The folder that was named, if the file was found by searching one."""
    device: Device | None = None
    """What `location` is the name of, if it is a camera."""
    label: str | None = None
    """A name to go by, in place of the location."""

    @property
    def scheme(self) -> str | None:
        return url["scheme"].lower() if (url := URL.fullmatch(self.location)) else None

    @property
    def path(self) -> Path | None:
        return None if self.scheme or self.device or self.location == STANDARD_INPUT else Path(self.location)

    @property
    def name(self) -> str:
        """The location without password, query or RTMP stream key."""
        if self.label or not (url := URL.fullmatch(self.location)):
            return self.label or self.location
        path = url["path"].rpartition("/")[0] if url["scheme"].lower().startswith("rtmp") else url["path"]
        return f"{url['scheme']}://{url['host']}{path}"

    @property
    def host(self) -> str | None:
        """A URL up to its path, without any password."""
        return f"{url['scheme']}://{url['host']}" if (url := URL.fullmatch(self.location)) else None

    @property
    def is_playlist(self) -> bool:
        return bool((url := URL.fullmatch(self.location)) and url["path"].lower().endswith(".m3u8"))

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
    is_thinned: bool = False
    """Leave out all but about six frames a second, where possible without decoding them."""
    is_live: bool = False
    """Begin at once, and give up on a silent source soon."""
    mark: Mark | None = None
    """Where to begin decoding, at or before `start`."""


def find_sources(inputs: Iterable[str | os.PathLike[str]]) -> list[Source | InputError]:
    """The inputs in order, each folder replaced by the media under it, or by why it has none."""
    found: list[Source | InputError] = []
    for source in (Source(os.fspath(given)) for given in inputs):
        if source.location and source.path and os.path.isdir(source.path):
            found += [
                Source(file, source.path) if isinstance(file, str) else file
                for file in files_under(source.path)
                if not isinstance(file, str) or has_media_suffix(file)
            ] or [InputError(source.name, "the folder holds no video or image")]
        else:
            found.append(source)
    return found


def has_media_suffix(path: str) -> bool:
    suffix = os.path.splitext(path)[1].lower()
    return suffix in VIDEO_SUFFIXES or suffix in IMAGE_SUFFIXES


def files_under(folder: Path) -> list[str | InputError]:
    """In natural order, without hidden ones. A linked folder counts as a file, and an unreadable one as an error."""
    found: list[str | InputError] = []

    def unreadable(error: OSError) -> None:
        found.append(InputError(error.filename, str(error.strerror).lower()))

    for parent, folders, files in os.walk(folder, onerror=unreadable):
        files += (name for name in folders if os.path.islink(os.path.join(parent, name)))
        folders[:] = sorted((name for name in folders if not name.startswith(".")), key=_natural)
        found += (str(Path(parent, name)) for name in sorted(files, key=_natural) if not name.startswith("."))
    return found


def _natural(name: str) -> tuple[str, str]:
    """Sorts frame2 before frame10."""
    return re.sub(r"[0-9]+", lambda number: number[0].zfill(20), name), name
