"""Whether a line's ink is lighter than what it stands on."""

import cv2
import numpy as np

from stream_text.imaging.scaling import LineCrop, crop_line, sample
from stream_text.imaging.tones import quantiles
from stream_text.types import Detection, Frame

LINE_HEIGHT = 24


def is_light_on_dark(frame: Frame, box: Detection) -> bool:
    crop = crop_line(frame.luma, box.quad, LINE_HEIGHT)
    left, top, right, bottom = crop.band
    darkest, lightest = quantiles(crop.grey[top:bottom, left:right], 0.03, 0.97)
    if has_dark_outline(crop, darkest, lightest):
        return True
    if box.strokes is None:
        return bool(darkest + lightest > 2 * np.median(crop.grey[[top // 2, -1 - top // 2]]))
    mask = box.strokes.mask
    grey = sample(frame.luma, box.strokes.quad, (mask.shape[1], mask.shape[0]))
    beside = cv2.dilate(mask.view(np.uint8), np.ones((5, 5), np.uint8)).astype(bool) & ~mask
    return bool(grey[mask].mean() > grey[beside].mean())


def has_dark_outline(crop: LineCrop, darkest: float, lightest: float) -> bool:
    """A detector may take the outline for the ink. But from above and below, dark comes first and light lies within."""
    left, top, right, bottom = crop.band
    grey, third = crop.grey[top - 2 : bottom + 2, left:right], (lightest - darkest) / 3
    is_light, is_dark = grey > lightest - third, grey < darkest + third
    columns = is_light.any(0) & is_dark.any(0)
    dark_first = [is_dark[::step].argmax(0) < is_light[::step].argmax(0) for step in (1, -1)]
    return bool(columns.any() and (dark_first[0] & dark_first[1])[columns].mean() > 0.6)
