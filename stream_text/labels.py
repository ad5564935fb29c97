"""Labelled pictures in JSON Lines: the truth that models are fitted on, and that methods are scored against."""

from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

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
    return list(read_lines(path, _row))


def _row(record: Any) -> TruthRow:
    if isinstance(record, dict):
        _refuse_slips(tuple(record), TruthRow.__struct_fields__)
    row = msgspec.convert(record, TruthRow, strict=False)
    for box in record["boxes"]:
        _refuse_slips(tuple(box), TruthBox.__struct_fields__)
    return row


@lru_cache
def _refuse_slips(keys: tuple[str, ...], fields: tuple[str, ...]) -> None:
    """Other tools add keys of their own. But one that is nearly an absent field's would change a score unseen."""
    absent = set(fields) - set(keys)
    for key in keys:
        if key not in fields and (near := get_close_matches(key.strip().lower(), absent, 1, 0.75)):
            raise msgspec.ValidationError(f"there is no key `{key}`; the nearest is `{near[0]}`")
