"""Sobel's edges in four directions, over all colours (Nereu 4)."""

import cv2
import numpy as np

from stream_text.imaging.arrays import Floats, Pixels
from stream_text.imaging.kernel import kernel

STRONGEST = 4 * 255


def edge_directions(picture: Pixels) -> Floats:
    """Equation 25 at 0, 45, 90 and 135 degrees, from 0 to 1, with the squares averaged over 2x2 cells too."""
    height, width = picture.shape[0] // 2, picture.shape[1] // 2
    channels = cv2.split(cv2.copyMakeBorder(picture, 1, 1, 1, 1, cv2.BORDER_REPLICATE))
    squares = np.zeros((4, height, width), np.float32)
    for channel in channels:
        _add_squares(channel.astype(np.float32), squares)
    strengths: Floats = np.sqrt(squares) * np.float32(1 / (STRONGEST * (4 * len(channels)) ** 0.5))
    return strengths


@kernel
def _add_squares(padded: Floats, squares: Floats) -> None:
    width = squares.shape[2]
    row = np.empty((4, 2 * width), np.float32)
    level, rising, upright, falling = row[0], row[1], row[2], row[3]
    for y in range(2 * squares.shape[1]):
        above, middle, below = padded[y], padded[y + 1], padded[y + 2]
        for x in range(2 * width):
            # Every mask is made of the four differences across the pixel.
            down, right = below[x + 1] - above[x + 1], middle[x + 2] - middle[x]
            down_right, down_left = below[x + 2] - above[x], below[x] - above[x + 2]
            level[x] = down + down + down_right + down_left
            rising[x] = down_right + down_right + down + right
            upright[x] = right + right + down_right - down_left
            falling[x] = down_left + down_left + down - right
        for direction in range(4):
            edges, cells = row[direction], squares[direction, y // 2]
            for x in range(width):
                cells[x] += edges[2 * x] * edges[2 * x] + edges[2 * x + 1] * edges[2 * x + 1]
