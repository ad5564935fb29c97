"""What the stages hand to one another, and to the caller."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from stream_text.imaging.arrays import Flags, Floats, Pixels
from stream_text.imaging.quads import as_quads


@dataclass(frozen=True, eq=False)
class Frame:
    """One picture, upright and with square pixels, as a player shows it."""

    source: str
    index: int
    time: float
    """Seconds from the start of playback."""
    grey: Pixels = field(repr=False)
    rgb: Callable[[], Pixels] = field(repr=False)
    """Makes a new colour copy, shaped (height, width, 3). Colour costs time, so it waits to be asked for."""
    is_still: bool = False
    """Whether it is an image, and not a frame of a video."""
    duration: float = 0.0
    """How long the stream says that it shows. Where there is a next frame, that one's time is surer."""

    @property
    def width(self) -> int:
        return int(self.grey.shape[1])

    @property
    def height(self) -> int:
        return int(self.grey.shape[0])


@dataclass(frozen=True, eq=False)
class Strokes:
    """The ink of one line."""

    mask: Flags = field(repr=False)
    """The line turned level and scaled to a standard height; true on its strokes."""
    quad: Floats
    """Where the corners of `mask` lie in the picture."""


class Detection(NamedTuple):
    quad: Floats
    """Four (x, y) corners, clockwise from the text's own top left."""
    score: float
    route: str
    """The detector that made the box, or "map" where none confirmed it."""
    strokes: Strokes | None = None


@dataclass(frozen=True, eq=False)
class Detections:
    """The boxes of one picture as parallel arrays, which a slice, a mask or indices select from."""

    quads: Floats
    scores: Floats
    routes: NDArray[np.str_]
    strokes: NDArray[np.object_] = field(repr=False)

    @classmethod
    def of(cls, boxes: Iterable[Detection] = ()) -> Self:
        boxes = list(boxes)
        return cls(
            as_quads([box.quad for box in boxes]),
            np.array([box.score for box in boxes], np.float32),
            np.array([box.route for box in boxes], np.str_),
            np.array([box.strokes for box in boxes], np.object_),
        )

    @property
    def xyxy(self) -> Floats:
        """The upright box around each quad: left, top, right, bottom."""
        return np.hstack([self.quads.min(1), self.quads.max(1)])

    def clipped(self, width: int, height: int) -> Self:
        """With every corner inside a picture of this size."""
        return replace(self, quads=self.quads.clip(0, np.array([width, height], np.float32)))

    def __len__(self) -> int:
        return len(self.quads)

    def __iter__(self) -> Iterator[Detection]:
        return map(Detection, self.quads, self.scores.tolist(), self.routes.tolist(), self.strokes)

    def __getitem__(self, selection: int | slice | list[int] | NDArray[np.integer] | Flags) -> Self:
        chosen = np.atleast_1d(np.arange(len(self))[selection])
        return type(self)(self.quads[chosen], self.scores[chosen], self.routes[chosen], self.strokes[chosen])


@dataclass(frozen=True, eq=False)
class FrameResult:
    frame: Frame
    detections: Detections
    text_frame: bool
    """Whether the frame passed the gate, and so was searched."""


class Detector(Protocol):
    """Finds the lines of text in a whole frame. Worker threads call it at once, so it keeps no state."""

    def detect(self, frame: Frame) -> Detections: ...
