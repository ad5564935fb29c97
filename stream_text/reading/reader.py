"""Reading a line: from its best picture, and from others and in other ways only while unsure."""

import math
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2

from stream_text.choices import Script
from stream_text.imaging import quads
from stream_text.imaging.arrays import Pixels
from stream_text.imaging.scaling import fitted
from stream_text.reading import recogniser
from stream_text.reading.mending import doubtful_parts, mended, part_of
from stream_text.reading.quick_reader import NO_GLANCE, Glance, QuickReader
from stream_text.reading.readings import Reading, vote
from stream_text.reading.recogniser import Recogniser
from stream_text.reading.strips import Strip, View
from stream_text.tracks import Picture
from stream_text.types import Frame

# Narrow glyphs such as "ll" and "..." run together unless the line is drawn out.
STRETCH = 1.35
SHORT_TEXT = 2
# How often an unsure line is read: a caption; and moving text, which is plentiful and soon looks different.
THOROUGH, BRIEF = 4, 1
PART_ATTEMPTS = 2
LONG_LINE, COSTLY_LINE = 2.5, 30  # line heights
PICTURE_HEIGHT, THUMBNAIL_PIXELS = 40, 320 * 180


class Read(NamedTuple):
    readings: list[Reading]
    """To vote on."""
    picture: Picture | None


def picture_of(view: View) -> Picture:
    rgb = view.frame.rgb()

    def jpeg(pixels: Pixels) -> bytes:
        return cv2.imencode(".jpg", pixels[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 75])[1].tobytes()

    return Picture(jpeg(Strip.of(view, rgb, PICTURE_HEIGHT).pixels), jpeg(fitted(rgb, THUMBNAIL_PIXELS)[0]))


def with_colour_kept(frame: Frame) -> Frame:
    """For those who ask for its colours again and again, and do not write to them."""
    return replace(frame, rgb=cache(frame.rgb))


class LineReader(ABC):
    """Keeps no state between lines, so any number of threads may call it."""

    def read(self, views: Sequence[View], attempts: int) -> Read:
        return next(read for read, is_last in self.steps(views, attempts) if is_last)

    def steps(
        self, views: Sequence[View], attempts: int, with_picture: bool = False, is_hasty: bool = False
    ) -> Iterator[tuple[Read, bool]]:
        """What has been read after each attempt, and whether that is all."""
        views = [view._replace(frame=with_colour_kept(view.frame)) for view in views]
        glance = self._glance(views)
        if plain := glance.reading if glance.is_enough else self._mended(views[0], glance, attempts, is_hasty):
            yield Read([plain], picture_of(views[0]) if with_picture else None), True
            return
        for readings, is_last in self._tries(views, attempts, glance.reading.text, is_hasty):
            yield Read(readings, picture_of(views[0]) if with_picture and is_last else None), is_last

    def _mended(self, view: View, glance: Glance, attempts: int, is_hasty: bool) -> Reading | None:
        reading = replace(glance.reading, doubt=0)
        parts = doubtful_parts(view, reading, glance.doubted)
        for part in parts:
            *_, (readings, _) = self._tries([part_of(view, part)], min(attempts, PART_ATTEMPTS), "", is_hasty)
            if not (better := vote(readings)).is_legible or not (whole := mended(view, reading, part, better)):
                return None
            reading = whole
        return reading if parts and reading.is_legible else None

    def _tries(
        self, views: Sequence[View], attempts: int, glanced: str, is_hasty: bool
    ) -> Iterator[tuple[list[Reading], bool]]:
        """The readings after each attempt, and whether they settle it."""
        readings: list[Reading] = []
        length = float(quads.widths(views[0].quad)) / max(float(quads.heights(views[0].quad)), 1)
        for reading in self._attempts(views):
            readings.append(reading)
            best, agreeing = vote(readings), [glanced, *(other.text for other in readings)].count(reading.text)
            has_context = len(best.text) > SHORT_TEXT or len(readings) > 1
            is_hopeless = (length > LONG_LINE or len(readings) > 1) and all(other.is_hopeless for other in readings)
            will_do = reading.is_legible and (agreeing > 1 or is_hasty or length > COSTLY_LINE)
            if (best.is_sure and has_context) or will_do or is_hopeless or len(readings) == attempts:
                break
            yield readings, False
        yield readings, True

    def _glance(self, views: Sequence[View]) -> Glance:
        return NO_GLANCE

    @abstractmethod
    def _attempts(self, views: Sequence[View]) -> Iterator[Reading]:
        """Readings of the line, made one at a time, the most promising first."""


class Reader(LineReader):
    """Reads with PP-OCR's recogniser what the quick reader is not sure of. A model that is named reads everything."""

    def __init__(self, model: str | None = None, script: Script | None = None, folder: Path | None = None) -> None:
        if script and not model:
            from stream_text.reading.download import model_for

            model = str(model_for(script))
        self._path = Path(model) if model else recogniser.bundled_model()
        self._quick = None if model else QuickReader(folder)
        self._loading = threading.Lock()
        if model:
            recogniser.load(self._path)  # a bad one fails before any work

    @property
    def _recognise(self) -> Recogniser:
        with self._loading:
            return recogniser.load(self._path)

    def _glance(self, views: Sequence[View]) -> Glance:
        return self._quick(views) if self._quick else NO_GLANCE

    def _attempts(self, views: Sequence[View]) -> Iterator[Reading]:
        for number, view in enumerate(views):
            strip = Strip.of(view, view.frame.rgb(), self._recognise.height)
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
