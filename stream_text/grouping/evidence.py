"""Following a proposed line through its own strokes, and measuring how much it looks like text."""

import cv2
import numpy as np

from stream_text.grouping.ink import LEAST_GLYPH_HEIGHT, OVERSHOOT, Ink, ink_in_line, thresholds_along
from stream_text.imaging import quads
from stream_text.imaging.arrays import Flags, Floats, Ints, Pixels
from stream_text.imaging.labelling import components
from stream_text.imaging.scaling import LineCrop, crop_line

LINE_HEIGHT = 28
# In line heights.
REACH, WIDEST_GAP, ROOM_FOR_A_GLYPH = 3.2, 0.8, 2.2
MOST_LOOKS = 4


def followed(plane: Pixels, quad: Floats, outlines: Floats, thresholds: Floats, scores: Floats) -> Ink | None:
    """The dark strokes of the line that some characters lie in, with the glyphs that carry on from its ends.

    One threshold along the line brings in what the classifiers passed over: dots, radicals, letters that touch.
    """
    along, reach = quads.axes(float(quads.angles(quad)))[0], REACH * max(float(quads.heights(quad)), 1)
    for _ in range(MOST_LOOKS):
        wide = crop_line(plane, quads.grown(quad, reach, 0), LINE_HEIGHT)
        columns, margin = wide.grey.shape[1], wide.band[0]
        per_pixel = along * (columns / quads.widths(wide.quad))
        places = (outlines - wide.quad[0]) @ per_pixel
        marked = wide.grey < thresholds_along(wide, places.min(1), places.max(1), thresholds, scores)
        start, end = _ends(wide, marked, *((quad[:2] - wide.quad[0]) @ per_pixel))
        if min(start, columns - end) > ROOM_FOR_A_GLYPH * LINE_HEIGHT:
            break
        quad = _stretch(quad, *((np.array([start, end]) - (quad[0] - wide.quad[0]) @ per_pixel) / (per_pixel @ along)))
    left, right = max(start - margin, 0), min(end + margin, columns)
    place = _stretch(wide.quad, *(np.array([left, right]) / (per_pixel @ along)))
    band = start - left, wide.band[1], max(end, start + 1) - left, wide.band[3]
    return ink_in_line(LineCrop(wide.grey[:, left:right], place, band), marked[:, left:right])


def _stretch(quad: Floats, start: float, end: float) -> Floats:
    """The part of a quad's row between two distances from its left side."""
    distances = np.array([[start], [end], [end], [start]], np.float32)
    part: Floats = quad[[0, 0, 3, 3]] + distances * quads.axes(float(quads.angles(quad)))[0]
    return part


def _ends(crop: LineCrop, marked: Flags, start: float, end: float) -> tuple[int, int]:
    """The columns to which marks that sit in the line as glyphs do carry it, without a wide gap."""
    _, boxes, areas = components(marked)
    (_, top, _, bottom), height = crop.band, crop.line_height
    left, upper, right, lower = boxes.T
    is_glyph = (upper >= top - OVERSHOOT * height) & (lower <= bottom + OVERSHOOT * height)
    is_glyph &= (lower - upper >= 0.5 * height) & (left > 0) & (right < marked.shape[1])
    is_glyph &= (areas < 0.75 * (right - left) * (lower - upper)) | (right - left < 0.4 * height)  # not a block
    spans = sorted(boxes[is_glyph, ::2].tolist())
    for first, last in spans:
        end = max(end, last) if first < end + WIDEST_GAP * height else end
    for first, last in reversed(spans):
        start = min(start, first) if last > start - WIDEST_GAP * height else start
    return max(round(start), 0), round(end)


def line_features(ink: Ink, scores: Floats) -> Floats:
    """What the strokes, their ground and the scores of its characters say of a line."""
    crop, (left, top, right, bottom) = ink.crop, ink.box.astype(int)
    grey, mask = crop.grey.astype(np.float32), ink.mask
    box, inked = grey[top:bottom, left:right], mask[top:bottom, left:right]
    height, area = bottom - top, np.count_nonzero(inked)
    (ink_tone, ink_spread), (ground_tone, ground_spread) = _tones(box, inked), _tones(box, ~inked)
    contrast = max(ground_tone - ink_tone, 1)
    sides = [grey[: max(top - 1, 1), left:right], grey[min(bottom + 1, len(grey) - 1) :, left:right]]
    clutter = sorted(float(cv2.norm(side[:, 1:] - side[:, :-1], cv2.NORM_L1)) / side.size for side in sides)
    shifts = sorted(abs(cv2.mean(side)[0] - ground_tone) / contrast for side in sides)
    steps = [cv2.norm(a - b, cv2.NORM_L1) + 1 for a, b in ((box[:, 1:], box[:, :-1]), (box[1:], box[:-1]))]
    across, down = np.count_nonzero(inked[:, 1:] > inked[:, :-1]) + 1, np.count_nonzero(inked[1:] > inked[:-1]) + 1
    rows = inked.mean(1)
    return np.array(
        [
            *(len(scores), scores.mean(), scores.max(), (scores - 0.5).sum(), len(scores) * height / (right - left)),
            *(
                abs(quads.angles(crop.quad)),
                quads.heights(crop.quad),
                (right - left) / height,
                height / crop.line_height,
            ),
            *(ink.coverage, ink.glyph_count, len(ink.marks) / max(ink.glyph_count, 1), area / inked.size),
            *(contrast, ink_spread / contrast, ground_spread / contrast, *shifts),
            *(side * box.size / steps[0] for side in clutter),
            *(steps[0] / steps[1], steps[0] / across / contrast, across / down, down / (right - left)),
            *(area / (across + down) / height, rows.std() / rows.mean(), min(rows[:3].mean(), rows[-3:].mean())),
            *_regularity(ink.marks, height),
        ],
        np.float32,
    )


def _tones(box: Floats, chosen: Flags) -> tuple[float, float]:
    mean, spread = cv2.meanStdDev(box, mask=np.ascontiguousarray(chosen).view(np.uint8))
    return float(mean[0, 0]), float(spread[0, 0])


def _regularity(marks: Ints, height: int) -> list[float]:
    """Of the tall marks: the mean and the spread of their tops and bottoms, widths, heights and gaps."""
    tall = marks[marks[:, 3] - marks[:, 1] >= LEAST_GLYPH_HEIGHT * height]
    left, top, right, bottom = (tall[np.argsort(tall[:, 0])] if len(tall) else marks).T / height
    gaps = left[1:] - right[:-1] if len(left) > 1 else np.zeros(1)
    means, spreads = cv2.meanStdDev(np.dstack([top, bottom, right - left, bottom - top]))
    return [*spreads[:, 0], *means[2:, 0], *(value[0, 0] for value in cv2.meanStdDev(gaps))]
