"""The settings of the methods that `auto` does not use. They stand apart so that a method loads only when named."""

from typing import Annotated

from msgspec import Meta

from stream_text.detectors.wavelet import WaveletSettings
from stream_text.grouping.lines import LineSettings
from stream_text.regions.channels import Channel
from stream_text.regions.characters import RegionSettings
from stream_text.texture.segmentation import TextureSettings
from stream_text.tuning import Count, Positive, Share, Tuning

PyramidLevels = Annotated[int, Meta(ge=1, le=8)]
Shift = Annotated[float, Meta(ge=-1, le=1)]
Strictness = Annotated[float, Meta(gt=0, le=10)]


class FourierTexture(TextureSettings, frozen=True):
    least_coefficient: Share = 0.25


class FourierSettings(WaveletSettings, frozen=True):
    texture: FourierTexture = FourierTexture()
    cutoff: Annotated[float, Meta(ge=0.001, le=0.5)] = 0.15
    """The width of the Gaussian band of low frequencies that is taken out, in cycles a pixel."""


class SobelTexture(TextureSettings, frozen=True):
    least_coefficient: Share = 0.25
    """The thesis' 1, where the strongest edge is 4."""


class SobelSettings(WaveletSettings, frozen=True):
    texture: SobelTexture = SobelTexture()


class ClusterSettings(Tuning, frozen=True):
    pixels: Positive = 1280 * 720
    """A whole frame is scaled to this area."""
    most_zoom: Annotated[float, Meta(ge=1, le=8)] = 1.5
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
    least_separation: Share = 0.75
    """The share of a line's variance that must lie between its two tones."""


class NeuralSettings(Tuning, frozen=True):
    pixels: Annotated[float, Meta(gt=0, le=3840 * 2160)] = 640 * 480
    """A whole frame is scaled to this area."""
    pixel_score: Share = 0.3
    """What a pixel of the probability map needs to be in a line's core."""
    least_score: Share = 0.6
    """What a core needs on average."""
    expansion: Annotated[float, Meta(gt=0, le=10)] = 1.2
    """How far a core grows, in its area over its perimeter."""


class ComponentSettings(Tuning, frozen=True):
    pixels: Positive = 1024 * 576
    """A larger frame is scaled down to this area."""
    regions: RegionSettings = RegionSettings()
    lines: LineSettings = LineSettings()
    least_evidence: Annotated[float, Meta(ge=0)] = 0.0
    """What a line's characters must add up to, each counting for its score less one half."""
    least_line_score: Share = 0.65
    """What the check of a whole line must give it."""


class ErSettings(ComponentSettings, frozen=True):
    channels: Annotated[tuple[Channel, ...], Meta(min_length=1)] = ("intensity", "saturation")
    pyramid_levels: PyramidLevels = 2
    first_colour_level: Annotated[int, Meta(ge=0, le=7)] = 1
    """Where in the pyramid the channels after the first start. JPEG and video keep colour at half size."""


class MserRegions(RegionSettings, frozen=True):
    level_step: Annotated[int, Meta(ge=1, le=64)] = 4


class MserSettings(ComponentSettings, frozen=True):
    regions: MserRegions = MserRegions()
    delta: Annotated[int, Meta(ge=1, le=128)] = 4
    """The grey levels over which a region's growth is measured."""
    most_growth: Positive = 0.15
    """Over those levels, as a share of its area."""


class EdgeMserSettings(MserSettings, frozen=True):
    edge_strictness: Strictness = 1.0
    """Canny's upper threshold, over Otsu's threshold of the gradient."""


class FastextSettings(ComponentSettings, frozen=True):
    margin: Annotated[int, Meta(ge=1, le=128)] = 13
    """The paper's m."""
    pyramid_factor: Annotated[float, Meta(ge=1.1, le=2)] = 1.6
    most_keypoints: Count = 300
    """Of one polarity at one level."""
    ground_shares: Annotated[tuple[Share, ...], Meta(min_length=1, max_length=8)] = (0, 0.8)
    """Where a keypoint's floods stop, from its ground's darkest pixel (the paper's threshold) to their mean."""
    longest_side: Count = 30
    """In pixels of its level: a larger flood has leaked."""


class CannySettings(ComponentSettings, frozen=True):
    pyramid_levels: PyramidLevels = 5
    edge_strictness: Strictness = 0.7
    """Canny's upper threshold, over Otsu's threshold of the gradient."""
    threshold_shifts: Annotated[tuple[Shift, ...], Meta(min_length=1, max_length=8)] = (-0.2, 0.38)
    """Each moves an edge's threshold towards the ground, by a share of its contrast. The paper has one, of 0."""
    confidence_map: bool = True
    least_confidence: Share = 0.2
    edge_scores: bool = True
    least_edge_score: Annotated[float, Meta(ge=0, le=100)] = 0.4
    """Of the mean of Lu's score over a level's edges."""


class AdaboostSettings(ComponentSettings, frozen=True):
    pixels: Positive = 1280 * 720
    splits: Annotated[int, Meta(ge=1, le=4)] = 2
    """At 1, Otsu's one threshold, as in the paper. Each further split parts every class again."""
    least_height: Count = 16
    least_chance: Share = 0.3
    """What the trees must give a component for it to join a row."""
