"""The learned map of where text may be, how tall and at what angle."""

from pathlib import Path

import cv2
import numpy as np

from stream_text import models
from stream_text.gating.cores import Proposal, lines_in
from stream_text.imaging import quads
from stream_text.imaging.arrays import Pixels
from stream_text.imaging.scaling import fitted, placement, sample
from stream_text.learning.network import Network
from stream_text.tuning import Positive, Share, Tuning
from stream_text.types import Detection, Detections

STRIDE = 32
ROUTE = "map"
# Line heights, in the network's pixels.
BEST_HEIGHT = 20
# What a second look takes in around a line, in line heights.
LOOK_ALONG, LOOK_ACROSS = 2.0, 1.0


class MapSettings(Tuning, frozen=True):
    pixels: Positive = 640 * 360
    """A frame is scaled to this area for the first look."""
    most_zoom: Positive = 2.5
    """How far a small picture may be enlarged to reach it."""
    hint_score: Share = 0.4
    """What earns a second look."""
    sure_score: Share = 0.9
    """What needs none."""
    least_score: Share = 0.76
    """What a doubtful line must reach; the second look counts three times the first."""
    second_looks: Share = 1.0
    """The most that second looks may cost, as a share of the first."""


class ConfidenceMap:
    """Looks at the whole frame small, then again at each doubtful line, level and at the size that suits it.

    Text is clearer the second time. Foliage and knitwear that passed for text at one size seldom do at another.
    """

    def __init__(self, settings: MapSettings, folder: Path | None = None) -> None:
        self._settings = settings
        self._network = Network(models.find(models.MAP, folder))

    def propose(self, grey: Pixels) -> Detections:
        settings = self._settings
        small, factors = fitted(grey, settings.pixels, settings.most_zoom)
        lines, budget = [], settings.second_looks * settings.pixels
        for first in sorted(self._look(small), key=lambda line: -line.score):
            first = first._replace(quad=first.quad * factors, height=first.height * factors.mean())
            is_sure = first.score >= settings.sure_score
            if (is_sure and first.is_single) or budget <= 0:
                lines += [first] if is_sure else []
                continue
            found, cost = self._look_again(grey, first)
            budget -= cost
            lines += [line for line in found if line.score >= settings.least_score] or ([first] if is_sure else [])
        kept = Detections.of(Detection(line.quad, line.score, ROUTE) for line in lines)
        return kept[quads.without_overlaps(kept.quads, kept.scores * quads.widths(kept.quads), most=0.6)]

    def _look_again(self, grey: Pixels, first: Proposal) -> tuple[list[Proposal], int]:
        window = quads.grown(first.quad, LOOK_ALONG * first.height, LOOK_ACROSS * first.height)
        sides = np.array([quads.widths(window), quads.heights(window)]) * BEST_HEIGHT / first.height
        size = np.ceil(sides / STRIDE).astype(int) * STRIDE
        window = quads.grown(window, *((size - sides) / 2 * first.height / BEST_HEIGHT))
        crop = sample(grey, window, (int(size[0]), int(size[1])))
        lines = []
        for second in self._look(crop):
            quad = quads.settled(quads.transformed(second.quad, placement(window, crop.shape)))
            if quads.shared_area(quad, first.quad) > 0.4 * min(quads.area(quad), quads.area(first.quad)):
                lines.append(second._replace(quad=quad, score=(first.score + 3 * second.score) / 4))
        return lines, crop.size

    def _look(self, grey: Pixels) -> list[Proposal]:
        height, width = grey.shape
        padded = cv2.copyMakeBorder(grey, 0, -height % STRIDE, 0, -width % STRIDE, cv2.BORDER_REPLICATE)
        logits, log_heights = (planes[0, 0] for planes in self._network(padded.astype(np.float32)[None, None]))
        return lines_in(logits[: (height + 1) // 2, : (width + 1) // 2], log_heights, self._settings.hint_score)
