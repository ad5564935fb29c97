"""Text as characters: two-stage extremal regions, triplets and lines (Dong and Zhao, first half)."""

from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta

from stream_text.grouping.ink import Ink, ink_in_line, likeliest
from stream_text.grouping.lines import LineSettings, distinct, group_lines
from stream_text.grouping.words import join_words
from stream_text.imaging import quads
from stream_text.imaging.arrays import Pixels
from stream_text.imaging.scaling import LineCrop, crop_line, fitted
from stream_text.regions.channels import Channel, planes, pyramid
from stream_text.regions.characters import CharacterFinder, Characters, RegionSettings
from stream_text.tuning import Positive, Tuning
from stream_text.types import Detection, Detections, Frame, Strokes

LINE_HEIGHT = 28


class ErSettings(Tuning, frozen=True):
    pixels: Positive = 1024 * 576
    """A whole frame is scaled to this area."""
    channels: Annotated[tuple[Channel, ...], Meta(min_length=1)] = ("intensity", "saturation")
    pyramid_levels: Annotated[int, Meta(ge=1, le=8)] = 3
    regions: RegionSettings = RegionSettings()
    lines: LineSettings = LineSettings()
    least_evidence: Annotated[float, Meta(ge=0)] = 1.0
    """What a line's characters must add up to, each counting for its score less one half."""


class ErDetector:
    route = "er"

    def __init__(self, settings: ErSettings, models: Path | None = None) -> None:
        self._settings = settings
        self._finder = CharacterFinder(settings.regions, models)

    def detect(self, frame: Frame) -> Detections:
        settings, candidates = self._settings, []
        rgb, factors = fitted(frame.rgb(), settings.pixels, most_zoom=2)
        for plane in (plane for channel in settings.channels for plane in planes(rgb, channel)):
            levels = enumerate(pyramid(plane, settings.pyramid_levels))
            found = Characters.joined([self._finder.find(level).scaled(2**depth) for depth, level in levels])
            found = found[distinct(found.boxes, found.scores)]
            for line in group_lines(found.outlines, found.tones, found.stroke_widths, settings.lines):
                scores = found.scores[line.members]
                if (evidence := float((scores - 0.5).sum())) >= settings.least_evidence:
                    candidates.append((line.quad, evidence, float(scores.mean()), plane))

        boxes, evidences = quads.as_quads([c[0] for c in candidates]), np.array([c[1] for c in candidates])
        kept = [candidates[index] for index in quads.without_overlaps(boxes, evidences, most=0.4)]
        lines = []
        for quad in join_words(quads.as_quads([c[0] for c in kept])):  # one missed character breaks a chain
            _, _, score, plane = max(kept, key=lambda c: quads.shared_area(quad, c[0]))
            crop = crop_line(plane, quad, LINE_HEIGHT)
            if ink := self._dark_ink(crop, crop.grey):
                strokes = Strokes(ink.mask, crop.quad * factors)
                lines.append(Detection(ink.quad(ink.box) * factors, score, self.route, strokes))
        return Detections.of(lines)

    def trace(self, crop: LineCrop) -> Ink | None:
        """The strokes of one line, of whichever polarity holds its characters."""
        return likeliest([self._dark_ink(crop, plane) for plane in (crop.grey, ~crop.grey)])

    def _dark_ink(self, crop: LineCrop, plane: Pixels) -> Ink | None:
        """Each character sets the threshold where it stands, so shading along the line does no harm.

        Thresholding the whole line also brings in what the classifiers pass over: dots, commas, radicals.
        """
        found = self._finder.find(plane)
        _, top, _, bottom = found.boxes.T
        slack = 0.3 * crop.line_height
        found = found[
            (top > crop.band[1] - slack) & (bottom < crop.band[3] + slack) & (bottom - top > 0.4 * crop.line_height)
        ]
        if not len(found):
            return None
        left, _, right, _ = found.boxes.T
        columns = np.arange(plane.shape[1])
        distances = np.maximum(np.maximum(left[:, None] - columns, columns - right[:, None]), 0) / crop.line_height
        weights = found.scores[:, None] ** 2 / (0.3 + distances) ** 2
        return ink_in_line(crop, plane < found.thresholds @ weights / weights.sum(0))
