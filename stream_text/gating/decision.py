"""Deciding from the four measures whether a frame may hold text."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from stream_text import models
from stream_text.gating.measures import measure_blocks
from stream_text.imaging.arrays import Floats, Pixels
from stream_text.learning.boosting import BoostedTrees


@dataclass(frozen=True)
class GateModel(BoostedTrees):
    """Trees that score a block, and the sorted scores of text frames that they were not fitted on."""

    text_scores: Floats


def frame_score(trees: BoostedTrees, block_features: Floats) -> float:
    """As in the thesis, one block of text makes a text frame."""
    return float(trees.probability(block_features).max())


class FittedGate:
    def __init__(self, keep: float, folder: Path | None = None) -> None:
        """`keep` is the share of text frames to let through."""
        self._model = models.load(GateModel, models.GATE, folder)
        self._threshold = float(np.quantile(self._model.text_scores, 1 - keep))

    def __call__(self, grey: Pixels) -> bool:
        return frame_score(self._model, measure_blocks(grey).features()) >= self._threshold


def thesis_gate(grey: Pixels) -> bool:
    """The rule as printed (Nereu 5.5). Its R3 is so strict that next to nothing passes."""
    return bool(measure_blocks(grey).printed_rule().any())
