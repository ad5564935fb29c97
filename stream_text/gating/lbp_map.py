"""Silva's confidence map: boosted trees over the local binary patterns of sliding windows (3.4.1)."""

from collections.abc import Iterator

import cv2
import numpy as np

from stream_text.imaging.arrays import Flags, Floats, Ints, Pixels
from stream_text.imaging.kernel import kernel
from stream_text.imaging.scaling import shrinking
from stream_text.learning.boosting import BoostedTrees

STEP = 16  # a window is two steps wide
PYRAMID_FACTOR, SMALLEST_LEVEL = 1.6, 64
MAP_STEP = 4  # pixels of the picture to one of the map
LEAST_RISE = 6  # a neighbour must be this much lighter to set its bit, or flat ground would be all noise
NEIGHBOURS = ((0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0))


def patterns(grey: Pixels) -> Pixels:
    padded, raised = np.pad(grey, 1, "edge"), cv2.add(grey, np.full_like(grey, LEAST_RISE))
    codes = np.zeros_like(grey)
    for bit, (y, x) in enumerate(NEIGHBOURS):
        codes += (padded[y : y + grey.shape[0], x : x + grey.shape[1]] > raised).view(np.uint8) * np.uint8(1 << bit)
    return codes


def pattern_bins() -> tuple[Pixels, int]:
    """A bin for each uniform pattern, whose set bits are one arc, and one for all the others; and their number."""
    codes = np.arange(256, dtype=np.uint8)
    is_uniform = np.bitwise_count(codes ^ (codes << 1 | codes >> 7)) <= 2
    return (np.cumsum(is_uniform) * is_uniform).astype(np.uint8), int(is_uniform.sum()) + 1


def windows(grey: Pixels) -> Iterator[tuple[Pixels, Floats]]:
    """Each level of the pyramid, with its windows' histograms shaped (rows, columns, bins)."""
    bins, count = pattern_bins()
    for level in shrinking(grey, PYRAMID_FACTOR, SMALLEST_LEVEL):
        cells = np.zeros((level.shape[0] // STEP, level.shape[1] // STEP, count), np.float32)
        _count(patterns(level), bins, cells)
        yield level, cells[:-1, :-1] + cells[1:, :-1] + cells[:-1, 1:] + cells[1:, 1:]


def confidence(grey: Pixels, trees: BoostedTrees) -> Floats:
    """The sum, over the pyramid, of the chances of the windows over each place; at a quarter of the size."""
    height, width = (-(-side // MAP_STEP) for side in grey.shape)
    total = np.zeros((height, width), np.float32)
    for level, histograms in windows(grey):
        chances = trees.probability(histograms.reshape(-1, histograms.shape[2])).reshape(histograms.shape[:2])
        across, down = STEP * width / level.shape[1], STEP * height / level.shape[0]
        placing = np.array([[across, 0, across - 0.5], [0, down, down - 0.5]])
        total += cv2.warpAffine(chances, placing, (width, height), borderMode=cv2.BORDER_REPLICATE)
    return total


def shares_inside(boxes: Ints | Floats, interest: Flags) -> Floats:
    """How much of each box of the picture lies on the map's places of interest."""
    sums, limits = cv2.integral(interest.view(np.uint8)), np.array(interest.shape[::-1])
    left, top = np.minimum(boxes[:, :2] // MAP_STEP, limits - 1).astype(int).T
    right, bottom = np.minimum(-(-boxes[:, 2:] // MAP_STEP), limits).astype(int).T
    inside = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
    return np.asarray(inside / ((right - left) * (bottom - top)), np.float32)


@kernel
def _count(codes: Pixels, bins: Pixels, cells: Floats) -> None:
    for y in range(cells.shape[0] * STEP):
        for column in range(cells.shape[1]):
            for code in codes[y, column * STEP : (column + 1) * STEP]:
                cells[y // STEP, column, bins[code]] += 1
