"""`--db`: a live run as one more source of an index, with Unix times."""

import time
from collections.abc import Sequence
from pathlib import Path

from stream_text.index.catalogue import Catalogue
from stream_text.index.database import opened, stored, transaction
from stream_text.index.entries import rows_of, thumbnail
from stream_text.index.recipes import described
from stream_text.index.rows import Row, add_rows, delete_rows
from stream_text.live.analysis import Digest
from stream_text.live.moments import Notice
from stream_text.pipeline.settings import Settings
from stream_text.tracks import Track

SAVE_SECONDS = 3.0
LASTING = 5.0  # seconds: text that has stayed so long is entered before it leaves, and lengthened as it stays


class IndexBook:
    def __init__(self, path: Path, name: str, settings: Settings) -> None:
        self._path, self._name, self._recipe = path, name, described(settings)
        self._source: int | None = None
        self._entered: dict[tuple[int, float], tuple[int, Row, float]] = {}
        """The rows that may still be revised, by track and start: id, row, and the epoch that it was given."""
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
        self._entered, self._saved = {}, digest.time
        with opened(self._path, for_writing=True) as db, transaction(db):
            source = self._own_source(Catalogue(db))
            for key, row in due.items():
                number, old, epoch = earlier.get(key) or (0, None, digest.epoch)
                if old and (old.text, old.following, old.role) == (row.text, row.following, row.role):
                    del earlier[key]
                    if old.end != row.end:
                        db.execute("UPDATE appearances SET end = ? WHERE id = ?", (round(epoch + row.end, 3), number))
                else:
                    dated = row._replace(start=round(epoch + row.start, 3), end=round(epoch + row.end, 3))
                    at = row.pictured_at
                    (number,) = add_rows(db, source, 0, [dated], {} if at is None else {at: thumbnail(pictures[at])})
                self._entered[key] = number, row, epoch
            for number, _, _ in earlier.values():
                delete_rows(db, "id", number)
            Catalogue(db).update(source, duration=digest.time, indexed_at=time.time())

    def note(self, notice: Notice) -> None:
        now = notice.epoch + notice.time
        if notice.event == "lost":
            self._lost_since = now
            return
        span = (now, notice.epoch + notice.end) if notice.end else (self._lost_since, now)
        with opened(self._path, for_writing=True) as db, transaction(db):
            Catalogue(db).add_loss(self._own_source(Catalogue(db)), 0, *span)

    def _own_source(self, catalogue: Catalogue) -> int:
        self._source = self._source or (
            catalogue.db.execute(
                "INSERT INTO sources (path, is_current, state, recipe) VALUES (?, 1, 'live', ?)",
                (stored(self._name), catalogue.recipe(self._recipe)),
            ).lastrowid
        )
        return self._source or 0
