"""The ink of outlined text, whose background may be as light as it is."""

import cv2
import numpy as np

from stream_text.imaging.arrays import Pixels
from stream_text.imaging.kernel import kernel

SWEEPS = 4
WIDEST_LETTER = 1.2  # heights of the picture


def enclosed(lit: Pixels) -> Pixels:
    """How far each pixel rises above the level at which it joins the picture's edge, without the letters' counters."""
    reached = lit.copy()
    reached[1:-1, 1:-1] = 0
    _flood(np.ascontiguousarray(lit), reached)
    domes = lit - reached
    raised = cv2.threshold(domes, 0, 1, cv2.THRESH_OTSU)[1]
    contours, links = cv2.findContours(raised, cv2.RETR_TREE, cv2.CHAIN_APPROX_SIMPLE)
    counters = np.zeros_like(domes)
    for contour, (_, _, _, hole) in zip(contours, links[0] if contours else [], strict=True):
        letter = links[0, hole, 3] if hole >= 0 else -1
        if letter >= 0 and links[0, letter, 3] < 0 and np.ptp(contours[letter][..., 0]) < WIDEST_LETTER * len(lit):
            cv2.drawContours(counters, [contour], 0, 1, cv2.FILLED)
    return np.where(cv2.dilate(counters, np.ones((3, 3), np.uint8)), np.uint8(0), domes)


@kernel
def _flood(lit: Pixels, reached: Pixels) -> None:
    """Morphological reconstruction, by sweeps down and up. A few reach all but the inside of a spiral."""
    height, width = lit.shape
    for sweep in range(2 * SWEEPS):
        step = 1 if sweep % 2 == 0 else -1
        for row in range(1, height - 1):
            y = row if step > 0 else height - 1 - row
            for column in range(1, width - 1):
                x = column if step > 0 else width - 1 - column
                reached[y, x] = min(max(reached[y, x], reached[y - step, x], reached[y, x - step]), lit[y, x])
