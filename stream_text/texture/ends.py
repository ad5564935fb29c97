"""Taking in the glyphs at a line's ends that the texture missed."""

import numpy as np

from stream_text.grouping.ink import Ink
from stream_text.imaging import quads
from stream_text.imaging.arrays import Floats, Pixels
from stream_text.imaging.labelling import components
from stream_text.imaging.scaling import crop_line

# In line heights.
REACH, WIDEST_GAP, LEAST_HEIGHT, OVERSHOOT = 0.8, 0.35, 0.5, 0.12
TONE_TOLERANCE = 0.25  # of the line's contrast


def lengthened(grey: Pixels, ink: Ink) -> Floats | None:
    """A longer quad, if a mark of the line's own tone and height stands hard by one of its ends.

    "T", "L" and "1" have few edges, and no neighbour on one side to fill their windows.
    """
    quad, height = ink.quad(ink.box), ink.crop.line_height
    crop = crop_line(grey, quads.grown(quad, REACH * float(quads.heights(quad)), 0), height)
    tone, tolerance = np.median(ink.crop.grey[ink.mask]), TONE_TOLERANCE * float(np.ptp(ink.crop.grey))
    left, top, right, bottom = components(abs(crop.grey - tone) < tolerance)[1].T
    start, end = crop.band[0] + REACH * height, crop.band[2] - REACH * height
    is_glyph = (top >= crop.band[1] - OVERSHOOT * height) & (bottom <= crop.band[3] + OVERSHOOT * height)
    is_glyph &= (bottom - top > LEAST_HEIGHT * height) & (left > 0) & (right < crop.grey.shape[1])
    is_glyph &= (right > start - WIDEST_GAP * height) & (left < end + WIDEST_GAP * height)
    before, after = (start - left[is_glyph]).max(initial=0), (right[is_glyph] - end).max(initial=0)
    if max(before, after) < OVERSHOOT * height:
        return None
    along = (quad[1] - quad[0]) / max(end - start, 1)
    longer: Floats = quad + np.outer([-before, after, after, -before], along).astype(np.float32)
    return longer
