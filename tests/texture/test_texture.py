import cv2
import numpy as np
import pytest
from support import lettering, smooth_noise

from stream_text.texture.clustering import two_means
from stream_text.texture.edge_test import EdgeTestSettings, remaining_share
from stream_text.texture.haar import detail_subbands
from stream_text.texture.segmentation import automatic_threshold, to_pixels, xy_cut
from stream_text.texture.statistics import window_statistics


def test_subbands_match_the_transform_and_its_inverse(rng):
    grey = smooth_noise(rng, (12, 12))
    low, high = (np.kron(np.eye(6), pair) / np.sqrt(2) for pair in ([1, 1], [1, -1]))
    expected = [
        abs(down.T @ (down @ (grey / 255) @ across.T) @ across)
        for down, across in [(high, low), (low, high), (high, high)]
    ]
    assert detail_subbands(grey).repeat(2, 1).repeat(2, 2) == pytest.approx(np.array(expected), abs=1e-6)


@pytest.mark.parametrize("window", [4, 8])
def test_statistics_match_the_equations_at_full_size(rng, window):
    planes = rng.random((2, 6, 19), np.float32) / 2
    found = window_statistics(planes, window)
    x, y = np.indices((window, window))
    for plane, row, column in np.ndindex(planes.shape):
        pixels = np.pad(planes[plane].repeat(2, 0).repeat(2, 1), window // 2, "edge")
        w = pixels[2 * row : 2 * row + window, 2 * column : 2 * column + window].astype(float)
        expected = [(w**2).sum(), (w * np.log(w)).sum(), ((x - y) ** 2 * w).sum(), (w / (1 + (x - y) ** 2)).sum()]
        expected += [w.mean(), ((w - w.mean()) ** 2).mean(), ((w - w.mean()) ** 3).mean()]
        assert found[plane, :, row, column] == pytest.approx(expected, rel=1e-4, abs=1e-6)


def test_two_means_matches_plain_lloyd_on_scaled_features(rng):
    features = rng.normal(size=(5, 400)) + 2.5 * (rng.random(400) < 0.3)
    features = (features * 10.0 ** rng.integers(-2, 3, (5, 1))).astype(np.float32)
    scaled = ((features.T - features.min(1)) / np.ptp(features, axis=1)).astype(float)
    labels = features[0] > features[0].mean()
    for _ in range(50):
        far, near = (np.linalg.norm(scaled - scaled[side].mean(0), axis=1) for side in (~labels, labels))
        labels = near < far
    assert (two_means(features, features[0]) == labels).all()


def test_two_means_finds_no_text_in_a_constant_picture():
    assert not two_means(np.ones((3, 50), np.float32), np.ones(50, np.float32)).any()


def test_automatic_threshold_follows_equation_12():
    # Three coefficients reach 0.05. They sum to 0.9, and one of them reaches their mean.
    assert automatic_threshold(np.float32([0.01, 0.1, 0.2, 0.6]), 0.05) == pytest.approx(0.9 / (3 + 1))
    assert automatic_threshold(np.float32([0.01]), 0.05) == np.inf


def test_xy_cut_matches_cutting_the_projections(rng):
    def cut(mask, left, top):
        x, y, width, height = cv2.boundingRect(mask.astype(np.uint8))
        mask, left, top = mask[y : y + height, x : x + width], left + x, top + y
        if len(empty := np.flatnonzero(~mask.any(1))):
            return cut(mask[: empty[0]], left, top) + cut(mask[empty[0] :], left, top + empty[0])
        for column in range(width - 3):
            if not mask[:, column : column + 4].any():
                return cut(mask[:, :column], left, top) + cut(mask[:, column:], left + column, top)
        return [[left, top, left + width, top + height]]

    mask = to_pixels(rng.random((20, 30)) < 0.04)
    assert sorted(xy_cut(mask, widest_gap=3).tolist()) == sorted(cut(mask, 0, 0))


def test_edge_test_keeps_text_and_drops_lines_that_run_through_the_box():
    picture, quad = lettering()
    box, stripes = np.int32([*quad[0], *quad[2]]), np.zeros((180, 320), np.uint8)
    stripes[:, ::12] = 255
    assert remaining_share(picture[..., 0].copy(), box, EdgeTestSettings()) > 0.3
    assert remaining_share(stripes, box, EdgeTestSettings()) == 0
