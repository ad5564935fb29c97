"""Reading JSON Lines as people save them."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from stream_text.errors import InputError

Row = TypeVar("Row")


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are not blank."""
    try:
        with path.open(encoding="utf-8-sig") as lines:
            yield from ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    except UnicodeDecodeError:
        raise InputError(str(path), "not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise InputError(str(path), str(error.strerror).lower()) from None


def read_lines(path: Path, parse: Callable[[object], Row]) -> Iterator[Row]:
    for number, line in numbered_lines(path):
        try:
            yield parse(json.loads(line))
        except (json.JSONDecodeError, RecursionError):
            raise InputError(str(path), f"line {number}: not valid JSON") from None
        except msgspec.ValidationError as error:
            raise InputError(str(path), f"line {number}: {error}") from None
