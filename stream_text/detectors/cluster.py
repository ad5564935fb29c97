"""Text as rows of outlines: difference edges and two passes of clustering (Umayahara 3)."""

import cv2
import numpy as np

from stream_text.detectors.settings import ClusterSettings
from stream_text.grouping.clusters import Rules, in_characters, in_rows, merged, word_starts
from stream_text.grouping.glyphs import joined
from stream_text.grouping.ink import Ink, ink_in_line
from stream_text.grouping.words import join_words
from stream_text.imaging import quads
from stream_text.imaging.colour import to_grey
from stream_text.imaging.scaling import LineCrop, crop_line, fitted
from stream_text.regions.differences import difference_edges, outlines
from stream_text.types import Detection, Detections, Frame

LINE_HEIGHT = 28
SMALLEST_PART = 5


class ClusterDetector:
    route = "cluster"

    def __init__(self, settings: ClusterSettings) -> None:
        self._settings = settings

    def detect(self, frame: Frame) -> Detections:
        settings = self._settings
        rgb, factors = fitted(frame.rgb(), settings.pixels, most_zoom=2)
        rows = self._rows(rgb)
        boxes = quads.from_boxes([box for box, _, _ in rows])
        kept = quads.without_overlaps(boxes, np.array([c * (b[3] - b[1]) for b, c, _ in rows]), most=0.5)
        lines = []
        for quad in join_words(boxes[kept]):
            _, _, is_dark = rows[max(kept, key=lambda index: quads.shared_area(quad, boxes[index]))]
            ink = self.trace(crop_line(frame.grey, quad * factors, LINE_HEIGHT), is_dark)
            if ink and ink.glyph_count >= settings.least_characters and ink.coverage >= settings.least_coverage:
                lines.append(Detection(ink.quad(ink.box), ink.coverage, self.route, ink.strokes))
        return Detections.of(lines)

    def _rows(self, rgb):
        settings, grey = self._settings, to_grey(rgb)
        rules = Rules(
            (grey.shape[1] / settings.cells, grey.shape[0] / settings.cells),
            settings.colour_distance,
            settings.misalignment,
        )
        edges = difference_edges(grey, settings.edge_threshold)
        boxes, inks, grounds = outlines(edges, grey, rgb, SMALLEST_PART)
        if not len(boxes):
            return []
        colours = np.hstack([inks, grounds])
        labels = in_rows(boxes, inks, rules)
        alone = np.bincount(labels)[labels] < 2
        if alone.any():
            b, c, n = merged(boxes[alone], colours[alone], in_characters(boxes[alone], inks[alone], rules))
            boxes, colours = np.vstack([boxes[~alone], b]), np.vstack([colours[~alone], c])
        labels = in_rows(boxes, colours[:, :3], rules)
        b, c, n = merged(boxes, colours, labels)
        rows = []
        for i in np.flatnonzero((n >= settings.least_characters) & (b[:, 3] - b[:, 1] >= settings.least_height)):
            own = boxes[labels == np.unique(labels)[i]]
            own = own[np.argsort(own[:, 0])]
            starts = word_starts(own)
            words = joined(own, starts)
            w, h = (words[:, 2:] - words[:, :2]).T
            if (
                (np.bincount(starts.cumsum())[1:] >= settings.least_characters)
                & (h >= settings.least_height)
                & (w >= settings.least_ratio * h)
                & (w <= settings.most_ratio * h)
            ).any():
                rows.append((b[i], n[i], c[i, :3].sum() < c[i, 3:].sum()))
        return rows

    def trace(self, crop: LineCrop, is_dark: bool) -> Ink | None:
        left, top, right, bottom = crop.band
        dark = crop.grey <= cv2.threshold(crop.grey[top:bottom, left:right], 0, 1, cv2.THRESH_OTSU)[0]
        return ink_in_line(crop, dark == is_dark)
