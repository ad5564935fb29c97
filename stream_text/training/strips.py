"""Training pictures for the quick reader: a line cut out level as the reader will meet it, with its letters."""

from pathlib import Path
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from stream_text.imaging import quads
from stream_text.imaging.arrays import Floats, Pixels
from stream_text.imaging.scaling import resized, sample
from stream_text.labels import read_rows
from stream_text.reading.polarity import is_light_on_dark
from stream_text.reading.quick_reader import HEIGHT
from stream_text.training.corpus import Corpus
from stream_text.training.fonts import LATIN, Typesetter
from stream_text.training.lettering import ALPHABET, FONT_SIZE, Letter, made_up_words, set_line
from stream_text.training.synthetic import decoy, degrade
from stream_text.types import Detection
from stream_text.video.decoding import still_image
from stream_text.video.sources import Source

LEAST_SHOWN = 0.7  # of a glyph that the strip's end cuts


class Example(NamedTuple):
    grey: Pixels
    letters: list[Letter]


def labelled_words(data: Path) -> list[tuple[Pixels, str]]:
    """The level words of the train splits' images, light on dark, with a margin."""
    words = []
    for truth in sorted(data.glob("*/truth.jsonl")):
        for row in read_rows(truth):
            boxes = [b for b in row.boxes if b.text and not b.ignore and set(str(b.text)) <= set(ALPHABET)]
            if row.split != "train" or row.frame or not boxes:
                continue
            frame = still_image(Source(str(truth.parent / "images" / row.source)))
            for box in boxes:
                quad = quads.as_quads(box.quad)[0]
                width, height = float(quads.widths(quad)), float(quads.heights(quad))
                if height >= 8 and 0.25 < width / height / len(str(box.text)) < 1.5:
                    size = round(48 * (width / height + 0.2) / 1.4), 48
                    grey = sample(frame.grey, quads.grown(quad, 0.1 * height, 0.2 * height), size)
                    words.append((grey if is_light_on_dark(frame, Detection(quad, 1, "")) else ~grey, str(box.text)))
    return words


class StripMaker:
    def __init__(self, corpus: Corpus, typesetter: Typesetter, words: list[tuple[Pixels, str]]) -> None:
        self._pictures, self._typesetter, self._words = corpus.photographs + corpus.footage, typesetter, words

    def any(self, width: int, rng: np.random.Generator, dice: Random) -> Example:
        """`dice` makes the single draws, which numpy is slow at."""
        kind = dice.random()
        if kind < 0.04:
            ink = resized(decoy(rng).ink, width, HEIGHT) * (dice.random() < 0.4)
            example = Example(self._painted(ink, dice), [])
        elif kind < 0.09 and self._words:
            example = self._labelled(width, dice)
        else:
            script = self._typesetter.script(rng) if kind < 0.24 else LATIN
            length = dice.randint(1, width // 12) if dice.random() < 0.35 else width // 11
            text = made_up_words(length, dice) if script is LATIN else "".join(dice.choices(script.letters, k=length))
            ink, letters = framed(*set_line(text, self._typesetter.font(script, rng), dice), width, dice)
            example = Example(self._painted(ink, dice), letters)
        grey = example.grey
        if dice.random() < 0.4:  # small text, enlarged
            scale = dice.uniform(0.4, 0.9)
            small = degrade(resized(grey, width * scale, HEIGHT * scale), rng, inverted=0.08)
            return example._replace(grey=np.asarray(cv2.resize(small, (width, HEIGHT), None, 0, 0, cv2.INTER_CUBIC)))
        return example._replace(grey=degrade(grey, rng, inverted=0.08))

    def _labelled(self, width: int, dice: Random) -> Example:
        grey, text = dice.choice(self._words)
        grey = grey[dice.randint(0, 7) : 48 - dice.randint(0, 7)]
        length = min(round(grey.shape[1] * HEIGHT / len(grey) * dice.uniform(0.85, 1.2)), width)
        if length < 9 * len(text):
            return self._labelled(width, dice) if dice.random() < 0.9 else Example(self._ground(width, dice), [])
        left = dice.randint(0, min(width - length, HEIGHT))
        padded = cv2.copyMakeBorder(
            resized(grey, length, HEIGHT), 0, 0, left, width - length - left, cv2.BORDER_REPLICATE
        )
        return Example(np.asarray(padded, np.uint8), [Letter(char, 0, width) for char in text])

    def _ground(self, width: int, dice: Random) -> Pixels:
        picture = dice.choice(self._pictures)
        scale = min(dice.uniform(0.3, 1.6), picture.shape[1] / width, len(picture) / HEIGHT)
        wide, tall = max(int(width * scale), 1), max(int(HEIGHT * scale), 1)
        patch = picture[dice.randint(0, len(picture) - tall) :, dice.randint(0, picture.shape[1] - wide) :]
        return np.asarray(cv2.resize(patch[:tall, :wide], (width, HEIGHT)), np.uint8)

    def _painted(self, ink: Pixels, dice: Random) -> Pixels:
        """Light text: outlined or shadowed on any ground, or bare on a plate or a darker ground."""
        fill, ground = ink * np.float32(1 / 255), self._ground(ink.shape[1], dice).astype(np.float32)
        style = dice.random()
        if style < 0.25:
            rim = np.minimum(cv2.GaussianBlur(fill, (0, 0), dice.uniform(0.6, 1.8)) * dice.uniform(3, 9), 1)
            ground += rim * (dice.uniform(0, 60) - ground)
        elif style < 0.35:
            shadow = cv2.GaussianBlur(
                np.roll(fill, dice.choices(range(1, 4), k=2), (0, 1)), (0, 0), dice.uniform(0.3, 2)
            )
            ground *= dice.uniform(0.5, 0.9) * (1 - shadow * dice.uniform(0.5, 1))
        else:
            dimmed = ground * (dice.uniform(0.2, 0.7) if style < 0.55 else dice.uniform(0, 0.12)) + dice.uniform(0, 40)
            if style > 0.75:  # the plate's edges are in view
                plate = np.s_[dice.randint(0, 3) : HEIGHT - dice.randint(0, 3), dice.randint(0, 3) :]
                dimmed, ground[plate] = ground, dimmed[plate]
            ground = dimmed
        tone = dice.uniform(190, 255) if style < 0.55 else dice.uniform(110, 255)
        picture: Floats = ground + fill * (dice.uniform(0.55, 1) if dice.random() < 0.1 else 1) * (tone - ground)
        return picture.astype(np.uint8)


def framed(page: Pixels, letters: list[Letter], width: int, dice: Random) -> tuple[Pixels, list[Letter]]:
    """The line in a box as loose or tight as a detector's, and those of its letters that are in view."""
    left, top, length, height = cv2.boundingRect(page)
    if height < 0.3 * FONT_SIZE or (len(letters) > 8 and dice.random() < 0.25):  # the rest of the line is taller
        bottom = max(top + height, round(2.21 * FONT_SIZE))
        top = min(top, round(1.27 * FONT_SIZE))
        height = bottom - top
    above, below = (height * max(dice.gauss(0.13, 0.075), -0.04) for _ in range(2))
    down = HEIGHT / (height + above + below)
    across = down * (dice.uniform(0.68, 1.25) if dice.random() < 0.4 else 1)
    start = dice.uniform(0.05, 0.9) * HEIGHT
    if length * across > width and dice.random() < 0.4:
        start = -dice.uniform(0, min(length * across - 0.7 * width, 3 * HEIGHT))
    page = page[max(top - 8, 0) : top + height + 8]
    if (weight := dice.random()) < 0.2:
        page = np.asarray(
            cv2.dilate(page, np.ones((dice.randint(1, 3), 3), np.uint8)) if weight < 0.12 else cv2.blur(page, (3, 3))
        )
    slant, tilt = (dice.gauss(0, spread) if dice.random() < 0.2 else 0 for spread in (0.12, 0.012))
    shift = start - left * across
    placing = np.array([[across, slant * down, shift - slant * HEIGHT / 2], [tilt * across, down, 0]])
    placing[1, 2] = (above - min(top, 8)) * down - tilt * (width / 2 - shift)
    smooth = cv2.blur(page, (2, 2)) if down < 0.7 else page
    ink = np.asarray(cv2.warpAffine(smooth, placing, (width, HEIGHT)), np.uint8)
    if dice.random() < 0.15:  # the lines above and below reach in
        rows, other = dice.randint(1, 3), np.roll(ink, dice.randint(9, 40), 1)
        ink[:rows] |= other[-6 - rows : -6] if dice.random() < 0.5 else 0
        ink[-rows:] |= other[6 : 6 + rows] if dice.random() < 0.5 else 0
    placed = (Letter(label, start * across + shift, end * across + shift) for label, start, end in letters)
    shown = [x for x in placed if min(x.right, width) - max(x.left, 0) > LEAST_SHOWN * (x.right - x.left)]
    return ink, shown[bool(shown) and shown[0].label == " " : len(shown) - (bool(shown) and shown[-1].label == " ")]
