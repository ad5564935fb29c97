"""`auto`: each line that the map proposes goes to the detector that suits it."""

import numpy as np

from stream_text.detectors.er import ErDetector
from stream_text.detectors.wavelet import WaveletDetector
from stream_text.grouping.ink import Ink
from stream_text.imaging import quads
from stream_text.imaging.arrays import Floats, Pixels
from stream_text.imaging.scaling import LineCrop, crop_line
from stream_text.tuning import Share, Tuning
from stream_text.types import Detection, Detections

LINE_HEIGHT = 28
MARGIN = 0.08
# How far a side of the strokes may lie from the map's side and still replace it, in line heights.
REACH = np.array([0.5, 0.2, 0.5, 0.2])


class RouterSettings(Tuning, frozen=True):
    flatness: Share = 0.06
    least_coverage: Share = 0.6
    sure_score: Share = 0.85


class Router:
    def __init__(self, settings: RouterSettings, wavelet: WaveletDetector, er: ErDetector) -> None:
        self._settings = settings
        self._wavelet = wavelet
        self._er = er

    def refine(self, grey: Pixels, proposals: Detections) -> Detections:
        return Detections.of(filter(None, (self._refine(grey, proposal) for proposal in proposals)))

    def _refine(self, grey: Pixels, proposal: Detection) -> Detection | None:
        settings, crop = self._settings, crop_line(grey, proposal.quad, LINE_HEIGHT)
        is_flat = abs(quads.angles(proposal.quad)) < 0.02 and tone_variation(crop) <= settings.flatness
        detectors: list[WaveletDetector | ErDetector] = [self._wavelet, self._er] if is_flat else [self._er]
        for detector in detectors:
            ink = detector.trace(crop)
            if ink and ink.coverage >= settings.least_coverage:
                return Detection(ink.quad(tightened(ink)), proposal.score, detector.route, ink.strokes)
        if proposal.score < settings.sure_score:
            return None
        margin = MARGIN * float(quads.heights(proposal.quad))
        return proposal._replace(quad=quads.grown(proposal.quad, margin, margin))


def tone_variation(crop: LineCrop) -> float:
    """How much the lightest or the darkest tone, whichever is steadier, varies along the line, over its contrast."""
    left, top, right, bottom = crop.band
    band, starts = (
        crop.grey[top:bottom, left:right],
        np.arange(0, max(right - left - crop.line_height, 1), crop.line_height),
    )
    lightest, darkest = np.maximum.reduceat(band.max(0), starts), np.minimum.reduceat(band.min(0), starts)
    return float(min(lightest.std(), darkest.std()) / max(lightest.mean() - darkest.mean(), 1))


def tightened(ink: Ink) -> Floats:
    band = np.array(ink.crop.band, np.float32)
    inwards = (ink.box - band) * (1, 1, -1, -1)
    return np.where(inwards <= REACH * ink.crop.line_height, ink.box, band)
