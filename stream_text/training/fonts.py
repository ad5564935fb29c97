"""Made-up lines of text in many scripts, set in the fonts at hand."""

import string
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from fontTools.ttLib import TTFont, TTLibError
from PIL import Image, ImageDraw, ImageFont

from stream_text.errors import InputError
from stream_text.imaging.arrays import Pixels

SPRITE_SIZE = 48
SYSTEM_FOLDERS = ("/usr/share/fonts", "/System/Library/Fonts", "/Library/Fonts", "C:/Windows/Fonts")


def span(first: int, last: int, step: int = 1) -> str:
    return "".join(map(chr, range(first, last + 1, step)))


@dataclass(frozen=True)
class Script:
    letters: str
    share: float
    square: bool = False
    """Whether its glyphs fill squares, run without spaces, and can be stacked in a column."""


LATIN = Script("e" * 11 + "t" * 8 + "aoin" * 7 + "srh" * 5 + "ldcu" * 3 + "mfpgwyb" * 2 + "vkxjqz", 0.66)
SCRIPTS = (
    LATIN,
    Script(span(0x4E00, 0x5FFF, 3) + "一二三人大小不了中我你是的" * 40, 0.15, square=True),
    Script(span(0x3041, 0x3093) + span(0x30A1, 0x30F3) + "日本語時間電車今何私行見気" * 4, 0.04, square=True),
    Script(span(0xAC00, 0xD788, 28), 0.02, square=True),
    Script(span(0x0430, 0x044F), 0.04),
    Script(span(0x03B1, 0x03C9), 0.01),
    Script(span(0x0627, 0x063A) + span(0x0641, 0x064A), 0.02),
    Script(span(0x05D0, 0x05EA), 0.01),
    Script(span(0x0915, 0x0939) + span(0x093E, 0x0941), 0.015),
    Script(span(0x0D15, 0x0D28) + span(0x0D2A, 0x0D39) + span(0x0D3E, 0x0D41), 0.015),
    Script(span(0x0C95, 0x0CA8) + span(0x0CBE, 0x0CC1), 0.01),
    Script(span(0x0E01, 0x0E2E) + span(0x0E32, 0x0E35), 0.01),
)


@dataclass(frozen=True)
class Sprite:
    ink: Pixels
    """Coverage, cropped to the ink, at a font size of `SPRITE_SIZE`."""
    is_column: bool = False


class Typesetter:
    def __init__(self, folders: Sequence[Path] = ()) -> None:
        folders = folders or [Path(name) for name in SYSTEM_FOLDERS]
        self._families: dict[Script, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
        for path in sorted(
            p for folder in folders for p in folder.rglob("*") if p.suffix.lower() in {".ttf", ".otf", ".ttc"}
        ):
            try:
                with TTFont(path, fontNumber=0, lazy=True) as font:
                    names, family = font.getBestCmap() or {}, font["name"].getBestFamilyName()
            except TTLibError:
                continue
            # Symbol fonts put ornaments at the letters' code points, under other glyph names.
            if names.get(ord("a"), "a") != "a" and not names[ord("a")].startswith(("cid", "uni")):
                continue
            for script in SCRIPTS:
                if all(ord(letter) in names for letter in script.letters[::7]):
                    self._families[script][" ".join(family.split()[:2])].append(path)
        if LATIN not in self._families:
            raise InputError(", ".join(map(str, folders)), "no font with Latin letters; name a folder with --fonts")

    def font(self, script: Script, rng: np.random.Generator) -> Path:
        """Every family is as likely as another, however many faces it has."""
        families = list(self._families[script].values())
        family = families[rng.integers(len(families))]
        return family[int(rng.integers(len(family)))]

    def script(self, rng: np.random.Generator) -> Script:
        scripts = [script for script in SCRIPTS if script in self._families]
        shares = np.array([script.share for script in scripts])
        return scripts[int(rng.choice(len(scripts), p=shares / shares.sum()))]

    def sprite(self, rng: np.random.Generator) -> Sprite:
        script = self.script(rng)
        font = load_font(self.font(script, rng))
        text = made_up_line(script, rng)
        is_column = script.square and len(text) > 1 and rng.random() < 0.15
        tracking = rng.uniform(0.05, 0.45) if (script.square or script is LATIN) and rng.random() < 0.12 else 0.0
        ink = render(text, font, tracking, is_column)
        if min(ink.shape) < 3:
            return self.sprite(rng)
        # A lone "I" gets a letter's width, or its box would look like a line on end.
        spare = 0 if is_column else max(0, round((0.85 * ink.shape[0] - ink.shape[1]) / 2))
        return Sprite(np.pad(ink, ((0, 0), (spare, spare))), is_column)


@cache
def load_font(path: Path) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, SPRITE_SIZE)


def made_up_line(script: Script, rng: np.random.Generator) -> str:
    def pick(letters: str, count: int) -> str:
        return "".join(letters[i] for i in rng.integers(len(letters), size=int(count)))

    def word() -> str:
        if script is not LATIN:
            return pick(script.letters, int(rng.integers(2, 7)))
        if rng.random() < 0.12:
            return pick(":.,/-", 1).join(
                pick(string.digits, int(rng.integers(1, 4))) for _ in range(rng.integers(1, 4))
            )
        letters = script.letters + ("áéèãçñöüß" if rng.random() < 0.15 else "")
        return pick(letters, 1 + int(rng.poisson(3.4))) + (pick(".,?!:'", 1) if rng.random() < 0.15 else "")

    if script.square:
        return pick(script.letters, int(rng.integers(1, 11)))
    if script is LATIN and rng.random() < 0.07:  # a whole cue can be "I" or "A"
        return pick(string.ascii_uppercase + string.digits + "I" * 14 + "AAA", 1) + pick(".!?", rng.random() < 0.25)
    line = " ".join(word() for _ in range(rng.choice([1, 1, 1, 2, 2, 3, 4, 5])))
    return [line.upper(), line.upper(), line.title(), line.capitalize(), line.capitalize(), line][rng.integers(6)]


def render(text: str, font: ImageFont.FreeTypeFont, tracking: float, is_column: bool) -> Pixels:
    size = SPRITE_SIZE
    length = int(len(text) * size * 1.7) + 2 * size
    canvas = Image.new("L", (3 * size, length) if is_column else (length, 3 * size))
    pen, at = ImageDraw.Draw(canvas), float(size)
    for piece in text if tracking or is_column else [text]:
        pen.text((size, at) if is_column else (at, size // 2), piece, 255, font)
        at += (size if is_column else font.getlength(piece)) + tracking * size
    return np.array(canvas.crop(canvas.getbbox() or (0, 0, 1, 1)))
