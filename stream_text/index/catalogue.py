"""The sources of an index, and the steps by which each goes from found to done.

A changed file has two entries while it is searched again. Only the current one's rows are found.
"""

import os
import sqlite3
import time
from typing import Literal, NamedTuple

import msgspec

from stream_text.index.database import stored
from stream_text.index.rows import delete_rows
from stream_text.video.sources import Mark

State = Literal["unfinished", "retry", "done", "damaged", "failed", "skipped", "live"]
OPEN_STATES: tuple[State, ...] = ("unfinished", "retry")
COLUMNS = "id, path, is_current, state, size, modified, inode, recipe"


class Stamp(NamedTuple):
    size: int
    modified: int

    @classmethod
    def of(cls, status: os.stat_result) -> "Stamp":
        return cls(status.st_size, status.st_mtime_ns)


class Entry(NamedTuple):
    id: int
    path: str
    is_current: bool
    state: State
    stamp: Stamp
    inode: int
    recipe: int | None


class Piece(NamedTuple):
    program: int
    """0 where there is only one."""
    start: float
    end: float
    mark: Mark | None
    is_last: bool


def mount_of(folder: str) -> str:
    parent = os.path.dirname(folder)
    return folder if parent == folder or os.path.ismount(folder) else mount_of(parent)


class Catalogue:
    """The caller holds the transaction."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def entries(self, where: str = "1", *values: object) -> list[Entry]:
        """Of files; a path's current entry comes before its next."""
        found = self.db.execute(
            f"SELECT {COLUMNS} FROM sources WHERE state != 'live' AND {where} ORDER BY is_current DESC", values
        )
        return [Entry(r[0], os.fsdecode(r[1]), r[2], r[3], Stamp(*r[4:6]), *r[6:]) for r in found]

    def at(self, path: str) -> list[Entry]:
        return self.entries("path = ?", stored(path))

    def recipe(self, description: str) -> int:
        self.db.execute("INSERT OR IGNORE INTO recipes (description) VALUES (?)", [description])
        return int(self.db.execute("SELECT id FROM recipes WHERE description = ?", [description]).fetchone()[0])

    def begin(self, path: str, stamp: Stamp, inode: int) -> Entry:
        """What was finished of the path stays until this is; what was not makes way."""
        for entry in self.at(path):
            if not entry.is_current or entry.state not in ("done", "damaged"):
                self.remove(entry)
        is_current = not self.at(path)
        number = self.db.execute(
            """INSERT INTO sources (path, is_current, state, size, modified, inode, mount)
            VALUES (?, ?, 'unfinished', ?, ?, ?, ?)""",
            (stored(path), is_current, *stamp, inode, stored(mount_of(os.path.dirname(path)))),
        ).lastrowid
        return Entry(number or 0, path, is_current, "unfinished", stamp, inode, None)

    def begin_live(self, name: str, recipe: str) -> int:
        statement = "INSERT INTO sources (path, is_current, state, recipe) VALUES (?, 1, 'live', ?)"
        return self.db.execute(statement, (stored(name), self.recipe(recipe))).lastrowid or 0

    def update(self, number: int, **fields: object) -> None:
        self.db.execute(f"UPDATE sources SET {' = ?, '.join(fields)} = ? WHERE id = ?", (*fields.values(), number))

    def move(self, entry: Entry, path: str, stamp: Stamp, inode: int) -> None:
        """In place of whatever is listed at the path."""
        for other in {*self.at(path), *self.at(entry.path)}:
            if other.id != entry.id:
                self.remove(other)
        self.update(entry.id, path=stored(path), size=stamp.size, modified=stamp.modified, inode=inode)
        self.update(entry.id, mount=stored(mount_of(os.path.dirname(path))))

    def remove(self, entry: Entry) -> None:
        delete_rows(self.db, "source", entry.id)
        self.db.execute("DELETE FROM sources WHERE id = ?", [entry.id])

    def conclude(self, entry: Entry, state: State, reason: str | None) -> None:
        """A second try at the same bytes that fails does not cost the rows of the first."""
        earlier = [other for other in self.at(entry.path) if other.id != entry.id]
        is_kept_back = state == "retry" or (state == "failed" and any(old.stamp == entry.stamp for old in earlier))
        for old in () if is_kept_back else earlier:
            self.remove(old)
        is_current = not (is_kept_back and earlier)
        self.update(entry.id, state=state, reason=reason, is_current=is_current, indexed_at=time.time())

    def add_pieces(self, entry: Entry, pieces: list[Piece]) -> None:
        self.db.executemany(
            "INSERT INTO pieces VALUES (?, ?, ?, ?, ?, ?, 0)",
            ((entry.id, *piece[:3], msgspec.msgpack.encode(piece.mark), piece.is_last) for piece in pieces),
        )

    def pieces_to_do(self, entry: Entry) -> list[Piece]:
        found = self.db.execute(
            "SELECT program, start, end, mark, is_last FROM pieces WHERE source = ? AND NOT is_done", [entry.id]
        )
        return [Piece(*row)._replace(mark=msgspec.msgpack.decode(row[3], type=Mark | None)) for row in found]

    def add_loss(self, source: int, program: int, start: float, end: float) -> None:
        self.db.execute("INSERT INTO losses VALUES (?, ?, ?, ?)", (source, program, round(start, 3), round(end, 3)))
