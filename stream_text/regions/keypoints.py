"""FASText's keypoints: where a stroke ends, and where it bends (Silva 3.4)."""

from functools import cache, reduce
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from stream_text.imaging.arrays import Flags, Ints, Pixels
from stream_text.imaging.kernel import kernel, unsigned

Indices: TypeAlias = NDArray[np.int64]

# (dx, dy), in order around the circle.
CIRCLE = np.array(
    [(0, 2), (1, 2), (2, 1), (2, 0), (2, -1), (1, -2), (0, -2), (-1, -2), (-2, -1), (-2, 0), (-2, 1), (-1, 2)], np.int32
)
WIDEST_ARC, LONGER_SIDE_OF_BEND = 3, 6


@cache
def stroke_patterns() -> Flags:
    """For each set of circle pixels that are like the centre, as bits: whether it is a stroke's end or bend."""
    bits = (np.arange(2**12)[:, None] >> np.arange(12) & 1).astype(bool)
    arcs = (bits & ~np.roll(bits, 1, 1)).sum(1)

    def has_run(flags: Flags, length: int) -> Flags:
        found: Flags = np.all([np.roll(flags, shift, 1) for shift in range(length)], 0).any(1)
        return found

    is_stroke: Flags = ~has_run(bits, WIDEST_ARC + 1) & (
        (arcs == 1) | (arcs == 2) & has_run(~bits, LONGER_SIDE_OF_BEND)
    )
    return is_stroke


def keypoints(plane: Pixels, margin: int, most: int) -> tuple[Ints, Ints]:
    """The `most` strongest keypoints of dark strokes as (x, y), and the least and the mean tone of their ground."""
    height, width = plane.shape
    if min(height, width) < 5:
        return np.empty((0, 2), np.int32), np.empty((0, 2), np.int32)
    # The quick test: of every two opposite pixels, one is lighter than the centre.
    ring = [plane[2 + dy : height - 2 + dy, 2 + dx : width - 2 + dx] for dx, dy in CIRCLE.tolist()]
    lighter = reduce(cv2.min, map(cv2.max, ring[:6], ring[6:]))
    survives = np.zeros(plane.shape, bool)
    survives[2:-2, 2:-2] = np.asarray(cv2.subtract(lighter, plane[2:-2, 2:-2])) >= margin

    pixels, strengths = np.flatnonzero(survives), np.zeros(plane.size, np.uint8)
    grounds = np.empty((len(pixels), 2), np.int32)
    offsets = np.stack([CIRCLE, np.sign(CIRCLE), np.fix(CIRCLE / 2)]).astype(np.int64) @ (1, width)
    _test(plane.ravel(), pixels, offsets, margin, stroke_patterns(), strengths, grounds)
    found = np.flatnonzero(strengths[pixels])
    around = pixels[found, None] + (np.arange(-1, 2)[:, None] * width + np.arange(-1, 2)).ravel()
    found = found[strengths[pixels[found]] >= strengths[around].max(1)]
    found = found[np.argsort(~strengths[pixels[found]], kind="stable")[:most]]
    return np.column_stack(np.divmod(pixels[found], width)[::-1]).astype(np.int32), grounds[found]


@kernel
def _test(
    plane: Pixels, pixels: Indices, offsets: Indices, margin: int, patterns: Flags, strengths: Pixels, grounds: Ints
) -> None:
    """`offsets` lead to the circle, and to the two pixels on the way to each of its places."""
    for index, pixel in enumerate(pixels):
        centre, similar, darkest, total = np.int64(plane[unsigned(pixel)]), 0, 255, 0
        for place in range(12):
            similar |= int(plane[unsigned(pixel + offsets[0, place])] < centre + margin) << place
        if not patterns[similar]:
            continue
        is_joined, count = True, 0
        for place in range(12):
            tone = int(plane[unsigned(pixel + offsets[0, place])])
            if similar >> place & 1:
                between = min(plane[unsigned(pixel + offsets[1, place])], plane[unsigned(pixel + offsets[2, place])])
                is_joined &= bool(tone > centre - margin and between < centre + margin)
            else:
                darkest, total, count = min(darkest, tone), total + tone, count + 1
        if is_joined:
            strengths[pixel] = total // count - centre
            grounds[index, 0], grounds[index, 1] = darkest, total // count
