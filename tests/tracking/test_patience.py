"""A file is searched less often than a pushed stream, and followed in leaps. Neither may show in the results."""

import numpy as np
import pytest
from footage import Text, pictures, write_clip

import stream_text as st
from stream_text.tracking.novelty import has_new_strokes


def frames_with_a_box(path):
    return [result.frame.index for result in st.Pipeline(read=False).open(path) if result.detections]


@pytest.mark.parametrize("start", range(1, 13))
def test_a_quarter_of_a_second_is_found_wherever_it_falls(tmp_path, start):
    clip = write_clip(tmp_path / "clip.mp4", [Text("Mind the gap", start, start + 7)], 26)
    assert frames_with_a_box(clip) == list(range(start, start + 7))


@pytest.mark.parametrize("end", range(29, 33))
def test_a_moving_line_is_in_place_on_every_frame_up_to_its_last(tmp_path, end):
    text = Text("Mind the gap", 3, end, x=100, y=120, velocity=(3, 1))
    results = [r for r in st.Pipeline(read=False).open(write_clip(tmp_path / "clip.mp4", [text], 40)) if r.detections]
    assert [result.frame.index for result in results] == list(range(3, end))
    strays = [result.detections.quads[0].mean(0) - np.multiply(text.velocity, result.frame.index) for result in results]
    assert np.ptp(strays, axis=0).max() < 2


def test_strokes_are_new_if_they_came_up_and_stand_still():
    def is_new(text):
        frames = [picture[..., 1].copy() for picture in pictures([text], 6)]
        return has_new_strokes(frames[0], frames[4], frames[5], steps=5)

    assert is_new(Text("I", start=3))
    assert not is_new(Text("It was there before"))
    assert not is_new(Text("It never comes", start=9))
