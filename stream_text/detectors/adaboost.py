"""Text as components that look like glyphs in their subbands: Otsu, Canny, boosted trees and rows (Weng 2 and 3)."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from stream_text import models
from stream_text.detectors.components import Polarities, SegmentingDetector, candidates_of
from stream_text.detectors.settings import AdaboostSettings
from stream_text.grouping.lines import Line
from stream_text.grouping.words import line_numbers
from stream_text.imaging import quads
from stream_text.imaging.arrays import Flags, Floats, Ints, Pixels
from stream_text.imaging.scaling import resized
from stream_text.imaging.stages import show
from stream_text.learning.boosting import BoostedTrees
from stream_text.regions import shapes
from stream_text.regions.characters import Characters, Layer
from stream_text.regions.cooccurrence import PATCH, subband_features
from stream_text.regions.edges import Edges, enclosed
from stream_text.texture.haar import detail_subbands
from stream_text.types import Candidates, Frame

LEAST_AREA, MOST_SLENDER = 50, 8
MOST_CANDIDATES = 1500  # of one plane at one threshold
MARGIN = 0.12  # of a component's height: the surroundings that its patch takes in
DETAIL_GAIN = 3  # a detail subband seldom reaches a third of the range


class AdaboostDetector(SegmentingDetector):
    route = "adaboost"

    def __init__(self, settings: AdaboostSettings, folder: Path | None = None) -> None:
        super().__init__(settings, folder)
        self._settings = settings
        self._trees = models.load(BoostedTrees, models.WENG_COMPONENTS, folder)

    def layers(self, grey: Pixels) -> Polarities:
        found = Polarities([], [])
        for threshold in otsu_thresholds(grey, self._settings.splits):
            binary = (grey > threshold) * np.uint8(255)
            edges = Edges.of(np.asarray(cv2.Canny(binary, 100, 200)) > 0)
            edges = edges[passes_table(edges, self._settings.least_height)]
            show("binary", binary.copy)
            show("edges that pass", edges.picture)
            for layers, layer in zip(
                found, enclosed(grey, edges, self._settings.least_height, threshold=threshold), strict=True
            ):
                layers.append(layer._replace(chosen=layer.chosen[:MOST_CANDIDATES]))
        return found

    def characters(self, layer: Layer) -> Characters:
        features, measured = described(layer)
        found = Characters.of(layer, measured, self._trees.probability(features))
        return found[found.scores >= self._settings.least_chance]

    def group(self, found: Characters) -> list[Line]:
        """Level rows; a block with no neighbour is dropped."""
        boxes = found.boxes
        numbers = line_numbers(quads.from_boxes(boxes))
        rows = (np.flatnonzero(numbers == number).astype(np.int32) for number in np.unique(numbers))
        return [Line(quads.enclosing(boxes[row], 0), row) for row in rows if len(row) > 1]

    def candidates(self, frame: Frame) -> Candidates:
        dark, light = self.layers(self._scaled(frame.grey))
        chances = np.concatenate([self._trees.probability(described(layer)[0]) for layer in dark + light])
        return replace(candidates_of(dark + light, frame.luma.shape), accepted=chances >= 0.5)


def otsu_thresholds(tones: Pixels, splits: int) -> list[int]:
    """Otsu's threshold, then that of each class again, `splits` deep."""
    if not splits or not tones.size:
        return []
    middle, flat = int(cv2.threshold(tones, 0, 1, cv2.THRESH_OTSU)[0]), tones.ravel()[::3]
    return [
        *otsu_thresholds(flat[flat <= middle], splits - 1),
        middle,
        *otsu_thresholds(flat[flat > middle], splits - 1),
    ]


def passes_table(edges: Edges, least_height: int) -> Flags:
    """Table 1: not too sparse, large, small, slender, wide or low."""
    (width, height), (rows, columns) = edges.sizes.T, edges.labels.shape
    is_dropped = (height > width) & (edges.lengths < 1.5 * (width + height))
    is_dropped |= (width > columns / 2) | (height > rows / 2) | (width * height < LEAST_AREA)
    is_dropped |= (height > MOST_SLENDER * width) | (width > 2 * height) | (height < least_height)
    passes: Flags = ~is_dropped
    return passes


def patch(plane: Pixels, box: Ints) -> Pixels:
    """The box and a rim around it, at a standard size and contrast."""
    left, top, right, bottom = box.tolist()
    rim = round(2 * MARGIN * (bottom - top))
    cut = cv2.getRectSubPix(
        plane, (right - left + rim, bottom - top + rim), ((left + right - 1) / 2, (top + bottom - 1) / 2)
    )
    small = resized(np.asarray(cut, np.uint8), PATCH, PATCH)
    return np.asarray(cv2.normalize(small, small, 0, 255, cv2.NORM_MINMAX), np.uint8)


def described(layer: Layer) -> tuple[Floats, shapes.Shapes]:
    """For each candidate the paper's 80 features, then ER's ten of its shape, which the standard size hides."""
    plane, regions, chosen, _ = layer
    strip = np.concatenate([np.empty((0, PATCH), np.uint8), *(patch(plane, box) for box in regions.boxes[chosen])])
    low = sum(strip[y::2, x::2].astype(np.float32) for y in (0, 1) for x in (0, 1)) / np.float32(4 * 255)
    subbands = np.concatenate([[low], DETAIL_GAIN * detail_subbands(strip)]).reshape(-1, PATCH // 2, PATCH // 2)
    measured = shapes.measure(regions, chosen, plane)
    outline = shapes.second_stage_features(regions, chosen, regions.features()[chosen], measured)
    return np.hstack([*np.split(subband_features(subbands), 4), outline]), measured
