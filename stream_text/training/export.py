"""Fitting with scikit-learn, and keeping only the plain arrays that prediction needs."""

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from stream_text.imaging.arrays import Flags, Floats
from stream_text.learning.boosting import BoostedTrees
from stream_text.learning.svm import RadialSvm


def boosted_trees(samples: Floats, labels: Flags, trees: int, depth: int, seed: int) -> BoostedTrees:
    """Boosting under the exponential loss, which is AdaBoost with real-valued leaves."""
    booster = GradientBoostingClassifier(
        loss="exponential",
        n_estimators=trees,
        max_depth=depth,
        learning_rate=0.3,
        subsample=0.5,
        min_samples_leaf=30,
        max_features=min(samples.shape[1], 8),
        init="zero",
        random_state=seed,
    )
    return from_booster(booster.fit(samples, labels))


def from_booster(booster: GradientBoostingClassifier) -> BoostedTrees:
    trees, splits = len(booster.estimators_), 2**booster.max_depth - 1
    model = BoostedTrees(
        np.zeros((trees, splits), np.int32),
        np.zeros((trees, splits), np.float32),
        np.zeros((trees, splits + 1), np.float32),
    )
    for row, (estimator,) in enumerate(booster.estimators_):
        tree, nodes = estimator.tree_, [0]
        for split in range(splits):
            node = nodes[split]
            if tree.children_left[node] < 0:  # a leaf above the last level stands for both its children
                nodes += [node, node]
            else:
                nodes += [tree.children_left[node], tree.children_right[node]]
                model.features[row, split], model.thresholds[row, split] = tree.feature[node], tree.threshold[node]
        model.leaves[row] = booster.learning_rate * tree.value[nodes[splits:], 0, 0]
    return model


def radial_svm(samples: Floats, labels: Flags, most_samples: int) -> RadialSvm:
    """Fit on the first `most_samples` (at most half), and calibrate on the rest. Samples come shuffled."""
    cut = min(most_samples, len(samples) // 2)
    mean, scale = samples.mean(0), np.sqrt(1 / samples.shape[1]) / (samples.std(0) + 1e-6)
    scaled = (samples - mean) * scale
    machine = SVC(C=4, gamma=1).fit(scaled[:cut], labels[:cut])
    platt = LogisticRegression().fit(machine.decision_function(scaled[cut:])[:, None], labels[cut:])
    slope = platt.coef_[0, 0]
    arrays = (
        mean,
        scale,
        machine.support_vectors_,
        slope * machine.dual_coef_[0],
        slope * machine.intercept_ + platt.intercept_,
    )
    return RadialSvm(*(np.asarray(array, np.float32) for array in arrays))
