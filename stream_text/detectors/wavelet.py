"""Text as texture: Haar subbands and 2-means (Nereu 2)."""

import cv2
import numpy as np

from stream_text.grouping.ink import Ink, ink_in_line, likeliest
from stream_text.grouping.words import join_words
from stream_text.imaging import quads
from stream_text.imaging.arrays import Flags, Ints, Pixels
from stream_text.imaging.scaling import LineCrop, crop_line, fitted
from stream_text.texture.edge_test import EdgeTestSettings, remaining_share
from stream_text.texture.haar import detail_subbands
from stream_text.texture.segmentation import TextureSettings, text_pixels, xy_cut
from stream_text.tuning import Count, Positive, Share, Tuning
from stream_text.types import Detection, Detections, Frame

LINE_HEIGHT = 24
SMALLEST_LINE = 6


class WaveletSettings(Tuning, frozen=True):
    pixels: Positive = 854 * 480
    """A whole frame is scaled to this area; the texture's lengths suit captions at that size."""
    texture: TextureSettings = TextureSettings()
    edge_test: EdgeTestSettings = EdgeTestSettings()
    least_glyphs: Count = 3
    least_coverage: Share = 0.7
    """Of a block's length, by glyphs. 2-means finds a text cluster in any picture, so blocks must show strokes."""


class WaveletDetector:
    route = "wavelet"

    def __init__(self, settings: WaveletSettings) -> None:
        self._settings = settings

    def detect(self, frame: Frame) -> Detections:
        settings, lines = self._settings, []
        grey, factors = fitted(frame.grey, settings.pixels, most_zoom=2)
        blocks = [b for b in self._blocks(grey)[1] if b[3] - b[1] >= SMALLEST_LINE and self._passes_edge_test(grey, b)]
        # The cut's gap suits small text; the spaces of larger text are closed here.
        for quad in join_words(quads.from_boxes(blocks)):
            ink = self.trace(crop_line(frame.grey, quad * factors, LINE_HEIGHT))
            if ink and ink.glyph_count >= settings.least_glyphs and ink.coverage >= settings.least_coverage:
                lines.append(Detection(ink.quad(ink.box), ink.coverage, self.route, ink.strokes))
        return Detections.of(lines)

    def trace(self, crop: LineCrop) -> Ink | None:
        """The strokes of one line: its textured blocks, split at the grey level that their edges straddle."""
        left, top, right, bottom = crop.band
        darkest, lightest = cv2.minMaxLoc(crop.grey[top:bottom, left:right])[:2]
        stretch = 255 / max(lightest - darkest, 16)  # the automatic threshold expects a caption's contrast
        grey = np.asarray(cv2.addWeighted(crop.grey, stretch, crop.grey, 0, -darkest * stretch), np.uint8)
        textured, blocks = self._blocks(grey)
        blocks = blocks[(blocks[:, 1] < (top + bottom) / 2) & (blocks[:, 3] > (top + bottom) / 2)]
        edges = grey[top:bottom, left:right][textured[top:bottom, left:right]]
        if not len(edges) or not any(self._passes_edge_test(grey, block) for block in blocks):
            return None
        dark = grey <= cv2.threshold(edges, 0, 1, cv2.THRESH_OTSU)[0]
        return likeliest([ink_in_line(crop, dark), ink_in_line(crop, ~dark)])

    def _blocks(self, grey: Pixels) -> tuple[Flags, Ints]:
        if min(grey.shape) < 2:
            return np.zeros(grey.shape, bool), np.empty((0, 4), np.int32)
        textured = text_pixels(detail_subbands(grey), self._settings.texture)
        return textured, xy_cut(textured, self._settings.texture.widest_gap)

    def _passes_edge_test(self, grey: Pixels, block: Ints) -> bool:
        return remaining_share(grey, block, self._settings.edge_test) >= self._settings.edge_test.least_remaining
