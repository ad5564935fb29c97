"""Character candidates as the connected edges between neighbouring pixels (Umayahara 3.2)."""

import cv2
import numpy as np

from stream_text.imaging.arrays import Flags, Floats, Ints, Pixels
from stream_text.imaging.kernel import kernel
from stream_text.imaging.labelling import components


def difference_edges(grey: Pixels, threshold: int) -> Flags:
    """The pixels that differ from the one to their left, or from the one above."""
    padded = cv2.copyMakeBorder(grey, 1, 0, 1, 0, cv2.BORDER_REPLICATE)
    edges: Flags = np.maximum(cv2.absdiff(grey, padded[1:, :-1]), cv2.absdiff(grey, padded[:-1, 1:])) >= threshold
    return edges


def outlines(edges: Flags, grey: Pixels, rgb: Pixels, smallest_side: int) -> tuple[Ints, Floats]:
    """Each component's box, and the RGB of its ink and then of its ground, from 0 to 1."""
    labels, boxes, _ = components(edges)
    is_wanted = (boxes[:, 2:] - boxes[:, :2]).max(1, initial=0) >= smallest_side
    sums, outwards = np.zeros((len(boxes), 2, 4), np.float32), np.zeros(len(boxes), np.float32)
    _sum_sides(labels, boxes, is_wanted, grey, rgb, sums, outwards)
    sums, is_dark = sums[is_wanted], outwards[is_wanted, None] > 0
    darker, lighter = (sums[..., :3] / (255 * np.maximum(sums[..., 3:], 1))).transpose(1, 0, 2)
    boxes = boxes[is_wanted]
    boxes[:, 2:] = np.maximum(boxes[:, 2:] - 1, boxes[:, :2] + 1)  # the last edge is the first pixel beyond the glyph
    return boxes, np.where(is_dark, np.hstack([darker, lighter]), np.hstack([lighter, darker]))


@kernel
def _sum_sides(
    labels: Ints, boxes: Ints, is_wanted: Flags, grey: Pixels, rgb: Pixels, sums: Floats, outwards: Floats
) -> None:
    """The colours on the darker and the lighter side of each component's edges, and how it brightens outwards.

    A side is the extreme of the four pixels around the step, clear of the blur, and counts as much as the step is high.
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
            dx, dy, step = (1, 0, across) if abs(across) > abs(down) else (0, 1, down)
            dark = light = (y, x)
            for away in range(-2, 2):
                place = min(max(y + away * dy, 0), height - 1), min(max(x + away * dx, 0), width - 1)
                dark = place if grey[place] < grey[dark] else dark
                light = place if grey[place] > grey[light] else light
            weight = np.float32(abs(step))
            for channel in range(3):
                sums[own, 0, channel] += weight * rgb[dark[0], dark[1], channel]
                sums[own, 1, channel] += weight * rgb[light[0], light[1], channel]
            sums[own, 0, 3] += weight
            sums[own, 1, 3] += weight
