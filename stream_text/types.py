"""What the stages hand to one another, and to the caller."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import repeat
from typing import NamedTuple, Protocol, Self, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from stream_text.imaging.arrays import Flags, Floats, Ints, Pixels
from stream_text.imaging.colour import full_range
from stream_text.imaging.quads import as_quads, clipped, from_boxes
from stream_text.tracks import Track


@dataclass(frozen=True, eq=False)
class Frame:
    """One picture, upright and with square pixels, as a player shows it."""

    source: str
    index: int
    time: float
    """Seconds from the start of playback."""
    luma: Pixels = field(repr=False)
    """Brightness as it was decoded, perhaps in the decoder's own memory. Every frame has it for nothing."""
    rgb: Callable[[], Pixels] = field(repr=False)
    """Makes a new colour copy, shaped (height, width, 3). Colour costs time, so it waits to be asked for."""
    is_still: bool = False
    """Whether it is an image, and not a frame of a video."""
    duration: float = 0.0
    """How long the stream says that it shows. Where there is a next frame, that one's time is surer."""
    is_limited_range: bool = False

    @cached_property
    def grey(self) -> Pixels:
        """Brightness from 0 to 255."""
        return full_range(self.luma) if self.is_limited_range else np.require(self.luma, requirements=("C", "W"))

    @property
    def width(self) -> int:
        return int(self.luma.shape[1])

    @property
    def height(self) -> int:
        return int(self.luma.shape[0])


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
    track: int | None = None
    text: str | None = None


@dataclass(frozen=True, eq=False)
class Detections:
    """The boxes of one picture as parallel arrays, which a slice, a mask or indices select from."""

    quads: Floats
    scores: Floats
    routes: NDArray[np.str_]
    strokes: NDArray[np.object_] = field(repr=False)
    tracks: NDArray[np.object_]
    texts: NDArray[np.object_]

    @classmethod
    def of(cls, boxes: Iterable[Detection] = ()) -> Self:
        boxes = list(boxes)
        return cls(
            as_quads([box.quad for box in boxes]),
            np.array([box.score for box in boxes], np.float32),
            np.array([box.route for box in boxes], np.str_),
            np.array([box.strokes for box in boxes], np.object_),
            np.array([box.track for box in boxes], np.object_),
            np.array([box.text for box in boxes], np.object_),
        )

    @classmethod
    def from_xyxy(cls, boxes: ArrayLike, scores: ArrayLike = 1.0, route: str = "custom") -> Self:
        """From upright boxes, each left, top, right, bottom; with one score for all, or one each."""
        corners = from_boxes(boxes)
        return cls.of(map(Detection, corners, np.broadcast_to(scores, len(corners)).tolist(), repeat(route)))

    @property
    def xyxy(self) -> Floats:
        """The upright box around each quad: left, top, right, bottom."""
        return np.hstack([self.quads.min(1), self.quads.max(1)])

    def clipped(self, width: int, height: int) -> Self:
        """With every corner inside a picture of this size."""
        corners = clipped(self.quads, width, height)
        return type(self)(corners, self.scores, self.routes, self.strokes, self.tracks, self.texts)

    def __len__(self) -> int:
        return len(self.quads)

    def __iter__(self) -> Iterator[Detection]:
        scores, routes = self.scores.tolist(), self.routes.tolist()
        return map(Detection, self.quads, scores, routes, self.strokes, self.tracks, self.texts)

    def __getitem__(self, selection: int | slice | list[int] | NDArray[np.integer] | Flags) -> Self:
        chosen = np.atleast_1d(np.arange(len(self))[selection])
        return type(self)(*(getattr(self, array.name)[chosen] for array in fields(self)))


@dataclass(frozen=True, eq=False)
class FrameResult:
    frame: Frame
    detections: Detections
    text_frame: bool
    """Whether the frame, or the key frame before it, passed the gate; or it has a box."""
    ended: tuple[Track, ...] = ()
    """The tracks that are now known to be over."""


class Detector(Protocol):
    """Finds the lines of text in a whole frame. Worker threads call it at once, so it keeps no state."""

    def detect(self, frame: Frame) -> Detections: ...


@dataclass(frozen=True, eq=False)
class Candidates:
    """The regions of a picture that a component method takes for possible characters, before any grouping."""

    boxes: Ints
    """Left, top, right, bottom in the picture's pixels; the last two are exclusive."""
    mask: Callable[[int], Flags] = field(repr=False)
    """Makes the pixels of one candidate, in the shape of its box."""
    accepted: Flags | None = None
    """Which of them the method's own classifier calls characters, if its paper has one."""


@runtime_checkable
class Segmenter(Protocol):
    """A detector that can also show its character candidates."""

    def candidates(self, frame: Frame) -> Candidates: ...
