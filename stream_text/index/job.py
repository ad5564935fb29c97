"""The coordinator: it hands out tasks, and is the only one to write what they find."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from stream_text.errors import InputError, NoVideoError, ReadError, StreamTextError
from stream_text.index import tasks
from stream_text.index.catalogue import Catalogue, Entry, Piece, State
from stream_text.index.database import transaction
from stream_text.index.inventory import Summary, is_gone
from stream_text.index.progress import Progress
from stream_text.index.rows import add_rows
from stream_text.index.seams import join_pieces
from stream_text.index.workers import CrashError, Workers
from stream_text.spans import described, merged

POLL_SECONDS = 0.2
WARM_WORKER_BYTES = 1e6

Watch = Callable[[Progress | InputError], object]


class IndexJob:
    def __init__(
        self, catalogue: Catalogue, workers: Workers, order: tasks.Order, recipe: int, summary: Summary, watch: Watch
    ) -> None:
        self._catalogue, self._db, self._workers = catalogue, catalogue.db, workers
        self._order, self._recipe, self._summary, self._watch = order, recipe, summary, watch
        self._pieces: deque[tuple[Entry, Piece]] = deque()
        self._left: dict[int, int] = {}
        """The pieces that each open entry still lacks."""
        self._progress = Progress(summary, 0, 0)

    def run(self, entries: list[Entry]) -> None:
        """Each task's result is saved whole or not at all, so a kill loses only the tasks under way."""
        workers, files = self._workers, deque(entries)
        progress = self._progress = Progress(self._summary, len(entries), sum(entry.stamp.size for entry in entries))
        running: dict[Future[Any], tuple[Entry, Piece | None]] = {}
        # They load their models while the first file is surveyed.
        for _ in range(min(workers.count - 1, int(progress.size / WARM_WORKER_BYTES))):
            workers.submit(tasks.prepare, self._order)
        while files or running or self._pieces:
            progress.workers = workers.count
            while len(running) <= 1.5 * progress.workers and (self._pieces or files):
                if self._pieces:
                    entry, piece = self._pieces.popleft()
                    running[workers.submit(tasks.search_piece, entry.path, entry.stamp, piece, self._order)] = (
                        entry,
                        piece,
                    )
                elif pieces := self._catalogue.pieces_to_do(entry := files.popleft()):
                    self._queue(entry, pieces)
                else:
                    running[workers.submit(tasks.survey, entry.path, entry.stamp, self._order)] = entry, None
            self._watch(progress)
            if done := wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
                with transaction(self._db):
                    for future in done:
                        self._take(future, *running.pop(future))

    def _queue(self, entry: Entry, pieces: list[Piece]) -> None:
        self._pieces += ((entry, piece) for piece in pieces)
        self._left[entry.id] = len(pieces)
        seconds = sum(piece.end - piece.start for piece in pieces)
        (duration,) = self._db.execute("SELECT duration FROM sources WHERE id = ?", [entry.id]).fetchone()
        done_size = round(entry.stamp.size * (1 - seconds / duration)) if duration else 0
        self._progress.size -= done_size
        self._progress.measured_size += entry.stamp.size - done_size
        self._progress.measured_seconds += seconds

    def _take(self, future: Future[Any], entry: Entry, piece: Piece | None) -> None:
        if piece and entry.id not in self._left:  # another of its pieces has failed
            return
        self._progress.path = entry.path
        try:
            result = self._workers.result(future)
        except NoVideoError as error:
            self._conclude(entry, "skipped", error.cause)
        except InputError as error:
            self._conclude(entry, "retry" if isinstance(error, ReadError) else "failed", error.cause)
        except CrashError:
            self._conclude(entry, "failed", f"crashed its worker, or hung it for {self._order.timeout:g} s")
        except StreamTextError:
            raise
        except Exception as error:
            self._conclude(entry, "failed", f"met a fault in stream-text: {error!r}")
        else:
            if piece:
                self._save_piece(entry, piece, result)
            else:
                self._save_survey(entry, result)

    def _save_survey(self, entry: Entry, survey: tasks.Survey) -> None:
        twins = self._catalogue.entries("digest = ? AND is_current AND state IN ('done', 'damaged')", survey.digest)
        # At its own path, a twin with the same stamp is being done again on purpose.
        for twin in sorted(twins, key=lambda twin: twin.path != entry.path):
            is_touched = twin.path == entry.path and twin.stamp != entry.stamp
            if is_touched or (entry.is_current and is_gone(twin.path)):
                self._catalogue.move(twin, entry.path, entry.stamp, entry.inode)
                self._summary.unchanged += is_touched
                self._summary.moved += not is_touched
                self._progress.files_done += 1
                self._progress.size -= entry.stamp.size
                return
        duration = sum(piece.end - piece.start for piece in survey.pieces)
        self._catalogue.update(entry.id, digest=survey.digest, duration=duration, recipe=self._recipe)
        self._catalogue.add_pieces(entry, survey.pieces)
        self._queue(entry, survey.pieces)

    def _save_piece(self, entry: Entry, piece: Piece, findings: tasks.Findings) -> None:
        add_rows(self._db, entry.id, piece.program, findings.rows, findings.thumbnails)
        if damage := findings.damage:
            for start, end in damage.lost or [(piece.start, piece.end)]:
                self._catalogue.add_loss(entry.id, piece.program, start, end if piece.is_last else min(end, piece.end))
        self._db.execute(
            "UPDATE pieces SET is_done = 1 WHERE source = ? AND program = ? AND start = ?", (entry.id, *piece[:2])
        )
        self._summary.seconds += piece.end - piece.start
        self._left[entry.id] -= 1
        if not self._left[entry.id]:
            self._finish(entry, damage)

    def _finish(self, entry: Entry, damage: InputError | None) -> None:
        join_pieces(self._db, entry.id)
        is_one_piece = self._db.execute("DELETE FROM pieces WHERE source = ?", [entry.id]).rowcount == 1
        losses = self._db.execute("SELECT start, end FROM losses WHERE source = ? ORDER BY 1", [entry.id]).fetchall()
        if damage and not damage.lost and is_one_piece:
            self._conclude(entry, "failed", damage.cause)
        elif losses:
            self._conclude(entry, "damaged", f"could not be decoded from {described(merged(losses))}")
        else:
            self._conclude(entry, "done", None)

    def _conclude(self, entry: Entry, state: State, reason: str | None) -> None:
        self._catalogue.update(entry.id, recipe=self._recipe)
        self._catalogue.conclude(entry, state, reason)
        if self._left.pop(entry.id, None):
            self._pieces = deque(task for task in self._pieces if task[0] is not entry)
        self._summary.indexed += state in ("done", "damaged")
        self._summary.skipped += state == "skipped"
        if reason and state != "skipped":
            error = InputError(entry.path, reason + ("; the next run tries again" if state == "retry" else ""))
            self._summary.errors.append(error)
            self._watch(error)
        self._progress.files_done += 1
