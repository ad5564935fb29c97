"""A line's strokes, and the check of whether a frame still shows them."""

from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from stream_text.imaging import quads
from stream_text.imaging.arrays import Floats, Ints, Pixels
from stream_text.imaging.kernel import kernel
from stream_text.imaging.ridges import inkiness, lit, ridges
from stream_text.imaging.scaling import Sampler, crop_line, placement
from stream_text.types import Frame

LINE_HEIGHT = 24
GLYPH_WIDTH = 14
MOST_CORNERS = 32
RIM_TOLERANCE = 2


class Check(NamedTuple):
    likeness: float
    """The correlation of the pattern with the frame's ridges; a fade or another background hardly changes it."""
    contrast: float
    lost: int
    """Pixels of stroke that are gone, in the glyph that lost most."""
    changed: int
    """The same, with new strokes counted too."""
    stirred: int
    """The same for slight changes, which is all that small, soft glyphs make; they tell only on a quiet ground."""
    is_camouflaged: bool
    """Whether the ground has taken on the tone of the ink."""
    ridge: Pixels


@kernel
def most(counts: Ints) -> int:
    """The highest sum over the width of a glyph."""
    best = total = 0
    for x in range(len(counts)):
        total += counts[x] - (counts[x - GLYPH_WIDTH] if x >= GLYPH_WIDTH else 0)
        best = max(best, total)
    return best


@kernel
def compare(ink: Floats, tones: Floats, usual: Floats, lit: Pixels, ridge: Pixels, first: int, last: int) -> Floats:
    """Over columns `first` to `last`: likeness, contrast, lost, changed, stirred, and the ink's tone.

    `tones` is each pixel's level above the ink's, in contrasts; `usual` is its ridge of late.
    """
    rows, count = len(ink), max(last - first, 1)
    both = own = other = core = tone = np.float32(0)
    for y in range(rows):
        a = b = ab = aa = bb = row_core = row_tone = np.float32(0)
        ink_row, ridge_row, lit_row = ink[y, first:last], ridge[y, first:last], lit[y, first:last]
        for x in range(len(ink_row)):
            p, q, level = ink_row[x], np.float32(ridge_row[x]), np.float32(lit_row[x])
            is_core = np.float32(p > np.float32(0.75))
            a, b, ab, aa, bb = a + p, b + q, ab + p * q, aa + p * p, bb + q * q
            row_core, row_tone = row_core + is_core, row_tone + is_core * level
        # Each row's mean is taken out: any two lines of text have their ink in the same rows.
        both, own, other = both + ab - a * b / count, own + aa - a * a / count, other + bb - b * b / count
        core, tone = core + row_core, tone + row_tone
    contrast = max(float(both / (own + 1e-3)), 1.0)

    lost, gained, stirred = np.zeros(count, np.int32), np.zeros(count, np.int32), np.zeros(count, np.int32)
    unit, base = np.float32(1 / contrast), np.float32(tone / np.maximum(core, 1))
    for y in range(rows):
        ink_row, ridge_row, lit_row = ink[y, first:last], ridge[y, first:last], lit[y, first:last]
        tone_row, usual_row = tones[y, first:last], usual[y, first:last]
        for x in range(len(ink_row)):
            level, rise = (np.float32(lit_row[x]) - base) * unit, np.float32(ridge_row[x]) * unit
            lost[x] += (ink_row[x] > 0.75) & (level < tone_row[x] - np.float32(0.5)) & (rise < 0.4)
            gained[x] += (usual_row[x] < 0.3) & (level > -0.25) & (rise > 0.7)
            stirred[x] += abs(rise - usual_row[x]) > 0.33
    likeness = both / np.sqrt(abs(own * other) + 1)
    return np.array([likeness, contrast, most(lost), most(lost + gained), most(stirred), base], np.float32)


def ground_tone(picture: Pixels) -> float:
    return max(cv2.mean(picture[3])[0], cv2.mean(picture[-4])[0])


class Pattern:
    """A line as one frame shows it, level and at a standard height. A *window* is where it lies in a frame."""

    def __init__(self, frame: Frame, quad: Floats, is_light: bool) -> None:
        crop = crop_line(frame.luma, quad, LINE_HEIGHT)
        self.window = crop.quad
        self.is_light = is_light
        self.shape = crop.grey.shape
        self._rows = slice(crop.band[1], crop.band[3])
        picture = lit(crop.grey, is_light)
        ink, self.contrast = inkiness(picture, LINE_HEIGHT, crop.band)
        self.ridge = ridges(picture, LINE_HEIGHT)
        self._ink = ink[self._rows]
        core = picture[self._rows][self._ink > 0.75]
        self._tone = float(core.mean()) if len(core) else 0.0
        self._ground = ground_tone(picture)
        self._tones = (picture[self._rows].astype(np.float32) - self._tone) / self.contrast
        self._usual = np.asarray(self.ridge[self._rows] / self.contrast, np.float32)
        self._columns = self._columns_inside(frame, self.window)
        self._sampled = self.window, Sampler(frame.luma.shape, self.window, (self.shape[1], self.shape[0]))
        self.own_check = self.check(frame, self.window)
        self._usual *= self.contrast / self.own_check.contrast

    def check(self, frame: Frame, window: Floats) -> Check:
        if window is not self._sampled[0]:
            self._sampled = window, Sampler(frame.luma.shape, window, (self.shape[1], self.shape[0]))
        picture, rows = lit(self._sampled[1](frame.luma), self.is_light), self._rows
        ridge = ridges(picture, LINE_HEIGHT)
        first, last = self._columns_inside(frame, window)
        first, last = max(first, self._columns[0]), min(last, self._columns[1])
        likeness, contrast, lost, changed, stirred, tone = compare(
            self._ink, self._tones, self._usual, picture[rows], ridge[rows], first, max(first, last)
        ).tolist()
        is_camouflaged = (
            abs(tone - self._tone) < 0.2 * self.contrast and ground_tone(picture) - self._ground > 0.2 * self.contrast
        )
        return Check(likeness, contrast, int(lost), int(changed), int(stirred), is_camouflaged, ridge)

    def learn(self, check: Check, rate: float) -> None:
        """Get used to a background that drifts, so that only a sudden new stroke counts as a change."""
        cv2.addWeighted(
            self._usual, 1 - rate, check.ridge[self._rows], rate / check.contrast, 0, self._usual, cv2.CV_32F
        )

    def has_clear_rim(self, check: Check) -> bool:
        """A new stroke joins an old one, and so breaks through the outline. A new background does not."""
        rim = cv2.dilate((self._ink > 0.6).view(np.uint8), np.ones((3, 3), np.uint8)).astype(bool) & (self._ink < 0.25)
        return most((rim & (check.ridge[self._rows] > 0.7 * check.contrast)).sum(0, dtype=np.int32)) <= RIM_TOLERANCE

    @cached_property
    def corners(self) -> Floats:
        """Points on the strokes that optical flow can follow."""
        found = cv2.goodFeaturesToTrack(self._ink, MOST_CORNERS, 0.1, max(5, self.shape[1] / MOST_CORNERS))
        points = np.empty((0, 2)) if found is None else found.reshape(-1, 2)
        return np.asarray(points + np.array([0, self._rows.start]), np.float32)

    def shares(self, points: Floats) -> Floats:
        """Weights of a window's four corners that give these points of the pattern, wherever the window lies."""
        across, down = (points / np.array(self.shape[::-1], np.float32)).T
        return np.column_stack([1 - across - down, across, np.zeros_like(down), down])

    def local(self, quad: Floats, window: Floats) -> Floats:
        """A quad of the frame in the pattern's own pixels."""
        return quads.transformed(quad, cv2.invertAffineTransform(placement(window, self.shape)))

    def placed(self, local: Floats, window: Floats) -> Floats:
        return quads.transformed(local, placement(window, self.shape))

    def _columns_inside(self, frame: Frame, window: Floats) -> tuple[int, int]:
        (left, _), (right, _), *_ = window.tolist()
        width = self.shape[1]
        if right - left < 1:
            return 0, width
        step = (right - left) / width
        return max(int(-left / step + 0.99), 0), max(min(int((frame.width - left) / step), width), 0)
