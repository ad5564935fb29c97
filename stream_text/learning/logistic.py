"""From a model's score to a probability."""

import numpy as np

from stream_text.imaging.arrays import Floats


def logistic(logits: Floats) -> Floats:
    """1 / (1 + exp(-x)), in a form that cannot overflow."""
    chances: Floats = (1 + np.tanh(logits / 2)) / 2
    return chances
