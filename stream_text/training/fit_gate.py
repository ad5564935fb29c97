"""Fitting the decision over the thesis' four measures."""

import dataclasses
from collections.abc import Callable

import numpy as np

from stream_text.gating.decision import GateModel, frame_score
from stream_text.gating.measures import BLOCK, SIDE, measure_blocks
from stream_text.imaging import quads
from stream_text.imaging.arrays import Floats
from stream_text.training import export
from stream_text.training.scenes import SceneMaker
from stream_text.training.synthetic import Scene

FRAME_SIZE = (640, 360)
LEAST_TEXT_SHARE = 0.015
BLOCK_QUADS = quads.from_boxes(
    [[x, y, x + BLOCK, y + BLOCK] for y in range(0, SIDE, BLOCK) for x in range(0, SIDE, BLOCK)]
)


def covered_shares(scene: Scene, boxes: list[Floats]) -> Floats:
    """How much of each block the boxes cover."""
    squeeze = (SIDE / np.array(scene.grey.shape[::-1])).astype(np.float32)
    areas = [sum(quads.shared_area(block, box * squeeze) for box in boxes) for block in BLOCK_QUADS]
    return np.array(areas, np.float32) / BLOCK**2


def fit(scenes: SceneMaker, seed: int, count: int, advance: Callable[[], None]) -> GateModel:
    """Fit on two thirds of `count` frames; the text frames of the rest say what each threshold keeps."""
    rng = np.random.default_rng([seed, 2])
    features, text, doubtful = [], [], []
    for _ in range(count):
        scene = scenes.frame(rng, FRAME_SIZE)
        features.append(measure_blocks(scene.grey).features())
        text.append(covered_shares(scene, scene.lines))
        doubtful.append(covered_shares(scene, scene.ignored))
        advance()
    samples, is_text = np.stack(features), np.stack(text) >= LEAST_TEXT_SHARE
    usable = is_text | (np.stack(text) + np.stack(doubtful) == 0)
    cut = 2 * count // 3
    usable[cut:] = False
    trees = export.boosted_trees(samples[usable], is_text[usable], trees=60, depth=4, seed=seed)
    scores = [frame_score(trees, frame) for frame in samples[cut:][is_text[cut:].any(1)]]
    return GateModel(**dataclasses.asdict(trees), text_scores=np.sort(np.array(scores, np.float32)))
