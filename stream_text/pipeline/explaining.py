"""A picture of every stage of one frame's search."""

import cv2
import numpy as np

from stream_text.imaging.arrays import Pixels
from stream_text.imaging.scaling import placement
from stream_text.imaging.stages import Stage, recording, show
from stream_text.output.drawing import draw
from stream_text.pipeline.search import Search
from stream_text.types import Detections, Frame


def explained(search: Search, frame: Frame) -> list[Stage]:
    """Searches the frame afresh, on this thread. If the gate drops the frame, the pictures end there."""
    with recording() as stages:
        show("input", frame.rgb)
        result = search(frame)
        if result.text_frame:
            show("strokes", lambda: strokes_picture(frame, result.detections))
            show("lines", lambda: draw(frame.rgb(), result.detections))
    return stages


def strokes_picture(frame: Frame, lines: Detections) -> Pixels:
    picture = np.zeros(frame.luma.shape, np.uint8)
    for strokes in filter(None, lines.strokes):
        placing = placement(strokes.quad, strokes.mask.shape)
        placing[:, 2] += placing[:, :2].sum(1) / 2 - 0.5  # OpenCV counts from pixel centres
        picture |= np.asarray(cv2.warpAffine(strokes.mask * np.uint8(255), placing, picture.shape[::-1]), np.uint8)
    return picture
