"""Text as strokes: keypoints at their ends and bends, on a pyramid, and a flood from each (Silva 3.4)."""

from pathlib import Path

import numpy as np

from stream_text.detectors.components import Polarities, SegmentingDetector, factors
from stream_text.detectors.settings import FastextSettings
from stream_text.imaging import quads
from stream_text.imaging.arrays import Pixels
from stream_text.imaging.scaling import shrinking
from stream_text.imaging.stages import outlined, show
from stream_text.regions.characters import Layer
from stream_text.regions.flooding import flooded, seeds_of
from stream_text.regions.keypoints import keypoints

SMALLEST_LEVEL = 16
FINE_LEVELS = 3


class FastextDetector(SegmentingDetector):
    route = "fastext"

    def __init__(self, settings: FastextSettings, folder: Path | None = None) -> None:
        super().__init__(settings, folder)
        self._settings = settings

    def layers(self, grey: Pixels) -> Polarities:
        levels = list(shrinking(grey, self._settings.pyramid_factor, SMALLEST_LEVEL)) or [grey]
        return Polarities(self._layers(levels), self._layers([~level for level in levels]))

    def _layers(self, levels: list[Pixels]) -> list[Layer]:
        """Levels share a larger one to flood in: masks are sharper, and a glyph that several see is one region."""
        fine, coarse = levels[:FINE_LEVELS], levels[FINE_LEVELS:]
        return [self._layer(plane, group) for plane, group in ((fine[0], fine), (fine[-1], coarse)) if group]

    def _layer(self, plane: Pixels, levels: list[Pixels]) -> Layer:
        settings, parts = self._settings, []
        for level in levels:
            points, grounds = keypoints(level, settings.margin, settings.most_keypoints)
            scale, (darkest, mean) = factors(plane.shape, level.shape), grounds.T
            sides = settings.regions.smallest_side, settings.longest_side * scale[0]
            parts += [
                seeds_of((points + 0.5) * scale, darkest - 1 + share * (mean - darkest), *sides)
                for share in settings.ground_shares
            ]
        seeds = np.concatenate(parts)
        show("keypoints", lambda: outlined(plane, quads.from_boxes(np.hstack([seeds[:, :2] - 1, seeds[:, :2] + 1]))))
        return Layer.of_all(plane, flooded(plane, seeds))
