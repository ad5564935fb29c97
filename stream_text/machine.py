"""The cores and the memory that a run has."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def stay_on_one_core() -> set[int] | None:
    """The one that it was started on, which was the freest. Later threads inherit that. Returns those that it had."""
    if sys.platform != "linux":
        return None
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {ctypes.CDLL(None).sched_getcpu()})
    return cores


@contextmanager
def on_cores(cores: set[int] | None) -> Iterator[None]:
    """For starting a program that is not to share our core."""
    if cores is None or sys.platform != "linux":
        yield
        return
    ours = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, ours)


def return_freed_memory() -> None:
    """glibc would keep for good what a backlog of frames once took."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
