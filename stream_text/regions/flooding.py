"""Regions grown from seeds, each up to its own threshold: flood fill (Silva 3.1)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from stream_text.imaging.arrays import Ints, Pixels
from stream_text.imaging.kernel import kernel, unsigned
from stream_text.regions.tree import (
    AREA,
    BOTTOM,
    COLUMNS,
    CROSSINGS,
    EULER,
    FIRST,
    LEFT,
    LEVEL,
    PARENT,
    PERIMETER,
    RIGHT,
    TOP,
    Regions,
)

# A flood is a repeat if the last one over its seed was this near in level, or had this share of its area.
NEAR_LEVELS, LIKE_AREA = 4, 0.92
# In sizes of the plane: what all the floods may cover, and what their boxes may. They bound the cost of noise.
MOST_FLOODED, MOST_KEPT = 12, 6


def seeds_of(points: NDArray[Any], levels: ArrayLike, shortest: ArrayLike, longest: ArrayLike) -> Ints:
    """A row for each (x, y) point, with its level and the bounds of its region's longer side."""
    seeds = np.empty((len(points), 5), np.int32)
    seeds[:, :2], seeds[:, 2], seeds[:, 3], seeds[:, 4] = points, np.minimum(levels, 254), shortest, longest
    return seeds


def flooded(plane: Pixels, seeds: Ints) -> Regions:
    """Around each seed, the region of pixels at or below its level, once each.

    A region that grows too long has leaked into the background, and is left out.
    """
    seeds = seeds[np.argsort(seeds[:, 2], kind="stable")]
    padded = np.full((plane.shape[0] + 2, plane.shape[1] + 2), 255, np.uint8)
    padded[1:-1, 1:-1] = plane
    nodes, places = np.empty((len(seeds), COLUMNS), np.int32), np.empty((len(seeds), 2), np.int32)
    ranks = np.empty(MOST_KEPT * padded.size, np.int32)
    scratch = np.zeros(padded.size, np.int32), np.empty((padded.size, 3), np.int32)
    count = _flood_all(padded.ravel(), padded.shape[1], seeds, *scratch, nodes, places, ranks)
    return Regions(nodes[:count], ranks, places[:count])


@kernel
def _flood_all(
    plane: Pixels, stride: int, seeds: Ints, owners: Ints, runs: Ints, nodes: Ints, places: Ints, ranks: Ints
) -> int:
    """Floods are numbered from 1, and `owners` holds the last that took each pixel."""
    kept_areas, leaked = np.zeros(len(seeds) + 1, np.int32), np.zeros(len(seeds) + 1, np.int32)
    count = used = spent = 0
    for seed in range(len(seeds)):
        pixel, level, longest = (seeds[seed, 1] + 1) * stride + seeds[seed, 0] + 1, seeds[seed, 2], seeds[seed, 4]
        earlier = owners[pixel]
        if plane[pixel] > level or leaked[earlier] >= longest:
            continue
        if earlier and not leaked[earlier] and level - seeds[earlier - 1, 2] < NEAR_LEVELS:
            continue
        node = nodes[count]
        run_count = _flood(plane, stride, pixel, level, longest, seed + 1, leaked, owners, runs, node)
        spent += node[AREA]
        if spent > MOST_FLOODED * len(plane):
            break
        width, height = node[RIGHT] - node[LEFT], node[BOTTOM] - node[TOP]
        if leaked[seed + 1] or used + (width + 2) * (height + 2) > len(ranks):
            continue
        if kept_areas[earlier] > LIKE_AREA * node[AREA]:
            kept_areas[seed + 1] = kept_areas[earlier]
        elif max(width, height) >= seeds[seed, 3]:
            kept_areas[seed + 1] = node[AREA]
            _describe(runs[1:run_count], stride, node, ranks[used : used + (width + 2) * (height + 2)])
            places[count, 0], places[count, 1] = used + (1 - node[TOP]) * (width + 2) + 1 - node[LEFT], width + 2
            count, used = count + 1, used + (width + 2) * (height + 2)
    return count


@kernel
def _flood(
    plane: Pixels,
    stride: int,
    pixel: int,
    level: int,
    longest: int,
    owner: int,
    leaked: Ints,
    owners: Ints,
    runs: Ints,
    node: Ints,
) -> int:
    """Fill run by run; a run is its row, its first pixel and the one after its last. Returns the number of runs.

    A flood that leaks stops, and notes in `leaked` a length that its region exceeds.
    """
    top, left = divmod(pixel, stride)
    right, bottom, area = left, top, 0
    runs[0, 0], runs[0, 1], runs[0, 2] = top - 1, pixel - stride, pixel - stride + 1  # just above the seed
    count, done, leak = 1, 0, 0
    while done < count and not leak:
        for step in range(-1 if done else 1, 2, 2):
            row, at, last = runs[done, 0] + step, runs[done, 1] + step * stride, runs[done, 2] + step * stride
            while at < last:
                if plane[unsigned(at)] > level:
                    at += 1
                    continue
                start = at
                if owners[unsigned(at)] == owner:
                    while at < last and owners[unsigned(at)] == owner:
                        at += 1
                    continue
                if leaked[owners[unsigned(at)]] >= longest:  # a lower flood leaked from here, so this one will
                    leak = int(leaked[owners[at]])
                while plane[unsigned(start - 1)] <= level:
                    start -= 1
                    owners[unsigned(start)] = owner
                while plane[unsigned(at)] <= level:
                    owners[unsigned(at)] = owner
                    at += 1
                runs[count, 0], runs[count, 1], runs[count, 2] = row, start, at
                left, right = min(left, start - row * stride), max(right, at - row * stride)
                top, bottom, count, area = min(top, row), max(bottom, row + 1), count + 1, area + at - start
        done += 1
        if max(right - left, bottom - top) > longest:
            leak = max(leak, max(right - left, bottom - top) - 1)
    leaked[owner] = leak
    node[LEVEL], node[FIRST], node[AREA], node[PARENT] = level, 1, area, -1
    node[LEFT], node[TOP], node[RIGHT], node[BOTTOM] = left - 1, top - 1, right - 1, bottom - 1
    return count


@kernel
def _describe(runs: Ints, stride: int, node: Ints, patch: Ints) -> None:
    """Paint the region, and count the descriptors that the component tree has from how its runs touch."""
    patch[:] = 0
    width, height = node[RIGHT] - node[LEFT] + 2, node[BOTTOM] - node[TOP]
    covered = contacts = a = b = c = 0
    for run in range(len(runs)):
        row = runs[run, 0] - node[TOP] - 1
        shift = (row + 1) * width - node[LEFT] - runs[run, 0] * stride
        for at in range(runs[run, 1] + shift, runs[run, 2] + shift):
            patch[unsigned(at)] = 1
        for neighbour in (shift - width, shift + width):  # each contact counts when the later of its runs is painted
            contacts += patch[unsigned(runs[run, 1] + neighbour)] & patch[unsigned(runs[run, 1] + neighbour - 1)]
            for at in range(runs[run, 1] + neighbour, runs[run, 2] + neighbour):
                covered += patch[unsigned(at)]
                contacts += patch[unsigned(at)] > patch[unsigned(at - 1)]
        a, b, c = a + 2 * (row == height // 6), b + 2 * (row == height // 2), c + 2 * (row == 5 * height // 6)
    node[PERIMETER] = 2 * (len(runs) + node[AREA] - covered)
    node[EULER], node[CROSSINGS] = len(runs) - contacts, max(min(a, b), min(max(a, b), c))
