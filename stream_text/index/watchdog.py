"""Ending a worker that hangs. FFmpeg cannot be interrupted, so its process goes."""

import faulthandler
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

_deadlines: dict[object, float] = {}  # a Dask worker may run several tasks at once
_lock = threading.Lock()


@cache
def _nowhere() -> int:
    return os.open(os.devnull, os.O_WRONLY)


def _set(task: object, deadline: float | None) -> None:
    with _lock:
        _deadlines.pop(task, None)
        if deadline:
            _deadlines[task] = deadline
        if _deadlines:  # this timer needs no GIL, so it fires whatever holds that
            seconds = max(min(_deadlines.values()) - time.monotonic(), 1e-3)
            faulthandler.dump_traceback_later(seconds, file=_nowhere(), exit=True)
        else:
            faulthandler.cancel_dump_traceback_later()


@contextmanager
def watched(seconds: float) -> Iterator[Callable[[], None]]:
    """Gives a function that must be called at least so often."""
    task, fed = object(), -seconds

    def feed() -> None:
        nonlocal fed
        if (now := time.monotonic()) - fed > seconds / 20:
            fed = now
            _set(task, now + seconds)

    try:
        feed()
        yield feed
    finally:
        _set(task, None)
