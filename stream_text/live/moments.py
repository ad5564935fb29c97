"""What the threads of a live run hand to one another."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from stream_text.types import Frame


class Shot(NamedTuple):
    """A frame at the moment that it is due. Its time counts from the start of the run."""

    frame: Frame
    due: float
    """By the monotonic clock."""
    epoch: float
    """The Unix time of the run's time zero, by the clock as it is now."""


class Notice(NamedTuple):
    """Something that befell the signal, or frames that a stage had no time for."""

    event: Literal["lost", "restored", "gap"]
    time: float
    epoch: float
    cause: str | None = None
    end: float | None = None


@dataclass
class Vitals:
    """For the page and the terminal. Each field has one writer."""

    name: str
    state: Literal["connecting", "warming up", "live", "no signal", "ended"] = "connecting"
    time: float = 0.0
    fps: float = 0.0
    delay: float = 0.0
    """Seconds from a frame being due to its overlay being ready."""
    shown: int = 0
    dropped: int = 0
    gaps: int = 0
    on_screen: list[str] = field(default_factory=list)
