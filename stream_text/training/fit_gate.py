"""Fitting the decision over the thesis' four measures."""

import dataclasses

import cv2
import numpy as np

from stream_text.gating.decision import COLUMNS, ROWS, GateLayout, GateModel, block_features, frame_score
from stream_text.imaging.arrays import Floats
from stream_text.training import export
from stream_text.training.scenes import Advance, SceneMaker
from stream_text.training.synthetic import Scene

FRAME_SIZE = (640, 360)
LEAST_TEXT_SHARE = 0.25
EMPTY_BLOCKS_KEPT = 0.25


def covered_shares(scene: Scene, boxes: list[Floats]) -> Floats:
    """How much of each block the boxes cover."""
    covered = np.zeros(scene.grey.shape, np.float32)
    for box in boxes:
        cv2.fillConvexPoly(covered, box.astype(np.int32), 1)
    return np.asarray(cv2.resize(covered, (COLUMNS, ROWS), interpolation=cv2.INTER_AREA), np.float32).ravel()


def fit(scenes: SceneMaker, layout: GateLayout, seed: int, count: int, advance: Advance) -> GateModel:
    """Fit on two thirds of `count` frames; the text frames of the rest say what each threshold keeps."""
    rng = np.random.default_rng([seed, 2])
    features, text_shares, ignored_shares = [], [], []
    for done in range(count):
        scene = scenes.frame(rng, FRAME_SIZE)
        features.append(block_features(scene.grey, layout))
        text_shares.append(covered_shares(scene, scene.lines))
        ignored_shares.append(covered_shares(scene, scene.ignored))
        advance(done + 1)
    samples, text = np.stack(features), np.stack(text_shares)
    # A lone short word fills no block; its best-covered one stands for it.
    is_text = (text > 0) & (text >= np.minimum(LEAST_TEXT_SHARE, text.max(1, keepdims=True)))
    used = is_text | ((text + np.stack(ignored_shares) == 0) & (rng.random(text.shape) < EMPTY_BLOCKS_KEPT))
    cut = 2 * count // 3
    used[cut:] = False
    trees = export.boosted_trees(samples[used], is_text[used], trees=100, depth=4, seed=seed)
    scores = [frame_score(trees, frame) for frame in samples[cut:][text[cut:].any(1)]]
    return GateModel(**dataclasses.asdict(trees), text_scores=np.sort(np.array(scores, np.float32)))
