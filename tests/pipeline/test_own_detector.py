import re

import numpy as np
import pytest
from support import ROOT, iou, lettering, write_video

import stream_text as st


class Fixed:
    def __init__(self, found):
        self.found = found

    def detect(self, frame):
        return self.found


def test_the_guides_detector_is_followed_and_read(tmp_path):
    (example,) = re.findall(r"```python\n(class .*?)\n\n\n", (ROOT / "docs/python.md").read_text("utf-8"), re.S)
    assert len(example.splitlines()) <= 10
    exec(f"import cv2\nimport stream_text as st\n{example}", names := {})
    picture, quad = lettering()
    clip = write_video(tmp_path / "clip.mp4", [picture] * 12)
    results = list(st.Pipeline(detector=names["BrightText"]()).open(clip))

    assert [(box.track, box.text, box.route) for r in results for box in r.detections] == [
        (1, "Harbour closed", "custom")
    ] * 12
    assert iou(results[0].detections.quads[0], quad) > 0.5


def test_a_low_score_is_not_taken_for_a_hint(tmp_path):
    picture, quad = lettering()
    detector = Fixed(st.Detections.of([st.Detection(quad, 0.3, "mine")]))
    results = st.Pipeline(detector=detector, read=False).open(write_video(tmp_path / "clip.mp4", [picture] * 8))
    assert [len(result.detections) for result in results] == [1] * 8


def test_boxes_without_pixels_in_the_picture_are_left_out():
    boxes = [(5, 5, 5, 40), (900, 900, 990, 950), (-20, 60, 200, 110)]
    found = st.detect(lettering()[0], detector=Fixed(st.Detections.from_xyxy(boxes, [0.1, 0.2, 0.5])), read=False)
    assert (found.xyxy.tolist(), found.scores.tolist()) == ([[0, 60, 200, 110]], [0.5])
    assert not st.detect(lettering()[0], detector=Fixed(st.Detections.from_xyxy([])), read=False)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"detector": Fixed([(0, 0, 9, 9)])}, TypeError, "Fixed.detect must return Detections"),
        ({"detector": Fixed(st.Detections.from_xyxy([0, 0, np.nan, 9]))}, ValueError, "finite"),
        ({"detector": Fixed}, TypeError, "an object with a detect"),
        ({"detector": Fixed(None), "method": "er"}, st.SettingsError, "not both"),
    ],
)
def test_a_mistake_is_named(options, error, message):
    with pytest.raises(error, match=message):
        st.detect(lettering()[0], read=False, **options)
