"""Whatever a caller passes as a picture. `pytest --check-bounds` makes a stray index in a kernel an error."""

from functools import cache
from typing import get_args

import cv2
import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as some
from hypothesis.extra import numpy as some_numpy
from PIL import Image
from support import iou, lettering

import stream_text as st
from stream_text.choices import Gate, Level, Method
from stream_text.imaging.kernel import kernel

RGB = lettering(size=(256, 96))[0] // np.uint8([1, 2, 4])
GREY = lettering(size=(256, 96))[0][..., 0]
BOX = st.Detections.from_xyxy([(20, 20, 90, 50)])
pipeline_with = cache(st.Pipeline)

SAME_PIXELS = {
    "read-only": lambda array: np.broadcast_to(array, array.shape),
    "by columns": np.asfortranarray,
    "every other column": lambda array: np.repeat(array, 2, 1)[:, ::2],
    "backwards in memory": lambda array: array[::-1, ::-1].copy()[::-1, ::-1],
    "floats to 1": lambda array: array / 255,
    "half floats": lambda array: (array / 255).astype(np.float16),
    "big-endian floats": lambda array: (array / 255).astype(">f4"),
    "masked": np.ma.masked_array,
}
layouts = some.sampled_from(sorted(SAME_PIXELS)).map(SAME_PIXELS.get)


def seen(picture, color="rgb"):
    return st.draw(picture, BOX[:0], color)


@given(some_numpy.arrays(np.uint8, some.tuples(*[some.integers(1, 9)] * 2, some.sampled_from([1, 3, 4]))), layouts)
def test_an_array_s_layout_and_type_change_no_pixel(array, layout):
    for color in "rgb", "bgr":
        assert np.array_equal(seen(layout(array), color), seen(array, color))
    assert array.shape[2] == 4 or (seen(array) == array).all()


@given(
    some_numpy.arrays(
        some_numpy.scalar_dtypes() | some.just("B"), some_numpy.array_shapes(min_dims=0, max_dims=4, min_side=0)
    )
)
def test_any_array_is_taken_or_explained(array):
    try:
        outcome = seen(array).shape
    except (TypeError, ValueError) as error:
        outcome = str(error)[:12]
    assert outcome in ((*array.shape[:2], 3), "a picture is")


@pytest.mark.parametrize(
    ("picture", "color"),
    [
        (RGB[..., ::-1], "bgr"),
        (np.dstack([RGB, np.full_like(GREY, 255)]), "rgb"),
        (RGB / 255, "rgb"),
        (RGB.astype(np.float32), "rgb"),
        (Image.fromarray(RGB), "bgr"),
        (Image.fromarray(RGB).convert("RGBA"), "rgb"),
    ],
    ids=["bgr", "rgba", "floats to 1", "floats to 255", "pil", "pil rgba"],
)
def test_detect_push_and_draw_see_the_same_picture(picture, color):
    expected, found = st.detect(RGB, "rgb"), st.detect(picture, color)
    pushed = pipeline_with().push(picture, color=color)
    pipeline_with().flush()
    assert (found.texts.tolist(), found.quads.tolist()) == (["Harbour closed"], expected.quads.tolist())
    assert (pushed.frame.rgb() == RGB).all()
    assert iou(pushed.detections.quads[0], expected.quads[0]) > 0.7
    assert (st.draw(picture, BOX, color)[..., :: -1 if color == "bgr" else 1] == st.draw(RGB, BOX)).all()


def test_a_file_is_a_picture(tmp_path):
    Image.fromarray(RGB).save(path := tmp_path / "a.png")
    assert st.detect(path).texts.tolist() == ["Harbour closed"]
    assert (seen(path) == RGB).all()
    assert (seen(str(path), "bgr") == RGB[..., ::-1]).all()
    assert (st.Pipeline(read=False).push(path).frame.rgb() == RGB).all()


@pytest.mark.parametrize("mode", ["L", "LA", "P", "PA", "RGBX", "CMYK", "YCbCr", "HSV", "F", "I"])
def test_a_pil_image_of_any_mode(mode):
    assert seen(Image.fromarray(GREY).convert(mode))[..., 1] == pytest.approx(GREY, abs=1)


def test_a_deep_pil_image_is_not_clipped():
    deep = Image.fromarray(GREY * np.uint16(257))
    assert (seen(deep)[..., 0] == GREY).all()
    assert (seen(deep.convert("I"))[..., 0] == GREY).all()


def test_floats_may_overshoot_as_resampling_makes_them():
    sharp = cv2.resize(np.float32(GREY > 127), None, fx=1.5, fy=1.5, interpolation=cv2.INTER_LANCZOS4)
    assert sharp.min() < -0.1 < 1.1 < sharp.max()
    assert (seen(sharp)[..., 0] == (sharp.clip(0, 1) * 255).round()).all()


@pytest.mark.parametrize(
    ("picture", "error", "cause"),
    [
        (None, TypeError, "cv2.imread"),
        ([[0, 0], [0, 0]], TypeError, "not list"),
        (b"\x89PNG", TypeError, "not bytes"),
        (np.zeros((9, 9), np.int64), TypeError, "not of int64"),
        (np.zeros((3, 9, 9), np.uint8), ValueError, "shaped"),
        (np.zeros((0, 9), np.uint8), ValueError, "shaped"),
        (np.full((9, 9), np.nan), ValueError, "nan"),
        (RGB / 127.5 - 1, ValueError, "not from -0.9"),
        (RGB * 257.0, ValueError, "to 65535"),
    ],
)
def test_anything_else_is_told_what_was_expected(picture, error, cause):
    for call in st.detect, pipeline_with().push, seen:
        with pytest.raises(error, match=f"a picture is .*{cause}"):
            call(picture)


sides = some.sampled_from([1, 2, 3, 7, 8, 9, 15, 16, 17, 31, 33]) | some.integers(1, 200)


@some.composite
def pictures(draw):
    """Letters that run off every edge, noise, stripes and blanks."""
    height, width, step = draw(sides), draw(sides), draw(some.integers(1, 9))
    words = lettering("EXIT 42 west", (200, 44), draw(some.integers(8, 44)), degrees=draw(some.integers(-9, 9)))[0]
    page = np.roll(np.tile(words, (5, 1, 1)), (draw(some.integers(0, 43)), draw(some.integers(0, 199))), (0, 1))
    squares = np.add(*np.indices((200, 200)) // step) % 2 * 255
    noise = np.random.default_rng(step).integers(0, 256, (200, 200, 4))
    kinds = [page, 255 - page, page.swapaxes(0, 1), squares, noise, page * 0, page * 0 + 255]
    return draw(layouts)(kinds[draw(some.integers(0, len(kinds) - 1))][:height, :width].astype(np.uint8))


def assert_within(found, picture):
    height, width = picture.shape[:2]
    assert ((found.quads >= 0) & (found.quads <= (width, height))).all()
    assert ((found.scores >= 0) & (found.scores <= 1)).all()


@pytest.mark.parametrize("method", get_args(Method))
@settings(max_examples=12)
@given(pictures(), some.sampled_from(get_args(Level)))
@example(np.zeros((1, 1), np.uint8), "line")
def test_every_method_keeps_within_any_picture(method, picture, level):
    assert_within(st.detect(picture, method=method, level=level, read=False), picture)


@pytest.mark.parametrize("gate", get_args(Gate))
@settings(max_examples=8)
@given(some.lists(some.tuples(pictures(), some.sampled_from([0, 0.04, 0.3, 1e6])), max_size=3))
def test_a_pushed_stream_may_shift_and_change_its_size(gate, shots):
    pipeline, time, tracks = pipeline_with(gate=gate, reader="glyph"), 0, []
    pipeline.flush()
    for picture, step in shots:
        for shift in 0, 0, 2, 4, 30:
            result = pipeline.push(np.roll(picture, shift, 1), time := time + step)
            assert_within(result.detections, picture)
            tracks += result.ended
    assert all(0 <= track.start <= track.end for track in [*tracks, *pipeline.flush()])


@pytest.mark.parametrize("shape", [(1, 1), (1, 40_000), (40_000, 2)])
def test_a_dot_or_a_thread_has_no_text(shape):
    picture = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    assert not st.detect(picture)
    assert not any(pipeline_with().push(picture, time).detections for time in (0, 1))
    assert not pipeline_with().flush()
    assert st.draw(picture, BOX).shape == (*shape, 3)


def last_but_none(array):
    return array[len(array)]


def test_bounds_are_checked_when_that_is_asked_for(pytestconfig):
    if not pytestconfig.getoption("--check-bounds"):
        pytest.skip("needs --check-bounds")
    with pytest.raises(IndexError):
        kernel(last_but_none)(np.zeros(3))
