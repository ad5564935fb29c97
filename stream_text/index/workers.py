"""Where tasks run: on processes of this machine, or on a Dask cluster."""

import logging
import math
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection, Pipe
from typing import Any, Protocol, TypeVar

from stream_text.errors import InputError, StreamTextError, needing_extra

Result = TypeVar("Result")

CONNECT_SECONDS, RECOUNT_SECONDS = 10, 5
QUIET_TRACKER = "ignore:resource_tracker"  # it frees the semaphores of workers that we end, and would warn of each
WORKER_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "LOKY_MAX_MEMORY_LEAK_SIZE": "3e9"}


class CrashError(Exception):
    """The task ended its worker, and did so again in a new one."""


class Workers(Protocol):
    @property
    def count(self) -> int: ...
    def submit(self, task: Callable[..., Result], *arguments: object) -> Future[Result]: ...
    def result(self, future: Future[Result]) -> Result: ...
    def close(self) -> None: ...


class LocalWorkers:
    """Each process is a pool of its own, so that a crash has one culprit and costs no other task."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._threads = ThreadPoolExecutor(count, "stream-text-task", _block_interrupts)
        self._own = threading.local()
        self._pools: list[Any] = []
        self._lifeline, self._held = Pipe(duplex=False)
        if QUIET_TRACKER not in sys.warnoptions:
            sys.warnoptions.append(QUIET_TRACKER)

    def submit(self, task: Callable[..., Result], *arguments: object) -> Future[Result]:
        return self._threads.submit(self._run, task, *arguments)

    def result(self, future: Future[Result]) -> Result:
        return future.result()

    def _run(self, task: Callable[..., Result], *arguments: object) -> Result:
        # Unlike multiprocessing's spawn, loky's does not run the caller's script again.
        from loky import BrokenProcessPool, ProcessPoolExecutor

        for _ in range(2):  # the first crash may be another's fault, as when memory runs out
            if self._held.closed:
                break
            if not getattr(self._own, "pool", None):
                start = {"initializer": _start_worker, "initargs": (self._lifeline,), "env": WORKER_ENVIRONMENT}
                self._own.pool = ProcessPoolExecutor(1, **start)
                self._pools.append(self._own.pool)
            try:
                result: Result = self._own.pool.submit(task, *arguments).result()
                return result
            except BrokenProcessPool:
                self._own.pool = None
        raise CrashError

    def close(self) -> None:
        self._held.close()
        self._threads.shutdown(cancel_futures=True)
        for pool in self._pools:
            pool.shutdown()
        self._lifeline.close()


def _block_interrupts() -> None:
    """A worker inherits this from the thread that starts it, so Ctrl-C cannot reach it while it loads."""
    if sys.platform != "win32":
        resource_tracker.ensure_running()  # first, since starting that unblocks the signal
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])


def _start_worker(lifeline: Connection) -> None:
    def end_with_coordinator() -> None:
        try:
            lifeline.poll(None)
        finally:
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_coordinator, daemon=True).start()


class DaskWorkers:
    def __init__(self, address: str) -> None:
        with needing_extra("cluster"):
            from distributed import Client
        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # it logs a traceback for each try to reconnect
        self._address = address
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError):
            raise InputError(address, "no Dask scheduler answers there") from None
        self._executor = self._client.get_executor(pure=False)
        self._counted = -math.inf, 0

    @property
    def count(self) -> int:
        """Workers may join and leave."""
        if time.monotonic() - self._counted[0] > RECOUNT_SECONDS:
            self._check_scheduler()
            self._counted = time.monotonic(), sum(self._client.nthreads().values())
        return self._counted[1]

    def submit(self, task: Callable[..., Result], *arguments: object) -> Future[Result]:
        self._check_scheduler()
        future: Future[Result] = self._executor.submit(_call, task, _Sealed(arguments))
        return future

    def result(self, future: Future[Result]) -> Result:
        from distributed import KilledWorker

        try:
            return future.result()
        except KilledWorker:
            raise CrashError from None
        except CancelledError:
            raise self._lost() from None

    def _check_scheduler(self) -> None:
        if self._client.status != "running":
            raise self._lost()

    def _lost(self) -> StreamTextError:
        return StreamTextError(f"{self._address}: the scheduler is gone; the same command carries on from here")

    def close(self) -> None:
        self._client.close(timeout=1)


class _Sealed:
    """Dask looks into tuples and strings for tasks and keys of its own."""

    def __init__(self, arguments: tuple[object, ...]) -> None:
        self.arguments = arguments


def _call(task: Callable[..., Result], sealed: _Sealed) -> Result:
    return task(*sealed.arguments)
