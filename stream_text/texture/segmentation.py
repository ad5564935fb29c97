"""From feature planes to boxes of text-like texture (Nereu 2.2 to 2.6)."""

from typing import Annotated, NamedTuple

import cv2
import numpy as np
from msgspec import Meta

from stream_text.imaging.arrays import Flags, Floats, Ints
from stream_text.imaging.labelling import around
from stream_text.texture.clustering import two_means
from stream_text.texture.statistics import MEAN, window_statistics
from stream_text.tuning import Count, Share, Tuning


class TextureSettings(Tuning, frozen=True):
    """Lengths are pixels of the picture that is searched."""

    window: Annotated[int, Meta(ge=2, le=64, multiple_of=2)] = 8
    element: Count = 5
    """The side of the square that opens and then dilates the text cluster."""
    least_coefficient: Share = 0.05
    """Coefficients below this take no part in the automatic threshold."""
    widest_gap: Count = 16
    """A wider valley between columns cuts a line."""


class Segmentation(NamedTuple):
    """The pictures of the thesis' figure 3, from (f) to (j)."""

    average: Floats
    cluster: Flags
    opened: Flags
    dilated: Flags
    mapped: Flags
    """Equation 10: the strong coefficients within the text cluster."""


def segmentation(planes: Floats, settings: TextureSettings) -> Segmentation:
    """`planes` has a value for each 2x2 cell."""
    statistics = window_statistics(planes, settings.window)
    cells = two_means(statistics.reshape(-1, planes[0].size), statistics[:, MEAN].sum(0).ravel())
    cluster, element = to_pixels(cells.reshape(planes.shape[1:])), np.ones((settings.element,) * 2, np.uint8)
    opened = cv2.morphologyEx(cluster.view(np.uint8), cv2.MORPH_OPEN, element)
    dilated, average = cv2.dilate(opened, element).view(bool), planes.mean(0)
    strong = average > automatic_threshold(average, settings.least_coefficient)
    return Segmentation(average, cluster, opened.view(bool), dilated, to_pixels(strong) & dilated)


def to_pixels(cells: Flags) -> Flags:
    return cv2.resize(cells.view(np.uint8), None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST).view(bool)


def automatic_threshold(average: Floats, least_coefficient: float) -> float:
    """Equations 11 and 12."""
    frequent = average[average >= least_coefficient]
    if not len(frequent):
        return np.inf
    return float(frequent.sum() / (len(frequent) + np.count_nonzero(frequent >= frequent.mean())))


def xy_cut(mask: Flags, widest_gap: int) -> Ints:
    """Boxes left when the components' projections have no empty row, and no valley wider than the gap."""
    # What lies in another component's hole changes no projection, and outer contours cost less than labelling.
    contours = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    boxes = np.array([cv2.boundingRect(contour) for contour in contours], np.int32).reshape(-1, 4)
    boxes[:, 2:] += boxes[:, :2]
    pending, blocks = [boxes], []
    while pending:
        boxes = pending.pop()
        if not len(boxes):
            continue
        for axis, gap in (1, 0), (0, widest_gap):
            boxes = boxes[np.argsort(boxes[:, axis], kind="stable")]
            valleys = np.flatnonzero(boxes[1:, axis] - np.maximum.accumulate(boxes[:-1, axis + 2]) > gap)
            if len(valleys):
                pending += np.split(boxes, valleys + 1)[::-1]
                break
        else:
            blocks.append(around(boxes))
    return np.array(blocks, np.int32).reshape(-1, 4)
