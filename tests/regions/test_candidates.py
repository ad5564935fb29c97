"""The stages that Silva's and Weng's methods find their candidates with, against plain versions."""

from itertools import groupby, product

import cv2
import numpy as np
import pytest
from support import smooth_noise

from stream_text.gating import lbp_map
from stream_text.regions import cooccurrence, flooding, shapes
from stream_text.regions.edges import Edges, enclosed
from stream_text.regions.keypoints import CIRCLE, keypoints
from stream_text.regions.stable import fenced, stable_nodes
from stream_text.regions.tree import AREA, CROSSINGS, LEVEL, component_tree


def random_seeds(rng, plane, count, longest=99):
    points = rng.integers(0, plane.shape[::-1], (count, 2))
    return flooding.seeds_of(points, rng.integers(0, 256, count), 1, longest)


def full_masks(regions, shape):
    masks = np.zeros((len(regions.nodes), *shape), bool)
    for node, (left, top, right, bottom) in enumerate(regions.boxes):
        masks[node, top:bottom, left:right] = regions.mask(node)
    return masks


def test_floods_are_regions_of_the_component_tree_with_the_same_measures(rng):
    plane = smooth_noise(rng, tuple(rng.integers(2, 24, 2)))
    tree, regions = component_tree(plane), flooding.flooded(plane, random_seeds(rng, plane, 40))
    nodes = {mask.tobytes(): node for node, mask in enumerate(full_masks(tree, plane.shape))}
    same = np.int32([nodes[mask.tobytes()] for mask in full_masks(regions, plane.shape)])

    assert 0 < len(same) == len(set(same))
    assert (regions.nodes[:, AREA : CROSSINGS + 1] == tree.nodes[same, AREA : CROSSINGS + 1]).all()
    ours, theirs = shapes.measure(regions, np.arange(len(same)), plane), shapes.measure(tree, same, plane)
    assert all((getattr(ours, name) == values).all() for name, values in vars(theirs).items())


def test_every_seed_gets_its_region_or_a_like_one_unless_it_leaks(rng):
    plane = smooth_noise(rng, (24, 24)) // 8 * 8
    seeds = random_seeds(rng, plane, 25, rng.integers(4, 20, 25))
    seeds[:, 2] = seeds[:, 2] // 8 * 8
    regions = flooding.flooded(plane, seeds)
    masks = full_masks(regions, plane.shape)
    assert (regions.boxes[:, 2:] - regions.boxes[:, :2] <= seeds[:, 4].max()).all()
    for x, y, level, _, longest in seeds:
        labels = cv2.connectedComponents((plane <= level).astype(np.uint8), connectivity=4)[1]
        own = labels == labels[y, x]
        if labels[y, x] and max(cv2.boundingRect(own.astype(np.uint8))[2:]) <= longest:
            assert any(own[mask].all() and mask.sum() > flooding.LIKE_AREA * own.sum() for mask in masks)


def is_keypoint(plane, x, y, margin):
    centre, ring = int(plane[y, x]), [int(plane[y + dy, x + dx]) for dx, dy in CIRCLE]
    lighter = [tone >= centre + margin for tone in ring]
    if min(ring) <= centre - margin or not all(a or b for a, b in zip(lighter[:6], lighter[6:], strict=True)):
        return False
    turned = min(lighter[n:] + lighter[:n] for n in range(12))  # starts with the longest similar arc
    arcs = [len(list(run)) for _, run in groupby(turned)]
    is_end, is_bend = len(arcs) == 2, len(arcs) == 4 and max(arcs[1::2]) >= 6
    joined = (
        min(plane[y + np.sign(dy), x + np.sign(dx)], plane[y + int(dy / 2), x + int(dx / 2)]) < centre + margin
        for (dx, dy), is_lighter in zip(CIRCLE, lighter, strict=True)
        if not is_lighter
    )
    return (is_end or is_bend) and max(arcs[::2]) <= 3 and all(joined)


def test_keypoints_match_the_rule_pixel_by_pixel(rng):
    plane, strengths = smooth_noise(rng, (26, 30)), np.zeros((26, 30))
    for y, x in product(range(2, 24), range(2, 28)):
        if is_keypoint(plane, x, y, 13):
            ring = plane[y + CIRCLE[:, 1], x + CIRCLE[:, 0]].astype(int) - plane[y, x]
            strengths[y, x] = int(ring[ring >= 13].mean())
    expected = np.argwhere((strengths > 0) & (strengths == cv2.dilate(strengths, np.ones((3, 3)))))
    assert len(expected)
    assert sorted(keypoints(plane, 13, 9999)[0][:, ::-1].tolist()) == expected.tolist()


def test_a_stroke_has_keypoints_at_its_ends_and_its_corner():
    plane = np.full((30, 30), 200, np.uint8)
    plane[5:21, 8] = plane[20, 8:24] = 50
    points, grounds = keypoints(plane, 13, 99)
    distances = abs(points[:, None] - [(8, 5), (8, 20), (23, 20)]).sum(2)
    assert (distances.min(0) <= 1).all()
    assert (distances.min(1) <= 2).all()
    assert (grounds == 200).all()


def test_the_stable_region_of_a_blurred_blot_lies_at_its_steepest_edge():
    plane = np.full((60, 60), 220, np.uint8)
    plane[15:45, 20:40] = 30
    tree = component_tree(cv2.GaussianBlur(plane, (0, 0), 2) // 4)
    stable = stable_nodes(tree, tree.nodes[:, AREA] < plane.size, 3, 0.25)
    assert any(abs(tree.boxes[node] - (20, 15, 40, 45)).max() <= 1 for node in stable)
    assert len(stable) < len(tree.nodes) / 2
    assert not len(stable_nodes(tree, tree.nodes[:, LEVEL] < 30, 20, 0.01))


def test_a_fence_parts_two_strokes_that_blur_has_joined():
    plane = np.full((30, 33), 220, np.uint8)
    plane[5:25, 5:15] = plane[5:25, 19:29] = 30
    plane = cv2.GaussianBlur(plane, (0, 0), 1.6)
    held = fenced(plane, cv2.Canny(plane, 50, 100) > 0)
    assert (plane[15, 10:23] < 200).all()
    labels = cv2.connectedComponents(np.uint8(held < 200), connectivity=4)[1]
    assert 0 != labels[15, 10] != labels[15, 23] != 0


@pytest.mark.parametrize("is_light", [False, True])
def test_samples_tell_a_glyph_from_its_ground(is_light):
    grey = np.full((60, 60), 200, np.uint8)
    cv2.circle(grey, (30, 30), 18, 40, 7)
    ring, grey = grey < 100, ~grey if is_light else grey
    layer = enclosed(grey, Edges.of(cv2.Canny(grey, 50, 100) > 0), 8)[is_light]
    assert [mask.tolist() for mask in full_masks(layer.regions, grey.shape)] == [ring.tolist()]


def test_lu_scores_match_their_formulas(rng):
    gradient = smooth_noise(rng, (30, 30))
    edges = Edges.of(cv2.Canny(gradient, 50, 100) > 0)
    for number, (left, top, right, bottom), score in zip(
        edges.numbers, edges.boxes, edges.lu_scores(gradient), strict=True
    ):
        own = edges.labels[top:bottom, left:right] == number
        cuts = np.concatenate([(np.diff(own.astype(int), axis=axis, prepend=0) > 0).sum(axis) for axis in (0, 1)])
        strengths = gradient[edges.labels == number]
        expected = strengths.mean() / (strengths.std() + 1) * 20 ** np.mean(cuts >= 2) * np.mean(cuts % 2 == 0)
        assert score == pytest.approx(expected, rel=1e-4)


def test_window_histograms_count_each_pixels_pattern(rng):
    grey = smooth_noise(rng, tuple(rng.integers(32, 70, 2)))
    padded, (height, width) = np.pad(grey.astype(int), 1, "edge"), grey.shape
    shifted = (padded[y : y + height, x : x + width] for y, x in lbp_map.NEIGHBOURS)
    codes = sum((tones > grey.astype(int) + lbp_map.LEAST_RISE) << bit for bit, tones in enumerate(shifted))
    (bins, count), histograms = lbp_map.pattern_bins(), next(lbp_map.windows(grey))[1]
    assert count == 59
    for row, column in np.ndindex(histograms.shape[:2]):
        window = codes[16 * row : 16 * row + 32, 16 * column : 16 * column + 32]
        assert histograms[row, column].tolist() == np.bincount(bins[window].ravel(), minlength=count).tolist()


def test_subband_features_match_their_formulas(rng):
    band = smooth_noise(rng, (16, 16)) / np.float32(255)
    levels, (i, j) = np.minimum(band * 8, 7).astype(int), np.indices((8, 8))
    expected = [band.mean(), band.std(), (band**2).mean(), ((band - band.mean()) ** 3).mean()]
    for dx, dy in cooccurrence.DIRECTIONS:
        pairs = [(levels[y, x], levels[y + dy, x + dx]) for y, x in np.ndindex(16 - dy, 16) if 0 <= x + dx < 16]
        p = np.histogram2d(*np.transpose(pairs), range(9))[0] / len(pairs)
        expected += [(p / (1 + (i - j) ** 2)).sum(), np.corrcoef(np.transpose(pairs))[0, 1], (p * (i - j) ** 2).sum()]
        expected.append(-(p[p > 0] * np.log(p[p > 0])).sum())
    assert cooccurrence.subband_features(band[None])[0] == pytest.approx(expected, abs=1e-4)
