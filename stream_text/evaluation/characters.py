"""Scoring character candidates: Silva's metrics (his section 4.2), and Weng's precision and recall."""

from collections.abc import Sequence

import numpy as np

from stream_text.evaluation.boxes import SAME_BOX
from stream_text.evaluation.counts import Counts, Figures, precision_and_recall, ratio
from stream_text.evaluation.overlaps import Overlaps, ignored_of, quads_of
from stream_text.imaging import quads
from stream_text.imaging.arrays import Flags, Pixels
from stream_text.labels import TruthBox
from stream_text.types import Candidates


def character_counts(truth: Sequence[TruthBox], mask: Pixels, candidates: Candidates) -> Counts:
    """A character is credited with the pixels of its one best candidate, among those whose box matches its own."""
    closeness = Overlaps.upright(quads_of(truth), quads.from_boxes(candidates.boxes)).of_union
    ignored = ignored_of(truth)
    pixels = extracted = lost = 0
    for number in np.flatnonzero(~ignored).tolist():
        rows, columns = pixels_of(truth[number], mask)
        matching = np.flatnonzero(closeness[number] > SAME_BOX).tolist()
        pixels += len(rows)
        extracted += max((held(candidates, index, rows, columns) for index in matching), default=0)
        lost += not matching
    counts = {
        "characters": int((~ignored).sum()),
        "candidates": len(candidates.boxes),
        "lost_characters": lost,
        "pixels": pixels,
        "extracted_pixels": extracted,
        "pictures_with_text": int(pixels > 0),
        "pixel_shares": ratio(extracted, pixels),
    }
    if candidates.accepted is None:
        return counts
    return {**counts, **verdict_counts(closeness >= SAME_BOX, ignored, candidates.accepted)}


def pixels_of(character: TruthBox, mask: Pixels) -> tuple[np.ndarray, np.ndarray]:
    """Rows and columns. With no colour given, all that is not white in its box."""
    (left, top), (right, bottom) = np.floor(np.min(character.quad, 0)), np.ceil(np.max(character.quad, 0))
    left, top, right, bottom = (max(int(side), 0) for side in (left, top, right, bottom))
    patch = mask[top:bottom, left:right]
    rows, columns = np.nonzero((patch == character.colour).all(2) if character.colour else (patch < 255).any(2))
    return rows + top, columns + left


def held(candidates: Candidates, index: int, rows: np.ndarray, columns: np.ndarray) -> int:
    left, top, right, bottom = candidates.boxes[index]
    inside = (top <= rows) & (rows < bottom) & (left <= columns) & (columns < right)
    return int(candidates.mask(index)[rows[inside] - top, columns[inside] - left].sum())


def verdict_counts(matches: Flags, ignored: Flags, accepted: Flags) -> Counts:
    """The classifier alone: a character that has no candidate is not held against it."""
    is_true = matches[~ignored].any(0)
    judged = is_true | ~matches[ignored].any(0)
    hits = int((is_true & accepted).sum())
    return {
        "true": int(is_true.sum()),
        "found": int((accepted & judged).sum()),
        "true_credit": hits,
        "found_credit": hits,
    }


def character_figures(counts: Counts) -> Figures:
    figures = {
        "pixel_recall": ratio(counts["extracted_pixels"], counts["pixels"]),
        "mean_pixel_recall": ratio(counts["pixel_shares"], counts["pictures_with_text"]),
        "candidates_per_character": ratio(counts["candidates"], counts["characters"]),
        "lost_characters": counts["lost_characters"],
    }
    return figures | precision_and_recall(counts) if "found" in counts else figures
