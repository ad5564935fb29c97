"""Cutting a line's strokes into glyphs and words."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from stream_text.choices import Level
from stream_text.imaging import quads
from stream_text.imaging.arrays import Flags, Floats, Ints
from stream_text.imaging.labelling import components
from stream_text.imaging.scaling import placement
from stream_text.types import Strokes

# Strokes that a column of pixels meets, on average: about 1.6 in alphabets, over 2.5 in Chinese.
SQUARE_SCRIPT_CROSSINGS = 2.2
# In line heights.
WIDEST_SQUARE_GLYPH = 1.12
WIDEST_LETTER = 1.15
WORD_MARGIN = 0.1


def part_quads(strokes: Strokes, level: Level, spaces: Sequence[Floats] = ()) -> Floats:
    """A line's words or glyphs, in order along it. `spaces` are points of the picture where a reader saw one."""
    boxes = _remembered_boxes(strokes.mask.tobytes(), len(strokes.mask))
    margin, along = 0.5, placement(strokes.quad, strokes.mask.shape)[:, 0]
    if level == "word":
        boxes = word_boxes(boxes, [float((point - strokes.quad[0]) @ along / (along @ along)) for point in spaces])
        margin = WORD_MARGIN * float(np.ptp(boxes[:, 1::2]))
    padded = boxes + margin * np.array([-1, -1, 1, 1])
    return quads.transformed(quads.from_boxes(padded), placement(strokes.quad, strokes.mask.shape))


@lru_cache(maxsize=128)
def _remembered_boxes(mask: bytes, rows: int) -> Ints:
    """A line that is followed has the same strokes for many frames."""
    return glyph_boxes(np.frombuffer(mask, np.bool_).reshape(rows, -1))


def joined(boxes: Ints, starts: Flags) -> Ints:
    """The box around each run of boxes; `starts` marks the first of a run."""
    firsts = np.flatnonzero(starts)
    return np.hstack([np.minimum.reduceat(boxes[:, :2], firsts), np.maximum.reduceat(boxes[:, 2:], firsts)])


def glyph_boxes(mask: Flags) -> Ints:
    """Left to right. Dots, accents and radicals join their glyph; letters that touch are parted."""
    marks = components(mask)[1]
    height = float(np.ptp(marks[:, 1::2]))
    crossings = np.count_nonzero(mask[1:] & ~mask[:-1]) / np.count_nonzero(mask.any(0))
    is_square = crossings > SQUARE_SCRIPT_CROSSINGS

    glyphs: list[list[int]] = []
    for left, top, right, bottom in marks[np.argsort(marks[:, 0] + marks[:, 2], kind="stable")].tolist():
        while glyphs:
            before = glyphs[-1]
            shared = min(right, before[2]) - max(left, before[0])
            narrower = min(right - left, before[2] - before[0])
            stacked = top >= before[3] - 1 or bottom <= before[1] + 1
            fits_square = max(right, before[2]) - min(left, before[0]) <= WIDEST_SQUARE_GLYPH * height
            if not (
                shared > (0.2 if stacked else 0.8) * narrower or (is_square and fits_square and shared > -0.2 * height)
            ):
                break
            glyphs.pop()
            left, top, right, bottom = (
                min(left, before[0]),
                min(top, before[1]),
                max(right, before[2]),
                max(bottom, before[3]),
            )
        glyphs.append([left, top, right, bottom])
    pitch = height if is_square else 0.62 * height
    return np.array([part for glyph in glyphs for part in parted(mask, glyph, height, pitch)], np.int32)


def parted(mask: Flags, box: list[int], height: float, pitch: float) -> list[list[int]]:
    """A box too wide for one glyph, cut at the thinnest column near each multiple of the pitch."""
    left, top, right, bottom = box
    count = round((right - left) / pitch)
    if right - left <= WIDEST_LETTER * height or count < 2 or bottom - top < 0.4 * height:
        return [box]
    patch = mask[top:bottom, left:right]
    thickness, columns, step = patch.sum(0), np.arange(right - left), (right - left) / count
    cuts = [int(np.argmin(thickness + height * ((columns - n * step) / step) ** 2)) for n in range(1, count)]
    parts = []
    for start, end in pairwise([0, *cuts, right - left]):
        if len(rows := np.flatnonzero(patch[:, start:end].any(1))):
            parts.append([left + start, top + int(rows[0]), left + end, top + int(rows[-1]) + 1])
    return parts


def percentile(values: Ints, share: float) -> float:
    """As numpy's, which is slow on so few."""
    return float(np.interp(share * (len(values) - 1), np.arange(len(values)), np.sort(values)))


def word_boxes(glyphs: Ints, spaces: Sequence[float] = ()) -> Ints:
    """Words end at gaps that stand out from the line's own letter spacing, and at those nearest to `spaces`."""
    if len(glyphs) < 2:
        return glyphs
    gaps = glyphs[1:, 0] - np.maximum.accumulate(glyphs[:-1, 2])
    height = percentile(glyphs[:, 3] - glyphs[:, 1], 0.8)
    spacing = max(percentile(gaps, 0.45), 0) if len(gaps) > 1 else 0.15 * height
    ends = gaps > 1.3 * spacing + 0.16 * height
    for space in spaces:
        near = gaps * (abs(glyphs[1:, 0] - gaps / 2 - space) < 0.6 * height)
        ends[near.argmax()] |= near.max() > spacing
    return joined(glyphs, np.concatenate([[True], ends]))
