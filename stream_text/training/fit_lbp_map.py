"""Fitting Silva's confidence map."""

import cv2
import numpy as np

from stream_text.gating.lbp_map import STEP, windows
from stream_text.imaging import quads
from stream_text.imaging.arrays import Floats
from stream_text.learning.boosting import BoostedTrees
from stream_text.training import export
from stream_text.training.scenes import Advance, SceneMaker

SCENE_SIZE = (640, 480)
LINE_HEIGHTS = (7, 44)  # in a level's pixels: what a window can tell from other texture
LEAST_TEXT_SHARE = 0.3
TEXT_WINDOWS, OTHER_WINDOWS = 12, 12  # from each level


def covered_shares(lines: list[Floats], shape: tuple[int, ...]) -> Floats:
    """How much of each window of a level the lines cover."""
    rows, columns = shape[0] // STEP, shape[1] // STEP
    covered = np.zeros((rows * STEP, columns * STEP), np.float32)
    for line in lines:
        cv2.fillConvexPoly(covered, line.astype(np.int32), 1)
    cells = covered.reshape(rows, STEP, columns, STEP).mean((1, 3))
    shares: Floats = (cells[:-1, :-1] + cells[1:, :-1] + cells[:-1, 1:] + cells[1:, 1:]).ravel() / 4
    return shares


def fit(scenes: SceneMaker, seed: int, count: int, advance: Advance) -> BoostedTrees:
    rng, samples, labels = np.random.default_rng([seed, 6]), [], []
    for done in range(count):
        scene = scenes.whole(rng, SCENE_SIZE) if rng.random() < 0.6 else scenes.any(rng, SCENE_SIZE)
        for level, histograms in windows(scene.grey):
            lines, ignored = (
                [quad * np.float32(len(level) / len(scene.grey)) for quad in own]
                for own in (scene.lines, scene.ignored)
            )
            fitting = [line for line in lines if LINE_HEIGHTS[0] < quads.heights(line) < LINE_HEIGHTS[1]]
            text = np.flatnonzero(covered_shares(fitting, level.shape) >= LEAST_TEXT_SHARE)
            other = np.flatnonzero(covered_shares(lines + ignored, level.shape) == 0)
            for chosen, most, label in (text, TEXT_WINDOWS, True), (other, OTHER_WINDOWS, False):
                samples.append(histograms.reshape(-1, histograms.shape[2])[rng.permutation(chosen)[:most]])
                labels.append(np.full(len(samples[-1]), label))
        advance(done + 1)
    return export.gentle_adaboost(np.concatenate(samples), np.concatenate(labels), trees=100, depth=4, seed=seed)
