"""The named methods. Each is imported when it is built, so `auto` pays for none that it does not use."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from stream_text.choices import Method
from stream_text.detectors.er import ErDetector
from stream_text.detectors.wavelet import WaveletDetector
from stream_text.pipeline.settings import Settings
from stream_text.types import Detector


@dataclass(frozen=True)
class NamedMethod:
    paper: str
    steps: str
    build: Callable[[Settings], Detector]


def models_folder(settings: Settings) -> Path | None:
    return Path(settings.models) if settings.models else None


def _wavelet(settings: Settings) -> Detector:
    return WaveletDetector(settings.wavelet)


def _er(settings: Settings) -> Detector:
    return ErDetector(settings.er, models_folder(settings))


METHODS: dict[Method, NamedMethod] = {
    "wavelet": NamedMethod("Nereu 2012", "Haar subbands, 2-means", _wavelet),
    "er": NamedMethod("Dong and Zhao", "Two-stage extremal regions", _er),
}
