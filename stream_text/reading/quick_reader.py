"""A small network for Latin text. It takes a fortieth of the recogniser's time, and speaks only when it is sure."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from stream_text import models
from stream_text.imaging import quads
from stream_text.imaging.arrays import Floats
from stream_text.imaging.ridges import lit
from stream_text.learning.network import Network
from stream_text.reading.readings import Reading
from stream_text.reading.recogniser import collapsed
from stream_text.reading.strips import Strip, View

HEIGHT, STRIDE = 32, 4
UNKNOWN = "\ufffd"
"""Its label for any glyph that it has not learnt."""
DRAWN_OUT = 1.3
MOST_DOUBT, MOST_DOUBT_OF_TWO, MOST_DOUBT_OF_BLANK = 0.05, 0.15, 0.02
CUT_GLYPH = 0.7  # line heights from the picture's edge


def doubts(chances: Floats) -> Floats:
    """For each column, the chance of a label that would change the text. A run may well end sooner or later."""
    best, columns = chances.argmax(1), np.arange(len(chances))
    before, after = np.append(0, best[:-1]), np.append(best[1:], 0)
    is_end = (best > 0) & ((before == best) != (after == best))
    is_gap = (best == 0) & (before != after)
    beside = np.where(before == best, after, before)
    harmless = chances[columns, best] + is_end * (chances[:, 0] + (beside > 0) * chances[columns, beside])
    for neighbour in before, after:
        harmless += (is_gap & (neighbour > 0)) * chances[columns, neighbour]
    return (1 - harmless).astype(np.float32)


class QuickReader:
    def __init__(self, folder: Path | None = None) -> None:
        self._network = Network(models.find(models.QUICK_READER, folder))
        self._alphabet = ["", *self._network.metadata["character"].split("\n"), " "]

    def __call__(self, views: Sequence[View], is_hasty: bool) -> Reading | None:
        """The line's text, or no glyphs if it has none; None if that is in doubt. A lone glyph always is."""
        if abs(quads.angles(views[0].quad)) > math.pi / 4:
            return None
        first = self._read(views[0], 1)
        if not first.glyphs:
            return first if first.doubt < MOST_DOUBT_OF_BLANK else None
        if UNKNOWN in first.text or len(first.text) < 2 or first.is_hopeless:
            return None
        if first.is_sure and first.doubt < (MOST_DOUBT_OF_TWO if is_hasty else MOST_DOUBT):
            return first
        second = self._read(views[-1], DRAWN_OUT)
        surer = min(first, second, key=lambda reading: reading.doubt)
        return surer if first.text == second.text and surer.is_sure and surer.doubt < MOST_DOUBT_OF_TWO else None

    def _read(self, view: View, stretch: float) -> Reading:
        strip = Strip.of(view, view.frame.luma, HEIGHT)
        grey = lit(strip.pixels[:, strip.wanted], view.is_light)
        width = round(grey.shape[1] * stretch)
        chances = self._network(np.asarray(cv2.resize(grey, (width, HEIGHT)), np.float32)[None, None])[0][0]
        places, unsure = np.arange(len(chances)) * STRIDE / stretch, doubts(chances)
        glyphs = collapsed(chances.argmax(1), 1 - unsure, places, self._alphabet)
        start, end = map(strip.column, whole_part(view))
        is_whole = (start < places) & (places < end)
        # Nobody can read a glyph that the picture's edge cuts, so it is no reason to ask the recogniser.
        glyphs = [
            g if start < g.place < end else g._replace(chance=1.0)
            for g in glyphs
            if start < g.place < end or g.chance > 0.9
        ]
        reading = strip.placed(Reading(tuple(glyphs)))
        return replace(reading, doubt=float(unsure[is_whole].max(initial=0)))


def whole_part(view: View) -> tuple[float, float]:
    """Along the quad: from just before the line to just after it, but not where it runs out of the picture."""
    length, height = float(quads.widths(view.quad)), float(quads.heights(view.quad))
    left, right = view.quad[:2, 0].tolist()
    return (
        max(-0.3 * height, CUT_GLYPH * height - left) if left < 2 else -0.3 * height,
        min(length + 0.3 * height, length + view.frame.width - right - CUT_GLYPH * height)
        if right > view.frame.width - 2
        else length + 0.3 * height,
    )
