"""How much true boxes and found boxes share. Every table here has a row for each true box."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from stream_text.imaging import quads
from stream_text.imaging.arrays import Flags, Floats
from stream_text.labels import TruthBox

Table = NDArray[np.float64]


def quads_of(boxes: Sequence[TruthBox]) -> Floats:
    return quads.as_quads([box.quad for box in boxes])


def ignored_of(boxes: Sequence[TruthBox]) -> Flags:
    return np.array([box.ignore for box in boxes], bool)


@dataclass(frozen=True)
class Overlaps:
    shared: Table
    true_areas: Table
    found_areas: Table

    @classmethod
    def upright(cls, truth: Floats, found: Floats) -> Self:
        """Each quad stands for the upright box around it."""
        (true_low, true_high), (low, high) = ((q.min(1).astype(float), q.max(1).astype(float)) for q in (truth, found))
        sides = np.minimum(true_high[:, None], high) - np.maximum(true_low[:, None], low)
        return cls(sides.clip(0).prod(2), (true_high - true_low).prod(1), (high - low).prod(1))

    @classmethod
    def rotated(cls, truth: Floats, found: Floats) -> Self:
        """Each quad stands for its hull, so its corners may come in any order."""
        hulls = [[np.asarray(cv2.convexHull(quad), np.float32) for quad in side] for side in (truth, found)]
        true_areas, areas = (np.array([quads.area(hull) for hull in side]) for side in hulls)
        shared = cls.upright(truth, found).shared * np.outer(true_areas > 0, areas > 0)
        for row, column in np.argwhere(shared):
            shared[row, column] = quads.shared_area(hulls[0][row], hulls[1][column])
        return cls(shared, true_areas, areas)

    @property
    def of_truth(self) -> Table:
        """Area recall."""
        return self.shared / np.maximum(self.true_areas, 1)[:, None]

    @property
    def of_found(self) -> Table:
        """Area precision."""
        return self.shared / np.maximum(self.found_areas, 1)

    @property
    def of_union(self) -> Table:
        return self.shared / np.maximum(self.true_areas[:, None] + self.found_areas - self.shared, 1)

    def among(self, truth: Flags, found: Flags) -> Self:
        return type(self)(self.shared[truth][:, found], self.true_areas[truth], self.found_areas[found])
