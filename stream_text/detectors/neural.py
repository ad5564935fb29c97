"""PP-OCR's detector, a differentiable-binarisation network, as RapidOCR ships and decodes it."""

import numpy as np
from rapidocr.ch_ppocr_det.utils import DBPostProcess

from stream_text.detectors.router import Router
from stream_text.detectors.settings import NeuralSettings
from stream_text.imaging import quads
from stream_text.imaging.arrays import Floats
from stream_text.imaging.scaling import resized
from stream_text.imaging.stages import outlined, show
from stream_text.learning.network import Network
from stream_text.reading.recogniser import bundled_model, network_input
from stream_text.types import Detection, Detections, Frame

MODEL = "PP-OCRv6_det_small.onnx"
STRIDE, MOST_ZOOM, LONGEST_SIDE = 32, 2, 4096
STEEP = 1.5
"""A box that is so many times taller than wide holds a line that runs downwards."""


class NeuralDetector:
    route = "neural"

    def __init__(self, settings: NeuralSettings, router: Router) -> None:
        """The network gives boxes only. The router finds the strokes in each, for its words and glyphs."""
        self._settings = settings
        self._router = router
        self._network = Network(bundled_model(MODEL), "PP-OCR's detection model")
        self._decode = DBPostProcess(
            settings.pixel_score, settings.least_score, unclip_ratio=settings.expansion, use_dilation=True
        )

    def detect(self, frame: Frame) -> Detections:
        sides = np.array([frame.width, frame.height])
        scale = min((self._settings.pixels / sides.prod()) ** 0.5, MOST_ZOOM, LONGEST_SIDE / sides.max())
        rgb = resized(frame.rgb(), *STRIDE * np.maximum(np.round(sides * scale / STRIDE), 1))
        (chances,) = self._network(network_input(rgb)[None])
        show("probability map", chances[0, 0].copy)
        boxes, scores = self._decode(chances, (frame.height, frame.width))
        show("grown cores", lambda: outlined(frame.grey, quads.as_quads(boxes)))
        lines = [
            Detection(as_line(q), score, self.route) for q, score in zip(quads.as_quads(boxes), scores, strict=True)
        ]
        traced = [(self._router.refine(frame, line) or line)._replace(route=self.route) for line in lines]
        # In a soft picture with no text, the network often marks all of it.
        return Detections.of(line for line in traced if line.strokes or quads.area(line.quad) < frame.luma.size / 2)


def as_line(quad: Floats) -> Floats:
    """RapidOCR's corners start at the picture's top left, whichever way the text runs, and are clipped one by one."""
    along = np.roll(quad, -1, 0) if quads.heights(quad) > STEEP * quads.widths(quad) else quad
    return quads.settled(quads.enclosing(quad, float(quads.angles(along))))
