"""The learned map of where text may be, how tall and at what angle."""

from pathlib import Path

import cv2
import numpy as np

from stream_text import models
from stream_text.imaging import quads
from stream_text.imaging.arrays import Floats, Pixels
from stream_text.imaging.labelling import components
from stream_text.imaging.scaling import fitted
from stream_text.learning.network import Network
from stream_text.tuning import Positive, Share, Tuning
from stream_text.types import Detection, Detections

# The map marks a line's core: its box, less this share of its height on every side.
CORE_SHRINK = 0.25
STRIDE = 32
CELL = 2


class MapSettings(Tuning, frozen=True):
    pixels: Positive = 640 * 360
    most_zoom: Positive = 2.5
    core_threshold: Share = 0.4
    least_score: Share = 0.6
    mix: float = 0.5


class ConfidenceMap:
    def __init__(self, settings: MapSettings, folder: Path | None = None) -> None:
        self._settings = settings
        self._network = Network(models.find(models.MAP, folder))

    def propose(self, grey: Pixels) -> Detections:
        small, factors = fitted(grey, self._settings.pixels, self._settings.most_zoom)
        found = self._lines(small)
        return Detections.of(line._replace(quad=line.quad * factors) for line in found)

    def _lines(self, grey: Pixels) -> list[Detection]:
        height, width = grey.shape
        padded = cv2.copyMakeBorder(grey, 0, -height % STRIDE, 0, -width % STRIDE, cv2.BORDER_REPLICATE)
        logits, log_heights = (plane[0, 0] for plane in self._network(padded.astype(np.float32)[None, None]))
        core = 0.5 + 0.5 * np.tanh(logits[: -(-height // CELL), : -(-width // CELL)] / 2)
        labels, boxes, areas = components(core > self._settings.core_threshold)
        lines = []
        for index in np.flatnonzero(areas >= 4):
            left, top, right, bottom = boxes[index]
            rows, columns = np.nonzero(labels[top:bottom, left:right] == index + 1)
            rows, columns = rows + top, columns + left
            chances = core[rows, columns]
            score = float(chances.mean())
            if score >= self._settings.least_score:
                points = (np.column_stack([columns, rows]).astype(np.float32) + 0.5) * CELL
                height = float(np.exp(np.average(log_heights[rows // 2, columns // 2], weights=chances)))
                lines.append(Detection(line_around(points, chances, height, self._settings.mix), score, "map"))
        return lines


def line_around(points: Floats, weights: Floats, told_height: float, mix) -> Floats:
    centre = weights @ points / weights.sum()
    offsets = points - centre
    (xx, xy), (_, yy) = (offsets.T * weights) @ offsets / weights.sum()
    half_difference = np.hypot((xx - yy) / 2, xy)
    long, short = (np.sqrt(12 * max((xx + yy) / 2 + sign * half_difference, 0) + CELL**2) for sign in (1, -1))
    angle = quads.settled_angle(np.arctan2(2 * xy, xx - yy) / 2, long, told_height) if long > 1.8 * short else 0.0
    along, across = quads.axes(angle) @ offsets.T
    shown_height = np.sqrt(12 * np.average(across**2, weights=weights) + CELL**2) / (1 - 2 * CORE_SHRINK)
    height = told_height**mix * shown_height ** (1 - mix)
    reach = CELL / 2 + CORE_SHRINK * height
    box = [along.min() - reach, min(-height / 2, across.min()), along.max() + reach, max(height / 2, across.max())]
    quad: Floats = quads.from_boxes(box)[0] @ quads.axes(angle) + centre
    return quad
