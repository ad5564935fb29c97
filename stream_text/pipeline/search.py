"""The stages that one frame goes through: gate, route, detect."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from stream_text.choices import Gate
from stream_text.detectors.router import Router
from stream_text.detectors.tracer import ErTracer
from stream_text.detectors.wavelet import WaveletDetector
from stream_text.gating.confidence_map import ConfidenceMap
from stream_text.gating.decision import QUICK, THOROUGH, FittedGate, thesis_gate
from stream_text.imaging.arrays import Pixels
from stream_text.pipeline.methods import METHODS, models_folder
from stream_text.pipeline.settings import Settings
from stream_text.regions.characters import CharacterFinder
from stream_text.types import Detection, Detections, Frame, FrameResult


def measures_gate(gate: Gate, keep: float, folder: Path | None) -> Callable[[Pixels], bool] | None:
    if gate in ("map", "fitted"):
        return FittedGate(QUICK if gate == "map" else THOROUGH, keep, folder)
    return thesis_gate if gate == "thesis" else None


class Search:
    """Gives a frame's lines. It keeps no state between frames, so any number of threads may call it."""

    def __init__(self, settings: Settings) -> None:
        folder = models_folder(settings)
        gate = settings.gate or ("map" if settings.method == "auto" else "none")
        self._measures = measures_gate(gate, settings.gate_keep, folder)
        self._map_gates = gate == "map"
        self._detector = None if settings.method == "auto" else METHODS[settings.method].build(settings)
        self._map = (
            ConfidenceMap(settings.map, folder, settings.read) if self._map_gates or not self._detector else None
        )
        self._router = Router(
            settings.router, WaveletDetector(settings.wavelet), ErTracer(CharacterFinder(settings.er.regions, folder))
        )

    @property
    def refine(self) -> Callable[[Frame, Detection], Detection | None] | None:
        """What turns a proposal into a line, if `rough` gives proposals."""
        return None if self._detector else self._router.refine

    def __call__(self, frame: Frame) -> FrameResult:
        result, refine = self.rough(frame, self.passes_measures(frame)), self.refine
        if not refine:
            return result
        return replace(result, detections=Detections.of(filter(None, (refine(frame, p) for p in result.detections))))

    def shot_passes(self, frame: Frame) -> bool:
        """The map takes the first shot unmeasured, and so gets to work while the measures' kernels load."""
        return (self._map_gates and not frame.index) or self.passes_measures(frame)

    def passes_measures(self, frame: Frame) -> bool:
        return not self._measures or self._measures(frame.luma if self._map_gates else frame.grey)

    def rough(self, frame: Frame, has_passed: bool) -> FrameResult:
        """All but the router, which a line that is already followed does not need."""
        if not has_passed:
            return FrameResult(frame, Detections.of(), text_frame=False)
        proposals = self._map.propose(frame) if self._map else None
        if self._map_gates and proposals is None:
            return FrameResult(frame, Detections.of(), text_frame=False)
        lines = self._detector.detect(frame) if self._detector else proposals or Detections.of()
        return FrameResult(frame, lines, text_frame=True)
