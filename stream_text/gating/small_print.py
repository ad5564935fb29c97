"""Where a video frame may hold text that is too small for the map's main look.

Haar's detail coefficients show such a line as a thin band of texture, for a tenth of what a look at that scale costs.
"""

import cv2
import numpy as np

from stream_text.gating.cores import Proposal
from stream_text.imaging import quads
from stream_text.imaging.arrays import Pixels
from stream_text.imaging.labelling import components
from stream_text.imaging.scaling import fitted
from stream_text.imaging.stages import show
from stream_text.texture.haar import detail_subbands

PIXELS = 1920 * 1080
# Pixels of the picture at that size.
CELL_WIDTH, CELL_HEIGHT, LINE_HEIGHT, SHORTEST_LINE = 8, 4, 12, 32
ASIDE = 3  # cells from a line's middle to its surroundings
LEAST_RISE, EDGE_RISE = 0.02, 0.008  # over the surroundings: along a band, and at its edge
SCORE = 0.75  # as a first look's


def small_print(luma: Pixels) -> list[Proposal]:
    picture, factors = fitted(luma, PIXELS) if luma.size > 1.5 * PIXELS else (luma, np.ones(2, np.float32))
    rows, columns = len(picture) // CELL_HEIGHT, picture.shape[1] // CELL_WIDTH
    if min(rows, columns) <= 2 * ASIDE:
        return []
    # Upright strokes. Level ones would also be rules and the edges of plates.
    strokes = detail_subbands(picture[: rows * CELL_HEIGHT, : columns * CELL_WIDTH])[1]
    cells = cv2.resize(cv2.resize(strokes, (2 * columns, rows)), (columns, rows))
    detail = cv2.blur(cells, (3, 2))
    padded = cv2.copyMakeBorder(detail, ASIDE, ASIDE, 0, 0, cv2.BORDER_REFLECT)
    above, below = padded[: -2 * ASIDE], padded[2 * ASIDE :]
    rise = cv2.blur(detail - 0.5 * np.minimum(above, below) - 0.7 * np.maximum(above, below), (3, 1))
    show("small print", lambda: rise.clip(0))
    boxes = components(rise > EDGE_RISE)[1]
    sides = (boxes[:, 2:] - boxes[:, :2]) * (CELL_WIDTH, CELL_HEIGHT)
    scale, lines = np.array([CELL_WIDTH, CELL_HEIGHT], np.float32) * factors, []
    for left, top, right, bottom in boxes[(sides[:, 0] >= SHORTEST_LINE) & (sides[:, 1] <= 2 * LINE_HEIGHT)].tolist():
        if rise[top:bottom, left:right].max(0).mean() > LEAST_RISE:
            middle, half = (top + bottom - 1) / 2, LINE_HEIGHT / CELL_HEIGHT / 2  # the blur moved it half a cell down
            quad = quads.from_boxes([left, middle - half, right, middle + half])[0] * scale
            lines.append(Proposal(quad, SCORE, LINE_HEIGHT * float(factors[1]), is_single=True))
    return lines
