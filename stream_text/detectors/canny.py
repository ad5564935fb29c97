"""Text as closed edges: Canny, a threshold for each edge, and a confidence map (Silva 3.4.1)."""

from itertools import islice
from pathlib import Path

import numpy as np

from stream_text import models
from stream_text.detectors.components import Polarities, SegmentingDetector, boxes_in
from stream_text.detectors.settings import CannySettings
from stream_text.gating.lbp_map import confidence, shares_inside
from stream_text.imaging.arrays import Flags, Pixels
from stream_text.imaging.scaling import shrinking
from stream_text.imaging.stages import show
from stream_text.learning.boosting import BoostedTrees
from stream_text.regions.characters import Layer
from stream_text.regions.edges import Edges, canny, enclosed

SMALLEST_LEVEL = 16
LEAST_INSIDE = 0.8


class CannyDetector(SegmentingDetector):
    route = "canny"

    def __init__(self, settings: CannySettings, folder: Path | None = None) -> None:
        super().__init__(settings, folder)
        self._settings = settings
        self._map = models.load(BoostedTrees, models.LBP_MAP, folder) if settings.confidence_map else None

    def layers(self, grey: Pixels) -> Polarities:
        settings, found = self._settings, Polarities([], [])
        interest = self._interest(grey)
        for level in islice(shrinking(grey, 2, SMALLEST_LEVEL), settings.pyramid_levels):
            for layers, layer in zip(
                found, enclosed(level, self._edges(level), settings.regions.smallest_side), strict=True
            ):
                layers.append(layer if interest is None else within(layer, grey, interest))
        return found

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

    def _interest(self, grey: Pixels) -> Flags | None:
        if not self._map:
            return None
        heat = confidence(grey, self._map)
        interest: Flags = heat >= self._settings.least_confidence * heat.mean()
        show("confidence map", lambda: heat)
        show("places of interest", lambda: interest)
        return interest


def within(layer: Layer, grey: Pixels, interest: Flags) -> Layer:
    inside = shares_inside(boxes_in(layer, grey.shape), interest) > np.float32(LEAST_INSIDE)
    return layer._replace(chosen=layer.chosen[inside])
