"""Text that is too small for the map's main look, on the default settings."""

import numpy as np
import pytest
from footage import Text, panning, pictures

import stream_text as st


def texts_in_a_frame(texts, size, ground=None):
    picture = next(pictures(texts, 1, ground or (lambda frame: panning(frame, size=size))))
    pipeline = st.Pipeline()
    pipeline.push(picture, 0, color="rgb")
    return sorted(track.text for track in pipeline.flush())


@pytest.mark.parametrize(("size", "font"), [((1920, 1080), 12), ((3840, 2160), 20)], ids=["1080p", "4K"])
def test_small_lines_in_a_large_frame(size, font):
    texts = [
        Text("Source: the weather office", x=1400, y=1000, size=font, outline=0, plate=(20, 20, 60)),
        Text("Terms and conditions apply", x=200, y=300, size=font, outline=1),
    ]

    def ground(_):
        return np.repeat(np.repeat(panning(0), size[0] // 640, 0), size[0] // 640, 1)

    assert texts_in_a_frame(texts, size, ground) == [text.text for text in texts]


def test_a_page_of_small_lines():
    lines = sorted(
        f"{who} {verb} the gate" for who in ("We", "They", "You") for verb in ("open", "mend", "guard", "shut")
    )
    texts = [Text(line, x=90, y=60 + 20 * n, size=12, colour=(0, 0, 0), outline=0) for n, line in enumerate(lines)]
    assert texts_in_a_frame(texts, None, lambda _: np.full((1080, 1920, 3), 240, np.uint8)) == lines
