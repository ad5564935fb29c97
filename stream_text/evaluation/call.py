"""`stream_text.evaluate`."""

from pathlib import Path
from typing import Any

from stream_text.choices import Protocol, Split
from stream_text.evaluation.job import EvaluateJob, Evaluation
from stream_text.pipeline.engine import Location
from stream_text.pipeline.settings import Settings
from stream_text.types import Detector


def evaluate(
    truth: Location,
    settings: Settings | None = None,
    *,
    detector: Detector | None = None,
    protocol: Protocol | None = None,
    split: Split | None = None,
    images: Location | None = None,
    **changes: Any,
) -> Evaluation:
    """Score a method, or the caller's own detector, as the command does. `changes` are fields of `Settings`."""
    job = EvaluateJob(Path(truth), protocol, split)
    paths = job.find_pictures(Path(images) if images else None)
    return job.of_method((settings or Settings()).updated(**changes), paths, detector=detector)
