"""Connected Canny edges, and what lies inside and outside each (Silva 3.2 and 3.4.1)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from stream_text.imaging.arrays import Flags, Floats, Ints, Pixels
from stream_text.imaging.kernel import kernel
from stream_text.imaging.labelling import components
from stream_text.regions.characters import Layer
from stream_text.regions.flooding import flooded, seeds_of

BLUR_OF_DIAGONAL, NARROWEST_BLUR, WIDEST_BLUR = 0.005, 3, 15
GRADIENT_UNIT = 4  # Sobel's response to a step of one grey level
LU_BASE = 20
SAMPLES, POINTS_PER_GLYPH = 6, 12
LEAST_FILL = 0.5  # of its edge's shorter side: what a region's longer side must reach
MOST_SPILL = 2  # how much longer than its edge a region may be; an edge with a break covers only part of a glyph


def canny(grey: Pixels, strictness: float) -> tuple[Flags, Pixels]:
    """The edges and the gradient. The upper threshold is `strictness` times Otsu's, and the lower is half that."""
    side = min(max(int(BLUR_OF_DIAGONAL * math.hypot(*grey.shape)) | 1, NARROWEST_BLUR), WIDEST_BLUR)
    dx, dy = cv2.spatialGradient(cv2.GaussianBlur(grey, (side, side), 0, borderType=cv2.BORDER_REPLICATE))
    gradient = cv2.add(
        cv2.convertScaleAbs(dx, alpha=1 / GRADIENT_UNIT), cv2.convertScaleAbs(dy, alpha=1 / GRADIENT_UNIT)
    )
    upper = GRADIENT_UNIT * max(strictness * cv2.threshold(gradient, 0, 1, cv2.THRESH_OTSU)[0], 2)
    return np.asarray(cv2.Canny(dx, dy, upper / 2, upper)) > 0, np.asarray(gradient, np.uint8)


@dataclass(frozen=True)
class Edges:
    """Connected edges, as parallel arrays over one picture of labels."""

    labels: Ints
    numbers: Ints
    boxes: Ints
    lengths: Ints
    """In pixels."""

    @classmethod
    def of(cls, edges: Flags) -> "Edges":
        labels, boxes, lengths = components(edges)
        return cls(labels, np.arange(1, len(boxes) + 1, dtype=np.int32), boxes, lengths)

    def __getitem__(self, chosen: Flags) -> "Edges":
        return Edges(self.labels, self.numbers[chosen], self.boxes[chosen], self.lengths[chosen])

    @property
    def sizes(self) -> Ints:
        """Widths and heights."""
        return self.boxes[:, 2:] - self.boxes[:, :2]

    def picture(self) -> Flags:
        return np.isin(self.labels, self.numbers)

    def samples(self, grey: Pixels) -> tuple[Ints, Floats, Floats]:
        """Six points inside each edge, shaped (count, 6, 2); their mean tone; and that of six points outside."""
        points = np.empty((2, len(self.boxes), SAMPLES, 2), np.int32)
        _sample(self.labels, self.numbers, np.ascontiguousarray(self.boxes), points[0], points[1])
        points = points.clip(0, np.array(grey.shape[::-1], np.int32) - 1)
        inside, outside = grey[points[..., 1], points[..., 0]].mean(2, dtype=np.float32)
        return points[0], inside, outside

    def lu_scores(self, gradient: Pixels) -> Floats:
        """F1 F2 F3: high for an edge of even strength that every row and column crosses twice, or four times."""
        scores = np.empty(len(self.boxes), np.float32)
        _lu_scores(self.labels, self.numbers, np.ascontiguousarray(self.boxes), gradient, scores)
        return scores


def enclosed(
    grey: Pixels, edges: Edges, smallest_side: int, shifts: Sequence[float] = (0,), threshold: int | None = None
) -> tuple[Layer, Layer]:
    """The dark regions within the edges, and the light.

    Unless given, an edge's threshold is the mean of its samples. Each shift moves it towards the ground, in contrasts.
    """
    inner, inside, outside = edges.samples(grey)
    owners, points = _grid(edges.boxes)
    owners, points = (
        np.concatenate([np.arange(len(inner)).repeat(SAMPLES), owners]),
        np.vstack([inner.reshape(-1, 2), points]),
    )
    shortest, longest = np.maximum(LEAST_FILL * edges.sizes.min(1), smallest_side), MOST_SPILL * edges.sizes.max(1)

    def layer(plane: Pixels, chosen: Flags, levels: Floats, contrasts: Floats) -> Layer:
        own, at = owners[chosen[owners]], points[chosen[owners]]
        seeds = [seeds_of(at, (levels + shift * contrasts)[own], shortest[own], longest[own]) for shift in shifts]
        return Layer.of_all(plane, flooded(plane, np.concatenate(seeds)))

    middles = (inside + outside) / 2 if threshold is None else np.full_like(inside, threshold)
    rise = outside - inside
    return layer(grey, rise > 0, middles, rise), layer(~grey, rise < 0, 254 - middles, -rise)


def _grid(boxes: Ints) -> tuple[Ints, Ints]:
    """Points spread over each box that is wide enough for several glyphs whose edges touch; and the box of each."""
    left, top, right, bottom = boxes.T
    counts = np.where(right - left > bottom - top, POINTS_PER_GLYPH * (right - left) // (bottom - top), 0)
    owners = np.arange(len(boxes), dtype=np.int32).repeat(np.minimum(counts, right - left))
    place = np.arange(len(owners)) - np.searchsorted(owners, owners)
    x = left[owners] + place * (right - left)[owners] // np.minimum(counts, right - left)[owners]
    y = top[owners] + (bottom - top)[owners] * (place % 3 + 1) // 4
    return owners, np.column_stack([x, y]).astype(np.int32)


@kernel
def _sample(labels: Ints, numbers: Ints, boxes: Ints, inside: Ints, outside: Ints) -> None:
    for edge in range(len(boxes)):
        for sample in range(SAMPLES):
            along, across = sample // 3, 1 - sample // 3  # three rows, then three columns
            place = boxes[edge, across] + (boxes[edge, across + 2] - boxes[edge, across]) * (sample % 3 + 1) // 4
            line, end = labels[:, place] if along else labels[place, :], boxes[edge, along + 2]
            first = boxes[edge, along]
            while line[first] != numbers[edge]:
                first += 1
            second = first
            while second < end and line[second]:
                second += 1
            while second < end and not line[second]:
                second += 1
            inside[edge, sample, along] = (first + second) // 2 if second < end else first + 2
            outside[edge, sample, along] = first - 2
            inside[edge, sample, across] = outside[edge, sample, across] = place


@kernel
def _lu_scores(labels: Ints, numbers: Ints, boxes: Ints, gradient: Pixels, scores: Floats) -> None:
    for edge in range(len(boxes)):
        left, top, right, bottom = boxes[edge, 0], boxes[edge, 1], boxes[edge, 2], boxes[edge, 3]
        cuts = np.zeros(right - left + bottom - top, np.int32)  # of each column, then of each row
        count = total = squares = 0.0
        for y in range(top, bottom):
            for x in range(left, right):
                if labels[y, x] == numbers[edge]:
                    cuts[x - left] += y == top or labels[y - 1, x] != numbers[edge]
                    cuts[right - left + y - top] += x == left or labels[y, x - 1] != numbers[edge]
                    count, total, squares = count + 1, total + gradient[y, x], squares + float(gradient[y, x]) ** 2
        evenness = total / count / (max(squares / count - (total / count) ** 2, 0.0) ** 0.5 + 1)
        closed = even = 0
        for crossed in cuts:
            closed, even = closed + (crossed >= 2), even + (crossed % 2 == 0)
        scores[edge] = evenness * LU_BASE ** (closed / len(cuts)) * even / len(cuts)
