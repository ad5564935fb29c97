"""Fitting the two classifiers of extremal regions."""

from collections.abc import Iterator

import numpy as np

from stream_text.imaging.arrays import Flags, Floats, Ints, Pixels
from stream_text.imaging.labelling import components
from stream_text.learning.boosting import BoostedTrees
from stream_text.learning.svm import RadialSvm
from stream_text.regions import shapes
from stream_text.regions.characters import RegionSettings, candidate_tree, first_stage
from stream_text.regions.tree import AREA, BOTTOM, FIRST, LEFT, ComponentTree
from stream_text.training import export
from stream_text.training.scenes import Advance, SceneMaker
from stream_text.training.synthetic import Scene

SCENE_SIZE = (320, 320)
SAME_SHAPE, OTHER_SHAPE = 0.7, 0.35
SAMPLES_PER_PLANE = 40


def best_overlaps(tree: ComponentTree, glyphs: Ints) -> Floats:
    """For each node, its highest intersection over union with one of the numbered glyphs."""
    first = tree.nodes[:, FIRST]
    area = tree.nodes[:, AREA]
    inked = glyphs > 0
    ranks, numbers = tree.ranks[1:-1, 1:-1][inked], glyphs[inked]
    best = np.zeros(len(area), np.float32)
    for number in np.unique(numbers):
        own = np.sort(ranks[numbers == number])
        shared = np.searchsorted(own, first + area) - np.searchsorted(own, first)
        best = np.maximum(best, shared / (area + len(own) - shared), dtype=np.float32)
    return best


def labelled_trees(
    scene: Scene, settings: RegionSettings
) -> Iterator[tuple[Pixels, ComponentTree, Flags, Flags, Flags]]:
    """For each polarity: the plane, its tree, and which nodes are whole, are characters, and surely are not."""
    glyphs, unknown = components(scene.inked())[0], scene.unknown()
    for plane in scene.grey, ~scene.grey:
        tree, whole = candidate_tree(plane, settings)
        left, top, right, bottom = tree.nodes[:, LEFT : BOTTOM + 1].T
        known = whole & ~unknown[(top + bottom) // 2, (left + right) // 2]
        overlap = best_overlaps(tree, glyphs)
        yield plane, tree, whole, known & (overlap > SAME_SHAPE), known & (overlap < OTHER_SHAPE)


def fit(scenes: SceneMaker, seed: int, count: int, advance: Advance) -> tuple[BoostedTrees, RadialSvm]:
    """Each stage sees `count` scenes; the second sees only the regions that the first lets through."""
    rng, settings = np.random.default_rng([seed, 1]), RegionSettings()

    def planes(done: int) -> Iterator[tuple[Pixels, ComponentTree, Flags, Flags, Flags]]:
        for number in range(count):
            yield from labelled_trees(scenes.any(rng, SCENE_SIZE, patterns=0.3), settings)
            advance(done + number + 1)

    def some(flags: Flags, most: int) -> Ints:
        return rng.permutation(np.flatnonzero(flags))[:most].astype(np.int32)

    samples, labels = [], []
    for _, tree, _, character, other in planes(0):
        chosen = np.concatenate([some(character, SAMPLES_PER_PLANE), some(other, SAMPLES_PER_PLANE // 2)])
        samples.append(tree.features()[chosen])
        labels.append(character[chosen])
    trees = export.boosted_trees(np.concatenate(samples), np.concatenate(labels), trees=32, depth=3, seed=seed)

    samples, labels = [], []
    for plane, tree, whole, character, other in planes(count):
        chosen, features = first_stage(tree, whole, trees, settings)
        kept = np.concatenate([some(character[chosen], SAMPLES_PER_PLANE), some(other[chosen], SAMPLES_PER_PLANE // 5)])
        chosen = chosen[kept]
        samples.append(shapes.second_stage_features(tree, chosen, features[kept], shapes.measure(tree, chosen, plane)))
        labels.append(character[chosen])
    order = rng.permutation(sum(map(len, labels)))
    return trees, export.radial_svm(np.concatenate(samples)[order], np.concatenate(labels)[order], most_samples=5000)
