"""Splitting grey levels into ink and ground."""

import cv2
import numpy as np

from stream_text.imaging.arrays import Pixels


def two_tones(grey: Pixels) -> tuple[float, float]:
    """Otsu's threshold, and the share of the variance that lies between its two sides.

    That share is 0.64 for one bell-shaped tone, as in foliage, and nears 1 for flat ink on a flat ground.
    """
    threshold, is_light = cv2.threshold(grey, 0, 1, cv2.THRESH_OTSU)
    share = float(np.count_nonzero(is_light)) / grey.size
    mean, deviation = (float(value[0, 0]) for value in cv2.meanStdDev(grey))
    if not 0 < share < 1:
        return threshold, 0.0
    return threshold, (cv2.mean(grey, is_light)[0] - mean) ** 2 * share / (1 - share) / deviation**2


def quantiles(grey: Pixels, *shares: float) -> list[float]:
    """From a histogram, which is quicker than numpy's selection."""
    counts = np.bincount(grey.ravel()).cumsum()
    return [float(counts.searchsorted(share * (grey.size - 1), "right")) for share in shares]
