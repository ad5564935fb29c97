"""The quick reader's network, and fitting it with CTC."""

import warnings
from pathlib import Path
from random import Random
from typing import cast

import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

from stream_text.reading.quick_reader import HEIGHT, STRIDE, UNKNOWN
from stream_text.training import checkpoints
from stream_text.training.lettering import ALPHABET
from stream_text.training.map_network import convolution
from stream_text.training.scenes import Advance
from stream_text.training.strips import Example, StripMaker

LABELS = {char: number for number, char in enumerate(ALPHABET + UNKNOWN + " ", 1)}
CHANNELS = 128
WIDTHS, BATCH_COLUMNS = (176, 176, 96), 7040
MATRIX_RATE, VECTOR_RATE, WARM_UP_STEPS, DECAY_SHARE = 0.012, 3e-3, 100, 0.7
SLACK = 4  # pixels beside the middle half of a glyph where it may be told


def layer(inputs: int, outputs: int, size: tuple[int, int], stride: tuple[int, int], groups: int = 1) -> nn.Sequential:
    padding = (0 if stride[0] == size[0] else size[0] // 2), size[1] // 2
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, padding, groups=groups, bias=False), nn.BatchNorm2d(outputs)
    )


class ReaderNetwork(nn.Module):
    """Grey levels in; the log chance of each label at every fourth column out."""

    def __init__(self) -> None:
        super().__init__()
        shapes = [
            (1, 16, (5, 5), (2, 2)),
            (16, 32, (3, 3), (2, 2)),
            (32, 32, (3, 3), (1, 1)),
            (32, 64, (3, 3), (2, 1)),
            (64, CHANNELS, (HEIGHT // 8, 1), (HEIGHT // 8, 1)),
        ]
        self.shapes = nn.Sequential(*(part for shape in shapes for part in (layer(*shape), nn.ReLU(inplace=True))))
        self.context = nn.ModuleList(
            nn.Sequential(
                layer(CHANNELS, CHANNELS, (1, size), (1, 1), CHANNELS),
                nn.Conv2d(CHANNELS, 3 * CHANNELS // 2, 1),
                nn.ReLU(inplace=True),
                convolution(3 * CHANNELS // 2, CHANNELS),
            )
            for size in (5, 7, 9)
        )
        self.head = nn.Conv2d(CHANNELS, len(LABELS) + 1, 1)

    def forward(self, grey: Tensor) -> Tensor:
        centred = grey - grey.mean((2, 3), keepdim=True)
        planes = self.shapes(centred / ((centred * centred).mean((2, 3), keepdim=True) + 16).sqrt())
        for block in self.context:
            planes = planes + block(planes)
        logits: Tensor = self.head(planes)[:, :, 0].transpose(1, 2)
        return logits.softmax(2) if torch.onnx.is_in_onnx_export() else logits.log_softmax(2)

    def export(self, path: Path) -> None:
        with warnings.catch_warnings(action="ignore"):
            axes = {"grey": {3: "width"}, "chances": {1: "columns"}}
            names = {"input_names": ["grey"], "output_names": ["chances"], "dynamic_axes": axes}
            torch.onnx.export(self.eval(), (torch.zeros(1, 1, HEIGHT, 64),), path, **names, dynamo=False)  # type: ignore[arg-type]
        model = onnx.load(path)
        onnx.helper.set_model_props(model, {"character": "\n".join(ALPHABET + UNKNOWN)})
        onnx.save(model, path)


def loss(log_chances: Tensor, examples: list[Example]) -> Tensor:
    """CTC over the paths that tell each glyph where it stands, so that the places can be trusted."""
    count, columns, _ = log_chances.shape
    barred = np.full(log_chances.shape, -12, np.float32)
    barred[..., 0] = 0
    for own, example in zip(barred, examples, strict=True):
        for label, left, right in example.letters:
            inset = (right - left) / 4 - SLACK if right - left < 2 * HEIGHT else 0
            own[max(round((left + inset) / STRIDE), 0) : round((right - inset) / STRIDE) + 1, LABELS[label]] = 0
    allowed = log_chances + torch.from_numpy(barred)
    labels = torch.tensor(
        [LABELS[letter.label] for example in examples for letter in example.letters], dtype=torch.long
    )
    lengths = torch.tensor([len(example.letters) for example in examples])
    losses = functional.ctc_loss(
        allowed.transpose(0, 1), labels, torch.full([count], columns), lengths, reduction="none", zero_infinity=True
    )
    # torch's gradient has a term that is right only for chances that add up to one.
    spurious = (allowed.exp().sum((1, 2)) * (losses > 0)).sum()
    return (losses.sum() - spurious + spurious.detach()) / max(int(lengths.sum()), 1)


def orthogonalised(matrix: Tensor) -> Tensor:
    """Newton-Schulz steps, with the coefficients of Jordan's Muon optimiser."""
    is_tall = len(matrix) > matrix.shape[1]
    wide: Tensor = (matrix.T if is_tall else matrix) / (matrix.norm() + 1e-7)
    for _ in range(4):
        gram = wide @ wide.T
        wide = 3.4445 * wide + (2.0315 * gram @ gram - 4.775 * gram) @ wide
    return wide.T if is_tall else wide


def fit(strips: StripMaker, seed: int, steps: int, checkpoint: Path, advance: Advance) -> ReaderNetwork:
    """Muon moves the hidden matrices, and Adam the rest. Train for `steps`, from `checkpoint` if it exists."""
    torch.manual_seed(seed)
    network = ReaderNetwork()
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    hidden = [p for p in network.parameters() if p.ndim == 4 and p.shape[1] > 1 and p is not network.head.weight]
    rest = [p for p in network.parameters() if not any(p is matrix for matrix in hidden)]
    optimiser = torch.optim.AdamW([{"params": rest}, {"params": hidden}], betas=(0.9, 0.99), weight_decay=0, fused=True)
    for step in range(checkpoints.restore(checkpoint, network, optimiser), steps):
        rng, dice, width = np.random.default_rng([seed, step]), Random(f"{seed} {step}"), WIDTHS[step % len(WIDTHS)]
        examples = [strips.any(width, rng, dice) for _ in range(BATCH_COLUMNS // width)]
        grey = torch.from_numpy(np.stack([example.grey for example in examples])[:, None]).float()
        optimiser.zero_grad()
        error = loss(network(grey.contiguous(memory_format=torch.channels_last)), examples)
        torch.autograd.backward(error)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        share = min((step + 1) / WARM_UP_STEPS, 1, (steps - step) / (DECAY_SHARE * steps))
        with torch.no_grad():
            for matrix in hidden:  # Adam passes over what has no gradient, but saves its state with its own
                gradient, matrix.grad = cast(Tensor, matrix.grad), None
                state = optimiser.state[matrix] or {"step": torch.zeros(()), "momentum": torch.zeros_like(matrix)}
                optimiser.state[matrix] = state
                ahead = torch.lerp(gradient, state["momentum"].lerp_(gradient, 0.05), 0.95)
                update = orthogonalised(ahead.flatten(1)).reshape(matrix.shape)
                matrix.mul_(1 - 0.03 * MATRIX_RATE * share).sub_(update, alpha=MATRIX_RATE * share)
        optimiser.param_groups[0]["lr"] = VECTOR_RATE * share
        optimiser.step()
        checkpoints.save(checkpoint, network, optimiser, step + 1)
        advance(step + 1)
    return network
