"""Text that differs from its ground in hue alone, which no look at brightness can find."""

from dataclasses import replace

import cv2
import numpy as np

from stream_text.imaging.ridges import square
from stream_text.imaging.scaling import fitted
from stream_text.types import Frame

PIXELS = 640 * 360
LEAST_STEP, MOST_BRIGHTNESS = 30, 0.6  # across an edge: in levels of colour; and brightness over that
WINDOW, LEAST_SHARE = (48, 12), 0.4


def in_hue(frame: Frame) -> Frame | None:
    """The frame with a colour difference in place of its brightness, if that has a patch of edges which it lacks."""
    rgb = frame.rgb()
    steps = cv2.morphologyEx(cv2.cvtColor(fitted(rgb, PIXELS)[0], cv2.COLOR_RGB2YCrCb), cv2.MORPH_GRADIENT, square(3))
    brightness, *colours = cv2.split(steps)
    floor = np.maximum(cv2.convertScaleAbs(cv2.dilate(brightness, square(3)), alpha=1 / MOST_BRIGHTNESS), LEAST_STEP)
    shares = [cv2.blur(cv2.compare(colour, floor, cv2.CMP_GT), WINDOW).max() / 255 for colour in colours]
    if max(shares) < LEAST_SHARE:
        return None
    plane = np.ascontiguousarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2YCrCb)[..., 1 + int(np.argmax(shares))], np.uint8)
    return replace(frame, luma=plane, rgb=lambda: np.dstack([plane] * 3), is_limited_range=False)
