"""The high frequencies of each colour, by the Fourier transform (Nereu 3)."""

from functools import lru_cache

import cv2
import numpy as np

from stream_text.imaging.arrays import Floats, Pixels

RIM = 8  # pixels; the transform takes a picture to repeat, and would see an edge at each of its sides


def high_frequencies(picture: Pixels, cutoff: float) -> Floats:
    """Equations 21 to 24 for each channel, averaged over 2x2 cells. `cutoff` is in cycles a pixel."""
    height, width = (side // 2 * 2 for side in picture.shape[:2])
    rows, columns = cv2.getOptimalDFTSize(height + 2 * RIM), cv2.getOptimalDFTSize(width + 2 * RIM)
    planes = []
    for channel in cv2.split(picture[:height, :width]):
        padded = cv2.copyMakeBorder(channel, RIM, rows - height - RIM, RIM, columns - width - RIM, cv2.BORDER_REPLICATE)
        spectrum = cv2.dft(padded.astype(np.float32))
        spectrum *= _high_pass(rows, columns, cutoff)
        detail = abs(
            cv2.idft(spectrum, flags=cv2.DFT_REAL_OUTPUT | cv2.DFT_SCALE)[RIM : RIM + height, RIM : RIM + width]
        )
        cells = cv2.resize(detail, (width // 2, height // 2), interpolation=cv2.INTER_AREA)
        planes.append(cells / max(float(detail.max()), 8))  # a flat channel's rounding errors are not stretched
    return np.array(planes, np.float32)


@lru_cache(maxsize=8)
def _high_pass(rows: int, columns: int, cutoff: float) -> Floats:
    """A Gaussian's complement, which does not ring, in the packed layout of OpenCV's real transform."""
    across, packed_down = ((np.arange(side) + 1) // 2 / side for side in (columns, rows))
    down = np.repeat(np.fft.fftfreq(rows)[:, None], columns, 1)
    down[:, [0, -1] if columns % 2 == 0 else [0]] = packed_down[:, None]
    gains: Floats = 1 - np.exp(((down**2 + across**2) / (-2 * cutoff**2)).astype(np.float32))
    return gains
