"""The high frequencies of each colour, by the Fourier transform (Nereu 3)."""

from functools import lru_cache

import cv2
import numpy as np

from stream_text.imaging.arrays import Floats, Pixels

RIM = 4  # cells; the transform takes a picture to repeat, and would see an edge at each of its sides
FAINTEST = 8  # grey levels; a flat channel's rounding errors are not stretched


def high_frequencies(picture: Pixels, cutoff: float) -> Floats:
    """Equations 21 to 24 for each channel, averaged over 2x2 cells. `cutoff` is in cycles a pixel.

    The high band is the picture less its low band. That fits in a picture of half the size,
    whose transform costs a quarter.
    """
    height, width = picture.shape[0] // 2, picture.shape[1] // 2
    planes = []
    for channel in cv2.split(picture[: 2 * height, : 2 * width]):
        low = low_frequencies(np.asarray(cv2.resize(channel, (width, height)), np.float32), 2 * cutoff)
        detail = cv2.absdiff(channel, cv2.resize(cv2.convertScaleAbs(low), (2 * width, 2 * height)))
        planes.append(cv2.resize(detail, (width, height)) / np.float32(max(int(detail.max()), FAINTEST)))
    return np.array(planes, np.float32)


def low_frequencies(plane: Floats, cutoff: float) -> Floats:
    height, width = plane.shape
    rows, columns = cv2.getOptimalDFTSize(height + 2 * RIM), cv2.getOptimalDFTSize(width + 2 * RIM)
    padded = cv2.copyMakeBorder(plane, RIM, rows - height - RIM, RIM, columns - width - RIM, cv2.BORDER_REPLICATE)
    smooth = cv2.idft(cv2.dft(padded) * _gaussian(rows, columns, cutoff), flags=cv2.DFT_REAL_OUTPUT | cv2.DFT_SCALE)
    return np.asarray(smooth[RIM : RIM + height, RIM : RIM + width], np.float32)


@lru_cache(maxsize=8)
def _gaussian(rows: int, columns: int, cutoff: float) -> Floats:
    """A filter that does not ring, in the packed layout of OpenCV's real transform."""
    across, packed_down = ((np.arange(side) + 1) // 2 / side for side in (columns, rows))
    down = np.repeat(np.fft.fftfreq(rows)[:, None], columns, 1)
    down[:, [0, -1] if columns % 2 == 0 else [0]] = packed_down[:, None]
    gains: Floats = np.exp(np.maximum((down**2 + across**2) / (-2 * cutoff**2), -30).astype(np.float32))
    return gains
