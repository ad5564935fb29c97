"""The figures that benchmarks/methods.py measured, which ship with the package."""

import json
from pathlib import Path
from typing import Any

from stream_text.pipeline.methods import METHODS

FIGURES_FILE = Path(__file__).with_name("figures.json")


def measured() -> dict[str, Any]:
    """For each method, the summary of each run of `evaluate`, and its time a picture."""
    figures: dict[str, Any] = json.loads(FIGURES_FILE.read_text("utf-8"))
    return figures


def catalogue() -> list[dict[str, Any]]:
    described = {"auto": ("This project", "Learned map, then wavelet or er")}
    described |= {name: (method.paper, method.steps) for name, method in METHODS.items()}
    figures = measured()
    return [
        {
            "method": name,
            "source": source,
            "steps": steps,
            "ms_per_picture": figures.get(name, {}).get("ms"),
            "f_scene": figures.get(name, {}).get("focused", {}).get("f"),
            "f_captions": figures.get(name, {}).get("film", {}).get("f"),
        }
        for name, (source, steps) in described.items()
    ]
