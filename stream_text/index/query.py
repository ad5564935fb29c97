"""What a query matches: first the rows worth a look, then where in a row it lies."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from functools import lru_cache, partial
from itertools import combinations, islice, pairwise, product
from typing import NamedTuple

from rapidfuzz.distance import Hamming, Levenshtein

from stream_text.errors import SettingsError
from stream_text.index.folding import FOLDED, GRAM, LOOKALIKES, SPACED, UNSPACED, grams, skeleton, words

LONGEST = 200
SPLIT_GLYPHS = {"m": "rn", "rn": "m", "w": "vv", "vv": "w"}  # slips that count as two edits
MOST_SPLITS, MOST_PARTS, LOOKED_UP = 4, 5, 25
# Letters that a query needs: for one slip, for two, and to be believed where it starts or ends inside a word.
ONE_SLIP, ONE_SLIP_UNSPACED, TWO_SLIPS, DISTINCTIVE = 5, 4, 12, 8


class Fit(IntEnum):
    EXACT = 0
    """But for case and accents."""
    ALIKE = 1
    """But for spaces, punctuation, and glyphs that look the same."""
    PART = 2
    ONE_SLIP = 3
    TWO_SLIPS = 4


class Match(NamedTuple):
    fit: Fit
    start: int
    end: int


Speller = Callable[[str, bool], Iterable[tuple[str, str]]]
"""The known short words whose skeletons begin so, forwards or backwards, each after that skeleton."""
Finder = Callable[[str, str], Match | None]


class Letters:
    """A text's skeleton, with where each of its letters came from."""

    def __init__(self, text: str) -> None:
        self.plain: list[str] = []
        self.spans: list[tuple[int, int]] = []
        self.breaks = {0}
        """Before which letters a word ends."""
        for at, char in enumerate(text):
            for letter in SPACED[ord(char)]:
                if letter == " ":
                    self.breaks.add(len(self.plain))
                else:
                    self.plain.append(letter)
                    self.spans.append((at, at + 1))
        self.breaks.add(len(self.plain))
        self.skeleton = "".join(self.plain).translate(LOOKALIKES)

    def match(self, fit: Fit, start: int, end: int) -> Match:
        return Match(fit, self.spans[start][0], self.spans[end - 1][1])


class Query:
    """Always a phrase. Only its letters reach FTS, in quotes, so nothing in it can be syntax."""

    def __init__(self, given: str, is_exact: bool = False) -> None:
        self._is_exact = is_exact
        self.text = text = " ".join(unicodedata.normalize("NFKC", given.encode(errors="replace").decode()).split())
        if not text or len(text) > LONGEST:
            raise SettingsError(f"a query has from 1 to {LONGEST} characters")
        self._words, self._letters = words(text), Letters(text)
        self._skeleton, self._folded = self._letters.skeleton, text.translate(FOLDED)
        self._has_marks = not all(char.isspace() or words(char) for char in text)
        length, least = len(self._skeleton), ONE_SLIP_UNSPACED if UNSPACED.search(text) else ONE_SLIP
        self._slips = 0 if "".join(self._words).isdigit() else (length >= least) + (length >= TWO_SLIPS)
        self._parts = [(start, self._skeleton[start:end]) for start, end in cut(length, self._slips + 1)]

    def rounds(self, words_from: Speller) -> Iterator[tuple[str | None, Finder]]:
        """An FTS expression for each wider search, with the test for the rows that it gives. None means every row."""
        if not self._words:
            yield None, partial(self._find, worst=Fit.EXACT)
            return
        yield f'words: "{" ".join(self._words)}"', partial(self._find, worst=Fit.EXACT)
        if self._is_exact:
            return
        yield f"grams: {phrase(self._skeleton)}", partial(self._find, worst=Fit.PART)
        if self._slips:
            spaced = " ".join(self._words)
            for glyph in islice(re.finditer("|".join(SPLIT_GLYPHS), spaced), MOST_SPLITS):
                other = Query((spaced[: glyph.start()] + SPLIT_GLYPHS[glyph[0]] + spaced[glyph.end() :])[:LONGEST])
                yield f"grams: {phrase(other._skeleton)}", other._find_as_slip
            is_short_word = len(self._words) == 1 and len(self._skeleton) < DISTINCTIVE
            column, options = (
                ("words", self._near_words(words_from)) if is_short_word else ("grams", self._intact_parts())
            )
            if expression := " OR ".join(options):
                yield f"{column}: ({expression})", partial(self._find, worst=Fit.TWO_SLIPS)

    def _near_words(self, words_from: Speller) -> Iterator[str]:
        half = len(self._skeleton) // 2
        for letters, is_backwards in (self._skeleton, False), (self._skeleton[::-1], True):
            for other, word in words_from(letters[:half], is_backwards):
                if Levenshtein.distance(letters, other, score_cutoff=1) == 1:
                    yield f'"{word}"'

    def _find_as_slip(self, text: str, following: str) -> Match | None:
        found = self._find(text, following, Fit.ALIKE)
        return found and found._replace(fit=Fit.ONE_SLIP)

    def _intact_parts(self) -> Iterator[str]:
        """Whichever parts the slips lie in, the others are intact. The start of a long query is enough."""
        letters = self._skeleton[:LOOKED_UP]
        parts = list(cut(len(letters), max(min(len(letters) // 2, MOST_PARTS), self._slips + 2)))
        for slipped in combinations(parts, self._slips):
            edges = [0, *(edge for part in slipped for edge in part), len(letters)]
            runs = [letters[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True) if end > start]
            if sum(map(len, long := [run for run in runs if len(run) >= GRAM])) > GRAM + 1:
                runs = long  # a shorter one is in too many rows to be worth looking up
            yield f"NEAR({' '.join(map(phrase, runs))}, {len(letters)})"

    def _find(self, text: str, following: str, worst: Fit) -> Match | None:
        """The best match that begins in `text`. It may run on into the lines that follow, after a space."""
        whole = f"{text} {following}"
        if not self._words:
            return Match(Fit.EXACT, at, at + len(self.text)) if (at := text.find(self.text)) >= 0 else None
        bones = skeleton(whole)
        if self._skeleton in bones:
            found = self._unslipped(whole, len(text))
            if found or worst <= Fit.PART or self._skeleton in skeleton(following):
                return found if found and found.fit <= worst else None
        if worst <= Fit.PART or not self._is_nearly_in(bones):
            return None
        return min(self._slipped(Letters(whole), len(text)), default=None)

    def _is_nearly_in(self, bones: str) -> bool:
        """A quick test, which most rows fail. Of one part more than there are slips, one is intact."""
        length, slips = len(self._skeleton), self._slips
        for offset, part in self._parts:
            at = -1
            while (at := bones.find(part, at + 1)) >= 0:
                around = bones[max(at - offset - slips, 0) : at - offset + length + slips]
                if holds_nearly(around, self._skeleton, slips):
                    return True
        return False

    def _unslipped(self, whole: str, own: int) -> Match | None:
        letters, best, start = Letters(whole), None, -1
        while (start := letters.skeleton.find(self._skeleton, start + 1)) >= 0 and letters.spans[start][0] < own:
            end = start + len(self._skeleton)
            if 3 * Hamming.distance(self._letters.plain, letters.plain[start:end]) > 2 * (end - start):
                continue  # "15" is not "is"
            found = letters.match(Fit.ALIKE, start, end)
            if not {start, end} <= letters.breaks:
                if end - start < DISTINCTIVE and not letters.breaks.isdisjoint(range(start + 1, end)):
                    continue  # "art" is not in "a radar tower"
                found = found._replace(fit=Fit.PART)
            elif words(whole[found.start : found.end]) == self._words and (
                not self._has_marks or self._folded in whole.translate(FOLDED)
            ):
                return found._replace(fit=Fit.EXACT)
            best = min(best or found, found)
        return best

    def _slipped(self, letters: Letters, own: int) -> Iterator[Match]:
        length, is_free = len(self._skeleton), len(self._skeleton) >= DISTINCTIVE
        for start in range(len(letters.plain)) if is_free else sorted(letters.breaks)[:-1]:
            if letters.spans[start][0] >= own:
                return
            for end in range(start + length - self._slips, min(start + length + self._slips, len(letters.plain)) + 1):
                if end in letters.breaks or (is_free and start in letters.breaks):
                    slips = Levenshtein.distance(self._skeleton, letters.skeleton[start:end], score_cutoff=self._slips)
                    if 0 < slips <= self._slips:
                        yield letters.match(Fit(Fit.PART + slips), start, end)


@lru_cache(maxsize=4096)
def holds_nearly(around: str, letters: str, slips: int) -> bool:
    ends = product(range(2 * slips + 1), range(-slips, slips + 1))
    stretches = (around[start : start + len(letters) + more] for start, more in ends)
    return any(Levenshtein.distance(letters, stretch, score_cutoff=slips) <= slips for stretch in stretches)


def cut(length: int, count: int) -> Iterator[tuple[int, int]]:
    return pairwise(round(n * length / count) for n in range(count + 1))


def phrase(letters: str) -> str:
    return f'"{" ".join(grams(letters))}"' if len(letters) >= GRAM else f'"{letters}"*'
