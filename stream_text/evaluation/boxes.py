"""The protocols that score boxes: DetEval, intersection over union, and Nereu's rates."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from stream_text.evaluation.counts import Counts, Figures, precision_and_recall, ratio
from stream_text.evaluation.overlaps import Overlaps, ignored_of, quads_of
from stream_text.imaging.arrays import Floats
from stream_text.labels import TruthBox

# Wolf and Jolion's t_r and t_p, and what ICDAR 2013 pays for a word that was found in pieces.
AREA_RECALL, AREA_PRECISION, SCATTERED = 0.8, 0.4, 0.8
SAME_BOX = 0.5
TOUCHED = 0.2
"""The share of a true box from which on a block answers for all of it. Less is a neighbouring line's fringe."""


def deteval(overlaps: Overlaps) -> Counts:
    """Three passes, each over what the earlier ones left: one to one, one true box in pieces, several in one."""
    covered = overlaps.of_truth
    holds, lies_on = covered >= AREA_RECALL, overlaps.of_found >= AREA_PRECISION
    fits = holds & lies_on
    pairs = fits & (fits.sum(1, keepdims=True) == 1) & (holds.sum(0) == 1)
    true_credit, found_credit = pairs.any(1).astype(float), pairs.any(0).astype(float)

    for word in np.flatnonzero(true_credit == 0):
        pieces = np.flatnonzero(lies_on[word] & (found_credit == 0))
        if len(pieces) > 1 and covered[word, pieces].sum() >= AREA_RECALL:
            true_credit[word] = found_credit[pieces] = SCATTERED
    filled = overlaps.of_found
    for line in np.flatnonzero(found_credit == 0):
        words = np.flatnonzero(holds[:, line] & (true_credit == 0))
        if filled[words, line].sum() >= AREA_PRECISION:
            true_credit[words] = found_credit[line] = 1
    return {"true_credit": float(true_credit.sum()), "found_credit": float(found_credit.sum())}


def iou(overlaps: Overlaps) -> Counts:
    """One to one, the closest pairs first."""
    closeness = overlaps.of_union
    partners: dict[int, int] = {}
    for word, box in sorted(np.argwhere(closeness >= SAME_BOX).tolist(), key=lambda pair: -closeness[*pair]):
        if word not in partners and box not in partners.values():
            partners[word] = box
    return {"true_credit": len(partners), "found_credit": len(partners)}


def nereu(overlaps: Overlaps) -> Counts:
    """Her section 6.2 judges each block by eye. Here areas stand in for the eye."""
    is_text = overlaps.of_found.sum(0) >= AREA_PRECISION
    own = (overlaps.of_truth >= TOUCHED) | (overlaps.of_found >= AREA_PRECISION)
    is_whole = is_text & ((overlaps.shared * own).sum(0) >= AREA_RECALL * (overlaps.true_areas @ own)) & own.any(0)
    return {
        "whole_blocks": int(is_whole.sum()),
        "partial_blocks": int((is_text & ~is_whole).sum()),
        "false_blocks": int((~is_text).sum()),
        "true_credit": int((overlaps.of_truth[:, is_whole].sum(1) >= AREA_RECALL).sum()),
    }


def nereu_rates(counts: Counts) -> Figures:
    """Her rates are shares of the found blocks, so finding nothing costs nothing. Recall shows that."""
    return {
        "detection_rate": ratio(counts["whole_blocks"], counts["found"]),
        "misdetection_rate": ratio(counts["partial_blocks"], counts["found"]),
        "false_detection_rate": ratio(counts["false_blocks"], counts["found"]),
        "recall": ratio(counts["true_credit"], counts["true"]),
    }


class BoxProtocol(NamedTuple):
    measure: Callable[[Floats, Floats], Overlaps]
    match: Callable[[Overlaps], Counts]
    figures: Callable[[Counts], Figures]

    def counts(self, truth: Sequence[TruthBox], found: Floats) -> Counts:
        """A box that lies on ignored text counts neither for nor against."""
        overlaps, ignored = self.measure(quads_of(truth), found), ignored_of(truth)
        judged = overlaps.of_found[ignored].max(0, initial=0) <= AREA_PRECISION
        sizes = {"true": int((~ignored).sum()), "found": int(judged.sum())}
        return {**sizes, **self.match(overlaps.among(~ignored, judged))}


BOX_PROTOCOLS = {
    "deteval": BoxProtocol(Overlaps.upright, deteval, precision_and_recall),
    "iou": BoxProtocol(Overlaps.rotated, iou, precision_and_recall),
    "nereu": BoxProtocol(Overlaps.upright, nereu, nereu_rates),
}
