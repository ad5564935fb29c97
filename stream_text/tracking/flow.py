"""Finding where a pattern has moved to, and whether its surroundings went with it."""

from typing import NamedTuple

import cv2
import numpy as np

from stream_text.imaging import quads
from stream_text.imaging.arrays import Floats, Pixels
from stream_text.imaging.ridges import lit, ridges
from stream_text.imaging.scaling import placement, sample
from stream_text.tracking.pattern import LINE_HEIGHT, Pattern
from stream_text.types import Frame

FLOW_WINDOW = 17, 17
FLOW_STEPS = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03
FARTHEST_JUMP = 2 * LINE_HEIGHT
# The surroundings reach this many line heights out, and are sampled at this many pixels to a line height.
SURROUND, SURROUND_HEIGHT = 3, 8
FLAT = 5.0


def aligned(pattern: Pattern, ridge: Pixels, window: Floats) -> Floats | None:
    """A window that nearly fits, moved by sparse optical flow. It is from the pattern itself, so it cannot drift."""
    if not len(pattern.corners):
        return None
    moved, is_found, _ = cv2.calcOpticalFlowPyrLK(
        pattern.ridge, ridge, pattern.corners, None, winSize=FLOW_WINDOW, maxLevel=1, criteria=FLOW_STEPS
    )
    before, after = pattern.corners[is_found.ravel() > 0] + 0.5, moved[is_found.ravel() > 0] + 0.5
    if not len(before):
        return None
    motion = None
    if len(before) > 3:
        motion, _ = cv2.estimateAffinePartial2D(before, after, ransacReprojThreshold=1.0, maxIters=50)
    if motion is None or abs(motion[:, :2] - np.eye(2)).max() >= 0.15:
        motion = np.hstack([np.eye(2), np.median(after - before, 0)[:, None]])
    return pattern.placed(quads.transformed(quads.from_boxes([0, 0, *pattern.shape[::-1]])[0], motion), window)


def sought(pattern: Pattern, frame: Frame, window: Floats) -> Floats | None:
    """The best place within two line heights, for moves that are too sudden for optical flow."""
    height, width = pattern.shape
    wide = quads.from_boxes(np.array([0, 0, width, height]) + FARTHEST_JUMP * np.array([-1, -1, 1, 1]))[0]
    size = width + 2 * FARTHEST_JUMP, height + 2 * FARTHEST_JUMP
    area = cv2.pyrDown(
        ridges(lit(sample(frame.luma, pattern.placed(wide, window), size), pattern.is_light), LINE_HEIGHT)
    )
    top = (height - LINE_HEIGHT) // 4  # the margins may hold other lines, which need not move with it
    line = cv2.pyrDown(pattern.ridge)[top:-top]
    _, best, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(area[top:-top], line, cv2.TM_CCOEFF_NORMED))
    shift = placement(window, pattern.shape)[:, :2] @ (2 * np.array([x, y], np.float32) - FARTHEST_JUMP)
    return window + shift if best > 0.55 else None


class Surroundings(NamedTuple):
    went_along: bool | None
    """Whether they moved as the line did; None if it stood still, or they are too plain to tell."""
    changed: bool
    is_plate: bool


def surroundings(before: Frame, then: Floats, frame: Frame, now: Floats) -> Surroundings:
    """Compare what lies above and below a line, which was at `then` in `before` and is at `now` in `frame`."""
    length = min(max(round(SURROUND_HEIGHT * float(quads.widths(now)) / max(float(quads.heights(now)), 1)), 1), 256)
    reach = SURROUND * SURROUND_HEIGHT

    def around(source: Frame, quad: Floats) -> Floats:
        area = quads.grown(quad, 0, SURROUND * float(quads.heights(quad)))
        return sample(source.luma, area, (length, 2 * reach + SURROUND_HEIGHT)).astype(np.float32)

    here, outer = around(frame, now), np.r_[: reach - 3, -reach + 3 : 0]
    unmoved = abs(here - around(before, now))[outer]
    went_along = None
    if abs(now - then).max() > 0.04 * quads.heights(now):
        moved = abs(here - around(before, then))[outer]
        if (telling := np.maximum(moved, unmoved) > 2).mean() > 0.05:
            went_along = bool(np.median(moved[telling]) < 0.6 * np.median(unmoved[telling]))
    # A plate is smooth beside the text, and ends in an edge that runs the whole length of the line.
    rims = here[[reach - 1, reach, -reach - 1, -reach]]
    steps = np.concatenate([side[2:] - side[:-2] for side in (here[: reach + 1], here[-reach - 1 :])])
    has_edge = max((steps > 2 * FLAT).mean(1).max(), (steps < -2 * FLAT).mean(1).max()) > 0.85
    is_plate = has_edge and (abs(rims[:, 2:] - rims[:, :-2]) < FLAT).sum(1).max() > 0.8 * length
    return Surroundings(went_along, bool(np.median(unmoved) > 2 * FLAT), bool(is_plate))
