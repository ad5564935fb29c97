"""Drawing boxes on a picture."""

import cv2
import numpy as np

from stream_text.choices import Color
from stream_text.imaging.arrays import Pixels
from stream_text.imaging.colour import to_rgb
from stream_text.imaging.quads import as_quads, grown
from stream_text.types import Detections
from stream_text.video.given import PictureLike, rgb_of

# Green, blue and orange from Okabe and Ito's palette, brightened; colour-blind viewers can tell them apart.
ROUTE_COLOURS = {"wavelet": (0, 230, 140), "er": (70, 190, 255)}
OTHER_COLOUR = (255, 170, 0)
SUBPIXEL_BITS = 3


def draw(image: PictureLike, detections: Detections, color: Color = "rgb") -> Pixels:
    """A colour copy of the image with each box outlined in its route's colour.

    `color` is the order of the copy, and of the image if that is an array.
    """
    if not isinstance(detections, Detections):
        raise TypeError(f"draw takes Detections, such as `result.detections`, not {type(detections).__name__}")
    picture = rgb_of(image, color)
    outline(picture, detections)
    return to_rgb(picture, color)


def outline(rgb: Pixels, detections: Detections) -> None:
    """Draw in place. The line lies outside the box, and a dark rim keeps it visible on any background."""
    thickness = max(1, round(max(rgb.shape[:2]) / 640))
    outside = as_quads([grown(quad, thickness / 2, thickness / 2) for quad in detections.quads])
    corners = np.round((outside - 0.5) * 2**SUBPIXEL_BITS).astype(np.int32)
    cv2.polylines(rgb, list(corners), True, (0, 0, 0), thickness + 1, cv2.LINE_AA, SUBPIXEL_BITS)
    for quad, route in zip(corners, detections.routes, strict=True):
        cv2.polylines(rgb, [quad], True, ROUTE_COLOURS.get(route, OTHER_COLOUR), thickness, cv2.LINE_AA, SUBPIXEL_BITS)
