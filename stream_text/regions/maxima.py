"""The first stage's choice among nested regions: local maxima of the chance of being a character."""

import numpy as np

from stream_text.imaging.arrays import Flags, Floats, Ints
from stream_text.imaging.kernel import kernel
from stream_text.regions.tree import BOTTOM, LEFT, PARENT, RIGHT, TOP, ComponentTree

# A box that grows by more than this in one level has swallowed a neighbour: a new shape, so a new chain.
LARGEST_GROWTH = 1.4


def local_maxima(tree: ComponentTree, chances: Floats, least: float, least_drop: float) -> Ints:
    """Nodes above `least`, from which the chance falls by `least_drop` both ways along their chain.

    Beyond the ends of a chain the chance counts as zero.
    """
    nodes = tree.nodes
    box_areas = (nodes[:, RIGHT] - nodes[:, LEFT]) * (nodes[:, BOTTOM] - nodes[:, TOP])
    parents = nodes[:, PARENT]
    outer = np.where((parents >= 0) & (box_areas[parents] <= LARGEST_GROWTH * box_areas), parents, -1).astype(np.int32)
    inner = np.full(len(nodes), -1, np.int32)
    chained = np.flatnonzero(outer >= 0)
    inner[outer[chained]] = chained
    return np.flatnonzero(_peaks(chances, inner, outer, least, least_drop)).astype(np.int32)


@kernel
def _peaks(chances: Floats, inner: Ints, outer: Ints, least: float, least_drop: float) -> Flags:
    peaks = np.zeros(len(chances), np.bool_)
    for node in range(len(chances)):
        chance = chances[node]
        if chance > least:
            # Of equal neighbours the outermost wins, hence < one way and <= the other.
            up = outer[node]
            while up >= 0 and chance - least_drop <= chances[up] < chance:
                up = outer[up]
            down = inner[node]
            while down >= 0 and chance - least_drop <= chances[down] <= chance:
                down = inner[down]
            peaks[node] = (up < 0 or chances[up] < chance) and (down < 0 or chances[down] < chance)
    return peaks
