"""Cutting a line's ink into pieces, of which every character is a short run.

Dong and Zhao take whole extremal regions for characters. Small letters touch or break at every threshold,
so regions are cut where they are thin, and the best path decides which pieces belong together.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from stream_text.imaging.arrays import Floats, Ints, Pixels
from stream_text.imaging.kernel import kernel
from stream_text.imaging.labelling import components
from stream_text.imaging.ridges import inkiness

LINE_HEIGHT, MARGIN = 32, 10
"""Pixels: of a line's box, and of what is taken in beyond each of its ends."""
INKED = 0.42
NARROWEST_PIECE, WIDEST_PIECE, WIDEST_CHARACTER = 3, 9, 56
MOST_PIECES = 7
SLANTS = (0, 0.1, 0.2, 0.3)


@dataclass(frozen=True)
class Pieces:
    """From left to right."""

    ink: Floats
    owners: Ints
    """The piece that each pixel is in or beside, counted from 1."""
    boxes: Ints
    masses: Floats
    slant: float

    def runs(self) -> tuple[Ints, Ints]:
        """Each candidate's first piece and the one after its last, and its box. They come in order of their ends."""
        count = len(self.boxes)
        ends, lengths = np.divmod(np.arange(count * MOST_PIECES), MOST_PIECES)
        members = self.boxes[np.maximum(ends - lengths, 0)].reshape(count, MOST_PIECES, 4)
        corners = np.minimum.accumulate(members[..., :2], 1), np.maximum.accumulate(members[..., 2:], 1)
        boxes = np.concatenate(corners, 2).reshape(-1, 4)
        fits = (lengths <= ends) & (boxes[:, 2] - boxes[:, 0] <= WIDEST_CHARACTER)
        return np.column_stack([ends - lengths, ends + 1])[fits].astype(np.int32), boxes[fits]


def upright(picture: Floats, slant: float) -> Floats:
    shear = np.array([[1, slant, -slant * len(picture) / 2], [0, 1, 0]])
    return np.asarray(cv2.warpAffine(picture, shear, picture.shape[::-1]), np.float32)


def cut_line(lit: Pixels) -> Pieces:
    """`lit` is the line, light on dark, `LINE_HEIGHT` high and with a `MARGIN` at each end."""
    width = lit.shape[1]
    ink = inkiness(lit, LINE_HEIGHT * 3 // 2, (MARGIN, 0, width - MARGIN, LINE_HEIGHT))[0]
    ink = ink - cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((1, 2 * LINE_HEIGHT + 1), np.uint8))  # underlines
    slant = max(SLANTS, key=lambda slant: float((np.diff(upright(ink, slant).sum(0)) ** 2).sum()) * (1 - slant / 2))
    ink = upright(ink, slant)

    labels, marks, areas = components(ink > INKED)
    left, top, right, bottom = marks.T
    is_neighbour = ((top == 0) & (bottom < LINE_HEIGHT / 4)) | ((bottom == LINE_HEIGHT) & (top > 0.8 * LINE_HEIGHT))
    is_neighbour |= (left + right < 2 * MARGIN) | (left + right > 2 * (width - MARGIN))
    owners = np.zeros_like(labels)
    count = _cut(ink, labels, marks, np.flatnonzero(~is_neighbour & (areas > 3)).astype(np.int32), owners)

    rows, columns = np.nonzero(owners)
    own = owners[rows, columns] - 1
    masses = np.bincount(own, ink[rows, columns], count)
    middles = np.bincount(own, ink[rows, columns] * columns, count) / masses
    boxes = np.tile(np.array([width, LINE_HEIGHT, 0, 0], np.int32), (count, 1))
    for side, (extreme, values) in enumerate(
        [(np.minimum, columns), (np.minimum, rows), (np.maximum, columns + 1), (np.maximum, rows + 1)]
    ):
        extreme.at(boxes[:, side], own, values.astype(np.int32))
    order = np.array([n for n in np.argsort(middles, kind="stable") if MARGIN - 1 < middles[n] < width - MARGIN], int)
    numbers = np.zeros(count + 1, np.float32)
    numbers[order + 1] = np.arange(1, len(order) + 1)
    spread = numbers[owners]
    for _ in range(2):  # a stroke's gradient reaches beyond it
        spread = np.where(spread > 0, spread, cv2.dilate(spread, np.ones((3, 3), np.uint8)))
    return Pieces(ink, spread.astype(np.int32), boxes[order], masses[order].astype(np.float32), slant)


@kernel
def _cut(ink: Floats, labels: Ints, marks: Ints, wanted: Ints, owners: Ints) -> int:
    """Numbers the pieces in `owners`. A cut is the thinnest column near by, or parts a stretch that has none."""
    count = 0
    for mark in wanted:
        left, top, right, bottom = marks[mark, 0], marks[mark, 1], marks[mark, 2], marks[mark, 3]
        width = right - left
        thickness = np.zeros(width, np.float32)
        for y in range(top, bottom):
            for x in range(width):
                thickness[x] += ink[y, left + x] ** 2 * (labels[y, left + x] == mark + 1)
        start = 0
        for end in range(1, width + 1):
            is_cut = end == width
            if end - start >= NARROWEST_PIECE and width - end >= NARROWEST_PIECE:
                is_cut = True
                for near in range(end - 2, end + 3):
                    is_cut &= thickness[near] >= thickness[end]
                is_cut |= end - start >= WIDEST_PIECE and thickness[end] < 0.3 * len(ink)
            if is_cut:
                count += 1
                for y in range(top, bottom):
                    for x in range(left + start, left + end):
                        if labels[y, x] == mark + 1:
                            owners[y, x] = count
                start = end
    return count
