"""Extremal regions within one line that the map proposed."""

from stream_text.grouping.ink import Ink, ink_in_line, likeliest, thresholds_along
from stream_text.imaging.arrays import Pixels
from stream_text.imaging.scaling import LineCrop
from stream_text.regions.characters import CharacterFinder


class ErTracer:
    route = "er"

    def __init__(self, finder: CharacterFinder) -> None:
        self._finder = finder

    def trace(self, crop: LineCrop) -> Ink | None:
        """The strokes of one line, of whichever polarity holds its characters."""
        return likeliest([self._dark_ink(crop, plane) for plane in (crop.grey, ~crop.grey)])

    def _dark_ink(self, crop: LineCrop, plane: Pixels) -> Ink | None:
        """Thresholding the whole line also brings in what the classifiers pass over: dots, commas, radicals."""
        found = self._finder.find(plane)
        _, top, _, bottom = found.boxes.T
        slack = 0.3 * crop.line_height
        found = found[
            (top > crop.band[1] - slack) & (bottom < crop.band[3] + slack) & (bottom - top > 0.4 * crop.line_height)
        ]
        if not len(found):
            return None
        left, _, right, _ = found.boxes.T
        return ink_in_line(crop, plane < thresholds_along(crop, left, right, found.thresholds, found.scores))
