"""Fitting the confidence map."""

from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from stream_text.gating.cores import CORE_SHRINK
from stream_text.imaging import quads
from stream_text.imaging.arrays import Floats
from stream_text.training import checkpoints
from stream_text.training.map_network import MapNetwork
from stream_text.training.scenes import Advance, SceneMaker, TextSizes
from stream_text.training.synthetic import Scene

CROP = 256
BATCH = 16
LEARNING_RATE = 2.5e-3
WARM_UP_STEPS = 150
DECAY_SHARE = 0.35
PATTERNS_FROM_STEP = 5800  # the hardest negatives come once the network knows what text is
STRIPS_FROM_STEP = 8500
STRIP_SIZES = ((96, 64), (128, 64), (192, 64), (256, 64), (128, 96), (224, 96))
STRIP_TEXT = TextSizes(lines=(12, 32), fonts=(13, 36))
SMALLEST_LINE = 5.5


def targets(scene: Scene) -> Floats:
    """Planes at stride 2: the share of each cell in a line's core, its weight, and the line's log height."""
    height, width = scene.grey.shape
    core = np.zeros((2 * height, 2 * width), np.uint8)
    weight, log_height = np.ones((2, height // 2, width // 2), np.float32)

    def fill(plane: cv2.typing.MatLike, quad: Floats, value: float) -> None:
        corners = np.round((quad * len(plane) / height - 0.5) * 16).astype(np.int32)
        cv2.fillConvexPoly(plane, corners, value, shift=4)

    for quad in scene.ignored:
        fill(weight, quad, 0)
    for line in scene.lines:
        thickness = float(min(quads.heights(line), quads.widths(line)))
        if thickness < SMALLEST_LINE:
            fill(weight, line, 0)
            continue
        shrink = CORE_SHRINK * thickness + 0.25  # the fill takes in the cells on its edge
        fill(core, quads.grown(line, -shrink, -shrink), 255)
        # A tall or long line covers many cells; without this, small text and lone glyphs would hardly count.
        shortness = np.clip(3 * thickness / float(max(quads.heights(line), quads.widths(line))), 1, 2.5)
        fill(weight, line, float(np.clip(22 / thickness, 0.4, 1.6) * shortness))
        fill(log_height, line, float(np.log(thickness)))
    return np.stack(
        [cv2.resize(core, weight.shape[::-1], interpolation=cv2.INTER_AREA) / np.float32(255), weight, log_height]
    )


def is_strip_step(step: int) -> bool:
    """The second look sees strips so small that the network's padding shows everywhere, which it must learn."""
    return step >= STRIPS_FROM_STEP and step % 4 == 1


def batch(scenes: SceneMaker, seed: int, step: int) -> tuple[Tensor, Tensor]:
    """Each step has a seed of its own, so a resumed run sees what an unbroken one does."""
    rng = np.random.default_rng([seed, step])
    patterns = 0.45 if step >= PATTERNS_FROM_STEP else 0.0
    if is_strip_step(step):
        size = STRIP_SIZES[rng.integers(len(STRIP_SIZES))]
        crops = [scenes.any(rng, size, patterns, STRIP_TEXT) for _ in range(2 * BATCH)]
    else:
        crops = [scenes.any(rng, (CROP, CROP), patterns) for _ in range(BATCH)]
    grey = np.stack([crop.grey for crop in crops])[:, None]
    return torch.from_numpy(grey).float(), torch.from_numpy(np.stack([targets(crop) for crop in crops]))


def loss(logit: Tensor, log_height: Tensor, truth: Tensor) -> Tensor:
    """Cross-entropy on the cores and three times as many hard negatives, Dice, and the height error."""
    core, weight, true_height = truth.chunk(3, dim=1)
    entropy = functional.binary_cross_entropy_with_logits(logit, core, weight, reduction="none")
    inside = core > 0
    count = int(inside.sum())
    hardest = entropy[~inside].topk(min(3 * count + 1000, core.numel() - count), sorted=False).values
    chance = logit.sigmoid()
    dice = 1 - 2 * (chance * core * weight).sum() / (((chance + core) * weight).sum() + 1)
    counted = functional.avg_pool2d(core * weight, 2)
    error = (log_height - functional.max_pool2d(true_height * inside, 2)).abs()
    mean_entropy = (entropy[inside].sum() + hardest.sum()) / (count + len(hardest))
    total: Tensor = 2 * mean_entropy + dice + (error * counted).sum() / (counted.sum() + 1)
    return total


def fit(scenes: SceneMaker, seed: int, steps: int, checkpoint: Path, advance: Advance) -> MapNetwork:
    """Train for `steps`, carrying on from `checkpoint` if it exists."""
    torch.manual_seed(seed)
    network = MapNetwork()
    network.load_pretrained()
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]  # nearly twice as fast
    groups = [
        {"params": [p for p in network.parameters() if p.ndim > 1], "weight_decay": 0.03},
        {"params": [p for p in network.parameters() if p.ndim == 1], "weight_decay": 0.0},
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
    for step in range(checkpoints.restore(checkpoint, network, optimiser), steps):
        grey, truth = batch(scenes, seed, step)
        for group in optimiser.param_groups:
            group["lr"] = LEARNING_RATE * min((step + 1) / WARM_UP_STEPS, 1, (steps - step) / (DECAY_SHARE * steps))
        network.train(not is_strip_step(step))  # strips use the batch statistics of whole crops, as they will in use
        logit, log_height = network(grey.contiguous(memory_format=torch.channels_last))
        optimiser.zero_grad()
        torch.autograd.backward(loss(logit, log_height, truth))
        torch.nn.utils.clip_grad_norm_(network.parameters(), 3.0)
        optimiser.step()
        checkpoints.save(checkpoint, network, optimiser, step + 1)
        advance(step + 1)
    return network
