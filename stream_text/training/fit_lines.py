"""Fitting the check of a whole line, which the component methods share."""

from collections.abc import Sequence
from functools import partial

import cv2
import numpy as np

from stream_text.choices import Method
from stream_text.detectors.components import ComponentDetector
from stream_text.imaging import quads
from stream_text.imaging.arrays import Flags, Floats
from stream_text.learning.boosting import BoostedTrees
from stream_text.pipeline.engine import frame_of
from stream_text.training import export
from stream_text.training.scenes import Advance, SceneMaker
from stream_text.training.synthetic import Scene

METHODS: tuple[Method, ...] = ("er", "mser", "edge-mser", "fastext", "canny", "adaboost")
SCENE_SIZE = (640, 480)
MOST_FALSE_LINES = 25  # of one scene, or foliage would outweigh all else


def is_text(quad: Floats, scene: Scene) -> bool | None:
    """None where the labels cannot tell."""
    area, height = max(quads.area(quad), 1), float(quads.heights(quad))
    if sum(quads.shared_area(quad, other) for other in scene.ignored) > 0.3 * area:
        return None
    alike = [line for line in scene.lines if 0.6 < height / max(min(cv2.minAreaRect(line)[1]), 1) < 1.8]
    share = sum(quads.shared_area(quad, line) for line in alike) / area
    return None if 0.35 < share < 0.5 else share >= 0.5


def samples(
    scenes: SceneMaker, detectors: Sequence[ComponentDetector], seed: int, count: int, advance: Advance
) -> tuple[Floats, Flags]:
    """The detectors take turns. The truth stands in for the check, so each sees the lines that it would in use."""
    rng = np.random.default_rng([seed, 4])
    kept: list[tuple[Floats, bool]] = []

    def judge(scene: Scene, first: int, quad: Floats, features: Floats) -> float:
        label = is_text(quad, scene)
        if label or (label is not None and len(kept) - first < MOST_FALSE_LINES):
            kept.append((features, label))
        return float(label is not False)

    for done in range(count):
        scene = scenes.whole(rng, SCENE_SIZE) if rng.random() < 0.5 else scenes.any(rng, SCENE_SIZE, patterns=0.3)
        detectors[done % len(detectors)].judged(frame_of(scene.grey, "rgb"), partial(judge, scene, len(kept)))
        advance(done + 1)
    return np.array([features for features, _ in kept]), np.array([label for _, label in kept])


def fit(
    scenes: SceneMaker, detectors: Sequence[ComponentDetector], seed: int, count: int, advance: Advance
) -> BoostedTrees:
    return export.boosted_trees(
        *samples(scenes, detectors, seed, count, advance), trees=300, depth=4, seed=seed, rate=0.1
    )
