"""The likeliest sequence of labelled regions along a line (Dong and Zhao's directed graph)."""

import numpy as np

from stream_text.imaging.arrays import Floats, Ints
from stream_text.imaging.kernel import kernel
from stream_text.reading.pieces import LINE_HEIGHT, Pieces
from stream_text.reading.prototypes import BOTTOM, TOP, GlyphModel

LABELS_PER_RUN, MOST_SKIPPED = 4, 4
WORD_GAP = 0.27 * LINE_HEIGHT
# The paper's alphas, and the prices that cutting brings with it, all against the log of a label's chance.
LANGUAGE = 0.5
PLACE, WORST_PLACE = 40.0, 3.0
CHARACTER_BONUS = 2.1
"""Offsets the bigram that each character pays, or the path would favour few and wide ones."""
WIDTH_WEIGHT = 0.3
SKIPPED_PIECE, SKIPPED_PIXEL = 2.0, 0.08


def best_path(pieces: Pieces, runs: Ints, boxes: Ints, chances: Floats, model: GlyphModel) -> tuple[Ints, Ints]:
    """The chosen runs and their labels. `chances` are logs. Pieces may be passed over, at a price for their ink."""
    labels = np.argsort(-chances, 1)[:, :LABELS_PER_RUN].astype(np.int32)
    weights = 1 + WIDTH_WEIGHT * (2 * (boxes[:, 2:3] - boxes[:, :1]) / LINE_HEIGHT - 1)
    scores = (np.take_along_axis(chances, labels, 1) * weights + CHARACTER_BONUS).astype(np.float32)
    skipped = np.concatenate([[0], np.cumsum(SKIPPED_PIXEL * pieces.masses + SKIPPED_PIECE)]).astype(np.float32)
    before = np.full(labels.size, -1, np.int32)
    node, path = _forward(runs, boxes, labels, scores, skipped, model.metrics, LANGUAGE * model.bigrams, before), []
    while node >= 0:
        path.append(node)
        node = before[node]
    nodes = np.array(path[::-1], np.int32)
    return nodes // labels.shape[1], labels.ravel()[nodes]


@kernel
def _misplacement(first: Ints, second: Ints, first_metrics: Floats, second_metrics: Floats) -> float:
    """The paper's psi, taken between neighbours: it tells "o" from "O", and needs no fitted line."""
    heights = first_metrics[BOTTOM] - first_metrics[TOP] + second_metrics[BOTTOM] - second_metrics[TOP]
    size = (first[3] - first[1] + second[3] - second[1]) / heights
    top = (second[1] - first[1]) / size - second_metrics[TOP] + first_metrics[TOP]
    bottom = (second[3] - first[3]) / size - second_metrics[BOTTOM] + first_metrics[BOTTOM]
    return min(PLACE * float(top * top + bottom * bottom), WORST_PLACE)


@kernel
def _forward(
    runs: Ints,
    boxes: Ints,
    labels: Ints,
    scores: Floats,
    skipped: Floats,
    metrics: Floats,
    bigrams: Floats,
    before: Ints,
) -> int:
    """Dynamic programming over (run, label). Fills in each node's best predecessor, and returns the last node."""
    space, choices = len(metrics), labels.shape[1]
    totals, last, best = np.empty(labels.shape, np.float32), -1, -np.inf
    for run in range(len(runs)):
        start = runs[run, 0]
        for choice in range(choices):
            label, node = labels[run, choice], run * choices + choice
            total = bigrams[space, label] - skipped[start]
            for earlier in range(run - 1, -1, -1):
                end = runs[earlier, 1]
                if end < start - MOST_SKIPPED:
                    break
                is_spaced = boxes[run, 0] - boxes[earlier, 2] > WORD_GAP
                for other in range(choices if end <= start else 0):
                    first = labels[earlier, other]
                    link = bigrams[first, space] + bigrams[space, label] if is_spaced else bigrams[first, label]
                    link -= _misplacement(boxes[earlier], boxes[run], metrics[first], metrics[label])
                    link += totals[earlier, other] - skipped[start] + skipped[end]
                    if link > total:
                        total, before[node] = link, earlier * choices + other
            totals[run, choice] = total + scores[run, choice]
            ended = totals[run, choice] + bigrams[label, space] - skipped[-1] + skipped[runs[run, 1]]
            if ended > best:
                last, best = node, ended
    return last
