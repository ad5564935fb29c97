"""Silva's confidence map: boosted trees over the local binary patterns of sliding windows (3.4.1)."""

from collections.abc import Iterator
from functools import cache

import cv2
import numpy as np

from stream_text.imaging.arrays import Floats, Ints, Pixels
from stream_text.imaging.kernel import kernel, unsigned
from stream_text.imaging.scaling import shrinking
from stream_text.learning.boosting import BoostedTrees

STEP = 16  # a window is two steps wide
PYRAMID_FACTOR, SMALLEST_LEVEL = 1.6, 32
GLYPH_SIDE = 18
MAP_STEP = 8  # pixels of the picture to one of the map
LEAST_RISE = 6  # a neighbour must be this much lighter to set its bit, or flat ground would be all noise
NEIGHBOURS = ((0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0))


@cache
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
        _count(np.asarray(cv2.copyMakeBorder(level, 1, 1, 1, 1, cv2.BORDER_REPLICATE), np.uint8), bins, cells)
        yield level, cells[:-1, :-1] + cells[1:, :-1] + cells[:-1, 1:] + cells[1:, 1:]


def confidence_maps(grey: Pixels, trees: BoostedTrees) -> Floats:
    """For each level of the pyramid, the chance of the windows over each place; shaped (levels, rows, columns)."""
    height, width = (-(-side // MAP_STEP) for side in grey.shape)
    maps = []
    for level, histograms in windows(grey):
        chances = trees.probability(histograms.reshape(-1, histograms.shape[2])).reshape(histograms.shape[:2])
        across, down = STEP * width / level.shape[1], STEP * height / level.shape[0]
        placing = np.array([[across, 0, across - 0.5], [0, down, down - 0.5]])
        maps.append(cv2.warpAffine(chances, placing, (width, height), borderMode=cv2.BORDER_REPLICATE))
    return np.array(maps or [np.ones((height, width))], np.float32)  # a picture under a window's size all passes


def confidence_at(boxes: Ints, maps: Floats) -> Floats:
    """The confidence at each box's centre, mostly by the levels where a glyph of its size suits a window."""
    x, y = ((boxes[:, :2] + boxes[:, 2:] - 1) // (2 * MAP_STEP)).T
    suited = np.log((boxes[:, 2:] - boxes[:, :2]).max(1) / GLYPH_SIDE) / np.log(PYRAMID_FACTOR)
    weights = np.exp(-((np.arange(len(maps))[:, None] - suited.clip(0, len(maps) - 1)) ** 2) / 2)
    return np.asarray((maps[:, y, x] * weights).sum(0) / weights.sum(0), np.float32)


@kernel
def _count(padded: Pixels, bins: Pixels, cells: Floats) -> None:
    codes = np.empty(cells.shape[1] * STEP, np.uint8)
    for y in range(cells.shape[0] * STEP):
        codes[:] = 0
        centres = padded[y + 1, 1:]
        for bit, (dy, dx) in enumerate(NEIGHBOURS):
            neighbours, flag = padded[y + dy, dx:], np.uint8(1 << bit)
            for x in range(len(codes)):
                rise = np.uint8(max(neighbours[x], centres[x]) - centres[x])  # in bytes, for the widest vectors
                codes[x] |= flag if rise > np.uint8(LEAST_RISE) else np.uint8(0)
        row = cells[y // STEP]
        for place in range(STEP):  # across the cells, since one count added to again and again is slow
            for cell in range(len(row)):
                row[cell, bins[codes[unsigned(cell * STEP + place)]]] += 1
