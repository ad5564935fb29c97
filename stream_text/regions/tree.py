"""The component tree of a picture: every extremal region, with descriptors computed as it grows.

The descriptors are Dong and Zhao's. The flood is Nistér and Stewénius' ("Linear Time Maximally
Stable Extremal Regions"), because it keeps only one open region for each grey level, so each can
afford a count of crossings for every row, and because it visits a region's pixels in one run.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stream_text.imaging.arrays import Flags, Floats, Ints, Pixels
from stream_text.imaging.kernel import kernel, unsigned

# The columns of `Regions.nodes`. RIGHT and BOTTOM are exclusive.
LEVEL, FIRST, AREA, LEFT, TOP, RIGHT, BOTTOM, PERIMETER, EULER, CROSSINGS, PARENT = range(11)
COLUMNS = 11
NO_LEVEL, SEEN = 256, 257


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
    unseen = np.full((height + 2, width + 2), SEEN, np.uint16)
    unseen[1:-1, 1:-1] = levels
    ranks = np.full(unseen.shape, -1, np.int32)
    nodes = np.empty((levels.size, COLUMNS), np.int32)
    scratch = np.zeros((NO_LEVEL + 2, COLUMNS), np.int32), np.zeros((NO_LEVEL + 2, height), np.int32)
    queues = np.zeros(SEEN + 1, np.int32), np.empty(unseen.size, np.int32)
    count = _flood(unseen.ravel(), width + 2, smallest_side, ranks.ravel(), nodes, *scratch, *queues)
    return ComponentTree(nodes[:count], ranks, np.broadcast_to(np.array([width + 3, width + 2], np.int32), (count, 2)))


@kernel
def _flood(
    unseen: NDArray[np.uint16],
    stride: int,
    smallest_side: int,
    ranks: Ints,
    nodes: Ints,
    regions: Ints,
    rows: Ints,
    heads: Ints,
    links: Ints,
) -> int:
    """`regions` is the stack of open regions, `rows` their crossings; `heads` and `links` list the shore by level.

    `unseen` holds a pixel's level until the flood reaches it, and then SEEN.
    """
    pixel, taken, count, depth, per_row = stride + 1, 0, 0, 0, 1 / stride
    level, unseen[pixel] = np.int64(unseen[pixel]), SEEN
    regions[0, LEVEL] = NO_LEVEL
    heads[NO_LEVEL] = 1
    while True:
        if level < regions[depth, LEVEL]:
            depth += 1
            regions[depth, LEVEL], regions[depth, FIRST] = level, taken
            regions[depth, AREA] = regions[depth, PERIMETER] = regions[depth, EULER] = 0
            regions[depth, LEFT] = regions[depth, TOP] = len(unseen)
            regions[depth, RIGHT] = regions[depth, BOTTOM] = 0

        lower, found, region = 0, level, unsigned(depth)
        while True:
            for neighbour in (pixel + 1, pixel + stride, pixel - 1, pixel - stride):
                found, unseen[unsigned(neighbour)] = np.int64(unseen[unsigned(neighbour)]), SEEN
                if found < level:
                    lower = neighbour
                    break
                # A pixel that was seen goes on a list that nobody reads. A branch here would be mispredicted.
                links[unsigned(neighbour * (found != SEEN))], heads[unsigned(found)] = heads[unsigned(found)], neighbour
            if lower:
                break

            ranks[unsigned(pixel)] = taken
            taken += 1
            above, below = pixel - stride, pixel + stride
            west, east = np.int64(ranks[unsigned(pixel - 1)] >= 0), np.int64(ranks[unsigned(pixel + 1)] >= 0)
            north, south = np.int64(ranks[unsigned(above)] >= 0), np.int64(ranks[unsigned(below)] >= 0)
            filled = north * (west * (ranks[unsigned(above - 1)] >= 0) + east * (ranks[unsigned(above + 1)] >= 0))
            filled += south * (west * (ranks[unsigned(below - 1)] >= 0) + east * (ranks[unsigned(below + 1)] >= 0))
            y = int((above + 0.5) * per_row)  # faster than dividing
            x = above - y * stride - 1
            regions[region, AREA] += 1
            regions[region, PERIMETER] += 4 - 2 * (west + east + north + south)
            regions[region, EULER] += 1 - (west + east + north + south) + filled
            regions[region, LEFT], regions[region, RIGHT] = (
                min(regions[region, LEFT], x),
                max(regions[region, RIGHT], x + 1),
            )
            regions[region, TOP], regions[region, BOTTOM] = (
                min(regions[region, TOP], y),
                max(regions[region, BOTTOM], y + 1),
            )
            rows[region, unsigned(y)] += 2 - 2 * (west + east)
            pixel = int(heads[unsigned(level)])
            if not pixel:
                break
            heads[unsigned(level)] = links[unsigned(pixel)]
        if lower:  # water runs down first; this pixel waits on the shore
            links[pixel], heads[level] = heads[level], pixel
            pixel, level = lower, found
            continue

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
