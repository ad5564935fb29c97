"""Choosing among the lines that several looks have proposed for one place."""

from collections.abc import Sequence
from itertools import repeat

import numpy as np

from stream_text.gating.cores import Proposal
from stream_text.grouping.words import join_words
from stream_text.imaging import quads
from stream_text.types import Detection, Detections

ROUTE = "map"
# Of a line that lies within another: its height at most, and its length at least, if the other is several rows.
ROW_HEIGHT, ROW_LENGTH = 0.62, 0.4
ROW_SLACK, WHOLE_SLACK = 0.04, 0.08  # how much lower a row, and the whole of a line, may score and still win


def chosen(proposals: Sequence[Proposal], hint_score: float) -> Detections:
    """Rows win over the block that a coarse look makes of them, and a whole line over its parts. Hints never do."""
    found = Detections.of(Detection(line.quad, line.score, ROUTE) for line in proposals)
    corners, scores = found.quads, found.scores
    heights, widths = quads.heights(corners), quads.widths(corners)
    kept: list[int] = []
    for n in np.argsort(-scores, kind="stable").tolist():
        is_row = (heights < ROW_HEIGHT * heights[n]) & (widths > ROW_LENGTH * widths[n])
        is_row &= scores > max(scores[n] - ROW_SLACK, hint_score)
        if is_row.any() and quads.overlapping(corners[n], corners[is_row], 0.7):
            continue
        parts = [kept[k] for k in quads.overlapping(corners[n], corners[kept], 0.6)]
        is_whole = (widths[n] > 1.1 * widths[parts]) & (heights[n] < 1.45 * heights[parts])
        if (is_whole & (scores[n] > np.maximum(scores[parts] - WHOLE_SLACK, hint_score))).all():
            kept = [k for k in kept if k not in parts] + [n]
    return found[kept]


def rejoined(lines: Detections, least_score: float) -> Detections:
    """The core of a level line can break at a wide comma, or at a glyph as thin as "一"."""
    may_join = (quads.angles(lines.quads) == 0) & (lines.scores >= least_score)
    parts = lines[may_join]
    if len(parts) < 2 or len(whole := join_words(parts.quads, least_height=0.75)) == len(parts):
        return lines
    scores = (max(part.score for part in parts if quads.shared_area(part.quad, quad) > 0) for quad in whole)
    return Detections.of([*lines[~may_join], *map(Detection, whole, scores, repeat(ROUTE))])
