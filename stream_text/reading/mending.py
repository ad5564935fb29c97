"""Reading again only the words of a line that are in doubt. A line's cost then goes by its hard words."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from stream_text.imaging import quads
from stream_text.reading.readings import Glyph, Reading
from stream_text.reading.strips import View
from stream_text.spans import Span, merged

# Line heights: what gives a word enough context, and what is not worth a cut.
SHORTEST_PART, SHORTEST_SAVING = 2.5, 2.0
SAME_SPACE = 0.45
MOST_SHARE = 0.7


def doubtful_parts(view: View, reading: Reading, doubted: Sequence[float]) -> list[Span]:
    """Runs of words, from space to space along the quad, that hold the doubted places. None if that is most of it."""
    length, height = float(quads.widths(view.quad)), float(quads.heights(view.quad))
    places = np.array(doubted)
    spaces = (g.place for g in reading.glyphs if g.char == " " and not (abs(places - g.place) < height / 4).any())
    cuts = [0, *(place for place in spaces if 0 < place < length), length]
    words = np.searchsorted(cuts[1:-1], places).tolist()
    parts = []
    for n, (start, end) in enumerate(pairwise(cuts)):
        if n in words:
            is_short = end - start < SHORTEST_PART * height
            parts.append((cuts[max(n - 1, 0)], cuts[min(n + 2, len(cuts) - 1)]) if is_short else (start, end))
    parts = merged(parts, SHORTEST_SAVING * height)
    return parts if sum(end - start for start, end in parts) < MOST_SHARE * length else []


def part_of(view: View, part: Span) -> View:
    shares = np.array([[part[0]], [part[1]], [part[1]], [part[0]]], np.float32) / quads.widths(view.quad)
    starts, ends = view.quad[[0, 0, 3, 3]], view.quad[[1, 1, 2, 2]]
    return view._replace(quad=starts + shares * (ends - starts))


def mended(view: View, reading: Reading, part: Span, better: Reading) -> Reading | None:
    """With what `better` makes of the part; None if only the whole line can tell."""
    # Marks beyond an end of the line count as that end's.
    start = part[0] or -np.inf
    end = part[1] if part[1] < quads.widths(view.quad) else np.inf
    moved = [glyph._replace(place=glyph.place + part[0]) for glyph in better.glyphs]
    # It sees the neighbours' last letters too, and has its own idea of where the spaces before them are.
    reach, spaces = SAME_SPACE * quads.heights(view.quad), [glyph.place for glyph in moved if glyph.char == " "]
    first, last = (next((place for place in spaces if abs(place - cut) < reach), cut) for cut in (start, end))
    old, new = [g for g in reading.glyphs if start < g.place < end], [g for g in moved if first < g.place < last]
    if has_only_lost_spaces(old, new):
        return None
    glyphs = *(g for g in reading.glyphs if g.place <= start), *new, *(g for g in reading.glyphs if g.place >= end)
    return replace(reading, glyphs=glyphs, doubt=max(reading.doubt, better.doubt))


def has_only_lost_spaces(old: list[Glyph], new: list[Glyph]) -> bool:
    """The recogniser is apt to lose one without the rest of the line."""
    before, now = ("".join(glyph.char for glyph in glyphs) for glyphs in (old, new))
    return len(before) > len(now) and before.replace(" ", "") == now.replace(" ", "")
