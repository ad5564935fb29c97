"""Clustering boxes by where they lie, how tall they are and their colour (Umayahara 3.3)."""

from typing import NamedTuple

import numpy as np

from stream_text.grouping.glyphs import joined
from stream_text.imaging.arrays import Floats, Ints
from stream_text.imaging.kernel import kernel

PART_RATIO = 2
WIDEST_CHARACTER = 1.4
"""Of two parts together, the longer side over the shorter."""


class Rules(NamedTuple):
    cell: tuple[float, float]
    """The width and height of a cell of the hash's grid."""
    colour_distance: float
    misalignment: float


def in_rows(boxes: Ints, colours: Floats, rules: Rules) -> Ints:
    """Condition 3.2: a label for each box, the same for those that follow one another in a row."""
    widths, heights = (boxes[:, 2:] - boxes[:, :2]).T
    reach = widths.clip(heights // 4, heights)  # a lone stroke reaches as far as a letter, and a whole word no farther
    return _clustered(boxes, boxes + reach[:, None] * np.array([-1, 0, 1, 0], np.int32), colours, rules, False)


def in_characters(boxes: Ints, colours: Floats, rules: Rules) -> Ints:
    """Condition 3.3: a label for each box, the same for the parts of one character."""
    reach = (boxes[:, 2:] - boxes[:, :2]).max(1, initial=0) // 3 + 1
    return _clustered(boxes, boxes + reach[:, None] * np.array([-1, -1, 1, 1], np.int32), colours, rules, True)


def merged(boxes: Ints, colours: Floats, labels: Ints) -> tuple[Ints, Floats, Ints]:
    """Each cluster's box, mean colour and number of members; label n is row n."""
    order = np.argsort(labels, kind="stable")
    starts, counts = np.diff(labels[order], prepend=-1) > 0, np.bincount(labels).astype(np.int32)
    means = np.add.reduceat(colours[order], np.flatnonzero(starts)) / counts[:, None]
    return joined(boxes[order], starts), means.astype(np.float32), counts


def words_of(row: Ints) -> tuple[Ints, Ints]:
    """The box of each word, and its number of characters. A gap two deviations above the mean ends a word.

    Small letters share their edges, so a wide outline counts for as many characters as would fit in it.
    """
    row = row[np.argsort(row[:, 0], kind="stable")]
    gaps = np.maximum(row[1:, 0] - np.maximum.accumulate(row[:-1, 2]), 0)
    starts = np.concatenate([[True], gaps > gaps.mean() + 2 * gaps.std()]) if len(gaps) else np.ones(1, bool)
    characters = np.maximum(np.round((row[:, 2] - row[:, 0]) / (row[:, 3] - row[:, 1])), 1).astype(np.int32)
    return joined(row, starts), np.add.reduceat(characters, np.flatnonzero(starts))


def _clustered(boxes: Ints, grown: Ints, colours: Floats, rules: Rules, are_parts: bool) -> Ints:
    """Section 3.3.3: only boxes that share a cell of the grid and a range of sizes are compared.

    The two sets of ranges overlap, so that like sizes on either side of a bound still meet.
    """
    sizes = (boxes[:, 2:] - boxes[:, :2]).max(1, initial=1) if are_parts else boxes[:, 3] - boxes[:, 1]
    cells = (np.maximum(grown, 0) // np.tile(rules.cell, 2)).astype(np.int32)
    spans = cells[:, 2:] - cells[:, :2] + 1
    counts = spans.prod(1)
    owners = np.repeat(np.arange(len(boxes), dtype=np.int32), counts)
    rows, columns = np.divmod(np.arange(len(owners)) - (counts.cumsum() - counts)[owners], spans[owners, 0])
    places = (cells[owners, 1] + rows) * (cells.max(initial=0) + 1) + cells[owners, 0] + columns
    labels = np.arange(len(boxes), dtype=np.int32)
    for lowest in 1, 0.75:
        hashes = places * 64 + np.log2(sizes / lowest).astype(np.int32)[owners]
        order = np.lexsort((grown[owners, 0], hashes))
        limits = 3 * rules.colour_distance**2, rules.misalignment
        _join(hashes[order], owners[order], boxes, grown, np.ascontiguousarray(colours), *limits, are_parts, labels)
    return np.unique(labels, return_inverse=True)[1].astype(np.int32)


@kernel
def _root(labels: Ints, box: int) -> int:
    while labels[box] != box:
        labels[box] = labels[labels[box]]
        box = labels[box]
    return box


@kernel
def _join(
    hashes: Ints,
    owners: Ints,
    boxes: Ints,
    grown: Ints,
    colours: Floats,
    colour_limit: float,
    misalignment: float,
    are_parts: bool,
    labels: Ints,
) -> None:
    """The entries of one hash lie together, from left to right."""
    for first in range(len(owners)):
        a = owners[first]
        for second in range(first + 1, len(owners)):
            b = owners[second]
            if hashes[second] != hashes[first] or grown[b, 0] >= grown[a, 2]:
                break
            if grown[b, 1] >= grown[a, 3] or grown[a, 1] >= grown[b, 3]:
                continue
            distance = 0.0
            for channel in range(colours.shape[1]):
                distance += (colours[a, channel] - colours[b, channel]) ** 2
            top, bottom = boxes[a, 1] - boxes[b, 1], boxes[a, 3] - boxes[b, 3]
            heights = boxes[a, 3] - boxes[a, 1], boxes[b, 3] - boxes[b, 1]
            if are_parts:
                width = max(boxes[a, 2], boxes[b, 2]) - min(boxes[a, 0], boxes[b, 0])
                height = max(boxes[a, 3], boxes[b, 3]) - min(boxes[a, 1], boxes[b, 1])
                fits = width <= WIDEST_CHARACTER * height or width <= max(
                    boxes[a, 2] - boxes[a, 0], boxes[b, 2] - boxes[b, 0]
                )
            else:
                fits = min(abs(top), abs(bottom), abs(top + bottom) / 2) <= misalignment * (heights[0] + heights[1]) / 2
            if fits and distance <= colour_limit:
                labels[_root(labels, a)] = _root(labels, b)
    for box in range(len(labels)):
        labels[box] = _root(labels, box)
