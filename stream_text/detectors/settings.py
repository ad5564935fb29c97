"""The settings of the methods that `auto` does not use. They stand apart so that a method loads only when named."""

from typing import Annotated

from msgspec import Meta

from stream_text.detectors.wavelet import WaveletSettings
from stream_text.tuning import Count, Positive, Share, Tuning


class FourierSettings(WaveletSettings, frozen=True):
    cutoff: Annotated[float, Meta(ge=0.001, le=0.5)] = 0.1
    """The width of the Gaussian band of low frequencies that is taken out, in cycles a pixel."""


class SobelSettings(WaveletSettings, frozen=True):
    pass


class ClusterSettings(Tuning, frozen=True):
    pixels: Positive = 800 * 600
    """A whole frame is scaled to this area."""
    edge_threshold: Annotated[int, Meta(ge=1, le=255)] = 12
    """The paper's theta_x and theta_y."""
    colour_distance: Share = 0.1
    """Its theta_color."""
    misalignment: Share = 0.1
    """Its y_const."""
    cells: Annotated[int, Meta(ge=1, le=32)] = 5
    """Its n: the hash parts the picture into so many columns and rows."""
    least_characters: Count = 3
    least_height: Count = 16
    least_ratio: Positive = 2.0
    """Of a word's width to its height."""
    most_ratio: Positive = 20.0
    least_coverage: Share = 0.7
    """Of a line's length, by glyphs."""


class NeuralSettings(Tuning, frozen=True):
    pixels: Annotated[float, Meta(gt=0, le=3840 * 2160)] = 640 * 480
    """A whole frame is scaled to this area."""
    most_zoom: Annotated[float, Meta(ge=1, le=8)] = 2
    pixel_score: Share = 0.3
    """What a pixel of the probability map needs to be in a line's core."""
    least_score: Share = 0.5
    """What a core needs on average."""
    expansion: Annotated[float, Meta(gt=0, le=10)] = 1.6
    """How far a core grows, in its area over its perimeter."""
