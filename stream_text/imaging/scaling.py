"""Resizing pictures, and cutting a line of text out of one."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from stream_text.imaging import quads
from stream_text.imaging.arrays import Floats, Pixels

# The surroundings that a crop takes in, in line heights: enough to tell text from what runs through it.
MARGIN_ALONG, MARGIN_ACROSS = 0.6, 0.375
LONGEST_CROP = 4096
SMALL_PICTURE = 40_000
WIDEST_STEP = 1.8  # pixels between samples: interpolation takes in two, so none is passed over


def resized(picture: Pixels, width: float, height: float) -> Pixels:
    """Resize without aliasing."""
    size = max(1, round(width)), max(1, round(height))
    result: cv2.typing.MatLike = picture
    # Area averaging is slow on a large picture. Interpolation is exact for halving, and good enough up to 1.5.
    while (ratio := max(result.shape[1] / size[0], result.shape[0] / size[1])) >= 2:
        halved = [side // 2 if side >= 2 * goal else side for side, goal in zip(result.shape[1::-1], size, strict=True)]
        is_odd = (result.shape[0] | result.shape[1]) & 1 and result.size < SMALL_PICTURE
        result = cv2.resize(result, halved, interpolation=cv2.INTER_AREA if is_odd else cv2.INTER_LINEAR)
    method = cv2.INTER_AREA if ratio > 1.55 or result.size * 16 <= picture.size else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(result, size, interpolation=method), np.uint8)


def fitted(picture: Pixels, pixels: float, most_zoom: float = 1) -> tuple[Pixels, Floats]:
    """The picture with about `pixels` pixels, and the (x, y) factors that lead back to the original."""
    height, width = picture.shape[:2]
    scale = min(math.sqrt(pixels / (width * height)), most_zoom)
    result = resized(picture, width * scale, height * scale)
    return result, np.array([width / result.shape[1], height / result.shape[0]], np.float32)


def shrinking(picture: Pixels, factor: float, smallest_side: int) -> Iterator[Pixels]:
    """The picture, then ever smaller copies, each by `factor` (under 2), while both sides are long enough."""
    while min(picture.shape[:2]) >= smallest_side:
        yield picture
        size = max(int(picture.shape[1] / factor), 1), max(int(picture.shape[0] / factor), 1)
        picture = np.asarray(cv2.resize(picture, size), np.uint8)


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


def whole_units(start: int, end: int, unit: int, limit: int) -> tuple[int, int]:
    """The span widened to a multiple of `unit`, as far as `limit` leaves room. Exact halving is many times faster."""
    length = min(math.ceil((end - start) / unit) * unit, limit // unit * unit)
    start = min(start, limit - length)
    return start, start + length


class Sampler:
    """Cuts what a quad covers out of pictures of one shape, level, at a given width and height."""

    def __init__(self, shape: tuple[int, ...], quad: Floats, size: tuple[int, int]) -> None:
        # Plain floats: this runs for every moving line in every frame, and numpy is slow on so few numbers.
        (x, y), (right_x, right_y), _, (down_x, down_y) = corners = quad.tolist()
        xs, ys = zip(*corners, strict=True)
        left, top = (int(min(max(min(values) - 1, 0), side - 1)) for values, side in ((xs, shape[1]), (ys, shape[0])))
        right, bottom = int(min(max(max(xs) + 2, left + 1), shape[1])), int(min(max(max(ys) + 2, top + 1), shape[0]))
        step, self._halvings = math.hypot(down_x - x, down_y - y) / size[1], 0
        while step > WIDEST_STEP and min(right - left, bottom - top) >> self._halvings > 1:
            step, self._halvings = step / 2, self._halvings + 1
        unit = 2**self._halvings
        left, right = whole_units(left, right, unit, shape[1])
        top, bottom = whole_units(top, bottom, unit, shape[0])
        self._patch, self._size = np.s_[top:bottom, left:right], size
        rows = [
            ((right_x - x) / unit / size[0], (down_x - x) / unit / size[1], (x - left) / unit),
            ((right_y - y) / unit / size[0], (down_y - y) / unit / size[1], (y - top) / unit),
        ]
        self._map = np.array([(a, b, c + (a + b) / 2 - 0.5) for a, b, c in rows])  # OpenCV counts from pixel centres
        self._flags = (cv2.INTER_CUBIC if step < 0.7 else cv2.INTER_LINEAR) | cv2.WARP_INVERSE_MAP

    def __call__(self, picture: Pixels) -> Pixels:
        """Beyond the picture its edge repeats."""
        patch: cv2.typing.MatLike = picture[self._patch]
        for _ in range(self._halvings):
            patch = cv2.resize(patch, (patch.shape[1] // 2, patch.shape[0] // 2))
        warped = cv2.warpAffine(patch, self._map, self._size, flags=self._flags, borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(warped, np.uint8)


def sample(picture: Pixels, quad: Floats, size: tuple[int, int]) -> Pixels:
    return Sampler(picture.shape, quad, size)(picture)


def crop_line(picture: Pixels, line: Floats, line_height: int) -> LineCrop:
    step = max(float(quads.heights(line)), 1) / line_height
    length = min(max(round(float(quads.widths(line)) / step), 1), LONGEST_CROP)
    left, top = round(MARGIN_ALONG * line_height), round(MARGIN_ACROSS * line_height)
    quad = quads.grown(line, left * max(float(quads.widths(line)), step) / length, top * step)
    grey = sample(picture, quad, (length + 2 * left, line_height + 2 * top))
    return LineCrop(grey, quad, (left, top, left + length, top + line_height))
