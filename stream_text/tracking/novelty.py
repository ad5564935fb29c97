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
    """Text comes up and then stands still. So look for edges that were not there so many steps ago, but one step ago."""
    earlier, before, now = (fitted(luma, PIXELS)[0] for luma in (earlier, before, now))
    change = cv2.absdiff(now, earlier)
    tolerance = cv2.convertScaleAbs(change, alpha=max(STILLNESS / steps, LEAST_TOLERANCE))
    is_still = cv2.dilate(cv2.absdiff(now, before), square(3)) < tolerance
    is_edge = cv2.morphologyEx(now, cv2.MORPH_GRADIENT, square(3)) > LEAST_EDGE
    is_new = (change > LEAST_CHANGE) & is_still & is_edge
    counts = cv2.boxFilter(is_new.view(np.uint8), -1, (CELL, CELL), normalize=False)
    return bool(counts.max() >= FEWEST_PIXELS)
