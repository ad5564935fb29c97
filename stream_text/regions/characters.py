"""Two-stage classification of extremal regions (Dong and Zhao, steps 1 and 2)."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Annotated, NamedTuple, Self

import numpy as np
from msgspec import Meta

from stream_text import models
from stream_text.imaging.arrays import Flags, Floats, Ints, Pixels
from stream_text.learning.boosting import BoostedTrees
from stream_text.learning.svm import RadialSvm
from stream_text.regions import shapes
from stream_text.regions.maxima import local_maxima
from stream_text.regions.tree import BOTTOM, LEFT, LEVEL, RIGHT, TOP, ComponentTree, Regions, component_tree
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


class Layer(NamedTuple):
    """The candidates that a method found in one plane, in which text is dark."""

    plane: Pixels
    regions: Regions
    chosen: Ints
    level_step: int = 1
    """Grey levels in one of the regions' levels."""

    @classmethod
    def of_all(cls, plane: Pixels, regions: Regions) -> "Layer":
        return cls(plane, regions, np.arange(len(regions.nodes), dtype=np.int32))


@dataclass(frozen=True)
class Characters:
    """Regions that look like characters, as parallel arrays."""

    outlines: Floats
    scores: Floats
    thresholds: Floats
    """The region is a component of the pixels below this level."""
    tones: Floats
    stroke_widths: Floats

    @classmethod
    def of(cls, layer: Layer, measured: shapes.Shapes, scores: Floats) -> Self:
        nodes = layer.regions.nodes[layer.chosen]
        thresholds = ((nodes[:, LEVEL] + 1) * layer.level_step).astype(np.float32)
        return cls(measured.outlines, scores, thresholds, measured.tone, shapes.stroke_widths(nodes))

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, chosen: Ints | Flags) -> Self:
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def scaled(self, factors: Floats) -> Self:
        """By (x, y) factors."""
        return replace(self, outlines=self.outlines * factors, stroke_widths=self.stroke_widths * factors[0])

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
        tree, whole = candidate_tree(channel, self._settings)
        chosen, features = first_stage(tree, whole, self._trees, self._settings)
        return self._second_stage(Layer(channel, tree, chosen, self._settings.level_step), features)

    def among(self, layer: Layer) -> Characters:
        """Both stages, for regions that another method chose."""
        features = layer.regions.features()[layer.chosen]
        likely = self._trees.probability(features) > self._settings.least_chance
        return self._second_stage(layer._replace(chosen=layer.chosen[likely]), features[likely])

    def _second_stage(self, layer: Layer, features: Floats) -> Characters:
        measured = shapes.measure(layer.regions, layer.chosen, layer.plane)
        scores = self._svm.probability(shapes.second_stage_features(layer.regions, layer.chosen, features, measured))
        return Characters.of(layer, measured, scores)[scores >= self._settings.least_score]
