"""The component tree of a picture: every extremal region, with descriptors computed as it grows.

The descriptors are Dong and Zhao's. The flood is Nistér and Stewénius' ("Linear Time Maximally
Stable Extremal Regions"), because it keeps only one open region for each grey level, so each can
afford a count of crossings for every row, and because it visits a region's pixels in one run.
"""

from dataclasses import dataclass

import numpy as np

from stream_text.imaging.arrays import Flags, Floats, Ints, Pixels
from stream_text.imaging.kernel import kernel

# The columns of `Regions.nodes`. RIGHT and BOTTOM are exclusive.
LEVEL, FIRST, AREA, LEFT, TOP, RIGHT, BOTTOM, PERIMETER, EULER, CROSSINGS, PARENT = range(11)
COLUMNS = 11
UNSEEN, WAITING = -2, -1
NO_LEVEL = 256


@dataclass(frozen=True)
class Regions:
    """4-connected regions of one plane, which may overlap."""

    nodes: Ints
    """A row for each."""
    ranks: Ints
    """A region holds the pixels whose rank is from FIRST to FIRST + AREA. One pixel beyond its box has a rank too."""
    places: Ints
    """For each region, an origin and a stride: the rank of (x, y) is at origin + y * stride + x of the flat `ranks`."""

    @property
    def boxes(self) -> Ints:
        return self.nodes[:, LEFT : BOTTOM + 1]

    def mask(self, node: int) -> Flags:
        """The region's pixels, within its box."""
        first, area, left, top, right, bottom = self.nodes[node, FIRST : BOTTOM + 1].tolist()
        origin, stride = self.places[node].tolist()
        rows = self.ranks.ravel()[origin + top * stride + left : origin + bottom * stride + left].reshape(-1, stride)
        inside: Flags = (rows[:, : right - left] >= first) & (rows[:, : right - left] < first + area)
        return inside

    def features(self) -> Floats:
        """The first stage's four: aspect ratio, compactness, holes and median horizontal crossings."""
        nodes = self.nodes.T.astype(np.float32)
        aspect = (nodes[RIGHT] - nodes[LEFT]) / (nodes[BOTTOM] - nodes[TOP])
        return np.column_stack([aspect, np.sqrt(nodes[AREA]) / nodes[PERIMETER], 1 - nodes[EULER], nodes[CROSSINGS]])


class ComponentTree(Regions):
    """The regions of pixels at or below every level; children come before parents.

    `ranks` is one picture with a border of one, which says when the flood took each pixel.
    """


def component_tree(levels: Pixels, smallest_side: int = 1) -> ComponentTree:
    """The dark regions of `levels` whose box has a side of at least `smallest_side`."""
    height, width = levels.shape
    padded = np.zeros((height + 2, width + 2), np.uint8)
    padded[1:-1, 1:-1] = levels
    ranks = np.full(padded.shape, WAITING, np.int32)
    ranks[1:-1, 1:-1] = UNSEEN
    nodes = np.empty((levels.size, COLUMNS), np.int32)
    scratch = np.zeros((NO_LEVEL + 2, COLUMNS), np.int32), np.zeros((NO_LEVEL + 2, height), np.int32)
    queues = np.zeros(NO_LEVEL + 1, np.int32), np.empty(padded.size, np.int32)
    count = _flood(padded.ravel(), width + 2, smallest_side, ranks.ravel(), nodes, *scratch, *queues)
    return ComponentTree(nodes[:count], ranks, np.broadcast_to(np.array([width + 3, width + 2], np.int32), (count, 2)))


@kernel
def _flood(
    levels: Pixels,
    stride: int,
    smallest_side: int,
    ranks: Ints,
    nodes: Ints,
    regions: Ints,
    rows: Ints,
    heads: Ints,
    links: Ints,
) -> int:
    """`regions` is the stack of open regions, `rows` their crossings; `heads` and `links` list the shore by level."""
    pixel, taken, count, depth = stride + 1, 0, 0, 0
    ranks[pixel] = WAITING
    regions[0, LEVEL] = NO_LEVEL
    heads[NO_LEVEL] = 1
    while True:
        level = np.int64(levels[pixel])
        if level < regions[depth, LEVEL]:
            depth += 1
            regions[depth, LEVEL], regions[depth, FIRST] = level, taken
            regions[depth, AREA] = regions[depth, PERIMETER] = regions[depth, EULER] = 0
            regions[depth, LEFT] = regions[depth, TOP] = len(levels)
            regions[depth, RIGHT] = regions[depth, BOTTOM] = 0

        lower = 0
        for neighbour in (pixel + 1, pixel + stride, pixel - 1, pixel - stride):
            if ranks[neighbour] == UNSEEN:
                ranks[neighbour] = WAITING
                if levels[neighbour] < level:
                    lower = neighbour
                    break
                links[neighbour], heads[levels[neighbour]] = heads[levels[neighbour]], neighbour
        if lower:  # water runs down first; this pixel waits on the shore
            links[pixel], heads[level] = heads[level], pixel
            pixel = lower
            continue

        ranks[pixel] = taken
        taken += 1
        west, east = np.int64(ranks[pixel - 1] >= 0), np.int64(ranks[pixel + 1] >= 0)
        north, south = np.int64(ranks[pixel - stride] >= 0), np.int64(ranks[pixel + stride] >= 0)
        filled = north * (west * (ranks[pixel - stride - 1] >= 0) + east * (ranks[pixel - stride + 1] >= 0))
        filled += south * (west * (ranks[pixel + stride - 1] >= 0) + east * (ranks[pixel + stride + 1] >= 0))
        y, x = pixel // stride - 1, pixel % stride - 1
        regions[depth, AREA] += 1
        regions[depth, PERIMETER] += 4 - 2 * (west + east + north + south)
        regions[depth, EULER] += 1 - (west + east + north + south) + filled
        regions[depth, LEFT], regions[depth, RIGHT] = min(regions[depth, LEFT], x), max(regions[depth, RIGHT], x + 1)
        regions[depth, TOP], regions[depth, BOTTOM] = min(regions[depth, TOP], y), max(regions[depth, BOTTOM], y + 1)
        rows[depth, y] += 2 - 2 * (west + east)

        while not heads[level]:
            level += 1
        while level > regions[depth, LEVEL]:
            top, bottom = regions[depth, TOP], regions[depth, BOTTOM]
            height = bottom - top
            if max(height, regions[depth, RIGHT] - regions[depth, LEFT]) >= smallest_side:
                for column in range(CROSSINGS):
                    nodes[count, column] = regions[depth, column]
                a, b, c = (
                    rows[depth, top + height // 6],
                    rows[depth, top + height // 2],
                    rows[depth, top + 5 * height // 6],
                )
                nodes[count, CROSSINGS] = max(min(a, b), min(max(a, b), c))
                child = count - 1  # the regions within this one lie just before it; hop over their own children
                while child >= 0 and nodes[child, FIRST] >= nodes[count, FIRST]:
                    earlier = -2 - nodes[child, PARENT]
                    nodes[child, PARENT] = count
                    child = earlier
                nodes[count, PARENT] = -2 - child  # until it has a parent: the orphan before it
                count += 1
            if level < regions[depth - 1, LEVEL] or depth == 1:
                regions[depth, LEVEL] = level
                break
            depth -= 1
            for column in (AREA, PERIMETER, EULER):
                regions[depth, column] += regions[depth + 1, column]
            for column in (LEFT, TOP):
                regions[depth, column] = min(regions[depth, column], regions[depth + 1, column])
                regions[depth, column + 2] = max(regions[depth, column + 2], regions[depth + 1, column + 2])
            for y in range(top, bottom):
                rows[depth, y] += rows[depth + 1, y]
                rows[depth + 1, y] = 0
        if level == NO_LEVEL:
            return count
        pixel = int(heads[level])
        heads[level] = links[pixel]
