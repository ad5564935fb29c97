"""The skeleton of the component methods: candidate regions, a character filter, grouping, and a check of each line."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from stream_text import models
from stream_text.detectors.settings import ComponentSettings
from stream_text.grouping.evidence import followed, line_features
from stream_text.grouping.ink import Ink
from stream_text.grouping.lines import Line, distinct, group_lines
from stream_text.grouping.words import join_words, line_numbers
from stream_text.imaging import quads
from stream_text.imaging.arrays import Flags, Floats, Ints, Pixels
from stream_text.imaging.scaling import fitted
from stream_text.imaging.stages import outlined, show
from stream_text.learning.boosting import BoostedTrees
from stream_text.regions.characters import CharacterFinder, Characters, Layer
from stream_text.types import Candidates, Detection, Detections, Frame, Strokes

SMALL_PICTURE, MOST_ZOOM = 640 * 480, 2
MOST_CHARACTERS, MOST_LINES, MOST_LONE = 2000, 200, 8  # they bound the cost of noise and of patterns
LONE_SCORE = 0.85
MOST_OVERLAP = 0.4

Judge = Callable[[Floats, Floats], float]
"""The chance that a line is text, from its quad and its features."""


class Sheet(NamedTuple):
    """A plane in which text is dark, and the characters found in it."""

    plane: Pixels
    characters: Characters

    def ink_along(self, quad: Floats) -> Ink | None:
        own = self.characters
        return followed(self.plane, quad, own.outlines, own.thresholds, own.scores)


class Polarities(NamedTuple):
    dark: list[Layer]
    light: list[Layer]


def factors(larger: tuple[int, ...], smaller: tuple[int, ...]) -> Floats:
    """From the (x, y) of a plane of one shape to those of another."""
    return np.array([larger[1] / smaller[1], larger[0] / smaller[0]], np.float32)


class ComponentDetector(ABC):
    route: str

    def __init__(self, settings: ComponentSettings, folder: Path | None = None) -> None:
        self._common = settings
        self._finder = CharacterFinder(settings.regions, folder)
        self._line_trees = models.load(BoostedTrees, models.LINE_JUDGE, folder)

    @abstractmethod
    def sheets(self, frame: Frame) -> Iterable[Sheet]: ...

    def group(self, found: Characters) -> list[Line]:
        """ER's triplets, unless the paper has a grouper. A sure character left over may start a short word."""
        lines = group_lines(found.outlines, found.tones, found.stroke_widths, self._common.lines)
        is_lone = found.scores > LONE_SCORE
        for line in lines:
            is_lone[line.members] = False
        lone = np.flatnonzero(is_lone).astype(np.int32)[:MOST_LONE]
        return lines + [
            Line(quad, own) for quad, own in zip(quads.from_boxes(found.boxes[lone]), lone[:, None], strict=True)
        ]

    def detect(self, frame: Frame) -> Detections:
        return self.judged(frame, lambda _, features: float(self._line_trees.probability(features[None])[0]))

    def judged(self, frame: Frame, judge: Judge) -> Detections:
        """The likeliest lines go first, and one that passes takes its place from those that follow."""
        lines: list[Detection] = []
        members: list[Sheet] = []
        for quad, sheet in self._proposals(frame):
            scale = factors(frame.luma.shape, sheet.plane.shape)
            if is_taken(quad * scale, lines) or not (ink := sheet.ink_along(quad)):
                continue
            line = self._line(ink, scale, 0)
            if not is_taken(line.quad, lines):
                score = judge(line.quad, line_features(ink, sheet.characters.scores))
                if score >= self._common.least_line_score:
                    lines.append(line._replace(score=score))
                    members.append(sheet)
        return Detections.of(self._mended(frame, lines, members))

    def _mended(self, frame: Frame, lines: list[Detection], members: list[Sheet]) -> Iterator[Detection]:
        """A glyph that no threshold finds breaks a line in two. Parts from one plane are followed again as one."""
        found = Detections.of(lines)
        numbers = line_numbers(found.quads)
        for parts in (np.flatnonzero(numbers == number) for number in np.unique(numbers)):
            plane, ink = members[parts[0]].plane, None
            scale = factors(frame.luma.shape, plane.shape)
            if len(parts) > 1 and all(members[part].plane is plane for part in parts):
                own = Characters.joined([members[part].characters for part in parts])
                ink = Sheet(plane, own).ink_along(join_words(found.quads[parts])[0] / scale)
            yield from [self._line(ink, scale, float(found.scores[parts].max()))] if ink else found[parts]

    def _line(self, ink: Ink, scale: Floats, score: float) -> Detection:
        return Detection(ink.quad(ink.box) * scale, score, self.route, Strokes(ink.mask, ink.crop.quad * scale))

    def _proposals(self, frame: Frame) -> list[tuple[Floats, Sheet]]:
        sheets, lines = [], []
        for plane, found in self.sheets(frame):
            found = found[np.argsort(-found.scores, kind="stable")[:MOST_CHARACTERS].astype(np.int32)]
            found = found[distinct(found.boxes, found.scores)]
            sheets.append(Sheet(plane, found))
            lines += [(line.quad, Sheet(plane, found[line.members])) for line in self.group(found)]
        evidences = np.array([(own.scores - 0.5).sum() for _, (_, own) in lines])
        best = np.argsort(-evidences, kind="stable")[:MOST_LINES]
        lines = [lines[n] for n in best[evidences[best] >= self._common.least_evidence]]
        show("characters", lambda: drawn(frame.grey, [(plane, found.outlines) for plane, found in sheets]))
        show("proposed lines", lambda: drawn(frame.grey, [(sheet.plane, quad[None]) for quad, sheet in lines]))
        return lines

    def _scaled(self, picture: Pixels) -> Pixels:
        area = min(max(picture.shape[0] * picture.shape[1], SMALL_PICTURE), self._common.pixels)
        return fitted(picture, area, MOST_ZOOM)[0]


class SegmentingDetector(ComponentDetector):
    """A method whose paper gives candidates in a grey picture. It borrows ER's filter, unless it has one."""

    @abstractmethod
    def layers(self, grey: Pixels) -> Polarities: ...

    def characters(self, layer: Layer) -> Characters:
        return self._finder.among(layer)

    def sheets(self, frame: Frame) -> Iterator[Sheet]:
        grey = self._scaled(frame.grey)
        polarities = self.layers(grey)
        show("candidates", lambda: painted(grey, candidates_of([*polarities.dark, *polarities.light], grey.shape)))
        for plane, layers in zip((grey, ~grey), polarities, strict=True):
            used = (layer for layer in layers if len(layer.chosen))
            if found := [self.characters(layer).scaled(factors(grey.shape, layer.plane.shape)) for layer in used]:
                yield Sheet(plane, Characters.joined(found))

    def candidates(self, frame: Frame) -> Candidates:
        dark, light = self.layers(self._scaled(frame.grey))
        return candidates_of(dark + light, frame.luma.shape)


def is_taken(quad: Floats, lines: list[Detection]) -> bool:
    """Summed, since a column of letters from several lines shares little with each."""
    area = quads.area(quad)
    return (
        sum(quads.shared_area(quad, line.quad) / max(min(area, quads.area(line.quad)), 1) for line in lines)
        > MOST_OVERLAP
    )


def boxes_in(layer: Layer, shape: tuple[int, ...]) -> Ints:
    """The boxes of a layer's candidates in a picture of another size, each at least a pixel."""
    boxes: Ints = np.round(layer.regions.boxes[layer.chosen] * np.tile(factors(shape, layer.plane.shape), 2)).astype(
        np.int32
    )
    boxes[:, :2] = np.minimum(boxes[:, :2], np.array(shape[::-1]) - 1)
    boxes[:, 2:] = np.maximum(boxes[:, 2:], boxes[:, :2] + 1)
    return boxes


def candidates_of(layers: Sequence[Layer], shape: tuple[int, ...]) -> Candidates:
    boxes = np.concatenate([np.empty((0, 4), np.int32), *(boxes_in(layer, shape) for layer in layers)])
    starts = np.cumsum([0, *(len(layer.chosen) for layer in layers)])

    def mask(index: int) -> Flags:
        number = int(np.searchsorted(starts, index, "right")) - 1
        pixels = layers[number].regions.mask(layers[number].chosen[index - starts[number]]) * np.uint8(255)
        return np.asarray(cv2.resize(pixels, (boxes[index, 2:] - boxes[index, :2]).tolist())) > 127

    return Candidates(boxes, mask)


def painted(grey: Pixels, candidates: Candidates) -> Pixels:
    """Each candidate in a colour of its own, the small over the large, on the dimmed picture."""
    picture, boxes = np.dstack([grey // 4] * 3), candidates.boxes
    colours = np.random.default_rng(0).integers(80, 256, (len(boxes), 3))
    for index in np.argsort(-(boxes[:, 2:] - boxes[:, :2]).prod(1)).tolist():
        left, top, right, bottom = boxes[index]
        picture[top:bottom, left:right][candidates.mask(index)] = colours[index]
    return picture


def drawn(grey: Pixels, shapes: Sequence[tuple[Pixels, Floats]]) -> Pixels:
    """Polygons, each set in the pixels of its own plane, on the picture."""
    scaled = [polygons * factors(grey.shape, plane.shape) for plane, polygons in shapes]
    return outlined(grey, np.concatenate(scaled)) if scaled else grey
