"""Searching an index."""

import json
import math
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from functools import partial
from typing import Any, TypeAlias

from stream_text.choices import Role
from stream_text.errors import SettingsError
from stream_text.index.database import stored
from stream_text.index.query import Fit, Match, Query
from stream_text.naming import roles_named, seconds
from stream_text.tracks import Corners

Moment: TypeAlias = float | str | date | None

DAY_SECONDS = 86_400
WHOLE_ROW = """SELECT s.id, s.path, s.state = 'live', a.program, a.start, a.end, a.text, a.following, a.role,
    a.confidence, a.quad, a.width, a.height, a.thumbnail
    FROM appearances a JOIN sources s ON s.id = a.source WHERE a.id = ?"""


@dataclass(frozen=True)
class Hit:
    source: str
    start: float
    end: float
    """Seconds into the file; for a live source, Unix time."""
    text: str
    """The line that the match begins in, and those that it runs on into."""
    role: Role
    confidence: float
    is_exact: bool
    marked: tuple[int, int]
    """The match is `text[marked[0]:marked[1]]`."""
    quad: Corners
    """Of the first line."""
    size: tuple[int, int]
    program: int | None
    is_live: bool
    first_line: str = field(repr=False)
    source_id: int = field(repr=False, compare=False)
    thumbnail_id: int | None = field(repr=False, compare=False)


class Hits(list[Hit]):
    """Best fit first, then by source and time."""

    has_more = False
    """Whether the limit left some out."""


@dataclass(frozen=True)
class Filters:
    roles: str | Iterable[str] | None = None
    path: str | os.PathLike[str] | None = None
    start: Moment = None
    end: Moment = None

    def conditions(self) -> Iterator[tuple[str, Sequence[object]]]:
        yield "s.is_current", ()
        if self.roles:
            roles = roles_named([self.roles] if isinstance(self.roles, str) else self.roles)
            yield f"a.role IN ({', '.join('?' * len(roles))})", roles
        if self.path:
            part = os.fspath(self.path)
            part = os.path.realpath(part) if part.startswith(("./", "../")) else part
            yield "CAST(s.path AS TEXT) GLOB CAST(? AS TEXT)", [stored(f"*{part.replace('[', '[[]')}*")]
        for given, test, is_end in (self.start, "a.end >= ?", False), (self.end, "a.start < ?", True):
            if given is not None:
                is_live, time = _moment(given, is_end)
                yield f"{test} AND (s.state = 'live') = ?", (time, is_live)


def _moment(given: float | str | date, is_end: bool) -> tuple[bool, float]:
    """Whether it is a date, and so for live sources; and its seconds. An end that is a day takes in that day."""
    if isinstance(given, str):
        given = given.strip()
        if "-" not in given[1:]:
            return False, seconds(given)
        try:
            given = date.fromisoformat(given) if len(given) == len("2030-01-31") else datetime.fromisoformat(given)
        except ValueError:
            raise SettingsError(f"{given}: a date is 2030-01-31, or 2030-01-31T18:30 in UTC") from None
    if not isinstance(given, date):
        return False, float(given)
    if not isinstance(given, datetime):
        return True, datetime(given.year, given.month, given.day, tzinfo=UTC).timestamp() + is_end * DAY_SECONDS
    return True, given.replace(tzinfo=given.tzinfo or UTC).timestamp()


def search(db: sqlite3.Connection, query: Query, filters: Filters, limit: int | None) -> Hits:
    """Each round stops as soon as there are enough, so a common word costs no more than a rare one."""
    tests, values = zip(*filters.conditions(), strict=True)
    wanted = limit + 1 if limit else math.inf
    found: dict[int, Match] = {}
    for expression, find in query.rounds(partial(_words_from, db)):
        table = "terms CROSS JOIN appearances a ON a.id = terms.rowid" if expression else "appearances a"
        candidates = db.execute(
            f"""SELECT a.id, a.text, a.following FROM {table} CROSS JOIN sources s ON s.id = a.source
            WHERE {"terms MATCH ?" if expression else "instr(a.text, ?)"} AND {" AND ".join(tests)}""",
            [expression or query.text, *(value for group in values for value in group)],
        )
        for number, text, following in candidates:
            if number not in found and (match := find(text, following)):
                found[number] = match
                if len(found) >= wanted:
                    break
        candidates.close()
        if len(found) >= wanted:
            break
    ranked = [(match.fit, _hit(db.execute(WHOLE_ROW, [number]).fetchone(), match)) for number, match in found.items()]
    ranked.sort(key=lambda entry: (entry[0], entry[1].source, entry[1].program or 0, entry[1].start, entry[1].quad))
    hits = Hits(hit for _, hit in ranked[: limit or None])
    hits.has_more = len(hits) < len(ranked)
    return hits


def _words_from(db: sqlite3.Connection, start: str, is_backwards: bool) -> Iterable[tuple[str, str]]:
    return db.execute(
        "SELECT letters, word FROM spellings WHERE is_backwards = ? AND letters BETWEEN ?2 AND ?2 || char(0x10ffff)",
        (is_backwards, start),
    )


def _hit(row: tuple[Any, ...], match: Match) -> Hit:
    source, path, is_live, program, start, end, line, following, role, confidence, quad, width, height, thumbnail = row
    whole = f"{line}\n{following}\n"
    text = whole[: whole.index("\n", match.end)].replace("\n", " ")
    a, b, c, d = map(tuple, json.loads(quad))
    return Hit(
        os.fsdecode(path),
        start,
        end,
        text,
        role,
        confidence,
        is_exact=match.fit is Fit.EXACT,
        marked=(match.start, match.end),
        quad=(a, b, c, d),
        size=(width, height),
        program=program or None,
        is_live=bool(is_live),
        first_line=line,
        source_id=source,
        thumbnail_id=thumbnail,
    )
