"""`auto`: each line that the map proposes goes to the detector that suits it."""

import numpy as np

from stream_text.detectors.tracer import ErTracer
from stream_text.detectors.wavelet import WaveletDetector
from stream_text.grouping.ink import Ink, with_margin
from stream_text.imaging import quads
from stream_text.imaging.arrays import Floats, Pixels
from stream_text.imaging.scaling import LineCrop, crop_line
from stream_text.tuning import Share, Tuning
from stream_text.types import Detection, Frame

LINE_HEIGHT = 28
FULL_COVERAGE = 0.9
SLIGHT_TILT, MOST_RISE = 0.4, 0.8  # radians; line heights
# How far within the map's box the strokes may end and still set that side (left, top, right, bottom), in
# line heights. Any farther, and the detector has more likely missed a glyph than the map has made one up.
REACH = np.array([0.5, 0.27, 0.5, 0.27])
# How far outside it. Any farther, and they are more likely a frame or the next line.
SPILL = np.array([1, 0.18, 1, 0.18])


class RouterSettings(Tuning, frozen=True):
    flatness: Share = 0.06
    """The most that a line's tone may vary along it, over its contrast, to count as flat colour."""
    least_coverage: Share = 0.6
    """The share of a line's length that a detector must find glyphs along to confirm it."""
    sure_score: Share = 0.85
    """The map's score above which a line stays even if neither detector confirms it."""


class Router:
    """Upright text of flat colour goes to the wavelet detector. The rest, and what that leaves gaps in, goes to ER."""

    def __init__(self, settings: RouterSettings, wavelet: WaveletDetector, er: ErTracer) -> None:
        self._settings = settings
        self._wavelet = wavelet
        self._er = er

    def refine(self, frame: Frame, proposal: Detection) -> Detection | None:
        line = self._refine(frame.luma, proposal)
        height = float(quads.heights(proposal.quad))
        if line is None and quads.widths(proposal.quad) < 1.5 * height:  # one glyph tells the map little of its height
            return self._refine(frame.luma, proposal._replace(quad=quads.grown(proposal.quad, height / 8, height / 4)))
        return line

    def _refine(self, grey: Pixels, proposal: Detection) -> Detection | None:
        proposal = proposal._replace(quad=levelled(grey, proposal.quad))
        settings, crop = self._settings, crop_line(grey, proposal.quad, LINE_HEIGHT)
        ink, route = None, self._wavelet.route
        if quads.angles(proposal.quad) == 0 and tone_variation(crop) <= settings.flatness:
            ink = self._wavelet.trace(crop)
        if ink is None or ink.coverage < FULL_COVERAGE:
            other = self._er.trace(crop)
            if other and (ink is None or other.coverage > ink.coverage):
                ink, route = other, self._er.route

        if ink and ink.coverage >= settings.least_coverage:
            return Detection(ink.quad(tightened(ink)), proposal.score, route, ink.strokes)
        if proposal.score < settings.sure_score:
            return None
        return proposal._replace(quad=with_margin(proposal.quad))


def levelled(grey: Pixels, quad: Floats) -> Floats:
    """A short word that is tall at one end, such as "No.", seems to slope. Level edges show that it does not."""
    tilt = abs(quads.angles(quad))
    if not 0 < tilt < SLIGHT_TILT or tilt * quads.widths(quad) > MOST_RISE * quads.heights(quad):
        return quad

    def sharpness(line: Floats) -> float:
        edges = abs(np.diff(crop_line(grey, line, LINE_HEIGHT).grey.astype(np.float32), axis=0)).sum(1)
        return float((np.diff(edges) ** 2).sum())

    level = quads.settled(quad, angle=0.0)
    return level if sharpness(level) > sharpness(quad) else quad


def tone_variation(crop: LineCrop) -> float:
    """How much the lightest or the darkest tone, whichever is steadier, varies along the line, over its contrast."""
    left, top, right, bottom = crop.band
    band = crop.grey[top:bottom, left:right]
    starts = np.arange(0, max(right - left - crop.line_height, 1), crop.line_height)
    lightest, darkest = np.maximum.reduceat(band.max(0), starts), np.minimum.reduceat(band.min(0), starts)
    return float(min(lightest.std(), darkest.std()) / max(lightest.mean() - darkest.mean(), 1))


def tightened(ink: Ink) -> Floats:
    band, box = np.array(ink.crop.band, np.float32), ink.box
    inwards = (box - band) * (1, 1, -1, -1)
    height = ink.crop.line_height
    return np.where((inwards <= REACH * height) & (-inwards <= SPILL * height), box, band)
