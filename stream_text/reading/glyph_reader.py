"""Reading with no neural model: direction features, nearest neighbours and a best path (Dong and Zhao, second half)."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from stream_text import models
from stream_text.imaging import quads
from stream_text.imaging.arrays import Floats, Ints, Pixels
from stream_text.imaging.colour import to_grey
from stream_text.imaging.ridges import lit
from stream_text.imaging.scaling import LONGEST_CROP, sample
from stream_text.reading.best_path import best_path
from stream_text.reading.directions import direction_features
from stream_text.reading.enclosed import enclosed
from stream_text.reading.pieces import LINE_HEIGHT, MARGIN, cut_line
from stream_text.reading.prototypes import AFTER, BEFORE, BOTTOM, TOP, GlyphModel
from stream_text.reading.reader import LineReader
from stream_text.reading.readings import Glyph, Reading
from stream_text.reading.strips import View

RIM = 4
"""Rows above and below the line, through which the background joins the picture's edge."""
WORD_SPACE = 0.135
"""Font sizes: how much wider than the line's usual gap a space is."""
GOOD_ENOUGH = 0.96
MONOTONOUS = 0.7
"""A fence reads as "llll". Where one character fills so much of a line, only a close match counts."""


def line_picture(picture: Pixels, quad: Floats, rim: int = 0) -> Pixels:
    length, step = max(float(quads.widths(quad)), 1), max(float(quads.heights(quad)), 1) / LINE_HEIGHT
    columns = min(max(round(length / step), 1), LONGEST_CROP)
    grown = quads.grown(quad, MARGIN * length / columns, rim * step)
    return sample(picture, grown, (columns + 2 * MARGIN, LINE_HEIGHT + 2 * rim))


class GlyphReader(LineReader):
    """Reads level Latin text."""

    def __init__(self, folder: Path | None = None) -> None:
        self._model = models.load(GlyphModel, models.GLYPHS, folder)

    def _attempts(self, views: Sequence[View]) -> Iterator[Reading]:
        for view in views:
            grey = to_grey(line_picture(view.frame.rgb(), view.quad, RIM))
            step, best = float(quads.widths(view.quad)) / (grey.shape[1] - 2 * MARGIN), Reading()
            for channel in channels(grey, view.is_light):
                best = max(best, self._read(channel[RIM:-RIM], step), key=merit)
                if best.mean_chance * best.coverage >= GOOD_ENOUGH:
                    break
            yield best

    def _read(self, line: Pixels, step: float) -> Reading:
        """`step` is a column's width in the frame."""
        model, pieces = self._model, cut_line(line)
        runs, boxes = pieces.runs()
        if not len(runs):
            return Reading()
        points = model.placed(direction_features(pieces, runs, boxes))
        chosen, labels = best_path(pieces, runs, boxes, model.log_chances(points), model)
        lefts, _, rights, _ = ((boxes[chosen] - MARGIN) * step).T.tolist()
        likenesses, glyphs = model.likenesses(points[chosen], labels), []
        if len(labels) > 3 and np.bincount(labels).max() > MONOTONOUS * len(labels):
            likenesses = [likeness**4 for likeness in likenesses]
        for n, is_spaced in enumerate(spaces(boxes[chosen], model.metrics[labels])):
            if is_spaced:
                glyphs.append(Glyph(" ", 1.0, (rights[n - 1] + lefts[n]) / 2))
            glyphs.append(Glyph(str(model.alphabet[labels[n]]), likenesses[n], (lefts[n] + rights[n]) / 2))
        explained = sum(pieces.masses[start:end].sum() for start, end in runs[chosen])
        return Reading(tuple(glyphs), float(explained / pieces.masses.sum()))


def channels(grey: Pixels, is_light: bool) -> Iterator[Pixels]:
    """Pictures in which the text may be the light part, the likeliest first."""
    yield lit(grey, is_light)
    yield enclosed(lit(grey, is_light))
    yield enclosed(lit(grey, not is_light))
    yield lit(grey, not is_light)


def merit(reading: Reading) -> float:
    """The counters of letters, taken for ink, read as a few good dots and bars. So length counts a little."""
    letters = sum(glyph.char.isalnum() for glyph in reading.glyphs)
    return float(reading.mean_chance * reading.coverage * (letters + 0.5) ** 0.3)


def spaces(boxes: Ints, metrics: Floats) -> list[bool]:
    """Whether a space comes before each character. The room that a font leaves beside "1" or "." is not one."""
    size = (boxes[:, 3] - boxes[:, 1]).sum() / (metrics[:, BOTTOM] - metrics[:, TOP]).sum()
    gaps = (boxes[1:, 0] - boxes[:-1, 2]) / size - metrics[1:, BEFORE] - metrics[:-1, AFTER]
    usual = np.percentile(gaps, 35) if len(gaps) > 2 else 0
    return [False, *(gaps > usual + WORD_SPACE + 0.3 * max(usual, 0)).tolist()]
