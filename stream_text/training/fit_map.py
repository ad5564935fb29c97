"""Fitting the confidence map."""

from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from stream_text.gating.confidence_map import CORE_SHRINK
from stream_text.imaging import quads
from stream_text.imaging.arrays import Floats
from stream_text.training.map_network import MapNetwork
from stream_text.training.scenes import SceneMaker
from stream_text.training.synthetic import Scene

CROP = 256
BATCH = 16
LEARNING_RATE = 2.5e-3
WARM_UP_STEPS = 150
DECAY_SHARE = 0.35
PATTERNS_FROM_STEP = 5200  # the hardest negatives come once the network knows what text is
CHECKPOINT_EVERY = 100
SMALLEST_LINE = 5.5


def targets(scene: Scene) -> Floats:
    """Planes at stride 2: the share of each cell in a line's core, its weight, and the line's log height."""
    core = np.zeros((2 * CROP, 2 * CROP), np.uint8)
    weight, log_height = np.ones((2, CROP // 2, CROP // 2), np.float32)

    def fill(plane: cv2.typing.MatLike, quad: Floats, value: float) -> None:
        corners = np.round((quad * len(plane) / CROP - 0.5) * 16).astype(np.int32)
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
        # A tall line covers many cells; without this, small text would hardly count.
        fill(weight, line, float(np.clip(22 / thickness, 0.4, 1.6)))
        fill(log_height, line, float(np.log(thickness)))
    return np.stack([cv2.resize(core, weight.shape, interpolation=cv2.INTER_AREA) / np.float32(255), weight, log_height])


class Batches(torch.utils.data.Dataset[tuple[Tensor, Tensor]]):
    """Each step's batch has its own seed, so a resumed run sees what an unbroken one does."""

    def __init__(self, scenes: SceneMaker, seed: int) -> None:
        self._scenes = scenes
        self._seed = seed

    def __getitem__(self, step: int) -> tuple[Tensor, Tensor]:
        rng = np.random.default_rng([self._seed, step])
        patterns = 0.45 if step >= PATTERNS_FROM_STEP else 0.0
        scenes = [self._scenes.any(rng, (CROP, CROP), patterns) for _ in range(BATCH)]
        grey = np.stack([scene.grey for scene in scenes])[:, None]
        return torch.from_numpy(grey).float(), torch.from_numpy(np.stack([targets(scene) for scene in scenes]))


def loss(logit: Tensor, log_height: Tensor, truth: Tensor) -> Tensor:
    """Cross-entropy on the cores and three times as many hard negatives, Dice, and the height error."""
    core, weight, true_height = truth.split(1, dim=1)
    entropy = functional.binary_cross_entropy_with_logits(logit, core, weight, reduction="none")
    inside = core > 0
    count = int(inside.sum())
    hardest = entropy[~inside].topk(min(3 * count + 1000, core.numel() - count), sorted=False).values
    chance = logit.sigmoid()
    dice = 1 - 2 * (chance * core * weight).sum() / (((chance + core) * weight).sum() + 1)
    counted = functional.avg_pool2d(core * weight, 2)
    error = (log_height - functional.max_pool2d(true_height * inside, 2)).abs()
    return 2 * (entropy[inside].sum() + hardest.sum()) / (count + len(hardest)) + dice + (error * counted).sum() / (counted.sum() + 1)


def fit(scenes: SceneMaker, seed: int, steps: int, checkpoint: Path, advance: Callable[[int, float], None]) -> MapNetwork:
    """Train for `steps`, carrying on from `checkpoint` if it exists. `advance` gets each step and its loss."""
    torch.manual_seed(seed)
    network = MapNetwork()
    network.load_pretrained()
    network.to(memory_format=torch.channels_last)
    groups = [
        {"params": [p for p in network.parameters() if p.ndim > 1], "weight_decay": 0.03},
        {"params": [p for p in network.parameters() if p.ndim == 1], "weight_decay": 0.0},
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
    first = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, weights_only=True)
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
        first = saved["step"]
    batches = Batches(scenes, seed)
    for step in range(first, steps):
        grey, truth = batches[step]
        for group in optimiser.param_groups:
            group["lr"] = LEARNING_RATE * min((step + 1) / WARM_UP_STEPS, 1, (steps - step) / (DECAY_SHARE * steps))
        error = loss(*network(grey.contiguous(memory_format=torch.channels_last)), truth)
        optimiser.zero_grad()
        error.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 3.0)
        optimiser.step()
        if (step + 1) % PATTERNS_FROM_STEP = 5200  # the hardest negatives come once the network knows what text is
CHECKPOINT_EVERY == 0:
            unfinished = checkpoint.with_suffix(".part")
            torch.save({"network": network.state_dict(), "optimiser": optimiser.state_dict(), "step": step + 1}, unfinished)
            unfinished.replace(checkpoint)
        advance(step + 1, error.item())
    return network
