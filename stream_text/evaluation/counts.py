"""What every protocol has in common: pictures give counts, counts add up, and figures come from the sums."""

from collections.abc import Mapping

Counts = Mapping[str, float]
Figures = dict[str, float]


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def precision_and_recall(counts: Counts) -> Figures:
    precision, recall = ratio(counts["found_credit"], counts["found"]), ratio(counts["true_credit"], counts["true"])
    return {"precision": precision, "recall": recall, "f": ratio(2 * precision * recall, precision + recall)}
