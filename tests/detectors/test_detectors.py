from functools import partial

import cv2
import numpy as np
import pytest
from support import SAMPLES, iou, lettering, matches, parse_rows, smooth_noise

import stream_text as st

detect = partial(st.detect, read=False)
METHODS = ["auto", "wavelet", "er"]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "style", [{}, {"ink": 20, "paper": 230}, {"outline": 2, "paper": 150}], ids=["light", "dark", "outlined"]
)
def test_a_caption_gets_one_tight_box(method, style):
    picture, quad = lettering(size=(640, 360), **style)
    (line,) = detect(picture, method=method)
    assert iou(line.quad, quad) > 0.65
    assert line.route == ("er" if method == "er" else "wavelet")


@pytest.mark.parametrize("method", ["auto", "er"])
@pytest.mark.parametrize("degrees", [-90, -60, -25, 10, 45, 70])
def test_a_tilted_line_goes_to_er_with_its_own_corners(method, degrees):
    picture, quad = lettering(size=(480, 480), font_size=40, degrees=degrees)
    (line,) = detect(picture, method=method)
    assert line.route == "er"
    assert line.quad == pytest.approx(quad, abs=9)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("level", "count"), [("line", 1), ("word", 3), ("char", 13)])
def test_levels(method, level, count):
    picture, quad = lettering("Dinner is ready", (640, 360), 40)
    found = detect(picture, method=method, level=level)
    assert len(found) == count
    assert (np.diff(found.xyxy[:, 0]) > 0).all()
    assert (found.xyxy[0, 0], found.xyxy[-1, 2]) == pytest.approx(quad[:2, 0], abs=8)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("outline", [0, 2])
def test_strokes_lie_on_the_fill(method, outline):
    picture = lettering(size=(640, 360), font_size=44, paper=110, outline=outline)[0]
    strokes = detect(picture, method=method).strokes[0]
    height, width = strokes.mask.shape
    back = cv2.getAffineTransform(np.float32([[0, 0], [width, 0], [width, height]]) - 0.5, strokes.quad[:3] - 0.5)
    found = cv2.warpAffine(strokes.mask.astype(np.float32), back, (640, 360)) > 0.5
    fill = picture[..., 0] > 170
    assert (found & fill).sum() / (found | fill).sum() > 0.6


def test_er_follows_text_from_light_into_shade():
    picture, quad = lettering("Harbour closed today", (640, 360), 48, ink=60, paper=250)
    shaded = (picture * np.linspace(0.1, 1, 640)[:, None]).astype(np.uint8)
    (line,) = detect(shaded)
    assert iou(line.quad, quad) > 0.7
    assert len(st.detect(shaded, level="word")) == 3


def test_er_finds_text_that_differs_only_in_colour():
    picture, quad = lettering(size=(640, 360), font_size=48, paper=0)
    red_on_grey = (76 + picture / 255 * (np.array([255, 0, 0]) - 76)).astype(np.uint8)
    assert matches([quad], detect(red_on_grey, color="rgb", method="er").quads) == 1


@pytest.mark.parametrize(
    ("size", "font_size"),
    [((160, 40), 14), ((1920, 1080), 24), ((1280, 720), 150), ((1200, 70), 40), ((720, 1280), 40)],
)
def test_sizes_of_picture_and_text(size, font_size):
    picture, quad = lettering(size=size, font_size=font_size)
    (line,) = detect(picture)
    assert iou(line.quad, quad) > 0.55


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", [(1, 1), (1, 700), (700, 1), (2, 2), (3, 5000), (33, 17), (360, 640)])
def test_flat_pictures_of_any_shape_hold_no_text(method, shape):
    assert not detect(np.full(shape, 90, np.uint8), method=method, gate="none")


@pytest.mark.parametrize("method", METHODS)
def test_boxes_stay_inside_the_picture(rng, method):
    picture = cv2.addWeighted(
        lettering(degrees=rng.choice([0, 20]))[0][..., 0], 0.8, smooth_noise(rng, (180, 320)), 0.2, 0
    )
    left, top = rng.integers(20, 140), rng.integers(50, 90)
    cut = picture[top : top + rng.integers(10, 80), left : left + rng.integers(20, 170)]
    found = detect(cut, method=method, level=str(rng.choice(["line", "word", "char"])))
    assert ((found.quads >= 0) & (found.quads <= cut.shape[::-1])).all()
    assert ((found.scores >= 0) & (found.scores <= 1)).all()


def test_scenery_gets_no_box():
    assert not detect(cv2.imread(str(SAMPLES / "signs.jpg"))[:340])


def test_the_samples_match_their_truth():
    truth = {(row["source"], row["frame"]): row["boxes"] for row in parse_rows((SAMPLES / "truth.jsonl").read_text())}
    matched = found = 0
    for result in st.Pipeline().open(SAMPLES):
        if boxes := truth.get((result.frame.source.removeprefix(str(SAMPLES))[1:], result.frame.index)):
            matched += matches([box["quad"] for box in boxes], result.detections.quads)
            found += len(result.detections)
    assert matched >= 0.95 * sum(map(len, truth.values()))
    assert matched >= 0.95 * found
