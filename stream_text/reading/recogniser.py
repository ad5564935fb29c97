"""A PP-OCR recognition model, as RapidOCR distributes them, and its CTC decoding."""

from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from stream_text.errors import InputError
from stream_text.imaging.arrays import Floats, Pixels
from stream_text.learning.network import Network
from stream_text.reading.readings import Glyph, Reading

KIND = "a PP-OCR recognition model in ONNX"
USUAL_HEIGHT = 48
# The output has a value for each of 18,000 characters in every eighth column, so long lines go in pieces.
LONGEST_PIECE, PIECE_OVERLAP = 1280, 160


def bundled_model(name: str = "PP-OCRv6_rec_small.onnx") -> Path:
    """Found without importing rapidocr, which takes longer than loading the model."""
    package = find_spec("rapidocr")
    return Path(str(package and package.origin)).parent / "models" / name


def network_input(rgb: Pixels) -> Floats:
    """PP-OCR's models take planes of blue, green and red, from -1 to 1."""
    return np.ascontiguousarray(rgb[..., ::-1].transpose(2, 0, 1) / np.float32(127.5) - 1, np.float32)


def collapsed(best: NDArray[np.intp], sureness: Floats, places: NDArray[Any], alphabet: list[str]) -> list[Glyph]:
    """CTC's decoding: each run of columns with one label, but for the blank, is a glyph."""
    firsts = np.flatnonzero(np.diff(best, prepend=-1))
    middles = (places[firsts] + places[np.append(firsts[1:], len(best)) - 1]) / 2
    runs = zip(best[firsts].tolist(), np.maximum.reduceat(sureness, firsts).tolist(), middles.tolist(), strict=True)
    return [Glyph(alphabet[label], chance, place) for label, chance, place in runs if label]


class Recogniser:
    def __init__(self, path: Path) -> None:
        self._network = Network(path, KIND)
        self._alphabet = ["", *self._characters(path), " "]
        shape = self._network.input_shape
        self.height = shape[2] if len(shape) == 4 and isinstance(shape[2], int) else USUAL_HEIGHT
        try:
            (chances,) = self._network(np.zeros((1, 3, self.height, 32), np.float32))
        except Exception:  # ONNX Runtime's errors have no closer base class
            raise InputError(str(path), f"not {KIND}") from None
        if chances.ndim != 3 or chances.shape[2] not in (len(self._alphabet) - 1, len(self._alphabet)):
            raise InputError(str(path), "its list of characters does not match its outputs")

    def _characters(self, path: Path) -> list[str]:
        listing = path.with_suffix(".txt")
        try:
            listed = self._network.metadata.get("character") or listing.read_text("utf-8-sig")
        except FileNotFoundError:
            raise InputError(str(path), f"holds no list of characters; put one in {listing.name}") from None
        except (OSError, UnicodeDecodeError):
            raise InputError(str(listing), "cannot be read as UTF-8 text") from None
        return listed.rstrip("\n").split("\n")

    def __call__(self, rgb: Pixels, stretch: float = 1.0) -> Reading:
        """The glyphs of a level line, placed in the columns of `rgb`."""
        width = max(round(rgb.shape[1] * stretch * self.height / len(rgb)), 16)
        planes = network_input(np.asarray(cv2.resize(rgb, (width, self.height)), np.uint8))
        glyphs: list[Glyph] = []
        doubt, start = 0.0, 0
        while start < width:
            left = max(start - PIECE_OVERLAP, 0)
            piece = np.ascontiguousarray(planes[None, ..., left : left + LONGEST_PIECE], np.float32)
            chances = self._network(piece)[0][0]
            best, step = chances.argmax(1), piece.shape[3] / len(chances)
            sureness = chances[np.arange(len(best)), best]
            places = left + (np.arange(len(best)) + 0.5) * step
            end = width
            if left + LONGEST_PIECE < width:  # hand over near the end: at a space, or else in the widest gap
                blanks = np.convolve(chances[:, 0], np.ones(3), "same") + 3 * chances[:, -1]
                end = int(places[(blanks * (abs(places - left - LONGEST_PIECE + PIECE_OVERLAP) < 80)).argmax()]) + 1
            for char, chance, place in collapsed(best, sureness, places, self._alphabet):
                slack = 1.5 * step * (char == " ")  # a space at the hand-over may come twice, but must come
                if start - slack <= place < end + slack:
                    glyphs.append(Glyph(char, chance, place * rgb.shape[1] / width))
            for column in np.flatnonzero((best == 0) & (sureness < 0.8)):
                rival = 1 + chances[column, 1:].argmax()
                if rival not in best[max(column - 1, 0) : column + 2]:
                    doubt = max(doubt, float(chances[column, rival]))
            start = max(end, start + 1)
        return Reading(tuple(glyphs), doubt=doubt)


load = lru_cache(maxsize=2)(Recogniser)
