"""The stages that one frame goes through: gate, route, detect."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from stream_text.choices import Gate
from stream_text.errors import SettingsError
from stream_text.gating.confidence_map import ConfidenceMap
from stream_text.gating.decision import QUICK, THOROUGH, FittedGate, thesis_gate
from stream_text.imaging import quads
from stream_text.imaging.arrays import Pixels
from stream_text.imaging.stages import outlined, show
from stream_text.pipeline.methods import METHODS, models_folder, router_for
from stream_text.pipeline.settings import Settings
from stream_text.types import Detection, Detections, Detector, Frame, FrameResult


def measures_gate(gate: Gate, keep: float, folder: Path | None) -> Callable[[Pixels], bool] | None:
    if gate in ("map", "fitted"):
        return FittedGate(QUICK if gate == "map" else THOROUGH, keep, folder)
    return thesis_gate if gate == "thesis" else None


class Checked:
    """A caller's detector, whose mistakes are named here and not deep in the tracker."""

    def __init__(self, detector: Detector) -> None:
        if isinstance(detector, type) or not callable(getattr(detector, "detect", None)):
            raise TypeError(f"a detector is an object with a detect(frame) method, not {detector!r}")
        self._detector = detector

    def detect(self, frame: Frame) -> Detections:
        """Boxes with no pixel in the picture are left out."""
        lines, name = self._detector.detect(frame), type(self._detector).__name__
        if not isinstance(lines, Detections):
            raise TypeError(f"{name}.detect must return Detections, not {type(lines).__name__}")
        if len(lines.quads) != len(lines.scores) or not (
            np.isfinite(lines.quads).all() and np.isfinite(lines.scores).all()
        ):
            raise ValueError(f"{name}.detect must give each box four finite corners and a finite score")
        lines = lines.clipped(frame.width, frame.height)
        return lines[(quads.widths(lines.quads) >= 1) & (quads.heights(lines.quads) >= 1)]


class Search:
    """Gives a frame's lines. It keeps no state between frames, so any number of threads may call it."""

    def __init__(self, settings: Settings, detector: Detector | None = None) -> None:
        """A caller's own `detector` takes the place of a named method."""
        folder, is_auto = models_folder(settings), settings.method == "auto"
        if detector is not None and not is_auto:
            raise SettingsError(f"give a detector or a method, not both; the method is {settings.method}")
        gate = settings.gate or ("map" if is_auto and detector is None else "none")
        self._measures = measures_gate(gate, settings.gate_keep, folder)
        self._map_gates = gate == "map"
        named = None if is_auto else METHODS[settings.method].build(settings)
        self._detector = named if detector is None else Checked(detector)
        self._map = (
            ConfidenceMap(settings.map, folder, settings.read) if self._map_gates or not self._detector else None
        )
        self._router = router_for(settings)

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
        if proposals is not None:
            show("proposals", lambda: outlined(frame.grey, proposals.quads))
        lines = self._detector.detect(frame) if self._detector else proposals or Detections.of()
        return FrameResult(frame, lines, text_frame=True)
