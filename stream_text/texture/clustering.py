"""Min-max scaling and k-means with k = 2 (Nereu 2.2 and 2.3)."""

import numpy as np

from stream_text.imaging.arrays import Flags, Floats
from stream_text.imaging.kernel import kernel

MOST_ROUNDS = 30
SETTLED_SHARE = 0.002
MOST_SAMPLES = 4096


def two_means(features: Floats, guide: Floats) -> Flags:
    """Cluster the columns of `features`; true for the cluster in which `guide` is higher on average.

    As in the thesis, the better of two starts wins. The starts are fixed, so that a picture always
    gives the same result: `guide` split at its mean, and halfway between its mean and its maximum.
    """
    low, high = features.min(1), features.max(1)
    if not guide.max() > guide.min():
        return np.zeros(len(guide), bool)
    scale = 1 / np.maximum(high - low, np.float32(1e-12))
    step = -(-len(guide) // MOST_SAMPLES) | 1  # odd, so that it does not follow the picture's columns
    samples = (features[:, ::step] - low[:, None]) * scale[:, None]

    runs = []
    for split in guide.mean(), (guide.mean() + guide.max()) / 2:
        centres = np.zeros((2, len(features)), np.float32)
        runs.append((_iterate(samples, (guide[::step] > split).astype(np.float32), centres), centres))
    centres = max(runs, key=lambda run: run[0])[1]
    normal = centres[1] - centres[0]
    reach = np.einsum("i,ij->j", normal * scale, features)
    upper: Flags = reach > normal @ (centres.mean(0) + low * scale)
    if upper.all() or not upper.any():
        return np.zeros(len(guide), bool)
    return upper if guide[upper].mean() > guide.mean() else ~upper


@kernel
def _iterate(samples: Floats, upper: Floats, centres: Floats) -> float:
    """Lloyd's iteration from the labels in `upper`. Returns the scatter between the clusters.

    The total scatter is fixed, so the more lies between the clusters, the less lies within them.
    """
    dimensions, count = samples.shape
    reach, totals = np.empty(count, np.float32), np.zeros(dimensions, np.float32)
    for feature in range(dimensions):
        total = np.float32(0)
        for sample in range(count):
            total += samples[feature, sample]
        totals[feature] = total
    scatter = 0.0
    for _ in range(MOST_ROUNDS):
        size = np.float32(0)
        for sample in range(count):
            size += upper[sample]
        reach[:] = 0
        boundary = scatter = 0.0
        for feature in range(dimensions):
            values, total = samples[feature], np.float32(0)
            for sample in range(count):
                total += values[sample] * upper[sample]
            centres[0, feature] = (totals[feature] - total) / max(count - float(size), 1.0)
            centres[1, feature] = total / max(float(size), 1.0)
            normal = centres[1, feature] - centres[0, feature]
            boundary += normal * (centres[0, feature] + centres[1, feature]) / 2
            scatter += normal * normal * size * (count - size) / count
            for sample in range(count):
                reach[sample] += normal * values[sample]
        moved = np.float32(0)
        for sample in range(count):
            label = np.float32(reach[sample] > boundary)
            moved += abs(label - upper[sample])
            upper[sample] = label
        if moved <= SETTLED_SHARE * count:
            break
    return scatter
