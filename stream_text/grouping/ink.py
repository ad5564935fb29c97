"""From a thresholded crop to the strokes of its line, and a tight box around them."""

from dataclasses import dataclass

import numpy as np

from stream_text.imaging import quads
from stream_text.imaging.arrays import Flags, Floats, Ints
from stream_text.imaging.labelling import around, components
from stream_text.imaging.scaling import LineCrop, placement
from stream_text.types import Strokes

# In line heights.
OVERSHOOT = 0.3
LEAST_GLYPH_HEIGHT = 0.4
WORD_SPACE = 0.7
LONE_GLYPH = 1.3
MARGIN = 0.1
PLATE_FILL = 0.68  # of its box: more than any glyphs fill


def with_margin(quad: Floats) -> Floats:
    """A line's quad with the margin that every line gets."""
    margin = MARGIN * float(quads.heights(quad))
    return quads.grown(quad, margin, margin)


@dataclass(frozen=True)
class Ink:
    """The marks of one polarity that lie in a crop's line."""

    crop: LineCrop
    mask: Flags
    marks: Ints
    """The box of each connected mark: left, top, right, bottom."""
    glyph_count: int
    """How many of the marks are tall enough to be a glyph."""
    coverage: float
    """The share of the line's length that glyphs, and the spaces between them, account for."""

    @property
    def box(self) -> Floats:
        return around(self.marks).astype(np.float32)

    @property
    def strokes(self) -> Strokes:
        return Strokes(self.mask, self.crop.quad)

    def quad(self, box: Floats) -> Floats:
        """A box of the crop as a quad of the picture, with the margin that every line gets."""
        margin = MARGIN * self.crop.line_height * np.array([-1, -1, 1, 1])
        return quads.transformed(quads.from_boxes(box + margin)[0], placement(self.crop.quad, self.mask.shape))


def ink_in_line(crop: LineCrop, marked: Flags) -> Ink | None:
    """Keep the marks that belong to the line. Background and neighbouring lines run out of it."""
    labels, boxes, areas = components(marked)
    (start, top, end, bottom), height = crop.band, crop.line_height
    left, upper, right, lower = boxes.T
    inside = (upper >= top - OVERSHOOT * height) & (lower <= bottom + OVERSHOOT * height)
    inside &= (upper + lower > 2 * top - 2) & (upper + lower < 2 * bottom + 2)
    inside &= (left > 0) & (right < marked.shape[1]) & (right > start - 0.2 * height) & (left < end + 0.2 * height)
    inside &= areas >= height**2 / 250
    tall = lower - upper >= LEAST_GLYPH_HEIGHT * height
    inside &= tall | (right - left < 2 * height)  # a rule or an underline is not a glyph
    # A glyph in pieces, such as 三, is as tall as its stack of marks.
    columns = np.arange(start, end)
    spans = (left[inside, None] <= columns) & (columns < right[inside, None])
    stack = np.where(spans, lower[inside, None], 0).max(0, initial=0) - np.where(
        spans, upper[inside, None], len(marked)
    ).min(0, initial=len(marked))
    inked = np.flatnonzero(stack >= LEAST_GLYPH_HEIGHT * height)
    if not len(inked):
        return None
    steps = np.diff(inked)
    coverage = (steps[steps <= WORD_SPACE * height].sum() + 1) / max(end - start - 0.2 * height, 1)
    if end - start < LONE_GLYPH * height and abs(inked.mean() - len(columns) / 2) < 0.25 * height:
        coverage = 1  # "I" fills little of its box
    mask = np.concatenate([[False], inside]).take(labels)
    return Ink(crop, mask, boxes[inside], int(np.count_nonzero(inside & tall)), min(float(coverage), 1.0))


def thresholds_along(crop: LineCrop, left: Floats, right: Floats, thresholds: Floats, scores: Floats) -> Floats:
    """For each column. Each character sets the threshold where it stands, so shading along the line does no harm."""
    columns = np.arange(crop.grey.shape[1])
    distances = np.maximum(np.maximum(left[:, None] - columns, columns - right[:, None]), 0) / crop.line_height
    weights = scores[:, None] ** 2 / (0.3 + distances) ** 2
    along: Floats = thresholds @ weights / weights.sum(0)
    return along


def likeliest(candidates: list[Ink | None]) -> Ink | None:
    """Of two polarities, the text. An outline covers the line as well as the fill does, but in fewer pieces."""

    def merit(ink: Ink) -> float:
        width, height = ink.box[2:] - ink.box[:2]
        is_plate = width > height / 2 and np.count_nonzero(ink.mask) > PLATE_FILL * width * height
        return ink.coverage**2 * (ink.glyph_count + 1) / (3 if is_plate else 1)

    return max(filter(None, candidates), key=merit, default=None)
