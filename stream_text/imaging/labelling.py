"""Connected components of a mask."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from stream_text.imaging.arrays import Flags, Ints


def components(mask: Flags) -> tuple[Ints, Ints, Ints]:
    """The picture of labels, then each 8-connected component's box and area; label n is row n - 1.

    A box is left, top, right, bottom, the last two exclusive.
    """
    _, labels, stats, _ = cv2.connectedComponentsWithStats(np.ascontiguousarray(mask).view(np.uint8))
    table = np.asarray(stats[1:], np.int32)
    table[:, 2:4] += table[:, :2]
    return np.asarray(labels, np.int32), table[:, :4], table[:, 4]


def around(boxes: Ints) -> Ints:
    """The one box that holds them all."""
    return np.concatenate([boxes[:, :2].min(0), boxes[:, 2:].max(0)])


def spans(flags: ArrayLike) -> Ints:
    """The starts, then the exclusive ends, of the runs of true in a row of flags."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).T.astype(np.int32)
