"""The thesis' four measures of a frame's blocks: Max-Min, R1, R2 and R3 (Nereu 5.1 to 5.4)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import cv2
import numpy as np

from stream_text.imaging.arrays import Flags, Floats, Ints, Pixels
from stream_text.imaging.kernel import kernel

# The columns of `edge_census`.
EDGES, STRAIGHT_EDGES, STRAIGHT_LENGTH, SPREAD = range(4)
WIDEST_SPREAD = 0.09
# Both detectors follow the ridge of the gradient, as in MATLAB, which the thesis used. Sobel's has one
# threshold; Canny's carries an edge on down to 0.4 of it.
SOBEL, CANNY = 1.0, 0.4

Gradient: TypeAlias = tuple[cv2.typing.MatLike, cv2.typing.MatLike]


@dataclass(frozen=True)
class EdgeThresholds:
    """The thesis names none for its edge detectors. These are in units of the 3x3 Sobel response."""

    sobel: float
    blurred_sobel: float
    canny: float
    difference_canny: float


@dataclass(frozen=True)
class BlockMeasures:
    """Each is shaped (rows, columns) of blocks."""

    straight_edges: Floats
    """Max-Min: how many Sobel edges are straight."""
    blurred_edges: Floats
    """R1: how many Sobel edges the mean-filtered block has."""
    difference_edges: Floats
    """R1: how many Canny edges the difference of the median and mean filters has."""
    sobel_length: Floats
    """R2: the pixels in straight Sobel edges."""
    canny_length: Floats
    """R2: the pixels in straight Canny edges."""
    spread: Floats
    """R3: the standard deviation of the scaled distances between the straight edges' centroids."""

    @property
    def scaled_straight_edges(self) -> Floats:
        counts = self.straight_edges
        scaled: Floats = (counts - counts.min()) / max(np.ptp(counts), 1)
        return scaled

    def printed_rule(self) -> Flags:
        """Equations 30, 31, 32, 35 and 36: the blocks that pass Max-Min and all three rules."""
        max_min = self.scaled_straight_edges >= 0.5
        r1, r2 = self.blurred_edges > self.difference_edges, self.sobel_length > self.canny_length
        return max_min & r1 & r2 & (self.spread < WIDEST_SPREAD)


def measure_blocks(grey: Pixels, block: tuple[int, int], strengths: Sequence[EdgeThresholds]) -> list[BlockMeasures]:
    """The measures at each strength of edge. `grey` is a whole number of blocks of this width and height."""
    mean = cv2.blur(grey, (3, 3))
    sharp, blurred, difference = (
        cv2.spatialGradient(plane) for plane in (grey, mean, cv2.absdiff(cv2.medianBlur(grey, 3), mean))
    )

    def census(gradient: Gradient, threshold: float, linking: float, with_spread: bool = False) -> Floats:
        edges = cv2.Canny(*gradient, linking * threshold, threshold, L2gradient=True)
        return edge_census(np.asarray(edges, np.uint8), block, with_spread)

    measures = []
    for thresholds in strengths:
        sobel = census(sharp, thresholds.sobel, SOBEL, with_spread=True)
        measures.append(
            BlockMeasures(
                straight_edges=sobel[..., STRAIGHT_EDGES],
                blurred_edges=census(blurred, thresholds.blurred_sobel, SOBEL)[..., EDGES],
                difference_edges=census(difference, thresholds.difference_canny, CANNY)[..., EDGES],
                sobel_length=sobel[..., STRAIGHT_LENGTH],
                canny_length=census(sharp, thresholds.canny, CANNY)[..., STRAIGHT_LENGTH],
                spread=sobel[..., SPREAD],
            )
        )
    return measures


def edge_census(edges: Pixels, block: tuple[int, int], with_spread: bool = False) -> Floats:
    """For each block of this width and height: its edges, how many are straight, their pixels, and R3's spread.

    An edge is an 8-connected run within one block. It is straight if its centroid lies on it (equation 28).
    """
    width, height = block
    census = np.zeros((edges.size // (width * height), 4), np.float32)
    labels = np.zeros((height + 2, width + 2), np.int32)
    _count(
        edges, with_spread, labels, np.empty((labels.size, 2), np.int32), np.empty((2, labels.size), np.float32), census
    )
    return census.reshape(len(edges) // height, -1, 4)


@kernel
def _count(edges: Pixels, with_spread: bool, labels: Ints, run: Ints, centroids: Floats, census: Floats) -> None:
    height, width = labels.shape[0] - 2, labels.shape[1] - 2
    columns = edges.shape[1] // width
    for block in range(len(census)):
        top, left = block // columns * height, block % columns * width
        for y in range(height):
            source, target = edges[top + y, left:], labels[y + 1, 1:]
            for x in range(width):
                target[x] = -1 if source[x] else 0
        count = straight = 0
        for y in range(1, height + 1):
            for x in range(1, width + 1):
                if labels[y, x] >= 0:
                    continue
                count += 1
                labels[y, x], run[0, 0], run[0, 1] = count, y, x
                length, done, sum_y, sum_x = 1, 0, 0, 0
                while done < length:
                    at_y, at_x = run[done, 0], run[done, 1]
                    done, sum_y, sum_x = done + 1, sum_y + at_y, sum_x + at_x
                    for near_y in range(at_y - 1, at_y + 2):
                        for near_x in range(at_x - 1, at_x + 2):
                            if labels[near_y, near_x] < 0:
                                labels[near_y, near_x], run[length, 0], run[length, 1] = count, near_y, near_x
                                length += 1
                if labels[(2 * sum_y + length) // (2 * length), (2 * sum_x + length) // (2 * length)] == count:
                    centroids[0, straight], centroids[1, straight] = sum_y / length, sum_x / length
                    straight += 1
                    census[block, STRAIGHT_LENGTH] += length
        census[block, EDGES], census[block, STRAIGHT_EDGES] = count, straight

        if with_spread:  # over the whole matrix of equation 34, its zero diagonal included
            total = squares = farthest = 0.0
            for a in range(straight):
                for b in range(a):
                    squared = (centroids[0, a] - centroids[0, b]) ** 2 + (centroids[1, a] - centroids[1, b]) ** 2
                    total, squares, farthest = (
                        total + 2 * np.sqrt(squared),
                        squares + 2 * squared,
                        max(farthest, squared),
                    )
            variance = squares / straight**2 - (total / straight**2) ** 2
            census[block, SPREAD] = np.sqrt(variance / farthest) if farthest else 1.0
