"""Prediction with a support vector machine that has a radial basis kernel."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from stream_text.imaging.arrays import Floats
from stream_text.learning.logistic import logistic

BLOCK = 64  # samples at a time: the kernel matrix stays in cache, and BLAS stays on one thread


@dataclass(frozen=True)
class RadialSvm:
    """The scale takes in the kernel's width; the weights and the bias take in Platt's sigmoid."""

    mean: Floats
    scale: Floats
    vectors: Floats
    weights: Floats
    bias: Floats

    def probability(self, samples: Floats) -> Floats:
        """For samples shaped (count, features)."""
        scaled = (samples - self.mean) * self.scale
        # With two more columns, one product gives minus the squared distances.
        extended = np.column_stack([2 * scaled, np.ones(len(scaled)), (scaled * scaled).sum(1)]).astype(np.float32)
        logits = np.empty(len(samples), np.float32)
        for start in range(0, len(samples), BLOCK):
            closeness: cv2.typing.MatLike = extended[start : start + BLOCK] @ self._extended_vectors
            # The floor keeps clear of subnormal numbers, which are many times slower.
            closeness = cv2.max(closeness, np.array([-30.0]))
            logits[start : start + BLOCK] = np.einsum("ij,j->i", cv2.exp(closeness, closeness), self.weights)
        return logistic(logits + self.bias)

    @cached_property
    def _extended_vectors(self) -> Floats:
        lengths = (self.vectors * self.vectors).sum(1)
        return np.vstack([self.vectors.T, -lengths, -np.ones_like(lengths)])
