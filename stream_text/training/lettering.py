"""Made-up lines for the quick reader: real words, set glyph by glyph so that each glyph's place is known."""

import string
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from wordfreq import top_n_list

from stream_text.imaging.arrays import Pixels
from stream_text.reading.quick_reader import UNKNOWN

FONT_SIZE = 48
ALPHABET = (
    string.ascii_letters + string.digits + ".,:;!?'\"-—()[]/%&$£€@#+=<>*|•°¿¡àáâãäçèéêëíîïñóôõöùúûüßœÀÁÄÇÈÉÍÑÓÖÚÜ"
)
SAME_AS = {"\u2019": "'", "\u2018": "'", "\u201c": '"', "\u201d": '"', "\u2013": "-", "\ufb01": "fi", "\ufb02": "fl"}
# What the quick reader must know that it does not know.
STRANGERS = (
    "åæøìòýłśżźćńęąčšžřěůğşıőűđơưạảếệộờÅØŁŠČŽİÊÔÃÕбвгджзиклмнптфцчшщыьэюяБГДЖИЛПФЦШЫЮЯ"
    "βγδζθλμξπσφψωΔΘΛΞΣΩ♪♫©®™§«»{}\\^_~×→★■●▶¥±½²·"  # noqa: RUF001
)
LANGUAGES = {"en": 12, "es": 2, "fr": 2, "de": 2, "pt": 2, "it": 1, "nl": 0.5, "pl": 0.3, "tr": 0.3, "id": 0.3}
LANGUAGES |= {"ru": 1, "el": 0.3}  # their words must not pass for Latin ones
WORDS = 30_000
FIGURES = (
    "0 00 000 0000 0:00 00:00 00:00:00 0.0 0.00 0,000 $0,000 £00 00€ 00% +0.0% -0.00 0-0 00/00/0000 00° #0 A0 AA-000"
).split()
SHAPES = (
    "{}, {}, {}. {}. {}. {}? {}! {}... {}: {}; ({}) [{}] \"{}\" '{}' \u201c{}\u201d ¿{}? ¡{}! {}-{} {}/{} "
    "{}\u2019s {}.com ...{} -{}"
).split()
MARKS = "- - - \u2013 — & • • | + / * = > >> @".split()


class Letter(NamedTuple):
    label: str
    left: float
    right: float


@lru_cache(maxsize=200_000)
def sprite(path: Path, char: str) -> tuple[Pixels, int, int, float]:
    """Its coverage, where that lies from the pen on the baseline, and how far the pen moves on."""
    font = _font(path)
    left, top, right, bottom = map(int, font.getbbox(char, anchor="ls"))
    canvas = Image.new("L", (max(right - left, 1), max(bottom - top, 1)))
    ImageDraw.Draw(canvas).text((-left, -top), char, 255, font, anchor="ls")
    x, y, right, bottom = canvas.getbbox() or (0, 0, 1, 1)
    return np.array(canvas)[y:bottom, x:right], left + x, top + y, font.getlength(char)


@lru_cache(maxsize=1024)
def _font(path: Path) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, FONT_SIZE, layout_engine=ImageFont.Layout.BASIC)


@lru_cache(maxsize=200_000)
def has_glyph(font: Path, char: str) -> bool:
    coverage = sprite(font, char)[0]
    return char == " " or bool(coverage.any() and not np.array_equal(coverage, sprite(font, "\uffff")[0]))


@cache
def has_small_letters(font: Path) -> bool:
    """Display fonts draw capitals for them."""
    coverage, _, top, _ = sprite(font, "p")
    return top + len(coverage) > 0.08 * FONT_SIZE


@cache
def vocabulary(language: str) -> list[str]:
    return [word for word in top_n_list(language, WORDS) if word.replace("'", "").isalpha()]


def made_up_words(length: int, dice: Random) -> str:
    """About so many characters. Real words let context tell "I" from "l"; random ones keep it from overruling sight."""
    words = vocabulary(dice.choices(list(LANGUAGES), list(LANGUAGES.values()))[0])

    def word() -> str:
        kind = dice.random()
        if kind < 0.1:
            pools = {"0": string.digits, "A": string.ascii_uppercase}
            return "".join(dice.choice(pools.get(char, char)) for char in dice.choice(FIGURES))
        if kind < 0.16:
            return "".join(dice.choices(dice.choice([string.ascii_lowercase, ALPHABET]), k=dice.randint(1, 5)))
        chosen = words[int(len(words) ** dice.random() ** 0.6) - 1]
        if kind < 0.19:
            at = dice.randrange(len(chosen))
            return chosen[:at] + dice.choice(STRANGERS) + chosen[at + 1 :]
        return chosen.capitalize() if kind < 0.36 or chosen.split("'")[0] == "i" else chosen

    text = ""
    while len(text) < length:
        kind = dice.random()
        text += (dice.choice(SHAPES).format(word(), word()) if kind < 0.25 else word()) + " "
        text += dice.choice(MARKS) + " " if kind > 0.95 else ""
    style = dice.random()
    text = text.upper() if style < 0.3 else text[0].upper() + text[1:] if style < 0.65 else text
    text = dice.choice(MARKS) + " " + text if dice.random() < 0.04 else text
    return text.replace("fi", "\ufb01").replace("fl", "\ufb02").strip() if dice.random() < 0.5 else text.strip()


def set_line(text: str, font: Path, dice: Random) -> tuple[Pixels, list[Letter]]:
    """The ink, with the baseline two font sizes down, and the columns of each letter and space."""
    text = "".join(char for char in (text if has_small_letters(font) else text.upper()) if has_glyph(font, char))
    page, letters = np.zeros((3 * FONT_SIZE, (2 * len(text) + 4) * FONT_SIZE), np.uint8), []
    tracking = (dice.gauss(0, 0.02) if dice.random() < 0.9 else dice.uniform(0.03, 0.2)) * FONT_SIZE
    pen, spacing, before = float(FONT_SIZE), dice.uniform(0.9, 1.4), " "
    for char in " ".join(text.split()):
        coverage, left, top, advance = sprite(font, char)
        if char == " ":
            advance = max(advance, 0.22 * FONT_SIZE) * (spacing if dice.random() < 0.96 else 4) + 1.5 * max(tracking, 0)
            letters.append(Letter(" ", pen, pen + advance))
        else:
            is_kerned = before in "AFLPTVWYrvwy1" or char in "TVWY"
            pen += _font(font).getlength(before + char) - sprite(font, before)[3] - advance if is_kerned else 0
            patch = page[max(2 * FONT_SIZE + top, 0) :, max(round(pen) + left, 0) :][
                : len(coverage), : coverage.shape[1]
            ]
            np.maximum(patch, coverage[: len(patch), : patch.shape[1]], out=patch)
            letters += _letters(char, pen + left, coverage.shape[1])
        pen, before = pen + advance + tracking, char
    return page[:, : round(pen) + FONT_SIZE], letters


def _letters(char: str, left: float, width: float) -> Iterator[Letter]:
    labels = SAME_AS.get(char, char if char in ALPHABET else UNKNOWN)
    step = width / len(labels)
    return (Letter(label, left + n * step, left + (n + 1) * step) for n, label in enumerate(labels))
