"""The named methods. Each is imported when it is built, so `auto` pays for none that it does not use."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from stream_text.choices import Method
from stream_text.detectors.router import Router
from stream_text.detectors.tracer import ErTracer
from stream_text.detectors.wavelet import WaveletDetector
from stream_text.pipeline.settings import Settings
from stream_text.regions.characters import CharacterFinder
from stream_text.types import Detector


@dataclass(frozen=True)
class NamedMethod:
    paper: str
    steps: str
    build: Callable[[Settings], Detector]


def models_folder(settings: Settings) -> Path | None:
    return Path(settings.models) if settings.models else None


def router_for(settings: Settings) -> Router:
    tracer = ErTracer(CharacterFinder(settings.er.regions, models_folder(settings)))
    return Router(settings.router, WaveletDetector(settings.wavelet), tracer)


def _wavelet(settings: Settings) -> Detector:
    return WaveletDetector(settings.wavelet)


def _fourier(settings: Settings) -> Detector:
    from stream_text.detectors.fourier import FourierDetector

    return FourierDetector(settings.fourier)


def _sobel(settings: Settings) -> Detector:
    from stream_text.detectors.sobel import SobelDetector

    return SobelDetector(settings.sobel)


def _cluster(settings: Settings) -> Detector:
    from stream_text.detectors.cluster import ClusterDetector

    return ClusterDetector(settings.cluster)


def _neural(settings: Settings) -> Detector:
    from stream_text.detectors.neural import NeuralDetector

    return NeuralDetector(settings.neural, router_for(settings))


def _er(settings: Settings) -> Detector:
    from stream_text.detectors.er import ErDetector

    return ErDetector(settings.er, models_folder(settings))


def _mser(settings: Settings) -> Detector:
    from stream_text.detectors.mser import MserDetector

    return MserDetector(settings.mser, models_folder(settings))


def _edge_mser(settings: Settings) -> Detector:
    from stream_text.detectors.mser import EdgeMserDetector

    return EdgeMserDetector(settings.edge_mser, models_folder(settings))


def _fastext(settings: Settings) -> Detector:
    from stream_text.detectors.fastext import FastextDetector

    return FastextDetector(settings.fastext, models_folder(settings))


def _canny(settings: Settings) -> Detector:
    from stream_text.detectors.canny import CannyDetector

    return CannyDetector(settings.canny, models_folder(settings))


def _adaboost(settings: Settings) -> Detector:
    from stream_text.detectors.adaboost import AdaboostDetector

    return AdaboostDetector(settings.adaboost, models_folder(settings))


METHODS: dict[Method, NamedMethod] = {
    "wavelet": NamedMethod("Nereu 2012", "Haar subbands, 2-means", _wavelet),
    "fourier": NamedMethod("Nereu 2012", "High-pass of R, G and B, 2-means", _fourier),
    "sobel": NamedMethod("Nereu 2012", "Four edge directions, 2-means", _sobel),
    "er": NamedMethod("Dong and Zhao", "Two-stage extremal regions", _er),
    "mser": NamedMethod("Silva 2016", "Maximally stable extremal regions", _mser),
    "edge-mser": NamedMethod("Silva 2016", "Stable regions within Canny edges", _edge_mser),
    "fastext": NamedMethod("Silva 2016", "Stroke keypoints, flood fill", _fastext),
    "canny": NamedMethod("Silva 2016", "Closed edges, LBP confidence map", _canny),
    "cluster": NamedMethod("Umayahara et al.", "Difference edges, two clustering passes", _cluster),
    "adaboost": NamedMethod("Weng et al.", "Wavelet and co-occurrence features, boosted trees", _adaboost),
    "neural": NamedMethod("PP-OCRv6", "Differentiable binarisation network", _neural),
}
