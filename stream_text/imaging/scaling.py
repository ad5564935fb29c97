"""Resizing pictures, and cutting a line of text out of one."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from stream_text.imaging import quads
from stream_text.imaging.arrays import Floats, Pixels

# The surroundings that a crop takes in, in line heights: enough to tell text from what runs through it.
MARGIN_ALONG, MARGIN_ACROSS = 0.6, 0.375
LONGEST_CROP = 4096
SMALL_PICTURE = 40_000


def resized(picture: Pixels, width: float, height: float) -> Pixels:
    """Resize without aliasing."""
    size = max(1, round(width)), max(1, round(height))
    result: cv2.typing.MatLike = picture
    # Area averaging is slow on a large picture. Interpolation is exact for halving, and good enough up to 1.5.
    while (ratios := np.divide(result.shape[1::-1], size)).max() >= 2:
        halved = [side // 2 if ratio >= 2 else side for side, ratio in zip(result.shape[1::-1], ratios, strict=True)]
        is_odd = (result.shape[0] | result.shape[1]) & 1 and result.size < SMALL_PICTURE
        result = cv2.resize(result, halved, interpolation=cv2.INTER_AREA if is_odd else cv2.INTER_LINEAR)
    is_small = result.size * 16 <= picture.size
    method = cv2.INTER_AREA if ratios.max() > 1.55 or is_small else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(result, size, interpolation=method), np.uint8)


def fitted(picture: Pixels, pixels: float, most_zoom: float = 1) -> tuple[Pixels, Floats]:
    """The picture with about `pixels` pixels, and the (x, y) factors that lead back to the original."""
    height, width = picture.shape[:2]
    scale = min(math.sqrt(pixels / (width * height)), most_zoom)
    result = resized(picture, width * scale, height * scale)
    return result, np.array([width / result.shape[1], height / result.shape[0]], np.float32)


@dataclass(frozen=True)
class LineCrop:
    """A line of text with its surroundings, turned level and scaled to a standard height."""

    grey: Pixels
    quad: Floats
    """Where the crop lies in the picture."""
    band: tuple[int, int, int, int]
    """Where the line is thought to lie in the crop: left, top, right, bottom."""

    @property
    def line_height(self) -> int:
        return self.band[3] - self.band[1]


def placement(quad: Floats, shape: tuple[int, ...]) -> Floats:
    """The affine map from the pixels of an array to the quad that it covers."""
    return np.array([(quad[1] - quad[0]) / shape[1], (quad[3] - quad[0]) / shape[0], quad[0]], np.float32).T


def sample(picture: Pixels, quad: Floats, size: tuple[int, int]) -> Pixels:
    """What the quad covers, as a level picture of this width and height. Beyond the picture its edge repeats."""
    step, limit = float(quads.heights(quad)) / size[1], np.array(picture.shape[1::-1])
    low = np.clip(quad.min(0) - 1, 0, limit - 1).astype(int)
    high = np.clip(quad.max(0) + 2, low + 1, limit).astype(int)
    patch = picture[low[1] : high[1], low[0] : high[0]]
    if step > 1.5:
        patch = resized(patch, *((high - low) / step))
    sampling = placement(((quad - low) * patch.shape[1::-1] / (high - low)).astype(np.float32), size[::-1])
    sampling[:, 2] += sampling[:, :2].sum(1) / 2 - 0.5  # OpenCV counts from pixel centres
    flags = (cv2.INTER_CUBIC if step < 0.7 else cv2.INTER_LINEAR) | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(patch, sampling, size, flags=flags, borderMode=cv2.BORDER_REPLICATE), np.uint8)


def crop_line(picture: Pixels, line: Floats, line_height: int) -> LineCrop:
    step = max(float(quads.heights(line)), 1) / line_height
    length = min(max(round(float(quads.widths(line)) / step), 1), LONGEST_CROP)
    left, top = round(MARGIN_ALONG * line_height), round(MARGIN_ACROSS * line_height)
    quad = quads.grown(line, left * max(float(quads.widths(line)), step) / length, top * step)
    grey = sample(picture, quad, (length + 2 * left, line_height + 2 * top))
    return LineCrop(grey, quad, (left, top, left + length, top + line_height))
