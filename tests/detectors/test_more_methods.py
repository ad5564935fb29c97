"""`fourier`, `sobel`, `cluster` and `neural`."""

from functools import partial
from itertools import combinations

import cv2
import numpy as np
import pytest
from footage import Text, write_clip
from support import iou, lettering

import stream_text as st
from stream_text.grouping.clusters import Rules, in_rows
from stream_text.imaging.stages import recording
from stream_text.imaging.tones import two_tones
from stream_text.regions.differences import difference_edges, outlines

detect = partial(st.detect, read=False)
METHODS = ["fourier", "sobel", "cluster", "neural"]
# Each stroke is x1, y1, x2, y2 on a grid of ten. No two strokes of a glyph touch, but for the box of the last.
KANJI = {"三": "1191 2585 0999", "川": "1019 5158 9099", "二": "2282 0898", "旧": "1019 4090 4049 9099 4595 4999"}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("style", [{}, {"ink": 20, "paper": 230}], ids=["light", "dark"])
def test_a_line_gets_a_tight_box_its_words_and_its_stages(method, style):
    picture, quad = lettering("Dinner is ready", (640, 360), 36, **style)
    with recording() as stages:
        (line,) = detect(picture, method=method)
    assert (line.route, iou(line.quad, quad) > 0.65) == (method, True)
    assert len({stage.name for stage in stages}) >= 2
    assert len(detect(picture, method=method, level="word")) == 3


@pytest.mark.parametrize("method", METHODS)
def test_odd_pictures_hold_no_text(method):
    noise = np.random.default_rng(0).integers(0, 256, (180, 320, 3), np.uint8)
    board = (np.indices((180, 320)).sum(0) % 2 * 255).astype(np.uint8)
    flat = [np.full(shape, 90, np.uint8) for shape in ((1, 1), (1, 700), (700, 1), (2, 2), (3, 5000), (33, 17))]
    assert [len(detect(picture, method=method)) for picture in (noise, board, *flat)] == [0] * 8


@pytest.mark.parametrize("method", ["wavelet", "fourier", "sobel"])
def test_a_line_keeps_end_glyphs_that_have_little_texture(method):
    picture, quad = lettering("TWENTY 41", (854, 480), 30)
    (line,) = detect(picture, method=method)
    assert line.quad[:2, 0] == pytest.approx(quad[:2, 0], abs=7)


def test_neural_finds_a_steep_line_and_gains_tracking(tmp_path):
    picture, quad = lettering(size=(480, 480), font_size=40, degrees=-90)
    assert detect(picture, method="neural").quads[0] == pytest.approx(quad, abs=9)
    clip = write_clip(tmp_path / "clip.mp4", [Text("Are you sure?", 3, 12)], 16)
    results = list(st.Pipeline(method="neural", read=False).open(clip))
    assert [result.frame.index for result in results if result.detections] == list(range(3, 12))
    assert len({track for result in results for track in result.detections.tracks}) == 1


@pytest.mark.parametrize("text", ["三川二旧三", "三二三二", "旧川旧"])
def test_cluster_joins_kanji_of_several_parts(text):
    picture, size = np.full((360, 640), 230, np.uint8), 48
    for n, char in enumerate(text):
        for stroke in KANJI[char].split():
            ends = np.int32(np.array(list(stroke), int).reshape(2, 2) / 10 * size + (100 + 1.15 * size * n, 150))
            cv2.rectangle(picture, ends[0] - 2, ends[1] + 2, 20, -1)
    left, top, width, height = cv2.boundingRect((picture < 128).astype(np.uint8))
    (box,) = detect(picture, method="cluster").xyxy
    assert box == pytest.approx([left, top, left + width, top + height], abs=8)


def test_outlines_tell_ink_from_ground():
    rgb = np.full((40, 80, 3), (100, 100, 200), np.uint8)
    rgb[10:30, 10:20], rgb[5:35, 40:70] = (255, 255, 0), (0, 0, 0)
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    boxes, colours = outlines(difference_edges(grey, 12), grey, rgb, 4)
    assert boxes.tolist() == [[40, 5, 70, 35], [10, 10, 20, 30]]
    assert (255 * colours).round().tolist() == [[0, 0, 0, 100, 100, 200], [255, 255, 0, 100, 100, 200]]


def test_the_hash_finds_the_rows_that_comparing_every_pair_finds(rng):
    corners, colours = rng.integers(0, (400, 60), (60, 2)), rng.random((60, 3), np.float32) / 4
    boxes = np.hstack([corners, corners + rng.integers(4, 30, (60, 2))]).astype(np.int32)
    expected = np.arange(60)
    for a, b in combinations(range(60), 2):
        left, top, right, bottom = boxes[[a, b]].T
        heights = bottom - top
        reach = (right - left).clip(heights // 4, heights)
        if (
            any(np.ptp(np.floor(np.log2(heights / lowest))) == 0 for lowest in (1, 0.75))
            and max(left - reach) < min(right + reach)
            and min(np.ptp(top), np.ptp(bottom), np.ptp(top + bottom) / 2) <= 0.1 * heights.mean()
            and np.sqrt(((colours[a] - colours[b]) ** 2).mean()) <= 0.1
        ):
            expected[expected == expected[a]] = expected[b]
    found = in_rows(boxes, colours, Rules((80, 20), 0.1, 0.1))
    assert ((found[:, None] == found) == (expected[:, None] == expected)).all()


def test_two_tones_of_ink_of_noise_and_of_nothing(rng):
    assert two_tones(np.uint8([[10, 10, 10, 200]]))[1] == pytest.approx(1)
    assert two_tones(rng.normal(128, 20, (99, 99)).astype(np.uint8))[1] == pytest.approx(2 / np.pi, abs=0.02)
    assert two_tones(np.full((3, 3), 7, np.uint8))[1] == 0
