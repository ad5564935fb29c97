"""Saving a network's training as it goes, so that a stopped run can carry on."""

from pathlib import Path

import torch

CHECKPOINT_EVERY = 100


def restore(path: Path, network: torch.nn.Module, optimiser: torch.optim.Optimizer) -> int:
    """Returns the steps that are done."""
    if not path.exists():
        return 0
    saved = torch.load(path, weights_only=True)
    network.load_state_dict(saved["network"])
    optimiser.load_state_dict(saved["optimiser"])
    return int(saved["step"])


def save(path: Path, network: torch.nn.Module, optimiser: torch.optim.Optimizer, done: int) -> None:
    if done % CHECKPOINT_EVERY == 0:
        unfinished = path.with_suffix(".part")
        torch.save({"network": network.state_dict(), "optimiser": optimiser.state_dict(), "step": done}, unfinished)
        unfinished.replace(path)
