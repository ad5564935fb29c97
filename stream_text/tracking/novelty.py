"""Whether text may have come up: a look at three frames that costs a twentieth of a search."""

import cv2
import numpy as np

from stream_text.imaging.arrays import Pixels
from stream_text.imaging.ridges import square
from stream_text.imaging.scaling import fitted

PIXELS = 640 * 360
LEAST_CHANGE, LEAST_EDGE = 55, 90  # grey levels
CELL, FEWEST_PIXELS = 16, 16
# What a pixel may have changed in its last step, as a share of its change in all, times the steps. Even motion has 1.
STILLNESS, LEAST_TOLERANCE = 0.5, 0.08


def has_new_strokes(earlier: Pixels, before: Pixels, now: Pixels, steps: int) -> bool:
    """Text comes up and then stands still: its edges were not there `steps` frames ago, but were a frame ago."""
    earlier, now = (fitted(luma, PIXELS)[0] for luma in (earlier, now))
    change = cv2.absdiff(now, earlier)
    is_new = (change > LEAST_CHANGE) & (cv2.morphologyEx(now, cv2.MORPH_GRADIENT, square(3)) > LEAST_EDGE)
    if np.count_nonzero(is_new) < FEWEST_PIXELS:
        return False
    tolerance = cv2.convertScaleAbs(change, alpha=max(STILLNESS / steps, LEAST_TOLERANCE))
    is_new &= cv2.dilate(cv2.absdiff(now, fitted(before, PIXELS)[0]), square(3)) < tolerance
    counts = cv2.boxFilter(is_new.view(np.uint8), -1, (CELL, CELL), normalize=False)
    return bool(counts.max() >= FEWEST_PIXELS)
