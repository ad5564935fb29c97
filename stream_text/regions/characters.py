"""Two-stage classification of extremal regions (Dong and Zhao, steps 1 and 2)."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from msgspec import Meta

from stream_text import models
from stream_text.imaging.arrays import Flags, Floats, Ints, Pixels
from stream_text.learning.boosting import BoostedTrees
from stream_text.learning.svm import RadialSvm
from stream_text.regions import shapes
from stream_text.regions.maxima import local_maxima
from stream_text.regions.tree import BOTTOM, LEFT, LEVEL, RIGHT, TOP, ComponentTree, component_tree
from stream_text.tuning import Share, Tuning


class RegionSettings(Tuning, frozen=True):
    level_step: Annotated[int, Meta(ge=1, le=64)] = 6
    """Grey levels between one threshold and the next."""
    smallest_side: Annotated[int, Meta(ge=2)] = 8
    """Pixels: the longer side of the smallest character."""
    least_chance: Share = 0.2
    """The paper's p_min."""
    least_drop: Share = 0.1
    """The paper's delta_min."""
    least_score: Share = 0.3
    """What the second stage must give a character."""


@dataclass(frozen=True)
class Characters:
    """Regions that look like characters, as parallel arrays."""

    outlines: Floats
    scores: Floats
    thresholds: Floats
    """The region is a component of the pixels below this level."""
    tones: Floats
    stroke_widths: Floats

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, chosen: Ints | Flags) -> Self:
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def scaled(self, factor: float) -> Self:
        return type(self)(self.outlines * factor, self.scores, self.thresholds, self.tones, self.stroke_widths * factor)

    @property
    def boxes(self) -> Floats:
        return np.hstack([self.outlines.min(1), self.outlines.max(1)])


def candidate_tree(channel: Pixels, settings: RegionSettings) -> tuple[ComponentTree, Flags]:
    """The tree of dark regions, and which of them the picture's edge leaves whole enough to judge."""
    tree = component_tree(channel // settings.level_step, settings.smallest_side)
    nodes, (height, width) = tree.nodes, channel.shape
    spans_height = (nodes[:, TOP] == 0) & (nodes[:, BOTTOM] == height)
    spans_width = (nodes[:, LEFT] == 0) & (nodes[:, RIGHT] == width)
    return tree, ~(spans_height | spans_width)


def first_stage(
    tree: ComponentTree, whole: Flags, trees: BoostedTrees, settings: RegionSettings
) -> tuple[Ints, Floats]:
    """The nodes that go on to the second stage, and their first-stage features."""
    features = tree.features()
    chances = np.zeros(len(features), np.float32)
    chances[whole] = trees.probability(features[whole])
    chosen = local_maxima(tree, chances, settings.least_chance, settings.least_drop)
    return chosen, features[chosen]


class CharacterFinder:
    def __init__(self, settings: RegionSettings, folder: Path | None = None) -> None:
        self._settings = settings
        self._trees = models.load(BoostedTrees, models.ER_FIRST_STAGE, folder)
        self._svm = models.load(RadialSvm, models.ER_SECOND_STAGE, folder)

    def find(self, channel: Pixels) -> Characters:
        """The characters that are darker than their surroundings."""
        settings = self._settings
        tree, whole = candidate_tree(channel, settings)
        chosen, features = first_stage(tree, whole, self._trees, settings)
        measured = shapes.measure(tree, chosen, channel)
        scores = self._svm.probability(shapes.second_stage_features(tree, chosen, features, measured))
        nodes = tree.nodes[chosen]
        thresholds = ((nodes[:, LEVEL] + 1) * settings.level_step).astype(np.float32)
        found = Characters(measured.outlines, scores, thresholds, measured.tone, shapes.stroke_widths(nodes))
        return found[scores >= settings.least_score]
