"""Reading a line: from its best picture, and from others and in other ways only while unsure."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from stream_text.choices import Script
from stream_text.imaging import quads
from stream_text.imaging.arrays import Floats, Pixels
from stream_text.imaging.colour import to_grey
from stream_text.imaging.labelling import spans
from stream_text.imaging.ridges import inkiness, lit
from stream_text.imaging.scaling import LONGEST_CROP, fitted, sample
from stream_text.reading import marks, recogniser
from stream_text.reading.readings import Reading, vote
from stream_text.reading.recogniser import Recogniser
from stream_text.tracks import Picture
from stream_text.types import Frame

MARGIN_ALONG = 0.9  # line heights: the detectors often leave out a leading dash or trailing dots
# Narrow glyphs such as "ll" and "..." run together unless the line is drawn out.
STRETCH = 1.35
# The recogniser's time goes by its columns, and capitals and figures read as well with this many to a stroke.
STROKE_PITCH, MOST_SQUEEZE = 13, 0.55
SHORT_TEXT = 2
# How often an unsure line is read: a caption; and moving text, which is plentiful and soon looks different.
THOROUGH, BRIEF = 4, 1
PICTURE_HEIGHT, THUMBNAIL_PIXELS = 40, 320 * 180


class View(NamedTuple):
    """A line in one frame."""

    frame: Frame
    quad: Floats
    is_light: bool


class Read(NamedTuple):
    readings: list[Reading]
    """To vote on."""
    picture: Picture | None


def picture_of(view: View, rgb: Pixels) -> Picture:
    def jpeg(pixels: Pixels) -> bytes:
        return cv2.imencode(".jpg", pixels[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 75])[1].tobytes()

    return Picture(jpeg(Strip.of(view, rgb, PICTURE_HEIGHT).rgb), jpeg(fitted(rgb, THUMBNAIL_PIXELS)[0]))


class Strip:
    """A view cut out level, in colour."""

    def __init__(self, rgb: Pixels, margin: int, is_light: bool, scale: float) -> None:
        self.rgb, self._margin, self._is_light, self._scale = rgb, margin, is_light, scale
        height, width = rgb.shape[:2]
        self.ink = inkiness(lit(to_grey(rgb), is_light), height, (margin, 0, width - margin, height))[0]

    @classmethod
    def of(cls, view: View, rgb: Pixels, height: int) -> "Strip":
        length = max(float(quads.widths(view.quad)), 1)
        columns = min(max(round(length * height / max(float(quads.heights(view.quad)), 1)), 1), 2 * LONGEST_CROP)
        margin, scale = round(MARGIN_ALONG * height), length / columns
        picture = sample(rgb, quads.grown(view.quad, margin * scale, 0), (columns + 2 * margin, height))
        return cls(picture, margin, view.is_light, scale)

    @cached_property
    def wanted(self) -> slice:
        """The columns that are worth the recogniser's time: a margin counts only as far as it has ink."""
        inked, rim = np.flatnonzero((self.ink > 0.5).any(0)), len(self.rgb) // 5
        start, end = inked.min(initial=self._margin), inked.max(initial=self.ink.shape[1] - self._margin)
        return slice(max(int(start) - rim, 0), int(end) + rim)

    @property
    def squeeze(self) -> float:
        height = len(self.rgb)
        ink = self.ink[height * 3 // 10 : height * 7 // 10 : 3, self._margin : -self._margin] > 0.5
        strokes = float((ink[:, 1:] & ~ink[:, :-1]).sum(1).mean())
        return min(max(STROKE_PITCH * strokes / ink.shape[1], MOST_SQUEEZE), 1) if strokes > 2 else 1

    def bare(self) -> Pixels:
        """The ink alone, black on white: no outline, and no background."""
        return np.repeat((255 - 255 * (2 * self.ink - 0.7).clip(0, 1)).astype(np.uint8)[..., None], 3, 2)

    def upside_down(self) -> "Strip":
        return Strip(np.ascontiguousarray(self.rgb[::-1, ::-1]), self._margin, self._is_light, self._scale)

    def unstacked(self) -> "Strip":
        """Letters that stood one under another, each turned upright."""
        starts, ends = spans((self.ink > 0.5).any(0))
        bare, height = self.bare(), len(self.rgb)
        letters = [
            cv2.resize(np.rot90(bare[:, max(start - 3, 0) : end + 3], -1), (height * 3 // 4, height))
            for start, end in zip(starts, ends, strict=True)
            if end - start > 0.3 * height and end > self._margin and start < bare.shape[1] - self._margin
        ]
        paper = np.full((height, self._margin, 3), 255, np.uint8)
        return Strip(np.hstack([paper, *letters, paper]), self._margin, False, self._scale) if letters else self

    def read(self, recognise: Recogniser, stretch: float = 1, is_bare: bool = False) -> Reading:
        """Checked against the ink, and with each glyph placed along the view's quad."""
        reading = recognise((self.bare() if is_bare else self.rgb)[:, self.wanted], stretch)
        reading = replace(reading, glyphs=tuple(g._replace(place=g.place + self.wanted.start) for g in reading.glyphs))
        reading = marks.checked(reading, self.ink > 0.55, self._margin, self.ink.shape[1] - self._margin)
        glyphs = (glyph._replace(place=(glyph.place - self._margin) * self._scale) for glyph in reading.glyphs)
        return replace(reading, glyphs=tuple(glyphs))


class LineReader(ABC):
    """Keeps no state between lines, so any number of threads may call it."""

    def read(self, views: Sequence[View], attempts: int, with_picture: bool = False, rgb: Pixels | None = None) -> Read:
        """`rgb` is the first view's frame in colour, if the caller has it."""
        return next(read for read, is_last in self.steps(views, attempts, with_picture, rgb) if is_last)

    def steps(
        self,
        views: Sequence[View],
        attempts: int,
        with_picture: bool = False,
        rgb: Pixels | None = None,
        is_hasty: bool = False,
    ) -> Iterator[tuple[Read, bool]]:
        """What has been read after each attempt, and whether that is all."""
        rgb = views[0].frame.rgb() if rgb is None else rgb
        readings: list[Reading] = []
        is_long = quads.widths(views[0].quad) > 2.5 * quads.heights(views[0].quad)
        for reading in self._attempts(views, rgb):
            readings.append(reading)
            best, agreeing = vote(readings), sum(other.text == reading.text for other in readings)
            has_context = len(best.text) > SHORT_TEXT or len(readings) > 1
            is_hopeless = (is_long or len(readings) > 1) and all(other.is_hopeless for other in readings)
            is_settled = (
                (best.is_sure and has_context) or ((agreeing > 1 or is_hasty) and reading.is_legible) or is_hopeless
            )
            if is_settled or len(readings) == attempts:
                break
            yield Read(readings, None), False
        yield Read(readings, picture_of(views[0], rgb) if with_picture else None), True

    @abstractmethod
    def _attempts(self, views: Sequence[View], rgb: Pixels) -> Iterator[Reading]:
        """Readings of the line, made one at a time, the most promising first."""


class Reader(LineReader):
    """Reads with PP-OCR's recogniser."""

    def __init__(self, model: str | None = None, script: Script | None = None) -> None:
        if script and not model:
            from stream_text.reading.download import model_for

            model = str(model_for(script))
        self._recognise = recogniser.load(Path(model) if model else recogniser.bundled_model())

    def _attempts(self, views: Sequence[View], rgb: Pixels) -> Iterator[Reading]:
        for number, view in enumerate(views):
            strip = Strip.of(view, view.frame.rgb() if number else rgb, self._recognise.height)
            reading = strip.read(self._recognise, STRETCH if number else 1 if view.frame.is_still else strip.squeeze)
            if abs(quads.angles(view.quad)) > math.pi / 4 and not reading.is_sure:
                strip, reading = self._right_way_up(strip, reading)
            yield reading
            if not number:
                is_short = len(reading.text) <= SHORT_TEXT
                yield strip.read(self._recognise, STRETCH, is_bare=is_short)
                yield strip.read(self._recognise, STRETCH, is_bare=not is_short)

    def _right_way_up(self, strip: Strip, reading: Reading) -> tuple[Strip, Reading]:
        """A steep line may run downwards or upwards, or be a stack of upright letters."""
        others = [(other, other.read(self._recognise)) for other in (strip.upside_down(), strip.unstacked())]
        return max([(strip, reading), *others], key=lambda way: way[1].confidence)
