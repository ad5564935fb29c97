from functools import partial
from itertools import product

import cv2
import numpy as np
import pytest
from footage import Text, write_clip
from support import lettering, run, smooth_noise

import stream_text as st
from stream_text import models
from stream_text.imaging.quads import from_boxes
from stream_text.pipeline.engine import frame_of
from stream_text.reading import recogniser
from stream_text.reading.best_path import best_path
from stream_text.reading.directions import direction_features
from stream_text.reading.enclosed import enclosed
from stream_text.reading.glyph_reader import GlyphReader
from stream_text.reading.pieces import Pieces, cut_line
from stream_text.reading.prototypes import NEIGHBOURS, STEP, GlyphModel
from stream_text.reading.strips import View

detect = partial(st.detect, reader="glyph")
MODEL = models.load(GlyphModel, models.GLYPHS)


@pytest.mark.parametrize(
    "style",
    [{}, {"ink": 20, "paper": 230}, {"outline": 2, "paper": 235}, {"font_size": 14}, {"degrees": 25}],
    ids=["light", "dark", "outlined-on-white", "small", "turned"],
)
def test_a_line_in_any_style(style):
    assert detect(lettering("Harbour closed", (480, 270), **style)[0]).texts.tolist() == ["Harbour closed"]


@pytest.mark.parametrize("text", ["Gate 16, 3:45", "SOS cows, Oslo Zoo", "It will fall in 2010", "Save 25% now!"])
def test_place_and_bigrams_settle_characters_that_look_alike(text):
    assert detect(lettering(text, (640, 360))[0]).texts.tolist() == [text]


def test_words_get_their_text_and_no_network_reads(monkeypatch):
    monkeypatch.delattr(recogniser, "load")
    found = detect(lettering("Dinner is ready", (640, 360))[0], method="wavelet", level="word")
    assert found.texts.tolist() == ["Dinner", "is", "ready"]


def test_captions_with_a_line_in_another_script_left_unread(tmp_path):
    clip = write_clip(tmp_path / "clip.mp4", [Text("Are you sure?", 5, 20), Text("山上田中王", 25, 40)], 45)
    done = run("captions", clip, "--reader", "glyph", "--format", "txt")
    assert done.stdout.split("\n\n") == ["Are you sure?", "[unread]\n"]


def test_it_takes_no_other_script():
    with pytest.raises(st.SettingsError, match="Latin letters only"):
        st.Pipeline(reader="glyph", script="greek")


@pytest.mark.parametrize("shape", [(1, 1), (1, 900), (300, 2), (30, 600)])
def test_noise_and_flat_pictures_are_not_legible(shape):
    noise = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    for picture in np.zeros(shape, np.uint8), noise, (np.indices(shape).sum(0) % 2 * 255).astype(np.uint8):
        view = View(frame_of(picture, "rgb"), from_boxes([0, 0, *shape[::-1]])[0], True)
        assert not any(reading.is_legible for reading in GlyphReader().read([view], 1).readings)


def test_neighbours_match_a_full_sort(rng):
    samples = rng.normal(0, 2, (5, MODEL.prototypes.shape[1])).astype(np.float32)
    distances = ((samples[:, None] - MODEL.prototypes * STEP) ** 2).sum(2)
    labels, found = MODEL.neighbours(samples)
    assert found == pytest.approx(np.sort(distances)[:, :NEIGHBOURS], rel=1e-3)
    assert (labels[:, 0] == MODEL.labels[distances.argmin(1)]).all()


def test_pieces_hold_their_own_ink_and_features_ignore_the_rest(rng):
    pieces = cut_line(smooth_noise(rng, (32, 90)))
    runs, boxes = pieces.runs()
    for number, (left, top, right, bottom) in enumerate(pieces.boxes, 1):
        assert (pieces.owners[top:bottom, left:right] == number).any()
    own = (pieces.owners > runs[-1, 0]) & (pieces.owners <= runs[-1, 1])
    near = cv2.dilate(own.astype(np.uint8), np.ones((3, 3), np.uint8))
    alone = Pieces(pieces.ink * near, pieces.owners, pieces.boxes, pieces.masses, 0)
    features = direction_features(pieces, runs, boxes)
    assert direction_features(alone, runs, boxes)[-1] == pytest.approx(features[-1], abs=1e-4)
    assert (features[:, :200] ** 2).sum(1) == pytest.approx(1, abs=1e-3)


def test_a_bar_has_its_outline_in_two_directions():
    line = np.zeros((32, 40), np.uint8)
    line[3:29, 18:21] = 255
    pieces = cut_line(line)
    shares = (direction_features(pieces, *pieces.runs())[0, :200] ** 2).reshape(25, 8).sum(0)
    assert shares[[0, 4]] == pytest.approx([0.44, 0.44], abs=0.05)


def test_the_best_path_is_the_best_of_all_labellings(rng):
    boxes = np.int32([[12 * n, 10, 12 * n + 10, 26] for n in range(4)])
    pieces = Pieces(None, None, boxes, np.full(4, 500, np.float32), 0)
    choices = np.flatnonzero(np.isin(MODEL.alphabet, list("nrmx")))  # of one height, so that only bigrams link them
    chances = np.full((4, len(MODEL.alphabet)), -30, np.float32)
    chances[:, choices] = rng.uniform(-2, 0, (4, 4))

    def score(labels):
        spelt = [-1, *labels, -1]
        return 0.8875 * chances[range(4), labels].sum() + 0.5 * MODEL.bigrams[spelt[:-1], spelt[1:]].sum()

    _, labels = best_path(pieces, np.int32([[n, n + 1] for n in range(4)]), boxes, chances, MODEL)
    assert score(labels) == pytest.approx(max(map(score, product(choices, repeat=4))), abs=0.15)


def test_enclosed_keeps_the_fill_but_not_the_ground_or_the_counter():
    picture = np.full((40, 60), 240, np.uint8)
    for radius, tone in (16, 10), (13, 240), (8, 10), (5, 240):
        cv2.circle(picture, (30, 20), radius, tone, -1)
    assert enclosed(picture)[20, [5, 19, 30]].tolist() == [0, 230, 0]
