"""Roles, times and counts as users write and read them."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import get_args

from stream_text.choices import Role
from stream_text.errors import SettingsError

TIME = re.compile(r"([+-]?)(?:(?:(\d+):)?(\d+):)?(\d+(?:[.,]\d*)?|\.\d+)")


def seconds(given: str) -> float:
    if not (found := TIME.fullmatch(given.strip())):
        raise SettingsError(f"{given}: a time is seconds, MM:SS or HH:MM:SS, with or without a fraction")
    sign, hours, minutes, rest = found.groups("0")
    return (3600 * int(hours) + 60 * int(minutes) + float(rest.replace(",", "."))) * (-1 if sign == "-" else 1)


def clock(seconds: float) -> str:
    minutes, whole = divmod(int(seconds), 60)
    return f"{minutes // 60:,}:{minutes % 60:02}:{whole:02}".removeprefix("0:")


def utc(unix: float) -> str:
    return datetime.fromtimestamp(unix, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def counted(count: int, noun: str, plural: str = "s") -> str:
    return f"{count:,} {noun}{'' if count == 1 else plural}"


def roles_named(names: Iterable[str]) -> tuple[Role, ...]:
    """Each name may be a list with commas, or "all"."""
    named = {role.strip() for name in names for role in name.split(",")}
    if unknown := named - {*get_args(Role), "all"}:
        raise SettingsError(f"a role is one of {', '.join(get_args(Role))} or all, not {unknown.pop()}")
    return tuple(role for role in get_args(Role) if role in named or "all" in named)
