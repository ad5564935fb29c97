"""Callers' pictures, and pictures with transparency, as plain grey and colour."""

from typing import Any, Protocol, runtime_checkable

import cv2
import numpy as np
from numpy.typing import NDArray

from stream_text.imaging.arrays import Pixels

OVERSHOOT = 0.5  # of the range: sharpening and resampling take floats past black and white


@runtime_checkable
class PilImage(Protocol):
    """Known by its members, so that PIL need not be imported."""

    @property
    def mode(self) -> str: ...
    def convert(self, mode: str, /) -> Any: ...


def to_rgb(picture: NDArray[Any] | PilImage, color: str) -> Pixels:
    """A new RGB picture from a grey one, or from a colour one with or without alpha. `color` is an array's order."""
    if color not in ("bgr", "rgb"):
        raise ValueError(f'color is "bgr" or "rgb", not {color!r}')
    if not isinstance(picture, np.ndarray) and isinstance(picture, PilImage):
        picture, color = _array_of(picture), "rgb"
    pixels = _checked(picture)
    if pixels.shape[2] == 1:
        return np.ascontiguousarray(np.repeat(pixels, 3, 2))
    pixels = without_alpha(pixels) if pixels.shape[2] == 4 else pixels
    return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB), np.uint8) if color == "bgr" else pixels.copy()


def _array_of(image: PilImage) -> NDArray[Any]:
    """PIL's own conversion would clip deep grey to 255."""
    if image.mode.startswith("I"):
        levels = np.asarray(image, np.float32)
        return levels / (255 if image.mode == "I" and levels.max(initial=0) <= 255 else 65535)
    return np.asarray(image if image.mode in ("F", "L", "RGB") else image.convert("RGBA"))


def _checked(array: object) -> Pixels:
    """The array as bytes in (height, width, channels), or an error that says what was expected."""
    if not isinstance(array, np.ndarray):
        hint = "; cv2.imread and VideoCapture.read give None when they fail" if array is None else ""
        raise TypeError(f"a picture is a numpy array, a PIL image or a path, not {type(array).__name__}{hint}")
    if array.dtype != np.uint8 and array.dtype.kind != "f":
        raise TypeError(f"a picture is an array of uint8, or of floats from 0 to 1 or to 255, not of {array.dtype}")
    if array.ndim not in (2, 3) or array.shape[2:] not in ((), (1,), (3,), (4,)) or not array.size:
        raise ValueError(f"a picture is shaped (height, width) or (height, width, 3 or 4), not {array.shape}")
    array = np.atleast_3d(np.asarray(array))
    return array if array.dtype == np.uint8 else _bytes_of(array)


def _bytes_of(floats: NDArray[np.floating]) -> Pixels:
    least, most = float(floats.min()), float(floats.max())
    white = 1 if most <= 1 + OVERSHOOT else 255
    if not -OVERSHOOT * white <= least <= most <= (1 + OVERSHOOT) * white:  # NaN fails too
        raise ValueError(f"a picture is of floats from 0 to 1 or to 255, not from {least:g} to {most:g}")
    scaled = floats.astype(np.float32) * np.float32(255 / white)
    return np.asarray(scaled.clip(0, 255).round(), np.uint8)


def to_grey(rgb: Pixels) -> Pixels:
    return np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), np.uint8)


def full_range(luma: Pixels) -> Pixels:
    """Video keeps black at 16 and white at 235."""
    gain = 255 / 219
    return np.asarray(cv2.addWeighted(luma, gain, luma, 0, -16 * gain), np.uint8)


def without_alpha(picture: Pixels) -> Pixels:
    """Lay the picture on black or white, whichever its own colours stand out from."""
    colour, alpha = np.ascontiguousarray(picture[..., :3]), np.ascontiguousarray(picture[..., 3])
    if alpha.min() == 255:
        return colour
    backdrop = np.full_like(colour, 0 if np.mean(cv2.mean(colour, alpha)[:3]) > 127 else 255)
    opacity = alpha / np.float32(255)
    return np.asarray(cv2.blendLinear(colour, backdrop, opacity, 1 - opacity), np.uint8)
