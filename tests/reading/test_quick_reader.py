"""The quick reader may save time, and must change no text."""

import itertools
import multiprocessing
import sys

import numpy as np
import pytest
from footage import Text, pictures

import stream_text as st
from stream_text.reading import recogniser
from stream_text.reading.quick_reader import doubts


def read(text, width=640):
    return st.detect(
        next(pictures([Text(text, y=100)], 1, lambda _: np.full((180, width, 3), 70, np.uint8)))
    ).texts.tolist()


@pytest.fixture
def asked(monkeypatch):
    """The columns that the recogniser was given."""
    widths, call = [], recogniser.Recogniser.__call__
    monkeypatch.setattr(
        recogniser.Recogniser, "__call__", lambda s, rgb, *a: widths.append(rgb.shape[1]) or call(s, rgb, *a)
    )
    return widths


def test_a_plain_line_needs_no_recogniser(asked):
    assert read("The harbour shuts at dark") == ["The harbour shuts at dark"]
    assert not asked


def test_only_the_word_in_doubt_goes_to_the_recogniser(asked):
    text = "The summer ferry to Tromsø has been moved to noon on Monday"
    assert read(text, 900) == [text]
    assert asked
    assert max(asked) < 48 * 10


@pytest.mark.parametrize("text", ["Łódź and Kraków", "Blåbær og øl", "Dvořák in Plzeň", "Price: ¥500 ± 20"])
def test_letters_that_it_lacks_are_left_to_the_recogniser(text):
    assert read(text) == [text]


def test_doubts_against_trying_every_label(rng):
    def spelt(labels):
        return [label for label, _ in itertools.groupby(labels) if label]

    for _ in range(50):
        chances = rng.dirichlet(np.full(3, 0.4), 9).astype(np.float32)
        best = chances.argmax(1).tolist()
        plain = [
            sum(
                chance
                for label, chance in enumerate(column)
                if spelt([*best[:n], label, *best[n + 1 :]]) != spelt(best)
            )
            for n, column in enumerate(chances)
        ]
        assert doubts(chances) == pytest.approx(plain, abs=1e-5)


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_can_read_after_its_parent_has():
    assert read("Harbour closed") == ["Harbour closed"]
    with multiprocessing.get_context("fork").Pool(1) as pool:
        picture = next(pictures([Text("Harbour closed", y=100)], 1))
        assert pool.apply_async(st.detect, [picture]).get(60).texts.tolist() == ["Harbour closed"]
