"""What an index covers, and what it does not."""

import json
import os
import sqlite3
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from stream_text.index.catalogue import OPEN_STATES, State
from stream_text.naming import clock, counted
from stream_text.spans import Span, merged


@dataclass(frozen=True)
class SourceStatus:
    path: str
    state: State
    reason: str | None
    seconds: float | None
    """Of footage, in all its programs; None until it has been opened."""
    undone: tuple[Span, ...]
    """What has not been searched yet."""
    lost: tuple[Span, ...]
    """What could not be decoded, or had no signal."""
    unread: int
    unread_seconds: float
    recipe: int | None
    has_older_rows: bool
    """Whether searches still find the rows of an earlier run."""


@dataclass(frozen=True)
class Status:
    sources: tuple[SourceStatus, ...]
    recipes: dict[int, dict[str, Any]]
    """The version, settings and models that were used."""

    def having(self, *states: State) -> list[SourceStatus]:
        return [source for source in self.sources if source.state in states]

    def coverage(self) -> str:
        """One paragraph, for a search that found nothing."""
        files, live = self.having("done", "damaged"), self.having("live")
        seconds = sum((s.seconds or 0) - _length(s.undone) - _length(s.lost) for s in self.sources)
        where = counted(len(files), "file") + (f" and {counted(len(live), 'live run')}" if live else "")
        parts = []
        for name, sources in ("unfinished", self.having(*OPEN_STATES)), ("failed", self.having("failed")):
            if sources:
                unknown, undone = any(s.seconds is None for s in sources), sum(_length(s.undone) for s in sources)
                length = f" ({'at least ' * unknown}{clock(undone)})" if undone else ""
                parts.append(f"{counted(len(sources), 'file')} {name}{length}")
        if lost := sum(_length(source.lost) for source in self.sources):
            parts.append(f"{clock(max(lost, 1))} damaged or without signal")
        if unread := sum(source.unread for source in self.sources):
            length = clock(sum(source.unread_seconds for source in self.sources))
            parts.append(f"{counted(unread, 'line')} unread (on screen for {length})")
        if skipped := self.having("skipped"):
            parts.append(f"{counted(len(skipped), 'file')} skipped")
        lacking = f"Not covered: {'; '.join(parts)}." if parts else "Nothing is unread, failed or unfinished."
        return f"The index has {clock(max(seconds, 0))} of footage, with {where} done. {lacking}"


def _length(spans: tuple[Span, ...]) -> float:
    return sum(end - start for start, end in spans)


def status(db: sqlite3.Connection) -> Status:
    def spans(query: str) -> dict[int, tuple[Span, ...]]:
        by_program: dict[tuple[int, int], list[Span]] = defaultdict(list)
        for source, program, start, end in db.execute(query):
            by_program[source, program].append((start, end))
        found: dict[int, tuple[Span, ...]] = defaultdict(tuple)
        for (source, _), parts in by_program.items():
            found[source] += tuple(merged(parts))
        return found

    undone = spans("SELECT source, program, start, end FROM pieces WHERE NOT is_done")
    lost = spans("SELECT source, program, start, end FROM losses")
    unread = spans("SELECT source, 0, start, end FROM appearances WHERE text IS NULL")
    counts = dict(db.execute("SELECT source, count(*) FROM appearances WHERE text IS NULL GROUP BY source"))
    latest = {}
    for number, path, state, reason, duration, recipe, is_current in db.execute(
        "SELECT id, path, state, reason, duration, recipe, is_current FROM sources ORDER BY is_current DESC, path, id"
    ):
        gaps = undone[number], lost[number], counts.get(number, 0), _length(unread[number])
        source = SourceStatus(os.fsdecode(path), state, reason, duration, *gaps, recipe, not is_current)
        latest[number if state == "live" else path] = source
    used = {source.recipe for source in latest.values()}
    recipes = {number: json.loads(text) for number, text in db.execute("SELECT * FROM recipes") if number in used}
    return Status(tuple(latest.values()), recipes)
