"""The planes that extremal regions are sought in, and their pyramids."""

from collections.abc import Iterator
from typing import Literal

import cv2
import numpy as np

from stream_text.imaging.arrays import Pixels

Channel = Literal["intensity", "red", "green", "blue", "hue", "saturation", "gradient"]


def gradient(grey: Pixels) -> Pixels:
    """Each pixel's largest difference from its four neighbours."""
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    return np.asarray(np.maximum(cv2.dilate(grey, cross) - grey, grey - cv2.erode(grey, cross)), np.uint8)


def planes(rgb: Pixels, channel: Channel) -> list[Pixels]:
    """The channel and its inverse, so that text of either polarity is dark in one.

    A stroke's inside is always flatter than its edge, so the gradient needs no inverse.
    """
    if channel in ("hue", "saturation"):
        plane = cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV_FULL)[..., ("hue", "saturation").index(channel)]
    elif channel in ("red", "green", "blue"):
        plane = rgb[..., ("red", "green", "blue").index(channel)]
    else:
        plane = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    values = np.ascontiguousarray(plane, np.uint8)
    return [gradient(values)] if channel == "gradient" else [values, ~values]


def pyramid(plane: Pixels, levels: int) -> Iterator[Pixels]:
    """Gaussian levels, each half the last: blurring joins characters that are made of dots or pieces."""
    for _ in range(levels):
        yield plane
        plane = np.asarray(cv2.pyrDown(plane), np.uint8)
