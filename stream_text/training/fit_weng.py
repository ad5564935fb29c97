"""Fitting Weng's classifier of components."""

import numpy as np

from stream_text.detectors import adaboost
from stream_text.imaging.arrays import Flags, Floats, Ints
from stream_text.imaging.labelling import components
from stream_text.learning.boosting import BoostedTrees
from stream_text.training import export
from stream_text.training.scenes import Advance, SceneMaker
from stream_text.training.synthetic import Scene

SCENE_SIZE = (640, 480)
SAME_BOX = 0.5
SAMPLES_PER_LAYER = 30


def best_overlaps(boxes: Ints, glyphs: Ints) -> Floats:
    """For each box, its highest intersection over union with a glyph's."""
    own = boxes[:, None]
    shared = (np.minimum(own[..., 2:], glyphs[:, 2:]) - np.maximum(own[..., :2], glyphs[:, :2])).clip(0).prod(2)
    both = (own[..., 2:] - own[..., :2]).prod(2) + (glyphs[:, 2:] - glyphs[:, :2]).prod(1)
    return np.asarray((shared / (both - shared)).max(1, initial=0), np.float32)


def labelled(detector: adaboost.AdaboostDetector, scene: Scene, rng: np.random.Generator) -> list[tuple[Floats, Flags]]:
    glyphs, unknown, parts = components(scene.inked())[1], scene.unknown(), []
    dark, light = detector.layers(scene.grey)
    for layer in dark + light:
        left, top, right, bottom = layer.regions.boxes[layer.chosen].T
        known = layer.chosen[~unknown[(top + bottom) // 2, (left + right) // 2]]
        some = layer._replace(chosen=rng.permutation(known)[:SAMPLES_PER_LAYER])
        parts.append((adaboost.described(some)[0], best_overlaps(some.regions.boxes[some.chosen], glyphs) >= SAME_BOX))
    return parts


def samples(
    scenes: SceneMaker, detector: adaboost.AdaboostDetector, seed: int, count: int, advance: Advance
) -> tuple[Floats, Flags]:
    rng, parts = np.random.default_rng([seed, 5]), []
    for done in range(count):
        scene = scenes.whole(rng, SCENE_SIZE, with_strokes=True) if rng.random() < 0.5 else scenes.any(rng, SCENE_SIZE)
        parts += labelled(detector, scene, rng)
        advance(done + 1)
    return np.concatenate([features for features, _ in parts]), np.concatenate([labels for _, labels in parts])


def fit(
    scenes: SceneMaker, detector: adaboost.AdaboostDetector, seed: int, count: int, advance: Advance
) -> BoostedTrees:
    return export.boosted_trees(
        *samples(scenes, detector, seed, count, advance), trees=200, depth=6, seed=seed, rate=0.15
    )
