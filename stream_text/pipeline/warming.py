"""Loading the kernels before the first frame needs them."""

import cv2
import numpy as np

from stream_text.pipeline.engine import Pipeline


def warm_up(pipeline: Pipeline) -> None:
    """A level line and a tilted one take every route between them."""
    picture = np.full((192, 320), 40, np.uint8)
    cv2.putText(picture, "Ready", (90, 120), cv2.FONT_HERSHEY_SIMPLEX, 1.3, 255, 2, cv2.LINE_AA)
    tilted = cv2.warpAffine(picture, cv2.getRotationMatrix2D((160, 110), 20, 1), (320, 192), borderValue=40)
    cv2.putText(tilted, "Steady", (20, 36), cv2.FONT_HERSHEY_SIMPLEX, 1, 255, 2, cv2.LINE_AA)
    pipeline.push(np.asarray(tilted, np.uint8), 0)
    pipeline.flush()
