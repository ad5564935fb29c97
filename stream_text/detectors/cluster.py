"""Text as rows of outlines: difference edges and two passes of clustering (Umayahara 3)."""

import numpy as np

from stream_text.detectors.settings import ClusterSettings
from stream_text.grouping.clusters import Rules, in_characters, in_rows, merged, words_of
from stream_text.grouping.ink import ink_in_line
from stream_text.grouping.words import join_words
from stream_text.imaging import quads
from stream_text.imaging.arrays import Floats, Ints, Pixels
from stream_text.imaging.colour import to_grey
from stream_text.imaging.scaling import crop_line, fitted
from stream_text.imaging.stages import outlined, show
from stream_text.imaging.tones import two_tones
from stream_text.regions.differences import difference_edges, outlines
from stream_text.types import Detection, Detections, Frame

LINE_HEIGHT = 28
SMALLEST_PART = 4
FEWEST_STROKES = 7  # of a line such as 三二三, in which no mark is as tall as a glyph
MOST_ROWS = 400  # the longest; it bounds the time that noise takes
INK, GROUND = np.s_[:, :3], np.s_[:, 3:]


class ClusterDetector:
    route = "cluster"

    def __init__(self, settings: ClusterSettings) -> None:
        self._settings = settings

    def detect(self, frame: Frame) -> Detections:
        settings = self._settings
        rgb, factors = fitted(frame.rgb(), settings.pixels, settings.most_zoom)
        height, width = rgb.shape[:2]
        rules = Rules(
            (width / settings.cells, height / settings.cells), settings.colour_distance, settings.misalignment
        )
        boxes, colours = self._characters(rgb, rules)
        labels = in_rows(boxes, colours[INK], rules)
        rows, colours, _ = merged(boxes, colours, labels)
        show("second pass", lambda: outlined(rgb, quads.from_boxes(rows[np.bincount(labels) > 1])))

        widths, heights = (rows[:, 2:] - rows[:, :2]).T
        likely = np.flatnonzero((heights >= settings.least_height) & (widths >= settings.least_ratio * heights))
        words = {row: self._words(boxes[labels == row]) for row in likely[np.argsort(-widths[likely])][:MOST_ROWS]}
        show("words", lambda: outlined(rgb, quads.from_boxes([word for row in words.values() for word in row])))

        is_dark, lines = colours[INK].sum(1) < colours[GROUND].sum(1), []
        for polarity in True, False:
            chosen = [row for row in words if len(words[row]) and is_dark[row] == polarity]
            lines += self._lines(frame.grey, quads.from_boxes(rows[chosen]) * factors, polarity)
        found = Detections.of(lines)
        return found[quads.without_overlaps(found.quads, quads.widths(found.quads) * found.scores, most=0.5)]

    def _characters(self, rgb: Pixels, rules: Rules) -> tuple[Ints, Floats]:
        """The paper's D and E: outlines that have a neighbour in a row, and characters put together from the rest."""
        grey = to_grey(rgb)
        edges = difference_edges(grey, self._settings.edge_threshold)
        show("difference edges", edges.copy)
        boxes, colours = outlines(edges, grey, rgb, SMALLEST_PART)
        show("labelled outlines", lambda: outlined(rgb, quads.from_boxes(boxes)))
        labels = in_rows(boxes, colours[INK], rules)
        is_part = np.bincount(labels)[labels] < self._settings.least_characters
        parts, part_colours = boxes[is_part], colours[is_part]
        built, built_colours, counts = merged(parts, part_colours, in_characters(parts, part_colours[INK], rules))
        boxes, colours = np.vstack([boxes, built[counts > 1]]), np.vstack([colours, built_colours[counts > 1]])
        show("first pass", lambda: outlined(rgb, quads.from_boxes(boxes)))
        return boxes, colours

    def _words(self, characters: Ints) -> Ints:
        """Those of a row that meet conditions 3.4 to 3.6."""
        settings = self._settings
        words, counts = words_of(characters)
        widths, heights = (words[:, 2:] - words[:, :2]).T
        is_shaped = (settings.least_ratio * heights <= widths) & (widths <= settings.most_ratio * heights)
        kept: Ints = words[is_shaped & (heights >= settings.least_height) & (counts >= settings.least_characters)]
        return kept

    def _lines(self, grey: Pixels, rows: Floats, is_dark: bool) -> list[Detection]:
        """One missed character breaks a row, so those that hold up are joined."""
        pieces = quads.as_quads([row for row in rows if self._line(grey, row, is_dark)])
        return [line for quad in join_words(pieces) if (line := self._line(grey, quad, is_dark))]

    def _line(self, grey: Pixels, quad: Floats, is_dark: bool) -> Detection | None:
        """The paper ends with boxes. Tracking needs strokes, and a box that has none is no text."""
        settings, crop = self._settings, crop_line(grey, quad, LINE_HEIGHT)
        left, top, right, bottom = crop.band
        threshold, separation = two_tones(crop.grey[top:bottom, left:right])
        if separation < settings.least_separation:
            return None
        ink = ink_in_line(crop, (crop.grey <= threshold) == is_dark)
        if (
            not ink
            or ink.coverage < settings.least_coverage
            or (ink.glyph_count < 2 and len(ink.marks) < FEWEST_STROKES)
        ):
            return None
        return Detection(ink.quad(ink.box), ink.coverage, self.route, ink.strokes)
