"""Callers' arrays, and pictures with transparency, as plain grey and colour."""

import cv2
import numpy as np

from stream_text.imaging.arrays import Pixels


def checked(array: Pixels) -> Pixels:
    """The array as (height, width, channels), or an error that says what is wrong with it."""
    if not isinstance(array, np.ndarray) or array.dtype != np.uint8:
        raise TypeError(f"a picture is a numpy array of uint8, not {getattr(array, 'dtype', type(array).__name__)}")
    if array.ndim not in (2, 3) or array.shape[2:] not in ((), (1,), (3,), (4,)) or not array.size:
        raise ValueError(f"a picture is shaped (height, width) or (height, width, 3 or 4), not {array.shape}")
    return np.atleast_3d(array)


def to_rgb(array: Pixels, color: str) -> Pixels:
    """A new RGB picture from a grey one, or from a colour one with or without alpha."""
    if color not in ("bgr", "rgb"):
        raise ValueError(f'color is "bgr" or "rgb", not {color!r}')
    picture = checked(array)
    if picture.shape[2] == 1:
        return np.repeat(picture, 3, 2)
    picture = without_alpha(picture) if picture.shape[2] == 4 else picture
    return np.asarray(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB), np.uint8) if color == "bgr" else picture.copy()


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
