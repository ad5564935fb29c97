import itertools

import numpy as np
import pytest
from support import iou

from stream_text.grouping.lines import LineSettings, distinct, group_lines, triplets
from stream_text.imaging import quads


def letters(count, angle, origin, rng):
    """Outlines of letters 14 wide on one baseline, some of them with ascenders."""
    boxes = [[20 * n, -rng.choice([20, 20, 27]), 20 * n + 14, 0] for n in range(count)]
    return np.tile(quads.from_boxes(boxes) @ quads.axes(angle) + np.float32(origin), (1, 4, 1))


def grouped(outlines, tones=None, function=group_lines):
    ones = np.ones(len(outlines), np.float32)
    return function(outlines, ones if tones is None else np.float32(tones), ones, LineSettings())


def test_letters_join_at_any_angle_in_any_order(rng):
    angle = rng.uniform(-1.3, 1.7)
    outlines = rng.permutation(letters(12, angle, (400, 400), rng))
    (line,) = grouped(outlines)
    assert line.members.tolist() == list(range(12))
    assert quads.angles(line.quad) == pytest.approx(angle, abs=0.03)
    assert iou(line.quad, quads.enclosing(outlines, angle)) > 0.85


def test_triplets_match_trying_every_three(rng):
    # Like squares 10 wide along one row: three are a triplet when each gap is under 1.1 heights.
    lefts = np.cumsum(rng.choice([14, 18, 25], 10))
    outlines = np.tile(quads.from_boxes([[x, 0, x + 10, 10] for x in lefts]), (1, 4, 1))
    expected = [list(t) for t in itertools.combinations(range(10), 3) if (np.diff(lefts[list(t)]) - 10 < 11).all()]
    assert sorted(grouped(outlines, function=triplets).tolist()) == expected


def test_rows_and_far_gaps_stay_apart(rng):
    outlines = np.concatenate([letters(5, 0, origin, rng) for origin in [(0, 50), (0, 130), (200, 50)]])
    lines = grouped(outlines)
    assert sorted(sorted(line.members.tolist()) for line in lines) == np.arange(15).reshape(3, 5).tolist()


def test_shapes_of_unlike_tone_make_no_line(rng):
    assert not grouped(letters(3, 0, (50, 50), rng), tones=[0, 0, 200])


def test_a_lone_triplet_is_a_line_and_a_pair_is_not(rng):
    assert [len(grouped(letters(count, 0, (50, 50), rng))) for count in (0, 2, 3)] == [0, 0, 1]


def test_distinct_matches_plain_suppression(rng):
    corners = rng.uniform(0, 12, (40, 2))
    boxes, scores = np.float32(np.hstack([corners, corners + rng.uniform(8, 14, (40, 2))])), rng.random(40, np.float32)
    outlines, kept = quads.from_boxes(boxes), []
    for index in np.argsort(-scores):
        if all(iou(outlines[index], outlines[other]) <= 0.6 for other in kept):
            kept.append(index)
    assert distinct(boxes, scores).tolist() == kept
