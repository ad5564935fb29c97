"""Opening an index: its format, and how it is kept safe. docs/index.md describes the tables."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

from stream_text.errors import InputError, OutputError
from stream_text.output.files import writing

APPLICATION_ID = int.from_bytes(b"stxt")
BUSY_SECONDS = 60
# Step n takes a database from version n to n + 1. A released step never changes.
MIGRATIONS = [
    """
    CREATE TABLE recipes (id INTEGER PRIMARY KEY, description TEXT NOT NULL UNIQUE);
    CREATE TABLE sources (
        id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT NOT NULL, is_current INTEGER NOT NULL, state TEXT NOT NULL,
        reason TEXT, size INTEGER, modified INTEGER, inode INTEGER, mount TEXT, digest BLOB, duration REAL,
        recipe INTEGER REFERENCES recipes, indexed_at REAL
    );
    CREATE UNIQUE INDEX sources_by_path ON sources (path, is_current) WHERE state != 'live';
    CREATE INDEX sources_by_digest ON sources (digest);
    CREATE TABLE pieces (
        source INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE, program INTEGER NOT NULL,
        start REAL NOT NULL, end REAL NOT NULL, mark BLOB NOT NULL, is_last INTEGER NOT NULL, is_done INTEGER NOT NULL,
        PRIMARY KEY (source, program, start)
    ) WITHOUT ROWID;
    CREATE TABLE losses (
        source INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE, program INTEGER NOT NULL,
        start REAL NOT NULL, end REAL NOT NULL
    );
    CREATE INDEX losses_by_source ON losses (source);
    CREATE TABLE thumbnails (
        id INTEGER PRIMARY KEY, source INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
        program INTEGER NOT NULL, time REAL NOT NULL, webp BLOB NOT NULL, UNIQUE (source, program, time)
    );
    CREATE TABLE appearances (
        id INTEGER PRIMARY KEY AUTOINCREMENT, source INTEGER NOT NULL REFERENCES sources, program INTEGER NOT NULL,
        start REAL NOT NULL, end REAL NOT NULL, text TEXT, following TEXT NOT NULL, role TEXT NOT NULL,
        confidence REAL NOT NULL, quad TEXT NOT NULL, width INTEGER NOT NULL, height INTEGER NOT NULL, thumbnail INTEGER
    );
    CREATE INDEX appearances_by_source ON appearances (source, start);
    CREATE INDEX unread ON appearances (source, start, end) WHERE text IS NULL;
    CREATE TABLE spellings (letters TEXT NOT NULL, is_backwards INTEGER NOT NULL, word TEXT NOT NULL,
        PRIMARY KEY (is_backwards, letters, word)
    ) WITHOUT ROWID;
    CREATE VIRTUAL TABLE terms USING fts5 (words, grams, content='', columnsize=0, tokenize='ascii', prefix='2')
    """
]


class BusyError(OutputError):
    """Another process has held the database for too long."""


def stored(path: str) -> str | bytes:
    """A file's name need not be valid Unicode. Such a one is kept as bytes, which `os.fsdecode` turns back."""
    try:
        path.encode()
    except UnicodeEncodeError:
        return os.fsencode(path)
    return path


@contextmanager
def opened(path: Path, for_writing: bool = False) -> Iterator[sqlite3.Connection]:
    """It keeps SQLite's rollback journal, which unlike a write-ahead log is safe on a network share."""
    if os.path.isdir(path) or not (for_writing or os.path.exists(path)):
        cause = "is a folder; name a file" if os.path.isdir(path) else "no such index; `stream-text index` makes one"
        raise InputError(str(path), cause)
    if for_writing:
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
    try:
        address = f"file:{quote(os.fsencode(path.absolute()), safe='')}"
        mode = "rwc" if for_writing else "rw"  # a reader too may have to undo a killed writer's half-done work
        with closing(sqlite3.connect(f"{address}?mode={mode}", BUSY_SECONDS, isolation_level=None, uri=True)) as db:
            db.execute("PRAGMA foreign_keys = ON")
            _bring_up_to_date(db, path, for_writing)
            yield db
    except sqlite3.Error as error:
        if isinstance(error, sqlite3.ProgrammingError | sqlite3.IntegrityError):
            raise
        if error.sqlite_errorcode == sqlite3.SQLITE_NOTADB:
            raise InputError(str(path), "is not a stream-text index") from None
        if for_writing:
            kind = BusyError if error.sqlite_errorcode == sqlite3.SQLITE_BUSY else OutputError
            raise kind(f"{path}: {error}; all that was saved before is kept") from None
        raise InputError(str(path), str(error)) from None


@contextmanager
def transaction(db: sqlite3.Connection, for_writing: bool = True) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE" if for_writing else "BEGIN")
    with db:
        yield


def _version(db: sqlite3.Connection, path: Path) -> int:
    owner, version, tables = db.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if owner != APPLICATION_ID and (owner or version or tables):
        raise InputError(str(path), "is not a stream-text index")
    if version > len(MIGRATIONS):
        raise InputError(str(path), f"is in format {version}, which needs a newer stream-text")
    return int(version)


def _bring_up_to_date(db: sqlite3.Connection, path: Path, for_writing: bool) -> None:
    if (version := _version(db, path)) == len(MIGRATIONS):
        return
    if not version and not for_writing:
        raise InputError(str(path), "is empty; `stream-text index` fills it")
    db.execute("PRAGMA page_size = 1024")  # in larger pages, thumbnails leave a third empty
    with transaction(db):
        for step in MIGRATIONS[_version(db, path) :]:  # another process may have come first
            for statement in step.split(";"):
                db.execute(statement)
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
