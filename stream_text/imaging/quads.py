"""Geometry of quads: arrays shaped (..., 4, 2), clockwise from the text's own top left.

Coordinates name pixel edges, so the quad of a whole picture runs from (0, 0) to (width, height).
"""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from stream_text.imaging.arrays import Floats


def as_quads(quads: ArrayLike) -> Floats:
    return np.asarray(quads, np.float32).reshape(-1, 4, 2)


def from_boxes(boxes: ArrayLike) -> Floats:
    """Quads of upright (left, top, right, bottom) boxes."""
    return as_quads(np.asarray(boxes).reshape(-1, 4)[:, [0, 1, 2, 1, 2, 3, 0, 3]])


def widths(quads: Floats) -> Floats:
    """Extent along the text's own direction."""
    step = quads[..., 1, :] - quads[..., 0, :]
    length: Floats = np.hypot(step[..., 0], step[..., 1])
    return length


def heights(quads: Floats) -> Floats:
    step = quads[..., 3, :] - quads[..., 0, :]
    length: Floats = np.hypot(step[..., 0], step[..., 1])
    return length


def angles(quads: Floats) -> Floats:
    """Direction of the text in radians, clockwise on screen from the x axis."""
    step = quads[..., 1, :] - quads[..., 0, :]
    angle: Floats = np.arctan2(step[..., 1], step[..., 0])
    return angle


def axes(angle: float) -> Floats:
    """Unit vectors along and across text at `angle`, as rows."""
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([[cos, sin], [-sin, cos]], np.float32)


def enclosing(points: NDArray[Any], angle: float) -> Floats:
    """The smallest rectangle at `angle` that holds the points."""
    basis = axes(angle)
    local = points.reshape(-1, 2) @ basis.T
    quad: Floats = from_boxes([local.min(0), local.max(0)])[0] @ basis
    return quad


def transformed(quads: Floats, affine: NDArray[Any]) -> Floats:
    moved: Floats = (quads @ affine[:, :2].T + affine[:, 2]).astype(np.float32)
    return moved


def grown(quad: Floats, along: float, across: float) -> Floats:
    """The quad with each side moved outwards by so many pixels; negative values shrink it."""
    signs = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]], np.float32)
    moved: Floats = quad + (signs * np.array([along, across], np.float32)) @ axes(float(angles(quad)))
    return moved


def clipped(quads: Floats, width: int, height: int) -> Floats:
    """With every corner inside a picture of this size."""
    inside: Floats = np.minimum(np.maximum(quads, 0), np.array([width, height], np.float32))
    return inside


def area(quad: Floats) -> float:
    return cv2.contourArea(quad)


def shared_area(first: Floats, second: Floats) -> float:
    return max(cv2.intersectConvexConvex(first, second)[0], 0.0)


def settled_angle(angle: float, length: float, height: float) -> float:
    """The direction that text along this axis is read in: rightwards, or downwards when steep.

    A tilt too slight to measure over this length becomes none, so that level text gets an upright box.
    """
    square = np.round(angle / (np.pi / 2)) * np.pi / 2
    if abs(angle - square) < 0.12 and abs(angle - square) * length < 0.3 * height:
        angle = square
    steepest_rise = np.radians(-80)
    return round(float((angle - steepest_rise) % np.pi + steepest_rise), 7)


def settled(quad: Floats, angle: float | None = None) -> Floats:
    """The same rectangle at its settled angle, or at the one given."""
    width, height = float(widths(quad)), float(heights(quad))
    basis = axes(settled_angle(float(angles(quad)), width, height) if angle is None else angle)
    result: Floats = from_boxes([-width, -height, width, height])[0] / 2 @ basis + quad.mean(0)
    return result


def overlapping(quad: Floats, others: ArrayLike, least: float = 0.45) -> list[int]:
    """Indices of the quads that share more than `least` of the smaller one's area with it."""
    return _sharing(quad, as_quads(others), least, min)


def alike(quad: Floats, others: Floats, least: float) -> list[int]:
    """The same, of the larger one's area."""
    return _sharing(quad, others, least, max)


def _sharing(quad: Floats, quads: Floats, least: float, pick: Callable[[float, float], float]) -> list[int]:
    if not len(quads):
        return []
    near = np.flatnonzero(((quads.min(1) < quad.max(0)) & (quads.max(1) > quad.min(0))).all(1)).tolist()
    own = area(quad)
    return [n for n in near if shared_area(quad, quads[n]) > least * pick(own, area(quads[n]))]


def without_overlaps(quads: Floats, scores: NDArray[Any], most: float) -> list[int]:
    """Indices, best first, of the quads that share at most `most` of the smaller area with any better one."""
    kept: list[int] = []
    for index in np.argsort(-scores, kind="stable").tolist():
        if not overlapping(quads[index], quads[kept], most):
            kept.append(index)
    return kept
