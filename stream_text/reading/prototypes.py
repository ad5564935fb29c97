"""Labelling a region by its nearest neighbours among rendered characters."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from stream_text.imaging.arrays import Floats, Ints
from stream_text.imaging.kernel import kernel

NEIGHBOURS = 11
STEP = 1 / 6
"""Prototypes are stored in bytes. A unit is one deviation within a class."""
BLOCK = 64
SOFTNESS = 7.0
"""A neighbour that is so much farther than the nearest, in squared distance, has 1/e of its vote."""
UNSEEN = 3e-4
"""The chance of a label that no neighbour has."""
TOLERANCE, STRANGENESS = 1.5, 1.5
"""The paper drops a label beyond 2.5 usual distances. Here its log chance falls steadily, from the tolerance on."""
TWINS = ("I", "l")
"""Many fonts draw them alike, so they share their votes, and the bigrams decide."""
HALF_ALIKE = 3.6
"""Usual distances."""
TOP, BOTTOM, BEFORE, AFTER = range(4)


@dataclass(frozen=True)
class GlyphModel:
    alphabet: NDArray[np.str_]
    """The label after the last is "not a character" for a prototype, and the space in `bigrams`."""
    mean: Floats
    projection: Floats
    prototypes: NDArray[np.int8]
    labels: Ints
    usual_distance: Floats
    """Squared, from a character that it was not fitted on to the nearest prototype."""
    metrics: Floats
    """In font sizes, for each character: its top and bottom from the baseline, and the room before and after it."""
    bigrams: Floats
    """The log of the chance that the column follows the row."""

    @cached_property
    def _points(self) -> tuple[Floats, Floats]:
        points = self.prototypes * np.float32(STEP)
        return np.ascontiguousarray(-2 * points.T), (points**2).sum(1)

    def placed(self, features: Floats) -> Floats:
        """In the space of the prototypes."""
        points: Floats = (features - self.mean) @ self.projection
        return points

    def neighbours(self, samples: Floats) -> tuple[Ints, Floats]:
        """The labels of each row's nearest prototypes, and the squared distances, nearest first."""
        doubled, lengths = self._points
        nearest = np.zeros((len(samples), NEIGHBOURS), np.int32)
        distances = np.full(nearest.shape, 1e9, np.float32)
        for start in range(0, len(samples), BLOCK):
            block = np.s_[start : start + BLOCK]
            _keep_nearest(samples[block] @ doubled, lengths, nearest[block], distances[block])
        return self.labels[nearest], distances + (samples**2).sum(1, keepdims=True)

    def log_chances(self, samples: Floats) -> Floats:
        """The paper's omega, for each row and character. It falls for a region that is far from every prototype."""
        labels, distances = self.neighbours(samples)
        weights = np.exp(np.maximum((distances[:, :1] - distances) / SOFTNESS, -30))
        votes = np.zeros((len(samples), len(self.alphabet) + 1), np.float32)
        np.add.at(votes, (np.arange(len(samples))[:, None], labels), weights / weights.sum(1, keepdims=True))
        twins = np.flatnonzero(np.isin(self.alphabet, TWINS))
        votes[:, twins] = (votes[:, twins] + votes[:, twins].max(1, keepdims=True, initial=0)) / 2
        strangeness = np.maximum(distances[:, :1] / self.usual_distance - TOLERANCE, 0)
        chances: Floats = np.log(votes[:, :-1] + UNSEEN) - STRANGENESS * strangeness
        return chances

    def likenesses(self, samples: Floats, labels: Ints) -> list[float]:
        """From 0 to 1, for a reading's confidence: how near each sample is to a prototype of its own label."""
        nearest = [
            ((self.prototypes[self.labels == label] * STEP - sample) ** 2).sum(1).min(initial=1e9)
            for sample, label in zip(samples, labels, strict=True)
        ]
        return [1 / (1 + float(distance / self.usual_distance[0] / HALF_ALIKE) ** 4) for distance in nearest]


@kernel
def _keep_nearest(products: Floats, lengths: Floats, nearest: Ints, distances: Floats) -> None:
    for sample in range(len(products)):
        farthest = distances[sample, -1]
        for prototype in range(len(lengths)):
            distance = products[sample, prototype] + lengths[prototype]
            if distance < farthest:
                place = NEIGHBOURS - 1
                while place and distances[sample, place - 1] > distance:
                    distances[sample, place], nearest[sample, place] = (
                        distances[sample, place - 1],
                        nearest[sample, place - 1],
                    )
                    place -= 1
                distances[sample, place], nearest[sample, place] = distance, prototype
                farthest = distances[sample, -1]
