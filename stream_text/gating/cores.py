"""Reading lines off the map's output. It marks each line's core: the box, shrunk so that lines stay apart."""

from typing import NamedTuple

import cv2
import numpy as np

from stream_text.imaging import quads
from stream_text.imaging.arrays import Floats
from stream_text.imaging.labelling import components
from stream_text.learning.logistic import logistic

# A core is its line's box, less this share of the line's height on every side.
CORE_SHRINK = 0.25
CELL = 2
CORE_LOGIT = -0.6
FEWEST_CELLS = 5


class Proposal(NamedTuple):
    quad: Floats
    score: float
    height: float
    """The line height that the network tells, whatever the core's shape."""
    is_single: bool
    """Whether the core is as thick as one such line, and not two that ran together."""


def lines_in(logits: Floats, log_heights: Floats, least_score: float) -> list[Proposal]:
    """`logits` has a value for each cell of 2x2 pixels, and `log_heights` one for each 2x2 cells."""
    is_core = logits > CORE_LOGIT
    x, y, width, height = cv2.boundingRect(is_core.view(np.uint8))  # labelling costs by the area
    if not width:
        return []
    labels, boxes, areas = components(is_core[y : y + height, x : x + width])
    lines = []
    for index in np.flatnonzero(areas >= FEWEST_CELLS):
        left, top, right, bottom = boxes[index]
        rows, columns = np.nonzero(labels[top:bottom, left:right] == index + 1)
        rows, columns = rows + top + y, columns + left + x
        chances = logistic(logits[rows, columns])
        weights = chances**3 / (chances**3).sum()  # a thin core is mostly soft edge; its middle should speak for it
        if (score := float(weights @ chances)) >= least_score:
            told = float(np.exp(weights @ log_heights[rows // 2, columns // 2]))
            points = (np.column_stack([columns, rows]).astype(np.float32) + 0.5) * CELL
            quad, shown_height = line_around(points, chances / chances.sum(), told)
            lines.append(Proposal(quad, score, told, shown_height < 1.4 * told))
    return lines


def line_around(points: Floats, weights: Floats, told_height: float) -> tuple[Floats, float]:
    """A core's line, and the height that the core's own thickness shows.

    Moments, unlike a smallest rectangle, hardly move when a cell at the edge comes or goes.
    """
    centre = weights @ points
    offsets = points - centre
    (xx, xy), (_, yy) = ((offsets.T * weights) @ offsets).tolist()
    # A uniform bar's variance is a twelfth of its length squared.
    long, short = (np.sqrt(max(6 * (xx + yy + sign * np.hypot(xx - yy, 2 * xy)), 0) + CELL**2) for sign in (1, -1))
    has_direction = long > max(1.9 * short, told_height)  # a lone "I" is not a dash on end
    angle = quads.settled_angle(np.arctan2(2 * xy, xx - yy) / 2, long, told_height) if has_direction else 0.0
    along, across = quads.axes(angle) @ offsets.T
    shown_height = float(np.sqrt(12 * weights @ across**2 + CELL**2)) / (1 - 2 * CORE_SHRINK)
    half = (shown_height + told_height) / 4
    reach = CELL / 2 + CORE_SHRINK * told_height
    box = [along.min() - reach, min(-half, across.min()), along.max() + reach, max(half, across.max())]
    return quads.from_boxes(box)[0] @ quads.axes(angle) + centre, shown_height
