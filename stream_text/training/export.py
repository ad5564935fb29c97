"""Fitting with scikit-learn, and keeping only the plain arrays that prediction needs."""

from collections.abc import Sequence

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeRegressor

from stream_text.imaging.arrays import Flags, Floats
from stream_text.learning.boosting import BoostedTrees
from stream_text.learning.svm import RadialSvm


def boosted_trees(samples: Floats, labels: Flags, trees: int, depth: int, seed: int, rate: float = 0.3) -> BoostedTrees:
    """Boosting under the exponential loss, which is AdaBoost with real-valued leaves."""
    booster = GradientBoostingClassifier(
        loss="exponential",
        n_estimators=trees,
        max_depth=depth,
        learning_rate=rate,
        subsample=0.5,
        min_samples_leaf=30,
        max_features=min(samples.shape[1], 8),
        init="zero",
        random_state=seed,
    )
    return from_booster(booster.fit(samples, labels))


def gentle_adaboost(samples: Floats, labels: Flags, trees: int, depth: int, seed: int) -> BoostedTrees:
    """Friedman, Hastie and Tibshirani's: each tree is the weighted least-squares fit of the labels, as -1 and 1."""
    signs, weights, fitted = np.where(labels, 1.0, -1.0), np.ones(len(labels)), []
    for number in range(trees):
        tree = DecisionTreeRegressor(
            max_depth=depth, min_samples_leaf=30, max_features="sqrt", random_state=seed + number
        )
        fitted.append(tree.fit(samples, signs, weights))
        weights = weights * np.exp(-signs * tree.predict(samples))
        weights /= weights.mean()
    return from_trees(fitted, depth, rate=1)


def from_booster(booster: GradientBoostingClassifier) -> BoostedTrees:
    return from_trees(booster.estimators_[:, 0], booster.max_depth, booster.learning_rate)


def from_trees(estimators: Sequence[DecisionTreeRegressor], depth: int, rate: float) -> BoostedTrees:
    trees, splits = len(estimators), 2**depth - 1
    model = BoostedTrees(
        np.zeros((trees, splits), np.int32),
        np.zeros((trees, splits), np.float32),
        np.zeros((trees, splits + 1), np.float32),
    )
    for row, estimator in enumerate(estimators):
        tree, nodes = estimator.tree_, [0]
        for split in range(splits):
            node = nodes[split]
            if tree.children_left[node] < 0:  # a leaf above the last level stands for both its children
                nodes += [node, node]
            else:
                nodes += [tree.children_left[node], tree.children_right[node]]
                model.features[row, split], model.thresholds[row, split] = tree.feature[node], tree.threshold[node]
        model.leaves[row] = rate * tree.value[nodes[splits:], 0, 0]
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
