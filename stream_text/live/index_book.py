"""`--db`: a live run as one more source of an index, with Unix times."""

import sqlite3
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from stream_text.index.catalogue import Catalogue
from stream_text.index.database import BusyError, opened, transaction
from stream_text.index.entries import rows_of, thumbnail
from stream_text.index.recipes import described
from stream_text.index.rows import Row, add_rows, delete_rows
from stream_text.live.analysis import Digest
from stream_text.live.moments import Notice
from stream_text.pipeline.settings import Settings
from stream_text.tracks import Track

SAVE_SECONDS = 3.0
LASTING = 5.0  # seconds: text that has stayed so long is entered before it leaves, and lengthened as it stays

Result = TypeVar("Result")
Entered = dict[tuple[int, float], tuple[int, Row, float]]
"""The rows that may still be revised, by track and start: id, row, and the epoch that it was given."""


class IndexBook:
    def __init__(self, path: Path, name: str, settings: Settings) -> None:
        self._path, self._name, self._recipe = path, name, described(settings)
        self._source: int | None = None
        self._entered: Entered = {}
        self._saved = self._lost_since = 0.0
        with opened(path, for_writing=True):  # one that cannot be used fails before the work starts
            pass

    def enter(self, tracks: Sequence[Track], since: float, until: float, digest: Digest) -> None:
        if digest.time - self._saved < SAVE_SECONDS and not digest.is_last:
            return
        rows, pictures = rows_of(tracks)
        due = {
            (track, row.start): row
            for track, row in rows
            if since < row.end and (row.end <= until or row.end - row.start > LASTING)
        }
        earlier = {key: entry for key, entry in self._entered.items() if entry[1].end > since}
        self._entered = self._saving(lambda db, source: _revise(db, source, earlier, due, pictures, digest))
        self._saved = digest.time

    def note(self, notice: Notice) -> None:
        now = notice.epoch + notice.time
        if notice.event == "lost":
            self._lost_since = now
            return
        span = (now, notice.epoch + notice.end) if notice.end else (self._lost_since, now)
        self._saving(lambda db, source: Catalogue(db).add_loss(source, 0, *span))

    def _saving(self, write: Callable[[sqlite3.Connection, int], Result]) -> Result:
        """In one transaction, however long others keep the database."""
        while True:
            with suppress(BusyError):
                with opened(self._path, for_writing=True) as db, transaction(db):
                    source = self._source or Catalogue(db).begin_live(self._name, self._recipe)
                    result = write(db, source)
                self._source = source
                return result


def _revise(
    db: sqlite3.Connection,
    source: int,
    earlier: Entered,
    due: dict[tuple[int, float], Row],
    pictures: dict[float, bytes],
    digest: Digest,
) -> Entered:
    entered = {}
    for key, row in due.items():
        number, old, epoch = earlier.get(key) or (0, None, digest.epoch)
        dated, at = row._replace(start=round(epoch + row.start, 3), end=round(epoch + row.end, 3)), row.pictured_at
        if not old or (old.text, old.following, old.role) != (row.text, row.following, row.role):
            (number,) = add_rows(db, source, 0, [dated], {} if at is None else {at: thumbnail(pictures[at])})
        elif old.end != row.end:
            db.execute("UPDATE appearances SET end = ? WHERE id = ?", (dated.end, number))
        entered[key] = number, row, epoch
    for number in {entry[0] for entry in earlier.values()} - {entry[0] for entry in entered.values()}:
        delete_rows(db, "id", number)
    Catalogue(db).update(source, duration=digest.time, indexed_at=time.time())
    return entered
