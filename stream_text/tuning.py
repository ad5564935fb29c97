"""The base of every stage's settings."""

from typing import Annotated

from msgspec import Meta, Struct

Share = Annotated[float, Meta(ge=0, le=1)]
Positive = Annotated[float, Meta(gt=0, le=1e9)]
Count = Annotated[int, Meta(ge=1, le=10_000)]


class Tuning(Struct, frozen=True, forbid_unknown_fields=True):
    """Frozen fields with defaults and bounds. A misspelt name in a settings file is an error."""
