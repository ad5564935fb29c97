"""Text as closed edges: Canny, a threshold for each edge, and a confidence map (Silva 3.4.1)."""

from itertools import islice
from pathlib import Path

import cv2

from stream_text import models
from stream_text.detectors.components import Polarities, SegmentingDetector, boxes_in
from stream_text.detectors.settings import CannySettings
from stream_text.gating.lbp_map import confidence_at, confidence_maps
from stream_text.imaging.arrays import Floats, Pixels
from stream_text.imaging.scaling import shrinking
from stream_text.imaging.stages import show
from stream_text.learning.boosting import BoostedTrees
from stream_text.regions.characters import Layer
from stream_text.regions.edges import Edges, canny, enclosed

SMALLEST_LEVEL = 16


class CannyDetector(SegmentingDetector):
    route = "canny"

    def __init__(self, settings: CannySettings, folder: Path | None = None) -> None:
        super().__init__(settings, folder)
        self._settings = settings
        self._map = models.load(BoostedTrees, models.LBP_MAP, folder) if settings.confidence_map else None

    def layers(self, grey: Pixels) -> Polarities:
        settings, found = self._settings, Polarities([], [])
        for level in islice(shrinking(grey, 2, SMALLEST_LEVEL), settings.pyramid_levels):
            both = enclosed(level, self._edges(level), settings.regions.smallest_side, settings.threshold_shifts)
            for layers, layer in zip(found, both, strict=True):
                layers += [layer] if len(layer.chosen) else []
        if not self._map:
            return found
        maps = confidence_maps(grey, self._map)
        show("confidence map", lambda: cv2.resize(maps.sum(0), grey.shape[::-1]))
        return Polarities(*([self._confident(layer, grey, maps) for layer in layers] for layers in found))

    def _edges(self, level: Pixels) -> Edges:
        settings = self._settings
        marked, gradient = canny(level, settings.edge_strictness)
        edges = Edges.of(marked)
        edges = edges[edges.sizes.max(1) >= settings.regions.smallest_side]
        show("edges", edges.picture)
        if settings.edge_scores and len(scores := edges.lu_scores(gradient)):
            edges = edges[scores >= settings.least_edge_score * scores.mean()]
            show("edges that score", edges.picture)
        return edges

    def _confident(self, layer: Layer, grey: Pixels, maps: Floats) -> Layer:
        confidence = confidence_at(boxes_in(layer, grey.shape), maps)
        return layer._replace(chosen=layer.chosen[confidence >= self._settings.least_confidence])
