"""Labelled pictures in JSON Lines: the truth that models are fitted on, and that methods are scored against."""

from pathlib import Path
from typing import Annotated

import msgspec

from stream_text.choices import Split
from stream_text.jsonl import read_lines

Coordinate = Annotated[float, msgspec.Meta(ge=-1e6, le=1e6)]
Point = tuple[Coordinate, Coordinate]
Tone = Annotated[int, msgspec.Meta(ge=0, le=255)]


class TruthBox(msgspec.Struct):
    quad: tuple[Point, Point, Point, Point]
    ignore: bool = False
    text: str | int | float | None = None
    """A spreadsheet turns a label such as "24" into a number."""
    colour: tuple[Tone, Tone, Tone] | None = None
    """Of a character's pixels in its picture's mask."""


class TruthRow(msgspec.Struct):
    source: str
    boxes: list[TruthBox]
    frame: Annotated[int, msgspec.Meta(ge=0)] = 0
    split: Split = "train"


def read_rows(path: Path) -> list[TruthRow]:
    """The rows that `detect` writes can be read too."""
    return list(read_lines(path, lambda record: msgspec.convert(record, TruthRow, strict=False)))
