"""Seven statistics of a window around each cell of each feature plane (Nereu 2.2)."""

from functools import cache

import cv2
import numpy as np

from stream_text.imaging.arrays import Floats
from stream_text.imaging.kernel import kernel

ENERGY, ENTROPY, INERTIA, HOMOGENEITY, MEAN, SECOND_MOMENT, THIRD_MOMENT = range(7)
STATISTICS = 7


def window_statistics(planes: Floats, window: int) -> Floats:
    """Equations 1 to 7, shaped (planes, 7, height, width).

    A value of `planes` stands for a cell of 2x2 pixels, and `window` is an even number of pixels.
    """
    count, height, width = planes.shape
    cells = window // 2
    before, after = cells // 2, (cells - 1) // 2
    statistics = np.empty((count, STATISTICS, height, width), np.float32)
    for plane, result in zip(planes, statistics, strict=True):
        padded = np.asarray(cv2.copyMakeBorder(plane, before, after, before, after, cv2.BORDER_REPLICATE), np.float32)
        _slide(padded, padded * np.log(padded + np.float32(1e-12)), *_cell_weights(cells), result)
    return statistics


@cache
def _cell_weights(cells: int) -> tuple[Floats, Floats]:
    """The weights of inertia and of homogeneity, summed over each cell's four pixels."""
    offsets = np.arange(2 * cells, dtype=np.float32)
    squared = ((offsets[:, None] - offsets) ** 2).reshape(cells, 2, cells, 2)
    return squared.sum((1, 3)), (1 / (1 + squared)).sum((1, 3))


@kernel
def _slide(values: Floats, entropies: Floats, inertia: Floats, homogeneity: Floats, result: Floats) -> None:
    """A row at a time, one sum to a loop, so that each loop compiles to vector instructions."""
    cells, width = len(inertia), result.shape[2]
    share, pixels = np.float32(1 / cells**2), np.float32(4)
    result[:] = 0
    for y in range(result.shape[1]):
        energy, entropy, mean = result[ENERGY, y], result[ENTROPY, y], result[MEAN, y]
        spread, evenness = result[INERTIA, y], result[HOMOGENEITY, y]
        second, third = result[SECOND_MOMENT, y], result[THIRD_MOMENT, y]
        for down in range(cells):
            for across in range(cells):
                row, logs = values[y + down, across:], entropies[y + down, across:]
                far, near = inertia[down, across], homogeneity[down, across]
                for x in range(width):
                    energy[x] += pixels * row[x] * row[x]
                    entropy[x] += pixels * logs[x]
                for x in range(width):
                    spread[x] += far * row[x]
                    evenness[x] += near * row[x]
                    mean[x] += share * row[x]
        for down in range(cells):
            for across in range(cells):
                row = values[y + down, across:]
                for x in range(width):
                    offset = row[x] - mean[x]
                    second[x] += share * offset * offset
                    third[x] += share * offset * offset * offset
