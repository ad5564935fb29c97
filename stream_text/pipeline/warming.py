"""Loading the kernels before the first frame needs them."""

import os
import sys
import threading

import cv2
import numpy as np

from stream_text.gating.decision import QUICK, block_features
from stream_text.imaging import quads
from stream_text.pipeline.engine import Pipeline, frame_of
from stream_text.regions import shapes
from stream_text.regions.tree import COLUMNS, Regions
from stream_text.tracking.pattern import Pattern


def warm_up(pipeline: Pipeline) -> None:
    """A level line and a tilted one take every route between them."""
    picture = np.full((192, 320), 40, np.uint8)
    cv2.putText(picture, "Ready", (90, 120), cv2.FONT_HERSHEY_SIMPLEX, 1.3, 255, 2, cv2.LINE_AA)
    tilted = cv2.warpAffine(picture, cv2.getRotationMatrix2D((160, 110), 20, 1), (320, 192), borderValue=40)
    cv2.putText(tilted, "Steady", (20, 36), cv2.FONT_HERSHEY_SIMPLEX, 1, 255, 2, cv2.LINE_AA)
    pipeline.push(np.asarray(tilted, np.uint8), 0)
    pipeline.flush()


def compile_ahead() -> None:
    """In a process of its own: the kernels that a run needs last, which it then finds in the cache.

    It ends when its standard input does, and so never outlives the run.
    """

    def follow_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)

    threading.Thread(target=follow_parent, daemon=True).start()
    blank, none = np.zeros((64, 64), np.uint8), np.zeros((0, COLUMNS), np.int32)
    shapes.measure(Regions(none, none, none[:, :2]), none[:, 0], blank)
    Pattern(frame_of(blank, "rgb"), quads.from_boxes([8, 8, 56, 32])[0], is_light=True)
    block_features(blank, QUICK)
