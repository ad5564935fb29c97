"""Characters into triplets, and triplets into lines (Dong and Zhao, algorithms 1 and 2).

The paper reads left to right and fits y to x. Here every extent is measured along and across the
direction that the characters themselves suggest, so a line may lie at any angle.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta

from stream_text.imaging import quads
from stream_text.imaging.arrays import Flags, Floats, Ints
from stream_text.imaging.kernel import kernel
from stream_text.tuning import Positive, Share, Tuning

# The columns of a fitted line: direction, ends along it, typical top and bottom across it, and misfit.
COS, SIN, START, END, TOP, BOTTOM, MISFIT = range(7)
WIDEST_BEND = np.cos(0.75)
WIDEST_TURN = np.cos(0.4)


class LineSettings(Tuning, frozen=True):
    neighbours: Annotated[int, Meta(ge=2, le=32)] = 5
    """The paper's K."""
    least_height_ratio: Share = 0.45
    least_stroke_ratio: Share = 0.55
    widest_gap: Positive = 1.1
    """Between neighbours, in heights of the taller."""
    widest_tone_difference: Positive = 75
    worst_misfit: Positive = 0.07
    """How far a triplet's tops or bottoms may stray from a line, on average, in heights."""
    merge_distance: Positive = 0.3
    """The paper's d_max, in heights."""


@dataclass(frozen=True)
class Line:
    quad: Floats
    members: Ints


def distinct(boxes: Floats, scores: Floats) -> Ints:
    """One index for each character that several thresholds or scales found."""
    order = np.argsort(-scores, kind="stable").astype(np.int32)
    return order[_unrepeated(np.ascontiguousarray(boxes[order]))]


def triplets(outlines: Floats, tones: Floats, stroke_widths: Floats, settings: LineSettings) -> Ints:
    """Indices shaped (count, 3) of characters that could follow one another in a line."""
    centres = (outlines.min(1) + outlines.max(1)) / 2
    sizes = np.ptp(outlines, axis=1).max(1)
    neighbours = np.full((len(outlines), settings.neighbours), -1, np.int32)
    limits = (
        settings.least_height_ratio,
        settings.least_stroke_ratio,
        settings.widest_gap,
        settings.widest_tone_difference,
    )
    _find_neighbours(outlines, centres, sizes, tones, stroke_widths, np.array(limits, np.float32), neighbours)
    found = np.empty((len(outlines) * settings.neighbours**2, 3), np.int32)
    return found[: _find_triplets(outlines, centres, neighbours, settings.worst_misfit, found)]


def group_lines(outlines: Floats, tones: Floats, stroke_widths: Floats, settings: LineSettings) -> list[Line]:
    """Lines of three or more characters. Lines may share characters; the caller picks among them."""
    if len(outlines) < 3:
        return []
    seeds = triplets(outlines, tones, stroke_widths, settings)
    members: list[Ints] = list(seeds)
    fits = np.empty((len(seeds), MISFIT + 1), np.float32)
    for index, seed in enumerate(seeds):
        _fit_line(outlines, seed, fits[index])

    while True:
        distances, partners = np.empty(len(fits), np.float32), np.empty(len(fits), np.int32)
        _nearest_lines(fits, settings.widest_gap, distances, partners)
        # The closest pairs merge first. A line merges once a round, since its fit then changes.
        fresh, alive = np.ones((2, len(fits)), bool)
        closest = np.argsort(distances, kind="stable")[: np.count_nonzero(distances < settings.merge_distance)]
        for index in closest.tolist():
            partner = partners[index]
            if fresh[index] and fresh[partner]:
                members[index] = np.array(sorted({*members[index].tolist(), *members[partner].tolist()}), np.int32)
                _fit_line(outlines, members[index], fits[index])
                fresh[index] = fresh[partner] = alive[partner] = False
        if alive.all():
            break
        members, fits = [members[index] for index in np.flatnonzero(alive)], fits[alive]

    angles = [quads.settled_angle(np.arctan2(f[SIN], f[COS]), f[END] - f[START], f[BOTTOM] - f[TOP]) for f in fits]
    return [Line(quads.enclosing(outlines[own], angle), own) for own, angle in zip(members, angles, strict=True)]


@kernel
def _unrepeated(boxes: Floats) -> Flags:
    kept = np.zeros(len(boxes), np.bool_)
    for a in range(len(boxes)):
        kept[a] = True
        for b in range(a):
            across = min(boxes[a, 2], boxes[b, 2]) - max(boxes[a, 0], boxes[b, 0])
            if across > 0 and kept[b]:
                shared = across * (min(boxes[a, 3], boxes[b, 3]) - max(boxes[a, 1], boxes[b, 1]))
                both = (boxes[a, 2] - boxes[a, 0]) * (boxes[a, 3] - boxes[a, 1])
                both += (boxes[b, 2] - boxes[b, 0]) * (boxes[b, 3] - boxes[b, 1])
                if shared > 0.6 * (both - shared):
                    kept[a] = False
                    break
    return kept


@kernel
def _extent(outline: Floats, x: float, y: float) -> tuple[float, float]:
    low, high = np.inf, -np.inf
    for corner in range(len(outline)):
        reach = outline[corner, 0] * x + outline[corner, 1] * y
        low, high = min(low, reach), max(high, reach)
    return low, high


@kernel
def _find_neighbours(
    outlines: Floats, centres: Floats, sizes: Floats, tones: Floats, strokes: Floats, limits: Floats, neighbours: Ints
) -> None:
    """Each character's nearest others that pass the paper's pair constraint."""
    height_ratio, stroke_ratio, widest_gap, tone_difference = limits[0], limits[1], limits[2], limits[3]
    nearest = np.empty(neighbours.shape[1], np.float32)
    for a in range(len(outlines)):
        nearest[:] = np.inf
        for b in range(len(outlines)):
            dx, dy = np.float64(centres[b, 0] - centres[a, 0]), np.float64(centres[b, 1] - centres[a, 1])
            distance = (dx * dx + dy * dy) ** 0.5
            if not 0 < distance < min(nearest[-1], (1.5 + widest_gap) * max(sizes[a], sizes[b])):
                continue
            if abs(tones[a] - tones[b]) > tone_difference or min(strokes[a], strokes[b]) < stroke_ratio * max(
                strokes[a], strokes[b]
            ):
                continue
            dx, dy = dx / distance, dy / distance
            (top_a, bottom_a), (top_b, bottom_b) = _extent(outlines[a], -dy, dx), _extent(outlines[b], -dy, dx)
            (start_a, end_a), (start_b, end_b) = _extent(outlines[a], dx, dy), _extent(outlines[b], dx, dy)
            shorter, taller = min(bottom_a - top_a, bottom_b - top_b), max(bottom_a - top_a, bottom_b - top_b)
            beside = start_a < start_b and end_a < end_b and -0.45 * shorter < start_b - end_a < widest_gap * taller
            if beside and shorter >= height_ratio * taller and max(end_a - start_a, end_b - start_b) < 4 * taller:
                place = len(nearest) - 1
                while place and nearest[place - 1] > distance:
                    nearest[place], neighbours[a, place] = nearest[place - 1], neighbours[a, place - 1]
                    place -= 1
                nearest[place], neighbours[a, place] = distance, b


@kernel
def _find_triplets(outlines: Floats, centres: Floats, neighbours: Ints, worst_misfit: float, found: Ints) -> int:
    count, fit = 0, np.empty(MISFIT + 1, np.float32)
    for middle in range(len(outlines)):
        for first in neighbours[middle]:
            for last in neighbours[middle]:
                if 0 <= first < last:
                    ax, ay = centres[middle, 0] - centres[first, 0], centres[middle, 1] - centres[first, 1]
                    bx, by = centres[last, 0] - centres[middle, 0], centres[last, 1] - centres[middle, 1]
                    if ax * bx + ay * by > WIDEST_BEND * ((ax * ax + ay * ay) * (bx * bx + by * by)) ** 0.5:
                        found[count, 0], found[count, 1], found[count, 2] = first, middle, last
                        _fit_line(outlines, found[count], fit)
                        count += fit[MISFIT] <= worst_misfit
    return count


@kernel
def _median(values: Floats) -> tuple[float, float]:
    """The value nearest to all the others, and their mean distance from it."""
    best, least = 0.0, np.inf
    for candidate in values:
        total = 0.0
        for value in values:
            total += abs(value - candidate)
        if total < least:
            best, least = candidate, total
    return best, least / len(values)


@kernel
def _fit_line(outlines: Floats, members: Ints, fit: Floats) -> None:
    """Least squares through the centres, then the nearby angle that ascenders and descenders disturb least."""
    count = len(members)
    mean_x = mean_y = xx = xy = yy = 0.0
    for member in members:
        (left, right), (top, bottom) = _extent(outlines[member], 1.0, 0.0), _extent(outlines[member], 0.0, 1.0)
        x, y = (left + right) / 2, (top + bottom) / 2
        mean_x, mean_y, xx, xy, yy = mean_x + x / count, mean_y + y / count, xx + x * x, xy + x * y, yy + y * y
    rough = np.arctan2(2 * (xy - count * mean_x * mean_y), xx - yy - count * (mean_x * mean_x - mean_y * mean_y)) / 2

    tops, bottoms, least = np.empty(count, np.float32), np.empty(count, np.float32), np.inf
    for step in range(-6, 7):
        cos, sin = np.cos(rough + 0.15 * step / count), np.sin(rough + 0.15 * step / count)
        for index in range(count):
            tops[index], bottoms[index] = _extent(outlines[members[index]], -sin, cos)
        (top, top_stray), (bottom, bottom_stray) = _median(tops), _median(bottoms)
        if top_stray + bottom_stray < least:
            least = top_stray + bottom_stray
            fit[COS], fit[SIN], fit[TOP], fit[BOTTOM] = cos, sin, top, bottom
            fit[MISFIT] = (min(top_stray, bottom_stray) + 0.2 * max(top_stray, bottom_stray)) / max(bottom - top, 1.0)
    fit[START], fit[END] = np.inf, -np.inf
    for member in members:
        start, end = _extent(outlines[member], np.float64(fit[COS]), np.float64(fit[SIN]))
        fit[START], fit[END] = min(fit[START], start), max(fit[END], end)


@kernel
def _nearest_lines(fits: Floats, widest_gap: float, distances: Floats, partners: Ints) -> None:
    """The paper's distance, taken at the ends of the shorter line, whose slope is too unsure to extend."""
    distances[:] = np.inf
    for a in range(len(fits)):
        for b in range(a):
            turn = fits[a, COS] * fits[b, COS] + fits[a, SIN] * fits[b, SIN]
            if abs(turn) < WIDEST_TURN:
                continue
            long, short = (a, b) if fits[a, END] - fits[a, START] > fits[b, END] - fits[b, START] else (b, a)
            twist = fits[long, COS] * fits[short, SIN] - fits[long, SIN] * fits[short, COS]
            heights = fits[long, BOTTOM] - fits[long, TOP], fits[short, BOTTOM] - fits[short, TOP]
            middle = (fits[short, TOP] + fits[short, BOTTOM]) / 2
            ends = fits[short, START] * turn - middle * twist, fits[short, END] * turn - middle * twist
            gap = max(min(ends) - fits[long, END], fits[long, START] - max(ends))
            if gap > widest_gap * max(heights) or min(heights) < 0.55 * max(heights):
                continue
            top_stray = bottom_stray = 0.0
            for end in (START, END):
                across = fits[short, end] * twist + middle * turn
                top_stray = max(top_stray, abs(across - heights[1] / 2 - fits[long, TOP]))
                bottom_stray = max(bottom_stray, abs(across + heights[1] / 2 - fits[long, BOTTOM]))
            distance = min(top_stray, bottom_stray) / max(heights)
            for line, other in ((a, b), (b, a)):
                if distance < distances[line]:
                    distances[line], partners[line] = distance, other
