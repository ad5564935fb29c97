"""What the reader saw in one picture of a line, and the vote among several."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

SURE_CHANCE = 0.9
LEAST_MEAN_CHANCE = 0.8
# The recogniser passes over letters that it does not know, and is sure of the rest. Their ink gives it away.
LEAST_COVERAGE, FULL_COVERAGE = 0.8, 0.93
SLIPS = (
    (re.compile(r"(?<!\.)\.\.(?![./\d])"), "..."),  # three like dots in a row often merge into two
    (
        re.compile(r"(?<=[\u3040-\u9fff])(?=[.\u2026]{2})\.*\u2026[.\u2026]*"),
        "\u2026\u2026",
    ),  # one mark, read as two kinds
    (re.compile(r"(?:(?<=[^\d ] )|^)l(?= [a-z]|'(?:m|ll|ve|d)\b)"), "I"),  # many fonts draw the two alike
    (re.compile("^[\u222b\u266a] ?(?=.)"), "\u266a "),  # a note marks song
    (re.compile("(?<=.) ?[\u222b\u266a]$"), " \u266a"),
    (re.compile("^([ -\u052f]+)\uff1f$"), r"\1?"),  # a full-width mark has no place in an alphabet
    (re.compile("^([ -\u052f]+)\uff01$"), r"\1!"),
)
WORDLESS = re.compile(r"[?!\uff1f\uff01]+")
LATIN_BESIDE_GREEK = re.compile("[a-zA-Z][\u03b1-\u03c9]|[\u03b1-\u03b2\u03b4-\u03bb\u03bd-\u03c9][a-zA-Z]{2}")


@lru_cache(maxsize=256)  # the words of a line are spelt again for each frame
def spelt(chars: str) -> str:
    """In reading order, and with the recognisers' usual slips put right."""
    text = " ".join(chars.split())
    if any(unicodedata.bidirectional(char) in ("R", "AL") for char in text):
        from bidi import get_display  # reordering is its own inverse, on all but nested quotations

        text = str(get_display(text))
    for slip, meant in SLIPS:
        text = slip.sub(meant, text)
    return unicodedata.normalize("NFC", text)


class Glyph(NamedTuple):
    char: str
    chance: float
    place: float
    """How far along the line its middle lies, in the frame's pixels."""


@dataclass(frozen=True)
class Reading:
    glyphs: tuple[Glyph, ...] = ()
    """In the order that they stand in, spaces too."""
    coverage: float = 1.0
    """The share of the line's ink that the glyphs account for."""
    doubt: float = 0.0
    """The highest chance that a glyph was passed over."""
    shift: float = 0.0
    """To add to each glyph's place."""

    def shifted(self, shift: float) -> "Reading":
        """Unlike `replace`, it keeps what has been worked out."""
        moved = copy(self)
        object.__setattr__(moved, "shift", shift)
        return moved

    @cached_property
    def text(self) -> str:
        return spelt("".join([glyph.char for glyph in self.glyphs]))

    @cached_property
    def _chances(self) -> list[float]:
        return [glyph.chance for glyph in self.glyphs if not glyph.char.isspace()] or [0.0]

    @cached_property
    def mean_chance(self) -> float:
        return sum(self._chances) / len(self._chances)

    @cached_property
    def confidence(self) -> float:
        """One wrong glyph spoils a line, so the weakest counts as much as all together."""
        return (self.mean_chance + min(self._chances)) / 2 * min(self.coverage / FULL_COVERAGE, 1)

    @property
    def weight(self) -> float:
        """In a vote. One sure reading outweighs two poor ones."""
        return (self.confidence * (1 - self.doubt / 4)) ** 6

    @property
    def is_hopeless(self) -> bool:
        """Whether it is another script, or no text at all, so that reading again is a waste."""
        return min(self.coverage, self.mean_chance) < 0.5

    @property
    def is_sure(self) -> bool:
        return self.is_legible and min(*self._chances, 1 - self.doubt / 2, self.confidence) >= SURE_CHANCE

    @cached_property
    def is_legible(self) -> bool:
        return (
            self.mean_chance >= LEAST_MEAN_CHANCE
            and self.coverage >= LEAST_COVERAGE
            and (any(char.isalnum() for char in self.text) or bool(WORDLESS.fullmatch(self.text)))
            and (min(self._chances) >= SURE_CHANCE or not LATIN_BESIDE_GREEK.search(self.text))
        )


def vote(readings: Sequence[Reading]) -> Reading:
    """The best reading of the text with the most confidence behind it. A lucky reading among bad ones is no text."""
    legible = [reading for reading in readings if reading.is_legible]
    if 2 * len(legible) < len(readings) and not any(reading.is_sure for reading in legible):
        legible = []
    support: dict[str, float] = defaultdict(float)
    for reading in legible:
        support[reading.text] += reading.weight
    others = [reading for reading in readings if not reading.is_legible]
    return max(legible or others, key=lambda r: (support[r.text], r.confidence), default=Reading())
