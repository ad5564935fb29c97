"""Text as maximally stable extremal regions, plain or held in by Canny edges (Silva 3.3)."""

from pathlib import Path

from stream_text.detectors.components import Polarities, SegmentingDetector
from stream_text.detectors.settings import EdgeMserSettings, MserSettings
from stream_text.imaging.arrays import Pixels
from stream_text.imaging.stages import show
from stream_text.regions.characters import Layer, candidate_tree
from stream_text.regions.edges import canny
from stream_text.regions.stable import fenced, stable_nodes


class MserDetector(SegmentingDetector):
    route = "mser"

    def __init__(self, settings: MserSettings, folder: Path | None = None) -> None:
        super().__init__(settings, folder)
        self._settings = settings

    def layers(self, grey: Pixels) -> Polarities:
        return Polarities(*([self._stable(plane, plane)] for plane in (grey, ~grey)))

    def _stable(self, plane: Pixels, searched: Pixels) -> Layer:
        settings, step = self._settings, self._settings.regions.level_step
        tree, whole = candidate_tree(searched, settings.regions)
        return Layer(plane, tree, stable_nodes(tree, whole, max(settings.delta // step, 1), settings.most_growth), step)


class EdgeMserDetector(MserDetector):
    route = "edge-mser"

    def __init__(self, settings: EdgeMserSettings, folder: Path | None = None) -> None:
        super().__init__(settings, folder)
        self._strictness = settings.edge_strictness

    def layers(self, grey: Pixels) -> Polarities:
        edges = canny(grey, self._strictness)[0]
        show("edges", lambda: edges)
        return Polarities(*([self._stable(plane, fenced(plane, edges))] for plane in (grey, ~grey)))
