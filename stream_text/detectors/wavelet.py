"""Text as texture: Haar subbands and 2-means (Nereu 2)."""

import cv2
import numpy as np

from stream_text.grouping.ink import Ink, ink_in_line, likeliest
from stream_text.grouping.words import join_words
from stream_text.imaging import quads
from stream_text.imaging.arrays import Floats, Ints, Pixels
from stream_text.imaging.colour import to_grey
from stream_text.imaging.scaling import LineCrop, crop_line, fitted
from stream_text.imaging.stages import outlined, show
from stream_text.texture.edge_test import EdgeTestSettings, remaining_share
from stream_text.texture.ends import lengthened
from stream_text.texture.haar import detail_subbands
from stream_text.texture.segmentation import TextureSettings, segmentation, xy_cut
from stream_text.tuning import Count, Positive, Share, Tuning
from stream_text.types import Detection, Detections, Frame

LINE_HEIGHT = 24
SMALLEST_LINE = 6
USUAL_ROWS = 480
"""A picture is not enlarged beyond this: captions grow with its height, not with its area."""


class WaveletSettings(Tuning, frozen=True):
    pixels: Positive = 854 * 480
    """A whole frame is scaled to this area; the texture's lengths suit captions at that size."""
    texture: TextureSettings = TextureSettings()
    edge_test: EdgeTestSettings = EdgeTestSettings()
    least_glyphs: Count = 2
    least_coverage: Share = 0.7
    """Of a block's length, by glyphs. 2-means finds a text cluster in any picture, so blocks must show strokes."""


class WaveletDetector:
    """The thesis' other two methods replace `planes`, and keep the rest."""

    route = "wavelet"
    is_in_colour = False

    def __init__(self, settings: WaveletSettings) -> None:
        self._settings = settings

    def planes(self, picture: Pixels) -> Floats:
        """What the texture is measured on, with a value for each 2x2 cell."""
        return detail_subbands(picture)

    def detect(self, frame: Frame) -> Detections:
        settings, lines = self._settings, []
        most_zoom = min(max(USUAL_ROWS / min(frame.luma.shape), 1), 2)
        picture, factors = fitted(frame.rgb() if self.is_in_colour else frame.grey, settings.pixels, most_zoom)
        grey = to_grey(picture) if self.is_in_colour else picture
        if min(grey.shape) < 2:
            return Detections.of()
        planes = self.planes(picture)
        show("feature planes", lambda: np.vstack(list(planes)))
        stages = segmentation(planes, settings.texture)
        for name, stage in stages._asdict().items():
            show(name, stage.copy)
        blocks = xy_cut(stages.mapped, settings.texture.widest_gap)
        show("x-y cut", lambda: outlined(grey, quads.from_boxes(blocks)))
        passed = quads.from_boxes(
            [b for b in blocks if b[3] - b[1] >= SMALLEST_LINE and self._passes_edge_test(grey, b)]
        )
        show("edge test", lambda: outlined(grey, passed))
        # The cut's gap suits small text; the spaces of larger text are closed here.
        for quad in join_words(passed):
            ink = self.trace(crop_line(frame.grey, quad * factors, LINE_HEIGHT))
            if ink and self._is_line(ink):
                if (longer := lengthened(frame.grey, ink)) is not None:
                    whole = self.trace(crop_line(frame.grey, longer, LINE_HEIGHT))
                    ink = whole if whole and self._is_line(whole) else ink
                lines.append(Detection(ink.quad(ink.box), ink.coverage, self.route, ink.strokes))
        return Detections.of(lines)

    def trace(self, crop: LineCrop) -> Ink | None:
        """The strokes of one line: its textured blocks, split at the grey level that their edges straddle."""
        left, top, right, bottom = crop.band
        darkest, lightest = cv2.minMaxLoc(crop.grey[top:bottom, left:right])[:2]
        stretch = 255 / max(lightest - darkest, 16)  # the automatic threshold expects a caption's contrast
        grey = np.asarray(cv2.addWeighted(crop.grey, stretch, crop.grey, 0, -darkest * stretch), np.uint8)
        textured = segmentation(self.planes(grey), self._settings.texture).mapped
        blocks = xy_cut(textured, self._settings.texture.widest_gap)
        blocks = blocks[(blocks[:, 1] < (top + bottom) / 2) & (blocks[:, 3] > (top + bottom) / 2)]
        edges = grey[top:bottom, left:right][textured[top:bottom, left:right]]
        if not len(edges) or not any(self._passes_edge_test(grey, block) for block in blocks):
            return None
        dark = grey <= cv2.threshold(edges, 0, 1, cv2.THRESH_OTSU)[0]
        return likeliest([ink_in_line(crop, dark), ink_in_line(crop, ~dark)])

    def _is_line(self, ink: Ink) -> bool:
        return ink.glyph_count >= self._settings.least_glyphs and ink.coverage >= self._settings.least_coverage

    def _passes_edge_test(self, grey: Pixels, block: Ints) -> bool:
        return remaining_share(grey, block, self._settings.edge_test) >= self._settings.edge_test.least_remaining
