"""A small network for Latin text. It takes a fortieth of the recogniser's time, and speaks only when it is sure."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from stream_text import models
from stream_text.imaging import quads
from stream_text.imaging.arrays import Floats
from stream_text.imaging.ridges import lit
from stream_text.learning.network import Network
from stream_text.reading.readings import SURE_CHANCE, Reading
from stream_text.reading.recogniser import collapsed
from stream_text.reading.strips import Strip, View

HEIGHT, STRIDE = 32, 4
UNKNOWN = "\ufffd"
"""Its label for any glyph that it has not learnt."""
DRAWN_OUT = 1.3
MOST_DOUBT, MOST_DOUBT_OF_TWO = 0.03, 0.06
CUT_GLYPH, MARK_ROOM = 0.7, 0.45  # line heights


class Glance(NamedTuple):
    reading: Reading
    is_enough: bool
    """Whether it needs no second opinion."""
    doubted: Sequence[float] = ()
    """Places along the quad."""


NO_GLANCE = Glance(Reading(), is_enough=False)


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
    return np.asarray(1 - harmless, np.float32)


class QuickReader:
    def __init__(self, folder: Path | None = None) -> None:
        self._network = Network(models.find(models.QUICK_READER, folder))
        self._alphabet = ["", *self._network.metadata["character"].split("\n"), " "]

    def __call__(self, views: Sequence[View]) -> Glance:
        if abs(quads.angles(views[0].quad)) > math.pi / 4:
            return NO_GLANCE
        first = self._read(views[0], 1)
        reading = first.reading
        if len(reading.text) < 2 or reading.is_hopeless:  # a lone glyph has no context
            return NO_GLANCE
        if UNKNOWN in reading.text:
            return first
        if reading.is_sure and reading.doubt < MOST_DOUBT:
            return Glance(reading, is_enough=True)
        second = self._read(views[-1], DRAWN_OUT).reading
        surer = min(reading, second, key=lambda either: either.doubt)
        is_borne_out = reading.text == second.text and surer.is_sure and surer.doubt < MOST_DOUBT_OF_TWO
        return Glance(surer, is_enough=True) if is_borne_out else first

    def _read(self, view: View, stretch: float) -> Glance:
        strip = Strip.of(view, view.frame.luma, HEIGHT)
        grey = lit(strip.pixels[:, strip.wanted], view.is_light)
        width = round(grey.shape[1] * stretch)
        chances = self._network(np.asarray(cv2.resize(grey, (width, HEIGHT)), np.float32)[None, None])[0][0]
        places, unsure, best = np.arange(len(chances)) * STRIDE / stretch, doubts(chances), chances.argmax(1)
        unsure[best == self._alphabet.index(UNKNOWN)] = 1
        glyphs = collapsed(best, chances.max(1), places, self._alphabet)
        start, end = map(strip.column, whole_part(view))
        # Nobody can read a glyph that the picture's edge cuts, so it is no reason to ask the recogniser.
        glyphs = [glyph for glyph in glyphs if start < glyph.place < end or glyph.chance > SURE_CHANCE]
        unsure *= (start < places) & (places < end)
        reading = strip.placed(Reading(tuple(glyphs), doubt=float(unsure.max())))
        return Glance(reading, False, [strip.place(column) for column in places[unsure > MOST_DOUBT].tolist()])


def whole_part(view: View) -> tuple[float, float]:
    """Along the quad: the line and room for a mark at each end, but not where it runs out of the picture."""
    length, height = float(quads.widths(view.quad)), float(quads.heights(view.quad))
    left, right = view.quad[:2, 0].tolist()
    start = CUT_GLYPH * height - left if left < 2 else -MARK_ROOM * height
    beyond = view.frame.width - right
    return start, length + (beyond - CUT_GLYPH * height if beyond < 2 else MARK_ROOM * height)
