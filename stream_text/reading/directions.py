"""What a character is known by: how much of its outline runs in each direction, in each part of it."""

import cv2
import numpy as np

from stream_text.imaging.arrays import Floats, Ints
from stream_text.imaging.kernel import kernel
from stream_text.reading.pieces import LINE_HEIGHT, Pieces

DIRECTIONS, CELLS = 8, 5


def direction_features(pieces: Pieces, runs: Ints, boxes: Ints) -> Floats:
    """A row for each run: 8 directions in 5x5 cells, and then its shape and its place in the line.

    The paper scales a region to 35x35 and pools 7x7 pixels to a cell. Laying the cells over the region
    gives the same without resampling. Gradients stand in for its chain code, which needs a clean outline.
    """
    across, down = (cv2.Sobel(pieces.ink, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
    strengths, angles = (np.asarray(plane, np.float32) for plane in cv2.cartToPolar(across, down))
    cells = np.zeros((len(runs), CELLS + 2, CELLS + 2, DIRECTIONS), np.float32)
    _pool(strengths, angles * np.float32(DIRECTIONS / (2 * np.pi)), pieces.owners, runs, boxes, cells)
    pooled = cells[:, 1:-1, 1:-1].reshape(len(runs), CELLS * CELLS * DIRECTIONS)
    left, top, right, bottom = boxes.T / LINE_HEIGHT
    shape = [np.log((right - left) / (bottom - top)), np.log(bottom - top), right - left, top, bottom]
    roots = np.sqrt(pooled / np.maximum(pooled.sum(1, keepdims=True), 1e-6))
    return np.column_stack([roots, np.array(shape).T / 8]).astype(np.float32)


@kernel
def _pool(strengths: Floats, turns: Floats, owners: Ints, runs: Ints, boxes: Ints, cells: Floats) -> None:
    """Each pixel is shared between the nearest two directions, rows and columns. `cells` has a rim to spill into."""
    height, width = owners.shape
    for run in range(len(runs)):
        left, top, right, bottom = boxes[run, 0], boxes[run, 1], boxes[run, 2], boxes[run, 3]
        wide, tall = right - left + 2.0, bottom - top + 2.0
        # Halfway to a square, so that "l" is not drawn out into a block.
        wide, tall = max(wide, (wide * tall) ** 0.5), max(tall, (wide * tall) ** 0.5)
        for y in range(max(top - 2, 0), min(bottom + 2, height)):
            down = min(max((y + 0.5 - (top + bottom) / 2) / tall * CELLS + (CELLS + 1) / 2, 0.0), CELLS + 0.999)
            row = int(down)
            for x in range(max(left - 2, 0), min(right + 2, width)):
                if not runs[run, 0] < owners[y, x] <= runs[run, 1] or strengths[y, x] < 0.1:
                    continue
                across = min(max((x + 0.5 - (left + right) / 2) / wide * CELLS + (CELLS + 1) / 2, 0.0), CELLS + 0.999)
                column, turn = int(across), int(turns[y, x])
                later = turns[y, x] - turn
                for below in range(2):
                    for beside in range(2):
                        share = strengths[y, x] * abs(1 - below - (down - row)) * abs(1 - beside - (across - column))
                        cells[run, row + below, column + beside, turn % DIRECTIONS] += share * (1 - later)
                        cells[run, row + below, column + beside, (turn + 1) % DIRECTIONS] += share * later
