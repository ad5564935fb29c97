"""A producer thread, a bounded queue and worker threads, with results in order."""

import math
import queue
import threading
import time
from collections.abc import Callable, Generator
from concurrent.futures import Future
from contextlib import closing
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

POLL_SECONDS = 0.1
PARTING_SECONDS = 0.4


def map_in_order(
    work: Callable[[Item], Result],
    items: Generator[Item, None, None],
    workers: int,
    room: float,
    weigh: Callable[[Item], float],
    is_slow: Callable[[Item], bool],
) -> Generator[Result, None, None]:
    """Like `map`, with `items` drawn on a thread of its own, until those ahead of the caller weigh more than `room`.

    Only slow items go to the workers. An error in any thread is raised here, after the results that came before it.
    The threads are daemons, unlike an executor's: FFmpeg cannot be woken from a blocked read, and must not hold up
    an exit.
    """
    jobs: queue.SimpleQueue[tuple[Item, Future[Result]] | None] = queue.SimpleQueue()
    results: queue.SimpleQueue[tuple[Future[Result], float] | None] = queue.SimpleQueue()
    freed: queue.SimpleQueue[float] = queue.SimpleQueue()
    stopping = threading.Event()

    def produce() -> None:
        left = room
        try:
            with closing(items):  # only the thread that reads an input may close it
                for item in items:
                    future: Future[Result] = Future()
                    weight = weigh(item)
                    if is_slow(item):
                        jobs.put((item, future))
                    else:
                        future.set_result(work(item))
                    results.put((future, weight))
                    left -= weight
                    while left < 0:
                        left += freed.get()
                    if stopping.is_set():
                        break
        except BaseException as error:
            failure: Future[Result] = Future()
            failure.set_exception(error)
            results.put((failure, 1))
        results.put(None)

    def consume() -> None:
        while (job := jobs.get()) and not stopping.is_set():
            item, future = job
            try:
                future.set_result(work(item))
            except BaseException as error:
                future.set_exception(error)

    tasks = [produce] + [consume] * workers
    threads = [threading.Thread(target=task, name=f"stream-text-{task.__name__}", daemon=True) for task in tasks]
    try:
        for thread in threads:
            thread.start()
        while entry := _patiently(results.get):
            future, weight = entry
            _patiently(future.exception)
            freed.put(weight)
            yield future.result()
    finally:
        stopping.set()
        freed.put(math.inf)
        for _ in range(workers):
            jobs.put(None)
        deadline = time.monotonic() + PARTING_SECONDS
        for thread in filter(threading.Thread.is_alive, threads):
            thread.join(max(deadline - time.monotonic(), 0))


def _patiently(wait: Callable[..., Result]) -> Result:
    """Wait in short spells: Ctrl-C may be handed to another thread, and never ends a wait on Windows."""
    while True:
        try:
            return wait(timeout=POLL_SECONDS)
        except (queue.Empty, TimeoutError):
            continue
