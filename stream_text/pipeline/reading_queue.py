"""Reading lines on other threads."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from stream_text.reading.reader import LineReader, Read
from stream_text.reading.strips import View
from stream_text.tracking.spells import Promise


class ReadingQueue:
    """An unsure line goes to the back for each further attempt, so that every line soon has a first reading."""

    def __init__(self, reader: LineReader, threads: int, is_hasty: bool) -> None:
        self._reader, self._is_hasty = reader, is_hasty
        self._pool = ThreadPoolExecutor(threads, "stream-text-read")
        self._open: set[Promise] = set()

    @property
    def is_busy(self) -> bool:
        return bool(self._open)

    def order(
        self, views: Sequence[View], attempts: int, with_picture: bool, on_read: Callable[[], None] | None
    ) -> Promise:
        promise, steps = Promise(), self._reader.steps(views, attempts, with_picture, is_hasty=self._is_hasty)
        self._open.add(promise)
        promise.add_done_callback(lambda _: self._open.remove(promise))
        self._pool.submit(self._attempt, promise, steps, on_read)
        return promise

    def _attempt(
        self, promise: Promise, steps: Iterator[tuple[Read, bool]], on_read: Callable[[], None] | None
    ) -> None:
        try:
            read, is_last = next(steps)
            if is_last:
                promise.set_result(read)
            else:
                promise.preview = promise.preview or (read.readings[-1] if read.readings[-1].is_legible else None)
                self._pool.submit(self._attempt, promise, steps, on_read)
        except BaseException as error:
            promise.set_exception(error)
        if on_read:
            on_read()
