"""`Index`: the one way in, for the commands and for Python."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from stream_text.choices import Redo
from stream_text.errors import OutputError, SettingsError
from stream_text.index import USUAL_LIMIT, USUAL_TIMEOUT, inventory, tasks
from stream_text.index.catalogue import Catalogue
from stream_text.index.database import opened, transaction
from stream_text.index.inventory import Listing, Summary
from stream_text.index.query import Query
from stream_text.index.rows import thumbnail_of
from stream_text.index.searching import Filters, Hit, Hits, Moment, search
from stream_text.index.status import Status, status
from stream_text.machine import available_cores
from stream_text.output.files import writing

if TYPE_CHECKING:
    from stream_text.index.job import Watch
    from stream_text.pipeline.settings import Settings


class Index:
    """A searchable record of the text in videos. It holds the file open only during a call, so threads may share it."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)

    def add(
        self,
        *paths: str | os.PathLike[str],
        redo: Redo | Iterable[Redo] = (),
        prune: bool = False,
        jobs: int | None = None,
        scheduler: str | None = None,
        timeout: float = USUAL_TIMEOUT,
        settings: "Settings | None" = None,
        watch: "Watch" = lambda _: None,
        **changes: Any,
    ) -> Summary:
        """Index what is new or changed among the files and folders. A bad file is in the summary's `errors`."""
        redo = {redo} if isinstance(redo, str) else set(redo)
        if unknown := redo - set(get_args(Redo)):
            raise SettingsError(f"redo takes {', '.join(get_args(Redo))}, not {unknown.pop()}")
        if not paths or timeout <= 0 or (jobs is not None and jobs < 1):
            raise SettingsError("an index needs a path to add, a timeout above 0, and at least one job")

        @cache
        def chosen() -> tuple["Settings", str]:
            """Only once there is work: these imports take longer than a look at 10,000 files."""
            from stream_text.index.recipes import described, for_archives
            from stream_text.pipeline.settings import Settings

            used = for_archives((settings or Settings()).updated(**changes))
            return used, described(used)

        if settings or changes:
            chosen()
        listing = Listing.of(paths, self.path)
        summary = Summary(errors=list(listing.errors))
        for error in listing.errors:
            watch(error)
        if not listing.files:
            return summary
        with opened(self.path, for_writing=True) as db, self._only_indexer():
            catalogue = Catalogue(db)
            recipe = cache(lambda: catalogue.recipe(chosen()[1]))
            with transaction(db):
                entries = list(inventory.to_do(catalogue, listing, redo, recipe, summary))
            if entries:
                from stream_text.index.job import IndexJob
                from stream_text.index.workers import DaskWorkers, LocalWorkers

                with closing(DaskWorkers(scheduler) if scheduler else LocalWorkers(jobs or available_cores())) as pool:
                    order = tasks.Order(chosen()[0], timeout, tasks.PIECE_SECONDS)
                    IndexJob(catalogue, pool, order, recipe(), summary, watch).run(entries)
            gone = inventory.missing(catalogue, listing)  # last, since a missing file may have moved
            for entry in gone if prune else ():
                with transaction(db):
                    catalogue.remove(entry)
            count = sum(entry.is_current and entry.state != "skipped" for entry in gone)
            summary.pruned, summary.missing = (count, 0) if prune else (0, count)
        return summary

    def search(
        self,
        query: str,
        *,
        exact: bool = False,
        role: str | Iterable[str] | None = None,
        path: str | os.PathLike[str] | None = None,
        start: Moment = None,
        end: Moment = None,
        limit: int | None = USUAL_LIMIT,
    ) -> Hits:
        """Where the phrase was on screen. With a limit of None, every hit."""
        if limit is not None and limit < 0:
            raise SettingsError("a limit cannot be negative")
        phrase = Query(query, exact)
        with self._reading() as db:
            return search(db, phrase, Filters(role, path, start, end), limit)

    def thumbnail(self, hit: Hit) -> bytes | None:
        """A WebP file of a frame that shows it."""
        return self.thumbnails([hit])[0]

    def thumbnails(self, hits: Iterable[Hit]) -> list[bytes | None]:
        with self._reading() as db:
            return [thumbnail_of(db, hit.source_id, hit.thumbnail_id) for hit in hits]

    def status(self) -> Status:
        with self._reading() as db:
            return status(db)

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        with opened(self.path) as db, transaction(db, for_writing=False):
            yield db

    @contextmanager
    def _only_indexer(self) -> Iterator[None]:
        """The system frees the lock if its holder is killed. Searches and live runs need none."""
        from filelock import FileLock, Timeout

        lock = FileLock(f"{self.path.resolve()}.lock", blocking=False)
        try:
            with writing(lock.lock_file):
                try:
                    lock.acquire()
                except Timeout:
                    raise OutputError(
                        f"{self.path}: another indexer is at work on it; try again when it ends"
                    ) from None
            yield
        finally:
            lock.release()
