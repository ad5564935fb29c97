"""A track's measures, and how it stands to others, for telling its role."""

import re

import numpy as np

from stream_text.imaging import quads
from stream_text.tracks import Track

TOGETHER = 0.3  # seconds
# Shares of the picture's height.
LOW, HIGH = 0.6, 0.4
# Full stops, commas and the like, in Latin and East Asian forms; or a speaker's dash, or a sound in brackets.
SPEECH = re.compile("[.?!,\u2026\u3002\uff1f\uff01\uff0c\u3001\u061f][\"'\u201d\u300d]?$|^[-\u2013\u2014>[\u266a]")
PROSE = re.compile(r"(\b[a-z\u00df-\u00ff']+ ){2}|^[\[\u266a]")
TALL, DEEP = re.compile(r"[^acegmnopqrsuvwxyz\s.,:;\-]"), re.compile(r"[gjpqyç,;()\[\]¿¡Q]")


class Figure:
    def __init__(self, track: Track, footage: float) -> None:
        self.track, self.behaviour, self.role = track, track.behaviour, track.role
        main = self._main = max(track.appearances, key=lambda shown: shown.end - shown.start)
        quad = quads.as_quads(main.quad)[0]
        (self.left, self.top), (self.right, self.bottom) = quad.min(0).tolist(), quad.max(0).tolist()
        self.x, self.y = quad.mean(0).tolist()
        self.height = max(float(quads.heights(quad)), 1)
        self.size = self.height / span_of(main.text)
        angle = abs(float(quads.angles(quad)))
        self.is_level, self.is_square = angle < 0.035, angle < 0.035 or abs(angle - np.pi / 2) < 0.035
        self.texts = [shown.text for shown in track.appearances if shown.text]
        self.longest = main.end - main.start
        self.seconds = sum(shown.end - shown.start for shown in track.appearances)
        self.share = self.seconds / max(footage, 1e-3)
        self.is_strip = track.width > 4 * track.height  # already cropped to its subtitles
        self.is_low = self.y > LOW * track.height or self.is_strip
        self.is_high = self.y < HIGH * track.height
        self.is_centred = self.is_middle(self.x)
        self.is_tiny = self.right - self.left < 0.15 * track.width
        self.is_small = self.right - self.left < 0.35 * track.width and len((track.text or "").split()) <= 4
        self.is_speech = any(SPEECH.search(text) for text in self.texts)
        self.is_plated = self.behaviour.plated > 0.5
        self.is_prose = self.is_speech or any(PROSE.search(text) for text in self.texts)
        self.near: list[Figure] = []

    def is_middle(self, x: float) -> bool:
        return abs(x - self.track.width / 2) < max(0.02 * self.track.width, 0.75 * self.height)

    def is_in_row_with(self, other: "Figure") -> bool:
        gap = max(self.left - other.right, other.left - self.right)
        return bool(abs(self.y - other.y) < self.height / 2 and gap < 3 * self.height) and self.is_sized_like(other)

    def overlap(self, other: "Figure") -> float:
        """Seconds; negative for a gap."""
        return min(self.track.end, other.track.end) - max(self.track.start, other.track.start)

    def shows_with(self, other: "Figure") -> bool:
        """While its longest text stands. A track may have gaps, in which other lines take its place."""
        start, end = self._main.start, self._main.end
        return any(min(end, shown.end) - max(start, shown.start) > TOGETHER for shown in other.track.appearances)

    def is_sized_like(self, other: "Figure") -> bool:
        return 1 / 1.3 < self.size / other.size < 1.3

    def is_aligned_with(self, other: "Figure") -> bool:
        offsets = self.x - other.x, self.left - other.left, self.right - other.right
        return bool(min(map(abs, offsets)) < 0.75 * max(self.height, other.height))

    def is_stacked_with(self, other: "Figure") -> bool:
        gap = max(self.top - other.bottom, other.top - self.bottom)
        is_under = self.is_aligned_with(other) and gap < 1.2 * max(self.height, other.height)
        return bool(is_under) or self.is_in_row_with(other)

    def peers(self) -> list["Figure"]:
        """Other lines that take its place at other times."""
        return [
            other
            for other in self.near
            if self.overlap(other) < TOGETHER
            and other.behaviour.moving < 0.5
            and abs(self.y - other.y) < 1.8 * self.height
            and (self.behaviour.laid_on or self.is_plated == other.is_plated)
            and self.is_sized_like(other)
            and self.is_aligned_with(other)
            and other.track.text != (self.track.text or "")
        ]

    def companions(self) -> list["Figure"]:
        """Lines that come and go with it."""
        return [
            other
            for other in self.near
            if abs(self.track.start - other.track.start) < TOGETHER and abs(self.track.end - other.track.end) < TOGETHER
        ]


def span_of(text: str | None) -> float:
    """The height of a text's box over that of a line with ascenders and descenders."""
    if not text or max(text) > "\u2e7f":
        return 1.0
    return 0.62 + 0.19 * bool(TALL.search(text)) + 0.19 * bool(DEEP.search(text))
