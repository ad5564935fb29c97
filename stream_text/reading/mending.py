"""Reading again only the words of a line that are in doubt. A line's cost then goes by its hard words."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from stream_text.imaging import quads
from stream_text.reading.readings import Reading
from stream_text.reading.strips import View
from stream_text.spans import Span, merged

# Line heights: what gives a word enough context, and what is not worth a cut.
SHORTEST_PART, SHORTEST_SAVING = 2.5, 2.0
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


def mended(view: View, reading: Reading, part: Span, better: Reading) -> Reading:
    """With what `better` makes of the part. Marks beyond an end of the line count as that end's."""
    start = part[0] or -np.inf
    end = part[1] if part[1] < quads.widths(view.quad) else np.inf
    moved = (glyph._replace(place=glyph.place + part[0]) for glyph in better.glyphs)
    before, after = (g for g in reading.glyphs if g.place <= start), (g for g in reading.glyphs if g.place >= end)
    glyphs = *before, *(glyph for glyph in moved if start < glyph.place < end), *after
    return replace(reading, glyphs=glyphs, doubt=max(reading.doubt, better.doubt))
