"""Prediction with a support vector machine that has a radial basis kernel."""

from dataclasses import dataclass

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
        scaled = ((samples - self.mean) * self.scale).astype(np.float32)
        lengths = np.einsum("ij,ij->i", self.vectors, self.vectors)
        logits = np.empty(len(samples), np.float32)
        # It keeps clear of subnormal numbers, which are many times slower. As an array, it lets numpy use vectors.
        floor = np.full(len(lengths), -30, np.float32)
        for start in range(0, len(samples), BLOCK):
            block = scaled[start : start + BLOCK]
            closeness = 2 * block @ self.vectors.T
            closeness -= lengths
            closeness -= np.einsum("ij,ij->i", block, block)[:, None]
            np.maximum(closeness, floor, out=closeness)
            logits[start : start + BLOCK] = np.einsum("ij,j->i", cv2.exp(closeness, closeness), self.weights)
        return logistic(logits + self.bias)
