import cv2
import numpy as np
import pytest
from footage import Text, pictures

import stream_text as st


@pytest.mark.parametrize(("ink", "ground"), [((255, 0, 0), (0, 130, 0)), ((0, 90, 255), (150, 60, 10))])
def test_an_image_s_text_in_the_brightness_of_its_ground(ink, ground):
    texts = [Text("Harbour closed", y=100, size=32, colour=ink, outline=0), Text("until noon", y=200)]
    picture = next(pictures(texts, 1, lambda _: np.full((240, 480, 3), ground, np.uint8)))
    assert np.ptp(cv2.cvtColor(picture[:150], cv2.COLOR_RGB2GRAY)) <= 2
    assert st.detect(picture, color="rgb").texts.tolist() == ["Harbour closed", "until noon"]
