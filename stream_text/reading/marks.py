"""Checking a reading against the ink that it came from."""

import re
import unicodedata
from dataclasses import replace
from itertools import pairwise

import numpy as np

from stream_text.imaging.arrays import Flags, Ints
from stream_text.imaging.labelling import components, spans
from stream_text.reading.readings import Glyph, Reading

# Line heights.
DASH_SPACE, WORD_SPACE, PHRASE_SPACE = 0.2, 0.3, 0.42
WORDS_MAY_PART = re.compile("[a-zA-Z\u00c0-\u052f&>?!][a-zA-Z\u00c0-\u052f&<{(]|[a-zA-Z&]-")
MARK_CHANCE = 0.88  # legible, but worth a look in the review
DASHES = "-\u2013\u2014"


def checked(reading: Reading, ink: Flags, start: int, end: int) -> Reading:
    """`ink` is the level line, which runs from column `start` to `end`; glyphs are placed in its columns."""
    height = len(ink)
    # The crop is wider than the box, to catch dashes, dots and "一". Letters out there belong to another line.
    glyphs = [
        glyph
        for glyph in reading.glyphs
        if start - 0.3 * height < glyph.place < end + 0.3 * height
        or glyph.char.isspace()
        or ((glyph.char == "一" or not glyph.char.isalnum()) and glyph.chance > 0.6)
    ]
    for at, beside in (0, 1), (-1, -2):  # something in the background, just beyond the text
        is_inkless = glyphs[2:] and not has_ink(ink, glyphs[at]) and has_ink(ink, glyphs[beside])
        if is_inkless and glyphs[at].chance < (0.98 if glyphs[at].char.isalnum() else 0.7):
            del glyphs[at]
    for repair in with_lone_bar, with_inverted_exclamations:
        glyphs = repair(glyphs, ink[:, start:end], start)
    glyphs = with_trailing_dots(with_lost_spaces(glyphs, ink), ink)
    columns = np.flatnonzero(ink[:, start:end].sum(0) > 0.18 * height) + start
    covered = np.zeros(len(columns), bool)
    for glyph in glyphs:
        if not glyph.char.isspace():
            covered |= abs(columns - glyph.place) < reach(glyph.char[0]) * height
    return replace(reading, glyphs=tuple(glyphs), coverage=float(covered.mean()) if len(columns) else 1.0)


def reach(char: str) -> float:
    """How far from its middle a glyph may have ink, in line heights. The recogniser places glyphs only roughly."""
    if char == "\u2026":  # it may stand for six dots
        return 1.5
    return 0.75 if char in "MWmw@%&" or unicodedata.east_asian_width(char) in "WF" else 0.46


def has_ink(ink: Flags, glyph: Glyph) -> bool:
    half, least = len(ink) // 4, len(ink) * (0.8 if glyph.char.isalnum() else 0.2)
    return bool(ink[:, max(int(glyph.place) - half, 0) : int(glyph.place) + half].sum() > least)


def with_lost_spaces(glyphs: list[Glyph], ink: Flags) -> list[Glyph]:
    """The recogniser leaves out the space after a speaker's dash and between Chinese phrases, and a few others."""
    height, (starts, ends) = len(ink), spans(~ink.any(0))
    middles, gaps = (starts + ends) / 2, (ends - starts) / height
    widest = [gaps[(a.place < middles) & (middles < b.place)].max(initial=0) for a, b in pairwise(glyphs)]
    usual = float(np.median(widest)) if widest else 0
    spaced = glyphs[:1]
    for (before, after), gap in zip(pairwise(glyphs), widest, strict=True):
        least = np.inf
        if before.char in DASHES and after.char not in DASHES and (len(spaced) == 1 or spaced[-2].char.isspace()):
            least = DASH_SPACE
        elif is_ideograph(before) and is_ideograph(after):
            least = max(PHRASE_SPACE, 2.5 * usual)
        elif WORDS_MAY_PART.fullmatch(before.char + after.char) and len(glyphs) > 4:
            least = max(WORD_SPACE, 3 * usual) if gap < 0.9 * (after.place - before.place) / height else np.inf
        if gap > least and not after.char.isspace():
            spaced.append(Glyph(" ", 1.0, (before.place + after.place) / 2))
        spaced.append(after)
    return spaced


def with_trailing_dots(glyphs: list[Glyph], ink: Flags) -> list[Glyph]:
    """After Chinese, the recogniser often passes over an ellipsis."""
    if not glyphs or not is_ideograph(glyphs[-1]):
        return glyphs
    height, start = len(ink), int(glyphs[-1].place + 0.35 * len(ink))
    _, boxes, areas = components(ink[:, min(start, ink.shape[1] - 1) :])
    sides = boxes[:, 2:] - boxes[:, :2]
    dots = boxes[((sides > 0.05 * height) & (sides < 0.22 * height)).all(1) & (areas > 0.6 * sides.prod(1))]
    is_row = len(dots) >= 3 and np.ptp(dots[:, 3]) <= 2 and np.ptp(np.diff(np.sort(dots[:, 0]))) < 0.1 * height
    return [*glyphs, Glyph("\u2026\u2026", MARK_CHANCE, start + float(dots[:, 0].mean()))] if is_row else glyphs


def is_ideograph(glyph: Glyph) -> bool:
    return "\u4e00" <= glyph.char <= "\u9fff"


def bars(boxes: Ints, areas: Ints, height: int) -> Flags:
    widths, heights = (boxes[:, 2:] - boxes[:, :2]).T
    is_bar: Flags = (heights > 0.4 * height) & (widths < 0.42 * heights) & (areas > 0.72 * widths * heights)
    return is_bar


def with_lone_bar(glyphs: list[Glyph], ink: Flags, start: int) -> list[Glyph]:
    """With no context, the recogniser takes a lone "I" for a 0, a 1, a dash or nothing."""
    if ink.shape[1] > 1.2 * len(ink) or any(glyph.char in "!i" and glyph.chance > 0.9 for glyph in glyphs):
        return glyphs
    outside = components(np.pad(~ink, 1, constant_values=True))[0][1:-1, 1:-1] == 1
    _, boxes, areas = components(~outside)  # on a light ground, only its outline shows
    if not len(areas) or not bars(boxes, areas, len(ink))[areas.argmax()] or areas.max() < 0.75 * areas.sum():
        return glyphs
    return [Glyph("I", MARK_CHANCE, start + float(boxes[areas.argmax(), ::2].mean()))]


def with_inverted_exclamations(glyphs: list[Glyph], ink: Flags, start: int) -> list[Glyph]:
    """The recogniser lacks "¡". It is a dotted bar that descends, with no hook as "j" has."""
    if not any(glyph.char == "!" for glyph in glyphs):
        return glyphs
    _, boxes, areas = components(ink)
    left, top, right, bottom = boxes.T
    is_tall, is_bar = bottom - top > 0.4 * len(ink), bars(boxes, areas, len(ink))
    for bar in np.flatnonzero(is_bar):
        is_dotted = ((bottom <= top[bar]) & (left < right[bar]) & (right > left[bar])).any()
        place = start + float(left[bar] + right[bar]) / 2
        near = [glyph for glyph in glyphs if abs(glyph.place - place) < 0.2 * len(ink)]
        descends = bottom[bar] > np.percentile(bottom[is_tall], 40) + 0.08 * len(ink)
        if is_dotted and descends and not any(glyph.char in "j¡" for glyph in near):
            others = [glyph for glyph in glyphs if glyph not in near or glyph.char not in "i!"]
            glyphs = sorted([*others, Glyph("¡", MARK_CHANCE, place)], key=lambda glyph: glyph.place)
    return glyphs
