"""Checking a reading against the ink that it came from."""

import unicodedata
from dataclasses import replace
from itertools import pairwise

import numpy as np

from stream_text.imaging.arrays import Flags
from stream_text.imaging.labelling import components
from stream_text.reading.readings import Glyph, Reading

# How far from its middle a glyph may have ink, in line heights. The recogniser places glyphs only roughly.
REACH, WIDE_REACH = 0.46, 0.75
DASH_SPACE, WORD_SPACE, PHRASE_SPACE = 0.2, 0.3, 0.42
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
    glyphs = with_upright_bars(glyphs, ink[:, start:end], start)
    glyphs = with_lost_spaces(glyphs, ink)
    columns = np.flatnonzero(ink[:, start:end].sum(0) > 0.12 * height) + start
    covered = np.zeros(len(columns), bool)
    for glyph in glyphs:
        if not glyph.char.isspace():
            is_wide = glyph.char in "MWmw@%&" or unicodedata.east_asian_width(glyph.char[0]) in "WF"
            covered |= abs(columns - glyph.place) < (WIDE_REACH if is_wide else REACH) * height
    return replace(reading, glyphs=tuple(glyphs), coverage=float(covered.mean()) if len(columns) else 1.0)


def with_lost_spaces(glyphs: list[Glyph], ink: Flags) -> list[Glyph]:
    """The recogniser leaves out the space after a speaker's dash and between Chinese phrases, and a few others."""
    height, is_blank = len(ink), np.concatenate([[False], ~ink.any(0), [False]])
    starts, ends = np.flatnonzero(np.diff(is_blank)).reshape(-1, 2).T
    middles, gaps = (starts + ends) / 2, (ends - starts) / height
    widest = [gaps[(a.place < middles) & (middles < b.place)].max(initial=0) for a, b in pairwise(glyphs)]
    usual = float(np.median(widest)) if widest else 0
    spaced = glyphs[:1]
    for (before, after), gap in zip(pairwise(glyphs), widest, strict=True):
        least = np.inf
        if before.char in DASHES and (len(spaced) == 1 or spaced[-2].char.isspace()):
            least = DASH_SPACE
        elif is_ideograph(before) and is_ideograph(after):
            least = max(PHRASE_SPACE, 2.5 * usual)
        elif (before.char + after.char).isalpha() and max(before.char, after.char) < "\u0590" and len(glyphs) > 4:
            least = max(WORD_SPACE, 3 * usual) if gap < 0.9 * (after.place - before.place) / height else np.inf
        if gap > least and not after.char.isspace():
            spaced.append(Glyph(" ", 1.0, (before.place + after.place) / 2))
        spaced.append(after)
    return spaced


def is_ideograph(glyph: Glyph) -> bool:
    return "\u4e00" <= glyph.char <= "\u9fff"


def with_upright_bars(glyphs: list[Glyph], ink: Flags, start: int) -> list[Glyph]:
    """Two marks that the recogniser cannot tell: a lone "I", which has no context, and "¡", which it lacks."""
    text = "".join(glyph.char for glyph in glyphs).strip()
    if len(text) > 1 and "!" not in text:
        return glyphs
    _, boxes, areas = components(ink)
    left, top, right, bottom = boxes.T
    is_tall = bottom - top > 0.4 * len(ink)
    is_bar = is_tall & (right - left < 0.3 * (bottom - top)) & (areas > 0.72 * (right - left) * (bottom - top))
    if len(text) <= 1:
        is_lone_bar = is_bar.any() and np.count_nonzero(areas > 0.15 * areas.max()) == 1
        if is_lone_bar and text in "01Il|iO[]丨":
            chance = max([0.85, *(glyph.chance for glyph in glyphs)])
            return [Glyph("I", chance, start + float(left[is_bar][0] + right[is_bar][0]) / 2)]
        return glyphs
    for bar in np.flatnonzero(is_bar):
        is_dotted = ((bottom <= top[bar]) & (left < right[bar]) & (right > left[bar])).any()
        place = start + float(left[bar] + right[bar]) / 2
        near = [glyph for glyph in glyphs if abs(glyph.place - place) < 0.2 * len(ink)]
        descends = bottom[bar] > np.percentile(bottom[is_tall], 40) + 0.08 * len(ink)
        if is_dotted and descends and not any(glyph.char in "j¡" for glyph in near):
            others = [glyph for glyph in glyphs if glyph not in near or glyph.char not in "i!"]
            glyphs = sorted([*others, Glyph("¡", 0.9, place)], key=lambda glyph: glyph.place)
    return glyphs
