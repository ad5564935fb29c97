"""The level-one Haar wavelet transform (Nereu 2.1)."""

import numpy as np

from stream_text.imaging.arrays import Floats, Pixels
from stream_text.imaging.kernel import kernel


def detail_subbands(grey: Pixels) -> Floats:
    """The magnitudes of LH, HL and HH for grey levels in [0, 1], shaped (3, height // 2, width // 2).

    The thesis inverts each subband alone, back to full size. That gives the four pixels of a
    2x2 cell one magnitude, so a value for each cell holds it all at a quarter of the cost.
    """
    subbands = np.empty((3, grey.shape[0] // 2, grey.shape[1] // 2), np.float32)
    _transform(np.require(grey, requirements=("C", "W")), subbands)
    return subbands


@kernel
def _transform(grey: Pixels, subbands: Floats) -> None:
    for y in range(subbands.shape[1]):
        for x in range(subbands.shape[2]):
            a, b = np.float32(grey[2 * y, 2 * x]), np.float32(grey[2 * y, 2 * x + 1])
            c, d = np.float32(grey[2 * y + 1, 2 * x]), np.float32(grey[2 * y + 1, 2 * x + 1])
            subbands[0, y, x] = abs(a + b - c - d) / np.float32(4 * 255)
            subbands[1, y, x] = abs(a - b + c - d) / np.float32(4 * 255)
            subbands[2, y, x] = abs(a - b - c + d) / np.float32(4 * 255)
