"""Deciding from the four measures whether a frame may hold text."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from stream_text import models
from stream_text.gating.measures import EdgeThresholds, measure_blocks
from stream_text.imaging.arrays import Floats, Pixels
from stream_text.imaging.scaling import resized
from stream_text.imaging.stages import show
from stream_text.learning.boosting import BoostedTrees

FAINT = EdgeThresholds(sobel=80, blurred_sobel=48, canny=200, difference_canny=40)
STRONG = EdgeThresholds(sobel=350, blurred_sobel=210, canny=350, difference_canny=140)
# A caption is lost in the thesis' square blocks, so the fitted decision has blocks shaped like a piece of a line.
COLUMNS, ROWS = 8, 16


@dataclass(frozen=True)
class GateLayout:
    file: str
    block: tuple[int, int]
    strengths: tuple[EdgeThresholds, ...]
    caution: float = 1.0
    """Scales the threshold that `keep` gives."""


THOROUGH = GateLayout(models.GATE, (64, 16), (FAINT, STRONG))
"""For the measures alone."""
QUICK = GateLayout(models.QUICK_GATE, (32, 12), (FAINT,), caution=0.05)
"""For the measures in front of the map. They must cost far less than it does and drop nothing that it would
find, and at this size a lone short word scores little more than a blank frame: hence the caution."""


@dataclass(frozen=True)
class GateModel(BoostedTrees):
    """Trees that score a block, and the sorted scores of text frames that they were not fitted on."""

    text_scores: Floats


def thesis_gate(grey: Pixels) -> bool:
    """The rule as printed, on 16 blocks of a 256x256 frame (Nereu 5.5). Next to nothing passes its R3."""
    (measures,) = measure_blocks(resized(grey, 256, 256), (64, 64), [FAINT])
    show("blocks that pass", lambda: shaded(grey, measures.printed_rule().reshape(4, 4).astype(np.float32)))
    return bool(measures.printed_rule().any())


def shaded(grey: Pixels, chances: Floats) -> Pixels:
    """The frame, with each block as bright as its chance of text."""
    blocks = cv2.resize(chances, grey.shape[::-1], interpolation=cv2.INTER_NEAREST)
    return np.asarray(grey * (0.2 + 0.8 * blocks), np.uint8)


def block_features(grey: Pixels, layout: GateLayout) -> Floats:
    """A row for each block: both sides of each rule, the ratios that the rules test, and the same nearby.

    Text stands out from the blocks above and below it, and carries on into one beside it. Foliage does not.
    """
    planes, (width, height) = [], layout.block
    for m in measure_blocks(resized(grey, COLUMNS * width, ROWS * height), layout.block, layout.strengths):
        sides = np.array([m.straight_edges, m.blurred_edges, m.difference_edges, m.sobel_length, m.canny_length])
        r1, r2 = (m.blurred_edges + 1) / (m.difference_edges + 1), (m.sobel_length + 1) / (m.canny_length + 1)
        rules = [m.scaled_straight_edges, r1, r2, m.sobel_length / (m.straight_edges + 1), m.spread]
        above_and_below = (sides[:, _reflected(ROWS, -2)] + sides[:, _reflected(ROWS, 2)]) / 2
        beside = np.maximum(sides[..., _reflected(COLUMNS, -1)], sides[..., _reflected(COLUMNS, 1)])
        planes += [sides, np.array(rules), (sides + 2) / (above_and_below + 2), beside]
    return np.concatenate(planes, dtype=np.float32).reshape(-1, ROWS * COLUMNS).T


def _reflected(count: int, shift: int) -> list[int]:
    return [index + shift if 0 <= index + shift < count else index - shift for index in range(count)]


def frame_score(trees: BoostedTrees, features: Floats) -> float:
    """As in the thesis, one block of text makes a text frame."""
    return float(trees.probability(features).max())


class FittedGate:
    def __init__(self, layout: GateLayout, keep: float, folder: Path | None = None) -> None:
        """`keep` is the share of text frames to let through."""
        self._layout = layout
        self._model = models.load(GateModel, layout.file, folder)
        self._threshold = layout.caution * float(np.quantile(self._model.text_scores, 1 - keep))

    def __call__(self, grey: Pixels) -> bool:
        features = block_features(grey, self._layout)
        show("four measures", lambda: shaded(grey, self._model.probability(features).reshape(ROWS, COLUMNS)))
        return frame_score(self._model, features) >= self._threshold
