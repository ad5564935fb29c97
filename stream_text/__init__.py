"""Find, follow and read the text in videos and images, faster than they play. docs/python.md is the guide."""

from importlib import import_module
from typing import TYPE_CHECKING

from stream_text.errors import InputError, OutputError, SettingsError, StreamTextError

if TYPE_CHECKING:
    from stream_text.captioning.call import captions
    from stream_text.captioning.choosing import Captions
    from stream_text.captioning.cues import Cue
    from stream_text.evaluation.call import evaluate
    from stream_text.index.archive import Index
    from stream_text.index.searching import Hit
    from stream_text.output.drawing import draw
    from stream_text.pipeline.engine import Pipeline, detect
    from stream_text.pipeline.settings import Settings
    from stream_text.tracks import Appearance, Track
    from stream_text.types import Detection, Detections, Detector, Frame, FrameResult, Strokes

__version__ = "0.1.0"
__all__ = [
    "Appearance",
    "Captions",
    "Cue",
    "Detection",
    "Detections",
    "Detector",
    "Frame",
    "FrameResult",
    "Hit",
    "Index",
    "InputError",
    "OutputError",
    "Pipeline",
    "Settings",
    "SettingsError",
    "StreamTextError",
    "Strokes",
    "Track",
    "captions",
    "detect",
    "draw",
    "evaluate",
]

# Loaded on first use: numba, OpenCV and ONNX Runtime take a second, which `--help` should not pay.
_HOMES = {
    "Appearance": "tracks",
    "Track": "tracks",
    "captions": "captioning.call",
    "Captions": "captioning.choosing",
    "Cue": "captioning.cues",
    "Index": "index.archive",
    "Hit": "index.searching",
    "evaluate": "evaluation.call",
    "draw": "output.drawing",
    "Pipeline": "pipeline.engine",
    "detect": "pipeline.engine",
    "Settings": "pipeline.settings",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'types')}"), name)

    def __dir__() -> list[str]:
        return __all__
