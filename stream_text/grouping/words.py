"""Joining boxes of words into lines."""

import numpy as np

from stream_text.imaging import quads
from stream_text.imaging.arrays import Floats, Ints

# In heights of the taller word.
WIDEST_SPACE = 0.9
LEAST_HEIGHT = 0.5
# In heights of the shorter word.
LEAST_OVERLAP = 0.65


def join_words(words: Floats, least_height: float = LEAST_HEIGHT) -> Floats:
    """Neighbours of like height on one axis become one quad. A box with no neighbour is a line already."""
    if not len(words):
        return words
    angles, widths, line_of = quads.angles(words), quads.widths(words), line_numbers(words, least_height)
    lines = [line_of == line for line in np.unique(line_of)]
    return quads.as_quads([quads.enclosing(words[line], angles[line][widths[line].argmax()]) for line in lines])


def line_numbers(words: Floats, least_height: float = LEAST_HEIGHT) -> Ints:
    """A number for each word, which those of one line share."""
    angles, widths = quads.angles(words), quads.widths(words)
    # Entry [a, b] holds word b, measured along and across word a.
    local = np.einsum("aij,bcj->abci", np.array([quads.axes(angle) for angle in angles]).reshape(-1, 2, 2), words)
    low, high, own = local.min(2), local.max(2), np.diag_indices(len(words))
    gaps = np.maximum(low, low[own][:, None]) - np.minimum(high, high[own][:, None])
    heights = (high - low)[..., 1]
    shorter, taller = np.minimum(heights, heights[own][:, None]), np.maximum(heights, heights[own][:, None])
    beside = (gaps[..., 0] < WIDEST_SPACE * taller) & (-gaps[..., 1] > LEAST_OVERLAP * shorter)
    beside &= (shorter > least_height * taller) & (widths[:, None] >= widths)  # the longer word's angle is the surer

    line_of = np.arange(len(words), dtype=np.int32)
    for first, second in np.argwhere(beside):
        line_of[line_of == line_of[second]] = line_of[first]
    return line_of
