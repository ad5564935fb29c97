"""Text through time: what the tracker hands to sinks and to the caller. docs/formats.md defines the fields."""

from typing import Annotated

from msgspec import Meta, Struct, field

from stream_text.choices import Role

Seconds = Annotated[float, Meta(ge=0, le=1e9)]
Side = Annotated[int, Meta(ge=1, le=10**6)]
Point = tuple[Annotated[float, Meta(ge=-1e7, le=1e7)], Annotated[float, Meta(ge=-1e7, le=1e7)]]
Corners = tuple[Point, Point, Point, Point]


class Picture(Struct, frozen=True):
    """JPEG files, from the frame that a line was read in."""

    line: bytes
    frame: bytes


class Appearance(Struct, frozen=True, omit_defaults=True):
    """One text, from when a track begins to show it until it changes or leaves."""

    start: Seconds
    end: Seconds
    text: str | None
    """None if it is unread."""
    confidence: float
    role: Role
    quad: Corners
    best_time: Seconds
    """The time of the frame that it was read in."""
    picture: Picture | None = None


class Behaviour(Struct, frozen=True):
    """The evidence for a track's role, beside its text, place and times."""

    moving: float
    """The share of its life that it moved."""
    velocity: tuple[float, float]
    """On average, in line heights a second."""
    attached: float
    """The share of its moves that its surroundings made too."""
    plated: float
    """The share of its life that it lay on a flat plate."""
    laid_on: bool
    """Whether it came or went in mid-shot, or stood through a cut or a moving background."""
    slid_in: bool
    rose: bool
    """Whether it stood, and then moved up, as roll-up captions do."""


class Track(Struct, frozen=True):
    """A line followed through time."""

    source: str
    id: int = field(name="track")
    role: Role
    start: Seconds
    end: Seconds
    footage: tuple[Seconds, Seconds]
    """The part of the video that had been searched when it ended."""
    width: Side
    height: Side
    appearances: Annotated[tuple[Appearance, ...], Meta(min_length=1)]
    behaviour: Behaviour

    @property
    def text(self) -> str | None:
        """The text that it showed longest."""
        return max(self.appearances, key=lambda shown: (shown.text is not None, shown.end - shown.start)).text
