"""Maximally stable extremal regions, and their pruning by edges (Silva 3.3)."""

import cv2
import numpy as np

from stream_text.imaging.arrays import Flags, Ints, Pixels
from stream_text.regions.maxima import local_maxima
from stream_text.regions.tree import AREA, LEVEL, PARENT, ComponentTree


def stable_nodes(tree: ComponentTree, whole: Flags, delta: int, most_growth: float) -> Ints:
    """The nodes whose area grows least over the next `delta` levels, and by under `most_growth` of itself."""
    levels, areas, parents = tree.nodes[:, LEVEL], tree.nodes[:, AREA], tree.nodes[:, PARENT]
    reached = np.arange(len(levels))
    for _ in range(delta):
        above = parents[reached]
        reached = np.where((above >= 0) & (levels[above] <= levels + delta), above, reached)
    stability = (whole * areas / areas[reached]).astype(np.float32)
    return local_maxima(tree, stability, 1 / (1 + most_growth), least_drop=0.0)


def fenced(plane: Pixels, edges: Flags) -> Pixels:
    """The plane with white along the light side of every edge, so that no dark region spills over one."""
    square, marked = np.ones((3, 3), np.uint8), edges.view(np.uint8)
    edge_tones = cv2.dilate(plane * marked, square)
    fence: Flags = (plane > edge_tones) & (cv2.dilate(marked, square) > marked)
    return plane | fence * np.uint8(255)
