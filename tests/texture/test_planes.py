import cv2
import numpy as np
import pytest
from support import smooth_noise

from stream_text.texture.directions import edge_directions
from stream_text.texture.spectrum import high_frequencies, low_frequencies


def test_edge_directions_match_four_plain_filters(rng):
    picture = rng.integers(0, 256, (*rng.integers(2, 30, 2), 3), np.uint8)
    height, width = picture.shape[0] // 2, picture.shape[1] // 2
    level, rising = np.array([[-1, -2, -1], [0, 0, 0], [1, 2, 1]]), np.array([[-2, -1, 0], [-1, 0, 1], [0, 1, 2]])
    for found, mask in zip(edge_directions(picture), (level, rising, level.T, rising[:, ::-1]), strict=True):
        edges = cv2.filter2D(picture / 255, -1, mask, borderType=cv2.BORDER_REPLICATE)[: 2 * height, : 2 * width]
        assert found == pytest.approx(np.sqrt((edges**2).reshape(height, 2, width, 2, 3).mean((1, 3, 4))) / 4, abs=1e-5)


def test_the_low_band_is_a_gaussian_blur(rng):
    plane, cutoff = smooth_noise(rng, rng.integers(1, 40, 2)).astype(np.float32), 0.13
    blurred = cv2.GaussianBlur(plane, (0, 0), 1 / (2 * np.pi * cutoff), borderType=cv2.BORDER_REPLICATE)
    assert low_frequencies(plane, cutoff) == pytest.approx(blurred, abs=0.5)


def test_high_frequencies_lie_in_the_channel_and_place_of_the_detail():
    picture = np.dstack([np.tile(np.arange(64, dtype=np.uint8), (40, 1))] * 3)
    picture[10:30, 30:32, 1] = 255
    red, green, _ = high_frequencies(picture, 0.15)
    assert green[10].argmax() == 15
    assert green.max() > 0.9
    assert max(red.max(), green[:, :10].max()) < 0.15
