"""Text as texture: edges in four directions over red, green and blue, then as `wavelet` (Nereu 4)."""

from stream_text.detectors.wavelet import WaveletDetector
from stream_text.imaging.arrays import Floats, Pixels
from stream_text.texture.directions import edge_directions


class SobelDetector(WaveletDetector):
    route = "sobel"
    is_in_colour = True

    def planes(self, picture: Pixels) -> Floats:
        return edge_directions(picture)
