"""The rows of an index, and writing them together with their terms."""

import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from stream_text.choices import Role
from stream_text.index.folding import spellings, terms
from stream_text.tracks import Corners


class Row(NamedTuple):
    """One appearance."""

    start: float
    end: float
    text: str | None
    following: str
    """The next lines of its caption, so that a phrase is found across them."""
    role: Role
    confidence: float
    quad: Corners
    width: int
    height: int
    pictured_at: float | None
    """The time of its thumbnail."""


def thumbnail_of(db: sqlite3.Connection, source: int, number: int | None) -> bytes | None:
    query = "SELECT webp FROM thumbnails WHERE id = ? AND source = ?"
    return next((webp for (webp,) in db.execute(query, (number, source))), None)


def add_rows(
    db: sqlite3.Connection, source: int, program: int, rows: Sequence[Row], thumbnails: Mapping[float, bytes]
) -> list[int]:
    db.executemany(
        "INSERT OR IGNORE INTO thumbnails (source, program, time, webp) VALUES (?, ?, ?, ?)",
        ((source, program, *thumbnail) for thumbnail in thumbnails.items()),
    )
    known = {spelling for row in rows for spelling in spellings(row.text or "")}
    db.executemany("INSERT OR IGNORE INTO spellings VALUES (?, ?, ?)", sorted(known))
    numbers = []
    for row in rows:
        quad = json.dumps([[round(x), round(y)] for x, y in row.quad], separators=(",", ":"))
        number = db.execute(
            """INSERT INTO appearances VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11,
            (SELECT id FROM thumbnails WHERE source = ?1 AND program = ?2 AND time = ?12))""",
            (source, program, *row[:6], quad, *row[7:]),
        ).lastrowid
        numbers.append(number or 0)
        if row.text:
            db.execute(
                "INSERT INTO terms (rowid, words, grams) VALUES (?, ?, ?)", (number, *terms(row.text, row.following))
            )
    return numbers


def load_rows(db: sqlite3.Connection, where: str, values: Iterable[object]) -> dict[int, Row]:
    """By id, in an order that does not depend on when each was written."""
    found = db.execute(
        f"""SELECT a.id, start, end, text, following, role, confidence, quad, width, height, t.time
        FROM appearances a LEFT JOIN thumbnails t ON t.id = thumbnail WHERE {where} ORDER BY start, end, quad, text""",
        tuple(values),
    )
    return {number: Row(*row)._replace(quad=json.loads(row[6])) for number, *row in found}


def delete_rows(db: sqlite3.Connection, column: str, value: int) -> None:
    """A full-text table without content must be told what it held."""
    gone = db.execute(f"DELETE FROM appearances WHERE {column} = ? RETURNING id, text, following", [value]).fetchall()
    db.executemany(
        "INSERT INTO terms (terms, rowid, words, grams) VALUES ('delete', ?, ?, ?)",
        ((number, *terms(text, following)) for number, text, following in sorted(gone) if text),
    )
