"""Prediction with boosted decision trees."""

from dataclasses import dataclass

import numpy as np

from stream_text.imaging.arrays import Floats, Ints
from stream_text.imaging.kernel import kernel, unsigned
from stream_text.learning.logistic import logistic


@dataclass(frozen=True)
class BoostedTrees:
    """Complete binary trees of one depth, a row each; the children of split n are 2n + 1 and 2n + 2."""

    features: Ints
    thresholds: Floats
    leaves: Floats

    def probability(self, samples: Floats) -> Floats:
        """For samples shaped (count, features): the logistic correction of AdaBoost's score."""
        score = _vote(np.ascontiguousarray(samples, np.float32), self.features, self.thresholds, self.leaves)
        return logistic(2 * score)


@kernel
def _vote(samples: Floats, features: Ints, thresholds: Floats, leaves: Floats) -> Floats:
    scores = np.zeros(len(samples), np.float32)
    splits = features.shape[1]
    for sample in range(len(samples)):
        for tree in range(len(features)):
            node = 0
            while node < splits:
                value = samples[sample, unsigned(features[tree, unsigned(node)])]
                node = 2 * node + 1 + (value > thresholds[tree, unsigned(node)])
            scores[sample] += leaves[tree, unsigned(node - splits)]
    return scores
