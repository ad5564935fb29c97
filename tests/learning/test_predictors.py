import numpy as np
import pytest

from stream_text.learning.boosting import BoostedTrees
from stream_text.learning.svm import RadialSvm


def test_trees_match_walking_each_one(rng):
    trees = BoostedTrees(
        rng.integers(0, 4, (5, 7), np.int32), rng.random((5, 7), np.float32), rng.random((5, 8), np.float32) - 0.5
    )
    samples = rng.random((20, 4), np.float32)

    def leaf(tree, sample, node=0):
        if node >= 7:
            return trees.leaves[tree, node - 7]
        goes_left = sample[trees.features[tree, node]] <= trees.thresholds[tree, node]
        return leaf(tree, sample, 2 * node + (1 if goes_left else 2))

    scores = np.array([sum(leaf(tree, sample) for tree in range(5)) for sample in samples])
    assert trees.probability(samples) == pytest.approx(1 / (1 + np.exp(-2 * scores)), abs=1e-5)


def test_svm_matches_its_definition(rng):
    svm = RadialSvm(*(rng.standard_normal(shape, np.float32) for shape in [3, 3, (20, 3), 20, 1]))
    samples = rng.standard_normal((100, 3), np.float32)
    distances = np.linalg.norm(((samples - svm.mean) * svm.scale)[:, None] - svm.vectors, axis=2)
    logits = np.exp(-(distances**2)) @ svm.weights + svm.bias
    assert svm.probability(samples) == pytest.approx(1 / (1 + np.exp(-logits)), abs=1e-4)
