"""A crawling line as a tape that runs past a window: read in pieces, stitched, and cut into headlines."""

import re
import unicodedata
from bisect import bisect_left
from collections import deque
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from stream_text.imaging import quads
from stream_text.imaging.arrays import Floats
from stream_text.reading.reader import BRIEF
from stream_text.reading.readings import LEAST_COVERAGE, LEAST_MEAN_CHANCE, Glyph, Reading, vote
from stream_text.reading.strips import View
from stream_text.tracking.spells import Order, Request

# In line heights.
PIECE, OVERLAP = 8, 3
HEADLINE_GAP, WIDE_HEADLINE_GAP = 1.7, 2.4
PLACING = 0.3  # how far off the reader may place a glyph
UNSEEN_STUB = 3  # what may be on screen before the line is found, or after it is lost
LONGEST_HEADLINE = 400  # glyphs; a crawl may have no breaks at all
UNREAD = "\ufffd"
SEPARATOR = re.compile(r"[•|●■◆★►▶♦▪▸]+|(?<= )[·*](?= )|[+*/]{3,}|(?<= )(?://|>>+)(?= )")


class Piece(NamedTuple):
    start: float
    end: float
    travel: float
    request: Request


class Headline(NamedTuple):
    start: float
    end: float
    reading: Reading
    request: Request | None


class Tape:
    """Places on the tape rise in the order that they come into view, whichever way it runs."""

    def __init__(self, is_leftward: bool, height: float) -> None:
        self._sign = 1 if is_leftward else -1
        self._height = height
        self.travel = 0.0
        """How far the line has moved to the right since the tape began."""
        self._times: list[float] = []
        self._runs: list[float] = []
        self._screen = np.inf, -np.inf
        self._first = self._last = self._ordered = -np.inf
        self._waiting: deque[Piece] = deque()
        self._pieces: list[Piece] = []
        self._glyphs: list[Glyph] = []
        self._shown: tuple[object, Reading] = None, Reading()
        """The latest reading, which serves for as long as the same glyphs are in view."""

    def so_far(self, quad: Floats, travel: float) -> Reading | None:
        reading = self.reading(quad, travel, np.inf, wait=False)
        return reading if self._pieces else None

    def _span(self, quad: Floats, travel: float) -> list[float]:
        return sorted(self._sign * (float(x) - travel) for x in quad[:2, 0])

    def advance(self, view: View, order: Order | None, is_final: bool = False, is_hasty: bool = False) -> None:
        """Note where the line is in a key frame, and order a reading once enough of it is new."""
        height, (first, last) = self._height, self._span(view.quad, self.travel)
        if not self._times:
            self._first = self._ordered = first
        if not self._times or view.frame.time > self._times[-1]:
            self._times.append(view.frame.time)
            self._runs.append(-self._sign * self.travel)
        near, far = self._span(view.quad.clip(0, view.frame.width), 0)
        self._screen = min(self._screen[0], near), max(self._screen[1], far)
        has_ended, self._last = is_final or abs(last - self._last) < 0.25 * height, last
        # In haste nobody waits for the words, and long pieces have less overlap.
        is_new = not self._pieces and not self._waiting and (not is_hasty or last - first > PIECE * height)
        piece = max(PIECE, 0.45 * view.frame.width / height) if is_hasty else PIECE
        if order and (is_new or last - self._ordered > (0.4 if has_ended else piece) * height):
            start = self._ordered - OVERLAP * height
            start = first if start < first + 2 * height else start
            left, right = sorted(self._sign * place + self.travel for place in (start, last))
            quad = quads.from_boxes([left, view.quad[0, 1], right, view.quad[3, 1]])[0]
            request = Request(view.frame.time, quad, order([view._replace(quad=quad)], 2 * BRIEF))
            self._waiting.append(Piece(start, last, self.travel, request))
            is_cut_off = left < height / 2 if self._sign < 0 else right > view.frame.width - height / 2
            self._ordered = last - height * is_cut_off  # its last glyph may not be whole

    def reading(self, quad: Floats, travel: float, until: float, wait: bool) -> Reading:
        """What has been read of the part that the quad covers."""
        self._catch_up(until, wait)
        (start, end), slack = self._span(quad, travel), PLACING * self._height
        first, last = (
            bisect_left(self._glyphs, p, key=lambda glyph: glyph.place) for p in (start - slack, end + slack)
        )
        if self._shown[0] != (key := (first, last, len(self._glyphs), self._pieces[-1].end if self._pieces else 0)):
            glyphs = [Glyph(char, chance, self._sign * place) for char, chance, place in self._glyphs[first:last]]
            self._shown = key, self._as_reading(glyphs)
        reading = self._shown[1]
        return reading.shifted(travel - float(quad[0, 0])) if reading.is_legible else reading

    def headlines(self, start: float, end: float, footage: tuple[float, float], width: int) -> list[Headline]:
        """Each from its first pixel coming in to its last going out. The line was seen from `start` to `end`."""
        self._catch_up(np.inf, wait=True)
        height, margin = self._height, 0.1 * self._height
        edges = sorted([0, self._sign * width])
        way_out, way_in = (e if abs(e - s) < 2 * height else s for e, s in zip(edges, self._screen, strict=True))
        speed = max((self._runs[-1] - self._runs[0]) / max(self._times[-1] - self._times[0], 1e-3), 1e-3)

        def time_at(run: float) -> float:
            beyond = run - np.clip(run, self._runs[0], self._runs[-1])
            return float(np.interp(run, self._runs, self._times) + beyond / speed)

        headlines, parts, slack = [], list(self._parts()) or [[]], UNSEEN_STUB * height / speed
        slack *= len(self._times) > 1  # one sighting tells no speed
        for part in parts:
            first = self._first + margin if part is parts[0] else part[0].place - 0.3 * height
            last = self._last - margin if part is parts[-1] else part[-1].place + 0.3 * height
            comes, goes = time_at(first - way_in), time_at(last - way_out)
            comes = max(comes, footage[0]) if comes > start - slack else start
            goes = min(goes, footage[1]) if goes < end + slack else end
            shown = max(self._pieces, key=lambda p: min(p.end, last) - max(p.start, first), default=None)
            if goes > comes:
                headlines.append(Headline(comes, goes, self._as_reading(part), shown and shown.request))
        return headlines

    def forget(self, before: float) -> None:
        """Drop the headlines that had gone out by this time."""
        if not self._times or self._times[0] >= before:
            return
        gone = float(np.interp(before, self._times, self._runs)) + self._screen[0]
        parts = list(self._parts())
        first = next((part for part in parts if part[-1].place > gone), parts[-1] if parts else None)
        if first and first is not parts[0]:
            self._first = first[0].place - 0.4 * self._height
            del self._glyphs[: self._glyphs.index(first[0])]
            self._pieces = [piece for piece in self._pieces[:-1] if piece.end > self._first] + self._pieces[-1:]
        came_in = bisect_left(self._runs, (self._first if first else gone) - self._screen[1]) - 2
        del self._times[: max(came_in, 0)], self._runs[: max(came_in, 0)]

    def _as_reading(self, glyphs: list[Glyph]) -> Reading:
        known = [glyph for glyph in glyphs if glyph.char != UNREAD]
        return Reading(tuple(known[:: self._sign]), coverage=len(known) / max(len(glyphs), 1))

    def _catch_up(self, until: float, wait: bool) -> None:
        while self._waiting and (self._waiting[0].request.time <= until or not self._pieces):
            if not (wait or self._waiting[0].request.future.done()):
                return
            self._stitch(self._waiting.popleft())

    def _stitch(self, piece: Piece) -> None:
        """Glyphs at the end of a piece may be cut in two, so the join is in the middle of the overlap."""
        reading, left = vote(piece.request.future.result().readings), float(piece.request.quad[0, 0])
        glyphs = [g._replace(place=self._sign * (g.place + left - piece.travel)) for g in reading.glyphs][:: self._sign]
        if reading.coverage < LEAST_COVERAGE or reading.mean_chance < LEAST_MEAN_CHANCE:
            glyphs = [Glyph(UNREAD, 0, float(p)) for p in np.arange(piece.start, piece.end, self._height / 2)]
            known = self._pieces[-1].end if self._pieces else -np.inf
            glyphs = [glyph for glyph in glyphs if glyph.place > known]
        elif self._pieces:
            join = (
                self._join((piece.start + self._pieces[-1].end) / 2)
                if piece.start > self._first + self._height
                else -np.inf
            )
            while self._glyphs and self._glyphs[-1].place > join:
                self._glyphs.pop()
            if self._glyphs and self._glyphs[-1].char.isspace():  # two readings seldom put a space at one place
                same = (
                    g.place for g in glyphs if g.char.isspace() and abs(g.place - join) < 1.5 * PLACING * self._height
                )
                join = next(same, join)
            glyphs = [glyph for glyph in glyphs if glyph.place > join]
        self._glyphs += glyphs
        self._pieces.append(piece)

    def _join(self, middle: float) -> float:
        """At a space, or else in the widest gap: there both pieces agree on what lies to either side."""
        near = [glyph for glyph in self._glyphs[-40:] if abs(glyph.place - middle) < 0.8 * self._height]
        if spaces := [glyph.place for glyph in near if glyph.char.isspace()]:
            return spaces[0]
        return sum(max(pairwise(g.place for g in near), key=lambda p: p[1] - p[0], default=(middle, middle))) / 2

    def _parts(self) -> Iterator[list[Glyph]]:
        letters = "".join(glyph.char[0] for glyph in self._glyphs)
        separators = {at for found in SEPARATOR.finditer(letters) for at in range(*found.span())}
        part: list[Glyph] = []
        inked: Glyph | None = None
        for at, glyph in enumerate(self._glyphs):
            if glyph.char.isspace():
                part += [glyph] if part else []
                continue
            gap = WIDE_HEADLINE_GAP if unicodedata.east_asian_width(glyph.char[0]) in "WF" else HEADLINE_GAP
            is_full = len(part) > LONGEST_HEADLINE * (1 if part and part[-1] is not inked else 1.2)
            if inked and (at in separators or glyph.place - inked.place > gap * self._height or is_full):
                yield part[: part.index(inked) + 1]
                part, inked = [], None
            if at not in separators:
                inked = glyph
                part.append(glyph)
        if inked:
            yield part
