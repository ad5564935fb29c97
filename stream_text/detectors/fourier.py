"""Text as texture: the high frequencies of red, green and blue, then as `wavelet` (Nereu 3)."""

from stream_text.detectors.settings import FourierSettings
from stream_text.detectors.wavelet import WaveletDetector
from stream_text.imaging.arrays import Floats, Pixels
from stream_text.texture.spectrum import high_frequencies


class FourierDetector(WaveletDetector):
    route = "fourier"
    is_in_colour = True
    _settings: FourierSettings

    def planes(self, picture: Pixels) -> Floats:
        return high_frequencies(picture, self._settings.cutoff)
