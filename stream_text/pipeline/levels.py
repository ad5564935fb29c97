"""From lines and their readings to the boxes that the caller asked for."""

from collections.abc import Iterable, Iterator

import numpy as np

from stream_text.choices import Level
from stream_text.grouping.glyphs import part_quads
from stream_text.imaging import quads
from stream_text.imaging.arrays import Floats
from stream_text.reading.readings import Reading, spelt
from stream_text.types import Detection, Detections, Frame


def boxes_of(frame: Frame, lines: Iterable[tuple[Detection, Reading]], level: Level) -> Detections:
    """Top to bottom, and within the picture."""
    top_down = sorted(lines, key=lambda line: float(line[0].quad[::2, 1].sum()))
    boxes = (box for line, reading in top_down for box in parts(line, reading, level))
    return Detections.of(boxes).clipped(frame.width, frame.height)


def parts(line: Detection, reading: Reading, level: Level) -> Iterator[Detection]:
    """A line without strokes stays whole."""
    if level == "line" or line.strokes is None:
        yield line._replace(text=reading.text if reading.is_legible else None)
        return
    along = quads.axes(float(quads.angles(line.quad)))[0]
    spaces = [
        line.quad[0] + (glyph.place + reading.shift) * along
        for glyph in reading.glyphs
        if glyph.char == " " and reading.is_legible
    ]
    found = part_quads(line.strokes, level, spaces)
    texts = shares(reading, found, line.quad, level) if reading.is_legible else [""] * len(found)
    for quad, text in zip(found, texts, strict=True):
        yield Detection(quad, line.score, line.route, None, line.track, text or None)


def shares(reading: Reading, found: Floats, line: Floats, level: Level) -> list[str]:
    """The text of each part: in order if the counts agree, and otherwise by where the reader placed each glyph."""
    inked = [glyph for glyph in reading.glyphs if not glyph.char.isspace()]
    if level == "char" and len(inked) == len(found):
        return [glyph.char for glyph in inked]
    starts, ends = ((found[:, :2] - line[0]) @ quads.axes(float(quads.angles(line)))[0]).T
    places, texts = np.array([[glyph.place + reading.shift] for glyph in reading.glyphs]), [""] * len(found)
    for glyph, owner in zip(reading.glyphs, np.maximum(starts - places, places - ends).argmin(1).tolist(), strict=True):
        texts[owner] += glyph.char
    return [spelt(text) for text in texts]
