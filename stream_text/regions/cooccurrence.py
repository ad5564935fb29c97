"""Weng's statistics of a region's wavelet subbands, and of their co-occurrence matrices (3.1 and 3.2)."""

import numpy as np

from stream_text.imaging.arrays import Floats, Ints, Pixels
from stream_text.imaging.kernel import kernel

PATCH = 32
LEVELS = 8
DIRECTIONS = ((1, 0), (1, 1), (0, 1), (-1, 1))
STATISTICS = 4 + 4 * len(DIRECTIONS)


def subband_features(subbands: Floats) -> Floats:
    """For subbands in [0, 1] shaped (count, rows, columns), a row each.

    Mean, deviation, energy and third moment; then homogeneity, correlation, contrast and entropy in each direction.
    """
    features = np.empty((len(subbands), STATISTICS), np.float32)
    shares = np.arange(subbands.shape[1] * subbands.shape[2] + 1, dtype=np.float32)
    _measure(np.ascontiguousarray(subbands), shares * np.log(np.maximum(shares, 1)), features)
    return features


@kernel
def _measure(subbands: Floats, count_log_count: Floats, features: Floats) -> None:
    _, height, width = subbands.shape
    levels, matrix = np.empty((height, width), np.uint8), np.empty((LEVELS, LEVELS), np.int32)
    for index in range(len(subbands)):
        total = squares = cubes = 0.0
        for y in range(height):
            for x in range(width):
                value = subbands[index, y, x]
                total, squares, cubes = total + value, squares + value * value, cubes + value * value * value
                levels[y, x] = min(max(value, 0) * LEVELS, LEVELS - 1)
        mean, energy = total / levels.size, squares / levels.size
        row = features[index]
        row[0], row[1], row[2] = mean, max(energy - mean * mean, 0.0) ** 0.5, energy
        row[3] = cubes / levels.size - 3 * mean * energy + 2 * mean**3
        for direction, (dx, dy) in enumerate(DIRECTIONS):
            _count_pairs(levels, dx, dy, matrix)
            _haralick(matrix, count_log_count, row[4 + 4 * direction :])


@kernel
def _count_pairs(levels: Pixels, dx: int, dy: int, matrix: Ints) -> None:
    matrix[:] = 0
    for y in range(len(levels) - dy):
        here, there = levels[y, max(-dx, 0) :], levels[y + dy, max(dx, 0) :]
        for x in range(levels.shape[1] - abs(dx)):
            matrix[here[x], there[x]] += 1


@kernel
def _haralick(matrix: Ints, count_log_count: Floats, row: Floats) -> None:
    pairs = alike = contrast = disorder = sum_i = sum_j = sum_ii = sum_jj = sum_ij = 0.0
    for i in range(LEVELS):
        for j in range(LEVELS):
            count = matrix[i, j]
            pairs, disorder = pairs + count, disorder + count_log_count[count]
            alike, contrast = alike + count / (1 + (i - j) ** 2), contrast + count * (i - j) ** 2
            sum_i, sum_j, sum_ij = sum_i + count * i, sum_j + count * j, sum_ij + count * i * j
            sum_ii, sum_jj = sum_ii + count * i * i, sum_jj + count * j * j
    spreads = ((pairs * sum_ii - sum_i**2) * (pairs * sum_jj - sum_j**2)) ** 0.5
    row[0], row[1] = alike / pairs, (pairs * sum_ij - sum_i * sum_j) / spreads if spreads > 0 else 0
    row[2], row[3] = contrast / pairs, np.log(pairs) - disorder / pairs
