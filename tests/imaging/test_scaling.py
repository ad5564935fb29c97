import cv2
import numpy as np
import pytest

from stream_text.imaging import quads
from stream_text.imaging.scaling import crop_line, placement, resized


def test_a_crop_knows_where_its_pixels_came_from(rng):
    height, angle = rng.uniform(10, 120), rng.uniform(-1.4, 1.7)
    line = quads.from_boxes([-2 * height, -height / 2, 2 * height, height / 2])[0] @ quads.axes(angle) + 400
    spot = np.round(400 + np.array([1.5 * height, 0.1 * height]) @ quads.axes(angle)).astype(int)
    picture = cv2.circle(np.zeros((800, 800), np.uint8), spot.tolist(), int(height / 4), 255, -1)

    crop = crop_line(picture, line, 28)
    moments, back = cv2.moments(crop.grey), placement(crop.quad, crop.grey.shape)
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"] + 0.5
    assert quads.transformed(centre, back) == pytest.approx(spot + 0.5, abs=0.35)
    assert quads.transformed(quads.from_boxes(crop.band)[0], back) == pytest.approx(line, abs=0.05)


@pytest.mark.parametrize("size", [(256, 192), (640, 20), (30, 700)])
def test_shrinking_keeps_thin_lines_wherever_they_lie(rng, size):
    picture = np.zeros((720, 1280), np.uint8)
    picture[:, int(rng.integers(100, 1100)) :][:, :2] = picture[int(rng.integers(100, 600)) :][:2] = 255
    assert resized(picture, *size).mean() == pytest.approx(picture.mean(), rel=0.35)
