"""The base of every stage's settings, and the check of those that users give."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct, inspect

from stream_text.errors import SettingsError

Share = Annotated[float, Meta(ge=0, le=1)]
Positive = Annotated[float, Meta(gt=0, le=1e9)]
Count = Annotated[int, Meta(ge=1, le=10_000)]


class Tuning(Struct, frozen=True, forbid_unknown_fields=True):
    """Frozen fields with defaults and bounds. A misspelt name in a settings file is an error."""


Tuned = TypeVar("Tuned", bound=Tuning)


def converted(values: dict[str, Any], kind: type[Tuned]) -> Tuned:
    try:
        return msgspec.convert(values, kind)
    except msgspec.ValidationError as error:
        cause = re.sub(r"(.*) - at `\$\.(.*)`", r"`\2`: \1", str(error))
        raise SettingsError(next(_mistakes(values, dict(_fields(inspect.type_info(kind)))), cause)) from None


def _fields(kind: inspect.Type, table: str = "") -> Iterator[tuple[str, inspect.Type]]:
    """At every depth, by their dotted names."""
    for field in kind.fields if isinstance(kind, inspect.StructType) else ():
        yield table + field.name, field.type
        yield from _fields(field.type, f"{table}{field.name}.")


def _mistakes(values: dict[str, Any], fields: dict[str, inspect.Type], table: str = "") -> Iterator[str]:
    """Wrong names and choices, for which msgspec does not say what would be right."""
    for key, value in values.items():
        kind = fields.get(name := f"{table}{key}")
        if kind is None:
            yield f"there is no setting `{name}`; the nearest is `{_nearest(str(key), table, list(fields))}`"
        elif "." in key:
            outer, inner = key.split(".", 1)
            yield f"`{name}` is not one name; give `{inner}` within `{table}{outer}`"
        elif isinstance(kind, inspect.StructType) and isinstance(value, dict):
            yield from _mistakes(value, fields, f"{name}.")
        elif isinstance(value, str):
            for option in kind.types if isinstance(kind, inspect.UnionType) else [kind]:
                if isinstance(option, inspect.LiteralType) and value not in option.values:
                    yield f"`{name}` is one of {', '.join(map(str, option.values))}, not {value!r}"


def _nearest(key: str, table: str, names: list[str]) -> str:
    """It may be misspelt, or stand in the wrong table. Of equal keys, one at or under this table comes first."""
    ranked = sorted(names, key=lambda name: (not name.startswith(table), name.count(".")))
    by_key = {name.rpartition(".")[2]: name for name in reversed(ranked)}
    return by_key[get_close_matches(key.lower(), by_key, 1, 0)[0]]
