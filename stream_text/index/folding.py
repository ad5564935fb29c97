"""Text reduced to what a search goes by. The stored terms depend on it, so a change here needs a migration."""

import re
import unicodedata
from collections.abc import Callable, Iterator

ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0670]")
UNDECOMPOSED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "\u0131": "i", "æ": "ae", "œ": "oe", "þ": "th"})
LOOKALIKES = str.maketrans("01l58", "oiisb")
# Thai, Lao, Khmer, kana and ideographs: in these, each glyph counts as a word.
UNSPACED = re.compile("[\u0e00-\u0eff\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff]")
GRAM = 3
SHORT_WORD = range(4, 9)  # letters: their grams are too common to find a slip by
PADDING = "\u00b7" * (GRAM - 1)


class Table(dict[int, str]):
    """For `str.translate`, filled as characters are met."""

    def __init__(self, convert: Callable[[str], str]) -> None:
        self._convert = convert

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, self._convert(chr(code)))


def _folded(char: str) -> str:
    bare = ACCENTS.sub("", unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", char).casefold()))
    return unicodedata.normalize("NFC", bare).translate(UNDECOMPOSED).replace("\u2019", "'")


def _spaced(char: str) -> str:
    parts = (c if unicodedata.category(c)[0] in "LNM" else " " for c in _folded(char))
    return UNSPACED.sub(r" \g<0> ", "".join(parts))


FOLDED = Table(_folded)
SPACED = Table(_spaced)
SKELETAL = Table(lambda char: _spaced(char).replace(" ", "").translate(LOOKALIKES))


def words(text: str) -> list[str]:
    """Without case, accents or punctuation."""
    return text.translate(SPACED).split()


def skeleton(text: str) -> str:
    """The words run together, with the glyphs that a reader confuses made one."""
    return text.translate(SKELETAL)


def grams(letters: str) -> list[str]:
    return [letters[at : at + GRAM] for at in range(len(letters) - GRAM + 1)]


def spellings(text: str) -> Iterator[tuple[str, bool, str]]:
    """Each short word by its skeleton, forwards and backwards: one half of it is free of any one slip."""
    for word in words(text):
        if len(word) in SHORT_WORD and not word.isdigit():
            letters = word.translate(LOOKALIKES)
            yield from ((letters, False, word), (letters[::-1], True, word))


def terms(text: str, following: str) -> tuple[str, str]:
    """The two columns of the full-text table. The padding makes every letter begin a gram."""
    whole = f"{text} {following}"
    return " ".join(words(whole)), " ".join(grams(skeleton(whole) + PADDING))
