"""Text as characters: two-stage extremal regions, triplets and lines (Dong and Zhao, first half)."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from stream_text.detectors.components import ComponentDetector, Sheet
from stream_text.detectors.settings import ErSettings
from stream_text.imaging.stages import show
from stream_text.regions.channels import planes, pyramid
from stream_text.regions.characters import Characters
from stream_text.types import Frame


class ErDetector(ComponentDetector):
    route = "er"

    def __init__(self, settings: ErSettings, folder: Path | None = None) -> None:
        super().__init__(settings, folder)
        self._settings = settings

    def sheets(self, frame: Frame) -> Iterator[Sheet]:
        settings, rgb = self._settings, self._scaled(frame.rgb())
        for number, channel in enumerate(settings.channels):
            both = planes(rgb, channel)
            show(channel, both[0].copy)
            first = min(settings.first_colour_level, settings.pyramid_levels - 1) if number else 0
            for plane in both:
                levels = islice(enumerate(pyramid(plane, settings.pyramid_levels)), first, None)
                found = [self._finder.find(level).scaled(np.full(2, 2**depth, np.float32)) for depth, level in levels]
                yield Sheet(plane, Characters.joined(found))
