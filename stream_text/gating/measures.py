"""The thesis' four measures of a frame's sixteen blocks (Nereu 5.1 to 5.4)."""

from dataclasses import dataclass

import cv2
import numpy as np

from stream_text.imaging.arrays import Flags, Floats, Ints, Pixels
from stream_text.imaging.kernel import kernel
from stream_text.imaging.scaling import resized

SIDE, BLOCK = 256, 64
BLOCKS = (SIDE // BLOCK) ** 2
# The columns of `edge_census`.
EDGES, STRAIGHT_EDGES, STRAIGHT_LENGTH, SPREAD = range(4)
WIDEST_SPREAD = 0.09
# The thesis names no thresholds for its edge detectors. These are in units of the 3x3 Sobel response.
SOBEL_THRESHOLD = 100
CANNY_THRESHOLDS = (60, 150)
DIFFERENCE_THRESHOLDS = (20, 50)


@dataclass(frozen=True)
class BlockMeasures:
    """A value for each block, row by row."""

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

    def features(self) -> Floats:
        """Shaped (blocks, features): both sides of each rule, and the ratio that the rule tests."""
        r1 = (self.blurred_edges + 1) / (self.difference_edges + 1)
        r2 = (self.sobel_length + 1) / (self.canny_length + 1)
        mean_length = self.sobel_length / (self.straight_edges + 1)
        sides = self.straight_edges, self.blurred_edges, self.difference_edges, self.sobel_length, self.canny_length
        return np.column_stack([*sides, self.scaled_straight_edges, r1, r2, mean_length, self.spread])


def measure_blocks(grey: Pixels) -> BlockMeasures:
    square = resized(grey, SIDE, SIDE)
    blurred = np.asarray(cv2.blur(square, (3, 3)), np.uint8)
    difference = cv2.absdiff(cv2.medianBlur(square, 3), blurred)
    sobel = edge_census(sobel_edges(square), with_spread=True)
    return BlockMeasures(
        straight_edges=sobel[:, STRAIGHT_EDGES],
        blurred_edges=edge_census(sobel_edges(blurred))[:, EDGES],
        difference_edges=edge_census(np.asarray(cv2.Canny(difference, *DIFFERENCE_THRESHOLDS), np.uint8))[:, EDGES],
        sobel_length=sobel[:, STRAIGHT_LENGTH],
        canny_length=edge_census(np.asarray(cv2.Canny(square, *CANNY_THRESHOLDS), np.uint8))[:, STRAIGHT_LENGTH],
        spread=sobel[:, SPREAD],
    )


def sobel_edges(grey: Pixels) -> Pixels:
    """Thin Sobel edges: the ridge of the gradient, above one threshold, with no smoothing or linking."""
    return np.asarray(cv2.Canny(grey, SOBEL_THRESHOLD, SOBEL_THRESHOLD, L2gradient=True), np.uint8)


def edge_census(edges: Pixels, with_spread: bool = False) -> Floats:
    """For each block: its edges, how many are straight, their pixels, and R3's spread.

    An edge is an 8-connected run within one block. It is straight if its centroid lies on it (equation 28).
    """
    census = np.zeros((BLOCKS, 4), np.float32)
    scratch = (
        np.zeros((BLOCK + 2, BLOCK + 2), np.int32),
        np.empty((BLOCK**2, 2), np.int32),
        np.empty((2, BLOCK**2), np.float32),
    )
    _count(edges, with_spread, *scratch, census)
    return census


@kernel
def _count(edges: Pixels, with_spread: bool, labels: Ints, run: Ints, centroids: Floats, census: Floats) -> None:
    for block in range(BLOCKS):
        top, left = block // (SIDE // BLOCK) * BLOCK, block % (SIDE // BLOCK) * BLOCK
        for y in range(BLOCK):
            for x in range(BLOCK):
                labels[y + 1, x + 1] = -1 if edges[top + y, left + x] else 0
        count = straight = 0
        for y in range(1, BLOCK + 1):
            for x in range(1, BLOCK + 1):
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
