"""The second stage's costlier features, measured along each region's outer contour."""

from dataclasses import dataclass

import numpy as np

from stream_text.imaging.arrays import Floats, Ints, Pixels
from stream_text.imaging.kernel import kernel, unsigned
from stream_text.regions.tree import AREA, BOTTOM, FIRST, LEFT, PERIMETER, RIGHT, TOP, Regions

DIRECTIONS = 16
_TURNS = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
COMPASS = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)]).astype(np.float32)


@dataclass(frozen=True)
class Shapes:
    hole_area: Floats
    hull_area: Floats
    inflections: Floats
    """Switches between convex and concave around the simplified contour."""
    tone: Floats
    """The mean level of the region's pixels."""
    surround: Floats
    """The mean level just outside the contour."""
    edge_step: Floats
    """The mean rise in level across the contour."""
    outlines: Floats
    """The farthest corner in each of 16 directions, shaped (count, 16, 2): a hull to measure at any angle."""


def measure(regions: Regions, chosen: Ints, channel: Pixels) -> Shapes:
    """Shapes of the chosen nodes; `channel` is the picture that the regions came from."""
    nodes = regions.nodes[chosen]
    values = np.empty((6, len(nodes)), np.float32)
    outlines = np.empty((len(nodes), DIRECTIONS, 2), np.float32)
    corners = np.empty((int(nodes[:, PERIMETER].max(initial=0)) + 1, 2), np.int32)
    ranks, places = regions.ranks.ravel(), np.ascontiguousarray(regions.places[chosen])
    _measure(nodes, ranks, places, np.ascontiguousarray(channel), corners, values, outlines)
    return Shapes(values[0], values[1], values[2], values[3], values[4], values[5], outlines)


def stroke_widths(nodes: Ints) -> Floats:
    return (2 * nodes[:, AREA] / nodes[:, PERIMETER]).astype(np.float32)


def second_stage_features(regions: Regions, chosen: Ints, first_stage: Floats, shapes: Shapes) -> Floats:
    """The paper's seven, then three that tell ink from shading: stroke width, contrast and sharpness.

    Ratios and counts go in as logarithms and roots, so that distances mean as much at either end.
    """
    nodes = regions.nodes[chosen]
    area = nodes[:, AREA]
    aspect, compactness, holes, crossings = first_stage.T
    longest = np.maximum(nodes[:, RIGHT] - nodes[:, LEFT], nodes[:, BOTTOM] - nodes[:, TOP])
    contrast = np.maximum(shapes.surround - shapes.tone, 1)
    columns = [np.log(aspect), np.log(compactness), np.log1p(holes), np.log(crossings)]
    columns += [np.sqrt(shapes.hole_area / area), np.log(shapes.hull_area / area), np.sqrt(shapes.inflections)]
    columns += [np.log(stroke_widths(nodes) / longest), np.log(contrast), np.minimum(shapes.edge_step / contrast, 1.5)]
    return np.column_stack(columns).astype(np.float32)


@kernel
def _measure(
    nodes: Ints, ranks: Ints, places: Ints, channel: Pixels, corners: Ints, values: Floats, outlines: Floats
) -> None:
    height, width = channel.shape
    for index in range(len(nodes)):
        first, area = nodes[index, FIRST], nodes[index, AREA]
        left, top, right, bottom = nodes[index, LEFT], nodes[index, TOP], nodes[index, RIGHT], nodes[index, BOTTOM]
        origin, stride = places[index, 0], places[index, 1]
        tone, start = 0, int(left)
        for y in range(top, bottom):
            for x in range(left, right):
                rank = ranks[unsigned(origin + y * stride + x)]
                tone += channel[unsigned(y), unsigned(x)] * ((rank >= first) & (rank < first + area))
        while not first <= ranks[origin + top * stride + start] < first + area:
            start += 1

        # Walk the cracks between pixels clockwise, with the region on the right hand.
        x, y, dx, dy = start, int(top), 1, 0
        count = enclosed = cracks = outside = inside = 0
        while count == 0 or x != start or y != top:
            inner_x, inner_y = x + (dx - dy - 1) // 2, y + (dx + dy - 1) // 2
            if 0 <= inner_x + dy < width and 0 <= inner_y - dx < height:
                cracks += 1
                inside += channel[inner_y, inner_x]
                outside += channel[inner_y - dx, inner_x + dy]
            enclosed += x * dy
            x, y = x + dx, y + dy
            if not first <= ranks[origin + (inner_y + dy) * stride + inner_x + dx] < first + area:
                dx, dy = -dy, dx
            elif first <= ranks[origin + (inner_y + dy - dx) * stride + inner_x + dx + dy] < first + area:
                dx, dy = dy, -dx
            else:
                continue
            corners[count, 0], corners[count, 1] = x, y
            count += 1

        values[0, index] = enclosed - area
        values[1, index] = _hull_area(corners, count, top, bottom)
        values[2, index] = _inflections(corners, count, max(1.0, min(right - left, bottom - top) / 17))
        values[3, index] = tone / area
        values[4, index] = outside / max(cracks, 1)
        values[5, index] = (outside - inside) / max(cracks, 1)
        for direction in range(DIRECTIONS):
            cos, sin, farthest, best = COMPASS[direction, 0], COMPASS[direction, 1], -np.inf, 0
            for corner in range(count):
                reach = corners[corner, 0] * cos + corners[corner, 1] * sin
                farthest, best = max(farthest, reach), corner if reach > farthest else best
            outlines[index, direction, 0], outlines[index, direction, 1] = corners[best, 0], corners[best, 1]


@kernel
def _hull_area(corners: Ints, count: int, top: int, bottom: int) -> float:
    """Andrew's monotone chain down each side; the rows already sort the points."""
    rows = bottom - top + 1
    reach, chain = np.empty(rows, np.int32), np.empty(rows, np.int32)
    area = 0.0
    for side in (1, -1):
        reach[:] = -(2**24)
        for corner in range(count):
            row = corners[corner, 1] - top
            reach[row] = max(reach[row], side * corners[corner, 0])
        length = 0
        for row in range(rows):
            while length > 1:
                a, b = chain[length - 2], chain[length - 1]
                if (reach[b] - reach[a]) * (row - a) > (reach[row] - reach[a]) * (b - a):
                    break
                length -= 1
            chain[length] = row
            length += 1
        for link in range(1, length):
            area += (reach[chain[link]] + reach[chain[link - 1]]) * (chain[link] - chain[link - 1]) / 2
    return area


@kernel
def _inflections(corners: Ints, count: int, tolerance: float) -> int:
    """Simplify the closed contour by Douglas and Peucker's method, and count the changes of turn."""
    corners[count, 0], corners[count, 1] = corners[0, 0], corners[0, 1]
    following = np.empty(count + 1, np.int32)
    following[0], start = count, 0
    while start < count:
        end = int(following[start])
        dx, dy = corners[end, 0] - corners[start, 0], corners[end, 1] - corners[start, 1]
        worst, split = tolerance**2, 0
        for corner in range(start + 1, end):
            x, y = corners[corner, 0] - corners[start, 0], corners[corner, 1] - corners[start, 1]
            along = min(max((x * dx + y * dy) / max(dx * dx + dy * dy, 1), 0.0), 1.0)
            distance = (x - along * dx) ** 2 + (y - along * dy) ** 2
            if distance > worst:
                worst, split = distance, corner
        if split:
            following[start], following[split] = split, end
        else:
            start = end

    following[count] = following[0]
    switches = first_turn = last_turn = a = 0
    while a < count:
        b = int(following[a])
        c = following[b]
        turn = (corners[b, 0] - corners[a, 0]) * (corners[c, 1] - corners[b, 1])
        turn -= (corners[b, 1] - corners[a, 1]) * (corners[c, 0] - corners[b, 0])
        if turn:
            switches += turn * last_turn < 0
            last_turn = turn
            first_turn = first_turn or turn
        a = b
    return switches + (first_turn * last_turn < 0)
