"""How any stage hands a picture of its work to `detect --explain`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from stream_text.imaging.arrays import Floats, Pixels

OUTLINE_COLOUR = (255, 60, 60)


class Stage(NamedTuple):
    name: str
    picture: Pixels
    """Grey, or RGB."""


_recording: ContextVar[list[Stage] | None] = ContextVar("recording", default=None)


def show(name: str, make: Callable[[], NDArray[Any]]) -> None:
    """`make` is called at once, and only if this thread is recording. Flags and floats are stretched to 0-255."""
    if (stages := _recording.get()) is not None and (picture := make()).size:
        if picture.dtype != np.uint8:
            values = picture.astype(np.float32)
            picture = ((values - values.min()) * (255 / max(float(np.ptp(values)), 1e-9))).astype(np.uint8)
        stages.append(Stage(name, picture.copy()))


@contextmanager
def recording() -> Iterator[list[Stage]]:
    """The list gathers what the stages show on this thread."""
    stages: list[Stage] = []
    token = _recording.set(stages)
    try:
        yield stages
    finally:
        _recording.reset(token)


def outlined(picture: Pixels, polygons: Floats) -> Pixels:
    """A colour copy of a grey or RGB picture, with polygons shaped (count, corners, 2) drawn on it."""
    rgb = np.dstack([picture] * 3) if picture.ndim == 2 else picture.copy()
    cv2.polylines(rgb, list(np.round(polygons).astype(np.int32)), True, OUTLINE_COLOUR)
    return rgb
