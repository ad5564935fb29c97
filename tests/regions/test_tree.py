import cv2
import numpy as np
import pytest
from support import smooth_noise

from stream_text.regions import shapes
from stream_text.regions.channels import gradient
from stream_text.regions.maxima import LARGEST_GROWTH, local_maxima
from stream_text.regions.tree import BOTTOM, FIRST, LEFT, PARENT, component_tree


def plain_regions(levels, smallest_side):
    """Threshold at every level, and keep each distinct region's mask."""
    regions = {}
    for level in np.unique(levels):
        count, labels = cv2.connectedComponents((levels <= level).astype(np.uint8), connectivity=4)
        for mask in (labels == label for label in range(1, count)):
            if max(cv2.boundingRect(mask.astype(np.uint8))[2:]) >= smallest_side:
                regions.setdefault(mask.tobytes(), mask)
    return regions


def background_labels(mask):
    return cv2.connectedComponents(np.pad(~mask, 1, constant_values=True).astype(np.uint8), connectivity=8)


def plain_descriptors(mask, levels):
    left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
    padded = np.pad(mask, 1)
    across, down = padded[1:-1, 1:] != padded[1:-1, :-1], padded[1:] != padded[:-1]
    crossings = np.median([across[top + height * sixths // 6].sum() for sixths in (1, 3, 5)])
    holes = background_labels(mask)[0] - 2
    box = left, top, left + width, top + height
    return [levels[mask].max(), mask.sum(), *box, across.sum() + down.sum(), 1 - holes, crossings]


def full_mask(tree, node):
    left, top, right, bottom = tree.nodes[node, LEFT : BOTTOM + 1]
    mask = np.zeros(np.subtract(tree.ranks.shape, 2), bool)
    mask[top:bottom, left:right] = tree.mask(node)
    return mask


def random_levels(rng):
    return smooth_noise(rng, tuple(rng.integers(4, 26, 2)), int(rng.choice([3, 8, 256])))


@pytest.mark.parametrize("smallest_side", [1, 4])
def test_tree_matches_thresholding_at_every_level(rng, smallest_side):
    levels = random_levels(rng)
    tree, expected = component_tree(levels, smallest_side), plain_regions(levels, smallest_side)
    masks = [full_mask(tree, node) for node in range(len(tree.nodes))]

    assert sorted(mask.tobytes() for mask in masks) == sorted(expected)
    for row, mask in zip(tree.nodes, masks, strict=True):
        assert np.delete(row, [FIRST, PARENT]).tolist() == plain_descriptors(mask, levels)
        larger = [n for n, other in enumerate(masks) if other.sum() > mask.sum() and other[mask].all()]
        assert row[PARENT] == min(larger, key=lambda n: masks[n].sum(), default=-1)


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (5, 5)])
@pytest.mark.parametrize("level", [0, 255])
def test_flat_picture_is_one_region(shape, level):
    tree = component_tree(np.full(shape, level, np.uint8))
    assert len(tree.nodes) == 1
    assert tree.mask(0).all()


def test_deepest_possible_nesting():
    assert len(component_tree(np.arange(255, -1, -1, dtype=np.uint8)[None]).nodes) == 256


def test_shapes_match_opencv(rng):
    levels = random_levels(rng)
    tree = component_tree(levels)
    measured = shapes.measure(tree, np.arange(len(tree.nodes), dtype=np.int32), levels)
    for node in range(len(tree.nodes)):
        mask = full_mask(tree, node)
        labels = background_labels(mask)[1]
        filled = (labels != labels[0, 0])[1:-1, 1:-1]
        corners = (np.argwhere(mask)[:, None, ::-1] + [(0, 0), (0, 1), (1, 0), (1, 1)]).reshape(-1, 2)
        values, pairs = levels.astype(int), []
        for a, b in (
            (np.s_[1:], np.s_[:-1]),
            (np.s_[:-1], np.s_[1:]),
            (np.s_[:, 1:], np.s_[:, :-1]),
            (np.s_[:, :-1], np.s_[:, 1:]),
        ):
            crack = mask[a] & ~filled[b]
            pairs += zip(values[a][crack], values[b][crack], strict=True)
        inside, outside = np.mean(pairs or [(0, 0)], 0)

        assert measured.hole_area[node] == filled.sum() - mask.sum()
        assert measured.hull_area[node] == cv2.contourArea(cv2.convexHull(corners.astype(np.int32)))
        assert measured.tone[node] == pytest.approx(levels[mask].mean(), abs=1e-3)
        assert (measured.surround[node], measured.edge_step[node]) == pytest.approx(
            (outside, outside - inside), abs=1e-3
        )
        reach = (measured.outlines[node] * shapes.COMPASS).sum(1)
        assert reach == pytest.approx((corners @ shapes.COMPASS.T).max(0), abs=1e-3)


def test_each_notch_in_a_comb_adds_two_inflections(rng):
    notches = int(rng.integers(0, 5))
    picture = np.full((50, 30 + 20 * notches), 255, np.uint8)
    picture[5:45, 5:-5] = 0
    for notch in range(notches):
        picture[5 : rng.integers(15, 35), 20 + 20 * notch : 28 + 20 * notch] = 255
    picture = np.ascontiguousarray(np.rot90(picture, rng.integers(4)))
    assert shapes.measure(component_tree(picture), np.int32([0]), picture).inflections[0] == 2 * notches


def test_local_maxima_match_a_walk_along_each_chain(rng):
    tree = component_tree(smooth_noise(rng, (30, 30), 40))
    chances = rng.random(len(tree.nodes), np.float32)
    area = [np.prod(tree.mask(node).shape) for node in range(len(chances))]
    outer = {n: p for n, p in enumerate(tree.nodes[:, PARENT]) if p >= 0 and area[p] <= LARGEST_GROWTH * area[n]}
    inner = {parent: node for node, parent in outer.items()}

    def falls(node, links):
        peak = chances[node]
        while (node := links.get(node)) is not None and chances[node] >= peak - 0.1:
            if chances[node] > peak:
                return False
        return True

    expected = [n for n in range(len(chances)) if chances[n] > 0.2 and falls(n, outer) and falls(n, inner)]
    assert local_maxima(tree, chances, 0.2, 0.1).tolist() == expected


def test_gradient_is_the_largest_difference_from_a_neighbour(rng):
    grey = smooth_noise(rng, (9, 13))
    padded = np.pad(grey.astype(int), 1, "edge")
    neighbours = np.array([padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]])
    assert (gradient(grey) == abs(neighbours - grey).max(0)).all()
