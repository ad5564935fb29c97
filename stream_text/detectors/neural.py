"""PP-OCR's detector, a differentiable-binarisation network, as RapidOCR ships and decodes it."""

from rapidocr.ch_ppocr_det.utils import DBPostProcess

from stream_text.detectors.settings import NeuralSettings
from stream_text.imaging import quads
from stream_text.imaging.scaling import resized
from stream_text.imaging.stages import show
from stream_text.learning.network import Network
from stream_text.reading.recogniser import bundled_model, network_input
from stream_text.types import Detection, Detections, Frame

MODEL = "PP-OCRv6_det_small.onnx"
STRIDE = 32
LINE_HEIGHT = 28


class NeuralDetector:
    route = "neural"

    def __init__(self, settings: NeuralSettings) -> None:
        self._settings = settings
        self._network = Network(bundled_model(MODEL), "PP-OCR's detection model")
        self._decode = DBPostProcess(
            settings.pixel_score, settings.least_score, unclip_ratio=settings.expansion, use_dilation=True
        )

    def detect(self, frame: Frame) -> Detections:
        scale = min((self._settings.pixels / frame.luma.size) ** 0.5, self._settings.most_zoom)
        rgb = resized(
            frame.rgb(), *(STRIDE * max(round(side * scale / STRIDE), 1) for side in (frame.width, frame.height))
        )
        (chances,) = self._network(network_input(rgb)[None])
        show("probability map", lambda: chances[0, 0])
        boxes, scores = self._decode(chances, (frame.height, frame.width))
        return Detections.of(Detection(q, s, self.route) for q, s in zip(quads.as_quads(boxes), scores))
