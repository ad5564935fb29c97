import cv2
import numpy as np
import pytest
from support import SAMPLES, lettering, smooth_noise

import stream_text as st
from stream_text.gating.measures import BlockMeasures, edge_census


def plain_census(block):
    count, labels = cv2.connectedComponents(block)
    edges = [np.argwhere(labels == label) for label in range(1, count)]
    straight = [edge for edge in edges if (edge == np.floor(edge.mean(0) + 0.5)).all(1).any()]
    spread = 1.0
    if len(straight) > 1:
        centroids = np.array([edge.mean(0) for edge in straight])
        distances = np.linalg.norm(centroids[:, None] - centroids, axis=2)
        spread = (distances / distances.max()).std()
    return [len(edges), len(straight), sum(map(len, straight)), spread]


def test_census_matches_labelling_each_block(rng):
    edges = cv2.Canny(smooth_noise(rng, (48, 96)), 100, int(rng.integers(150, 500)))
    expected = [[plain_census(block) for block in np.hsplit(row, 3)] for row in np.vsplit(edges, 3)]
    assert edge_census(edges, (32, 16), with_spread=True) == pytest.approx(np.array(expected), abs=1e-4)


def test_printed_rule_needs_max_min_and_all_three_rules():
    # The first block passes; each of the others fails one test.
    measures = BlockMeasures(
        straight_edges=np.float32([10, 0, 10, 10, 10]),
        blurred_edges=np.float32([5, 5, 4, 5, 5]),
        difference_edges=np.float32([4, 4, 4, 4, 4]),
        sobel_length=np.float32([9, 9, 9, 8, 9]),
        canny_length=np.float32([8, 8, 8, 8, 8]),
        spread=np.float32([0.08, 0.08, 0.08, 0.08, 0.1]),
    )
    assert measures.printed_rule().tolist() == [True, False, False, False, False]


@pytest.mark.parametrize(
    ("gate", "blank", "caption"),
    [("map", False, True), ("fitted", False, True), ("thesis", False, False), ("none", True, True)],
)
def test_what_each_gate_passes(gate, blank, caption):
    pipeline = st.Pipeline(gate=gate, every=1, read=False)
    assert pipeline.push(np.zeros((180, 320), np.uint8)).text_frame == blank
    result = pipeline.push(lettering()[0])
    assert (result.text_frame, len(result.detections)) == (caption, int(caption))


@pytest.mark.parametrize("text", ["I", "OK?", "7", "Hi"])
def test_default_gate_passes_a_lone_short_word(text):
    assert st.Pipeline().push(lettering(text, (1280, 720), 36, paper=0)[0]).text_frame


def test_keeping_fewer_text_frames_raises_the_threshold():
    picture = cv2.imread(str(SAMPLES / "signs.jpg"))
    passed = [st.Pipeline(gate="fitted", gate_keep=keep).push(picture).text_frame for keep in (1.0, 0.88, 0.0)]
    assert passed == [True, True, False]
