"""A line of one frame, cut out for a recogniser."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from stream_text.imaging import quads
from stream_text.imaging.arrays import Floats, Pixels
from stream_text.imaging.colour import to_grey
from stream_text.imaging.labelling import spans
from stream_text.imaging.ridges import inkiness, lit
from stream_text.imaging.scaling import LONGEST_CROP, sample
from stream_text.reading import marks
from stream_text.reading.readings import Glyph, Reading
from stream_text.reading.recogniser import Recogniser
from stream_text.types import Frame

MARGIN_ALONG = 0.9  # line heights: the detectors often leave out a leading dash or trailing dots
# The recogniser's time goes by its columns, and capitals and figures read as well with this many to a stroke.
STROKE_PITCH, MOST_SQUEEZE = 13, 0.55


class View(NamedTuple):
    """A line in one frame."""

    frame: Frame
    quad: Floats
    is_light: bool


class Strip:
    """A view cut out level, in grey or in colour."""

    def __init__(self, pixels: Pixels, margin: int, is_light: bool, scale: float) -> None:
        self.pixels, self._margin, self._is_light, self._scale = pixels, margin, is_light, scale
        height, width = pixels.shape[:2]
        self.ink = inkiness(
            lit(pixels if pixels.ndim == 2 else to_grey(pixels), is_light), height, (margin, 0, width - margin, height)
        )[0]

    @classmethod
    def of(cls, view: View, picture: Pixels, height: int) -> "Strip":
        length = max(float(quads.widths(view.quad)), 1)
        columns = min(max(round(length * height / max(float(quads.heights(view.quad)), 1)), 1), 2 * LONGEST_CROP)
        margin, scale = round(MARGIN_ALONG * height), length / columns
        pixels = sample(picture, quads.grown(view.quad, margin * scale, 0), (columns + 2 * margin, height))
        return cls(pixels, margin, view.is_light, scale)

    @cached_property
    def wanted(self) -> slice:
        """The columns that are worth the recogniser's time: a margin counts only as far as it has ink."""
        inked, rim = np.flatnonzero((self.ink > 0.5).any(0)), len(self.pixels) // 5
        start, end = inked.min(initial=self._margin), inked.max(initial=self.ink.shape[1] - self._margin)
        return slice(max(int(start) - rim, 0), int(end) + rim)

    @property
    def squeeze(self) -> float:
        height = len(self.pixels)
        ink = self.ink[height * 3 // 10 : height * 7 // 10 : 3, self._margin : -self._margin] > 0.5
        strokes = float((ink[:, 1:] & ~ink[:, :-1]).sum(1).mean())
        return min(max(STROKE_PITCH * strokes / ink.shape[1], MOST_SQUEEZE), 1) if strokes > 2 else 1

    def bare(self) -> Pixels:
        """The ink alone, black on white: no outline, and no background."""
        return np.repeat((255 - 255 * (2 * self.ink - 0.7).clip(0, 1)).astype(np.uint8)[..., None], 3, 2)

    def upside_down(self) -> "Strip":
        return Strip(np.ascontiguousarray(self.pixels[::-1, ::-1]), self._margin, self._is_light, self._scale)

    def unstacked(self) -> "Strip":
        """Letters that stood one under another, each turned upright."""
        starts, ends = spans((self.ink > 0.5).any(0))
        bare, height = self.bare(), len(self.pixels)
        letters = [
            cv2.resize(np.rot90(bare[:, max(start - 3, 0) : end + 3], -1), (height * 3 // 4, height))
            for start, end in zip(starts, ends, strict=True)
            if end - start > 0.3 * height and end > self._margin and start < bare.shape[1] - self._margin
        ]
        paper = np.full((height, self._margin, 3), 255, np.uint8)
        return Strip(np.hstack([paper, *letters, paper]), self._margin, False, self._scale) if letters else self

    def read(self, recognise: Recogniser, stretch: float = 1, is_bare: bool = False) -> Reading:
        return self.placed(recognise((self.bare() if is_bare else self.pixels)[:, self.wanted], stretch))

    def placed(self, reading: Reading) -> Reading:
        """A reading of the wanted columns, checked against the ink, with each glyph placed along the view's quad."""
        start, margin = self.wanted.start, self._margin
        reading = replace(reading, glyphs=tuple(Glyph(char, chance, at + start) for char, chance, at in reading.glyphs))
        reading = marks.checked(reading, self.ink > 0.55, margin, self.ink.shape[1] - margin)
        glyphs = (Glyph(char, chance, (at - margin) * self._scale) for char, chance, at in reading.glyphs)
        return replace(reading, glyphs=tuple(glyphs))

    def column(self, place: float) -> float:
        """Among the wanted columns, of a place along the view's quad."""
        return float(place / self._scale + self._margin - self.wanted.start)

    def place(self, column: float) -> float:
        return float((column + self.wanted.start - self._margin) * self._scale)
