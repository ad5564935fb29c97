"""The pictures that a caller may hand over."""

import os
from typing import Any, TypeAlias

from numpy.typing import NDArray

from stream_text.choices import Color
from stream_text.imaging.arrays import Pixels
from stream_text.imaging.colour import PilImage, to_rgb
from stream_text.video.sources import Source

PictureLike: TypeAlias = NDArray[Any] | PilImage | str | os.PathLike[str]


def rgb_of(picture: PictureLike, color: Color) -> Pixels:
    """A new RGB array. `color` is the order of an array; a file and a PIL image know their own."""
    if isinstance(picture, str | os.PathLike):
        from stream_text.video.decoding import still_image  # only here: callers with arrays never load FFmpeg

        return still_image(Source(os.fspath(picture))).rgb()
    return to_rgb(picture, color)
