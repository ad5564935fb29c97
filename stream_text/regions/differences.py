"""Character candidates as the connected edges between neighbouring pixels (Umayahara 3.2)."""

from typing import NamedTuple

import cv2
import numpy as np

from stream_text.imaging.arrays import Flags, Floats, Ints, Pixels
from stream_text.imaging.kernel import kernel
from stream_text.imaging.labelling import components


class Outlines(NamedTuple):
    boxes: Ints
    inks: Floats
    """The colour on the inner side of each outline, as RGB from 0 to 1."""
    grounds: Floats
    """The colour on its outer side."""


def difference_edges(grey: Pixels, threshold: int) -> Flags:
    """The pixels that differ from the one to their left, or from the one above."""
    padded = cv2.copyMakeBorder(grey, 1, 0, 1, 0, cv2.BORDER_REPLICATE)
    edges: Flags = np.maximum(cv2.absdiff(grey, padded[1:, :-1]), cv2.absdiff(grey, padded[:-1, 1:])) >= threshold
    return edges


def outlines(edges: Flags, grey: Pixels, rgb: Pixels, smallest_side: int) -> Outlines:
    labels, boxes, _ = components(edges)
    is_wanted = (boxes[:, 2:] - boxes[:, :2]).max(1, initial=0) >= smallest_side
    sums, outwards = np.zeros((len(boxes), 2, 4), np.float32), np.zeros(len(boxes), np.float32)
    _sum_sides(labels, boxes, is_wanted, grey, rgb, sums, outwards)
    sums, is_dark = sums[is_wanted], outwards[is_wanted, None] > 0
    darker, lighter = (sums[..., :3] / (255 * np.maximum(sums[..., 3:], 1))).transpose(1, 0, 2)
    boxes = boxes[is_wanted]
    boxes[:, 2:] = np.maximum(boxes[:, 2:] - 1, boxes[:, :2] + 1)  # the last edge is the first pixel beyond the glyph
    return Outlines(boxes, np.where(is_dark, darker, lighter), np.where(is_dark, lighter, darker))


@kernel
def _sum_sides(
    labels: Ints, boxes: Ints, is_wanted: Flags, grey: Pixels, rgb: Pixels, sums: Floats, outwards: Floats
) -> None:
    """The colours on the darker and the lighter side of each component's edges, and how it brightens outwards.

    A side is sampled a pixel away from the step, clear of the blur, and counts as much as the step is high.
    """
    height, width = labels.shape
    for y in range(height):
        for x in range(width):
            own = labels[y, x] - 1
            if own < 0 or not is_wanted[own]:
                continue
            across = np.int32(grey[y, x]) - np.int32(grey[y, max(x - 1, 0)])
            down = np.int32(grey[y, x]) - np.int32(grey[max(y - 1, 0), x])
            outwards[own] += across * (2 * x - boxes[own, 0] - boxes[own, 2] + 1)
            outwards[own] += down * (2 * y - boxes[own, 1] - boxes[own, 3] + 1)
            if abs(across) > abs(down):
                step, before, after = across, (y, max(x - 2, 0)), (y, min(x + 1, width - 1))
            else:
                step, before, after = down, (max(y - 2, 0), x), (min(y + 1, height - 1), x)
            dark, light = (before, after) if step > 0 else (after, before)
            weight = np.float32(abs(step))
            for channel in range(3):
                sums[own, 0, channel] += weight * rgb[dark[0], dark[1], channel]
                sums[own, 1, channel] += weight * rgb[light[0], light[1], channel]
            sums[own, 0, 3] += weight
            sums[own, 1, 3] += weight
