"""Silva's and Weng's methods, and the skeleton that they share with `er`."""

from functools import partial

import cv2
import numpy as np
import pytest
from support import ROOT, SAMPLES, iou, lettering, matches, smooth_noise

import stream_text as st
from stream_text.pipeline.engine import frame_of
from stream_text.pipeline.methods import METHODS

detect = partial(st.detect, read=False)
SEGMENTERS = ["mser", "edge-mser", "fastext", "canny", "adaboost"]


def candidates(picture, method, **changes):
    return METHODS[method].build(st.Settings().updated(**changes)).candidates(frame_of(picture, "bgr"))


@pytest.mark.parametrize("method", SEGMENTERS)
@pytest.mark.parametrize("style", [{}, {"ink": 20, "paper": 230}], ids=["light", "dark"])
def test_a_line_gets_one_box_and_its_words(method, style):
    picture, quad = lettering("Dinner is ready", (640, 360), 44, **style)
    (line,) = detect(picture, method=method)
    assert iou(line.quad, quad) > 0.65
    assert line.route == method
    assert len(detect(picture, method=method, level="word")) == 3


@pytest.mark.parametrize("method", SEGMENTERS[:-1])
def test_the_borrowed_grouper_takes_any_angle(method):
    picture, quad = lettering(size=(480, 480), font_size=44, degrees=35)
    assert matches([quad], detect(picture, method=method).quads) == 1


@pytest.mark.parametrize("method", ["er", *SEGMENTERS])
def test_a_block_of_lines_has_no_columns(method):
    picture = np.vstack(
        [lettering(text, (640, 64), 52)[0] for text in ("", "NIGHT EXIT", "ON THE TOP", "FLOOR FOUR", "")]
    )
    assert len(detect(picture, method=method)) == 3


@pytest.mark.parametrize("method", ["er", *SEGMENTERS])
def test_scenery_gets_no_box(method):
    assert not detect(cv2.imread(str(SAMPLES / "signs.jpg"))[:340], method=method)


@pytest.mark.parametrize("method", SEGMENTERS)
@pytest.mark.parametrize("size", [(400, 200), (1600, 900)], ids=["enlarged", "reduced"])
def test_candidates_hold_the_pixels_of_each_glyph(method, size):
    picture = lettering("RED HOUSE", size, size[0] // 8)[0]
    found = candidates(picture, method)
    masks = np.zeros((len(found.boxes), *picture.shape[:2]), bool)
    for index, (left, top, right, bottom) in enumerate(found.boxes):
        masks[index, top:bottom, left:right] = found.mask(index)
    count, glyphs = cv2.connectedComponents(np.uint8(picture[..., 0] > 147))
    assert count == 9
    for glyph in (glyphs == number for number in range(1, count)):
        shared = masks[:, glyph].sum(1)
        best = (shared / (masks.sum((1, 2)) + glyph.sum() - shared)).argmax()
        assert shared[best] > 0.75 * max(glyph.sum(), masks[best].sum())
        assert found.accepted is None or found.accepted[best]


@pytest.mark.parametrize("option", ["confidence_map", "edge_scores"])
def test_each_of_cannys_options_drops_candidates_but_not_the_text(option):
    picture, plain = cv2.imread(str(SAMPLES / "signs.jpg")), {"confidence_map": False, "edge_scores": False}
    counts = [len(candidates(picture, "canny", canny=plain | {option: is_on}).boxes) for is_on in (False, True)]
    assert counts[1] < 0.9 * counts[0]
    lines = [detect(picture, method="canny", canny=plain | {option: is_on}).quads for is_on in (False, True)]
    assert matches(*lines) >= 3


def test_wengs_table_drops_low_text():
    picture = lettering("SMALL PRINT HERE", (640, 480), 18)[0]
    assert not detect(picture, method="adaboost")
    assert detect(picture, method="adaboost", adaboost={"least_height": 8})


@pytest.mark.parametrize("method", SEGMENTERS)
def test_pictures_of_any_shape_are_searched_within_bounds(method):
    rng = np.random.default_rng(0)
    for shape in (1, 1), (1, 700), (700, 1), (2, 2), (3, 5000), (9, 8), (33, 17):
        assert not detect(np.full(shape, 90, np.uint8), method=method)
        noise = rng.integers(0, 256, shape, np.uint8)
        detect(noise, method=method)
        found = candidates(noise, method)
        assert (found.boxes >= 0).all()
        assert (found.boxes <= np.tile(shape[::-1], 2)).all()


@pytest.mark.parametrize("method", ["er", *SEGMENTERS])
def test_noise_and_a_checkerboard_hold_no_text(method):
    board = (np.indices((160, 160)) // 9).sum(0) % 2 * 255
    assert not detect(
        np.hstack([board.astype(np.uint8), smooth_noise(np.random.default_rng(0), (160, 160))]), method=method
    )


@pytest.mark.parametrize("path", sorted((ROOT / "configs").glob("*.toml")), ids=lambda path: path.stem)
def test_the_shipped_settings_find_a_sign(path):
    picture = lettering("HARBOUR CLOSED", (640, 480), 48)[0]
    assert st.Pipeline(st.Settings.load(path), gate="none", read=False).push(picture).detections
