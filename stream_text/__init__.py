"""Find the text in videos and images, faster than they play. docs/python.md is the guide."""

from importlib import import_module
from typing import TYPE_CHECKING

from stream_text.errors import InputError, SettingsError, StreamTextError

if TYPE_CHECKING:
    from stream_text.output.drawing import draw
    from stream_text.pipeline.engine import Pipeline, detect
    from stream_text.pipeline.settings import Settings
    from stream_text.types import Detection, Detections, Frame, FrameResult, Strokes

__version__ = "0.1.0"
__all__ = [
    "Detection",
    "Detections",
    "Frame",
    "FrameResult",
    "InputError",
    "Pipeline",
    "Settings",
    "SettingsError",
    "StreamTextError",
    "Strokes",
    "detect",
    "draw",
]

# Loaded on first use: numba, OpenCV and ONNX Runtime take a second, which `--help` should not pay.
_HOMES = {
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
