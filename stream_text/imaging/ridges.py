"""Strokes as ridges: what is thin, and stands out from whatever lies behind it."""

from functools import cache

import cv2
import numpy as np

from stream_text.imaging.arrays import Floats, Pixels
from stream_text.imaging.tones import quantiles

WIDEST_STROKE = 0.36  # line heights


def ridges(lit: Pixels, line_height: int) -> Pixels:
    """How far each pixel of a light stroke rises above its surroundings: the top-hat transform."""
    return np.asarray(cv2.morphologyEx(lit, cv2.MORPH_TOPHAT, square(round(WIDEST_STROKE * line_height) | 1)), np.uint8)


@cache
def square(side: int) -> Pixels:
    return np.ones((side, side), np.uint8)


def lit(grey: Pixels, is_light: bool) -> Pixels:
    """The picture with its text lighter than its ground."""
    return grey if is_light else ~grey


def inkiness(lit: Pixels, line_height: int, band: tuple[int, int, int, int]) -> tuple[Floats, float]:
    """0 to 1 for each pixel, and the contrast that 1 stands for. Ink is a ridge, and has the line's own tone."""
    left, top, right, bottom = band
    ridge = ridges(lit, line_height)
    inner = np.s_[top:bottom, left:right]
    raised = ridge[inner] > cv2.threshold(ridge[inner], 0, 1, cv2.THRESH_OTSU)[0]
    if not raised.any():
        return np.zeros(lit.shape, np.float32), 1.0
    contrast, tone = (quantiles(plane[inner][raised], 0.75)[0] for plane in (ridge, lit))
    ink: Floats = (np.minimum(ridge, lit.astype(np.float32) - (tone - 1.15 * contrast)) / contrast).clip(0, 1)
    return ink, contrast
