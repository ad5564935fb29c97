"""The test for false positives by intrinsic and extrinsic edges (Nereu 2.7)."""

import cv2
import numpy as np

from stream_text.imaging.arrays import Ints, Pixels
from stream_text.imaging.labelling import components
from stream_text.tuning import Share, Tuning


class EdgeTestSettings(Tuning, frozen=True):
    expansion: Share = 0.2
    """The thesis' alpha: how much larger the outer box is, and how much smaller the inner one."""
    least_remaining: Share = 0.15
    """The thesis' T."""


def remaining_share(grey: Pixels, box: Ints, settings: EdgeTestSettings) -> float:
    """Equation 20: the share of the box's edges that neither run in from outside nor lie deep within.

    A glyph's edges come close to the sides of a tight box and stop there. Those of the background do not.
    """
    size = box[2:] - box[:2]
    inset = size * settings.expansion / 2
    outset = np.maximum(np.ceil(inset), 3).astype(int)  # Canny needs some room to see an edge end
    origin = np.maximum(box[:2] - outset, 0)
    patch = grey[origin[1] : box[3] + outset[1], origin[0] : box[2] + outset[0]]
    contrast = float(np.ptp(patch))
    edges = components(cv2.Canny(patch, 0.6 * contrast, 1.5 * contrast, L2gradient=True) > 0)[1]
    low, high = edges[:, :2] + origin, edges[:, 2:] + origin
    in_box = ((low < box[2:]) & (high > box[:2])).all(1)
    extrinsic = ((low <= box[:2] - outset) | (high >= box[2:] + outset)).any(1)
    intrinsic = ((low >= box[:2] + inset) & (high <= box[2:] - inset)).all(1)
    return np.count_nonzero(in_box & ~extrinsic & ~intrinsic) / max(int(np.count_nonzero(in_box)), 1)
