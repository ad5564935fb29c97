"""Where a box lies, measured along and across a line that is followed."""

from collections.abc import Sequence

import numpy as np

from stream_text.imaging import quads
from stream_text.imaging.arrays import Floats


def extent(points: Floats, line: Floats) -> Floats:
    """The box around the points in the line's own axes, from its first corner: left, top, right, bottom."""
    local = (points.reshape(-1, 2) - line[0]) @ quads.axes(float(quads.angles(line))).T
    return np.concatenate([local.min(0), local.max(0)])


def from_extent(box: Sequence[float] | Floats, line: Floats) -> Floats:
    quad: Floats = quads.from_boxes(box)[0] @ quads.axes(float(quads.angles(line))) + line[0]
    return quad


def overhang(points: Floats, line: Floats) -> Floats:
    """How far the points reach past each side of the line, in its heights: left, top, right, bottom."""
    width, height = float(quads.widths(line)), max(float(quads.heights(line)), 1)
    past: Floats = (extent(points, line) - np.array([0, 0, width, height], np.float32)) / height
    return past * np.array([-1, -1, 1, 1], np.float32)


def is_in_row(quad: Floats, line: Floats, widest_gap: float) -> bool:
    """Whether the quad lies on the line's axis, at most so many line heights beyond an end."""
    left, top, right, bottom = extent(quad, line).tolist()
    width, height = float(quads.widths(line)), float(quads.heights(line))
    is_level = min(bottom, height) - max(top, 0) > 0.6 * min(bottom - top, height) and bottom - top < 1.7 * height
    return is_level and max(left - width, -right) < widest_gap * height
