from concurrent.futures import ThreadPoolExecutor

import pytest
from archives import PIECE_SECONDS, write_film

import stream_text as st
from stream_text.index import tasks, workers


class ThreadWorkers(ThreadPoolExecutor):
    """In place of processes, which take seconds to start. It notes each task."""

    count = 1

    def __init__(self, log):
        super().__init__(1)
        self._log = log

    def submit(self, task, *arguments):
        self._log.append((task.__name__, *arguments))
        return super().submit(task, *arguments)

    def result(self, future):
        return future.result()

    def close(self):
        self.shutdown(cancel_futures=True)


@pytest.fixture
def task_log(monkeypatch):
    log = []
    monkeypatch.setattr(workers, "LocalWorkers", lambda _: ThreadWorkers(log))
    return log


@pytest.fixture(autouse=True, scope="module")
def short_pieces():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tasks, "PIECE_SECONDS", PIECE_SECONDS)
        yield


@pytest.fixture(scope="session")
def film(tmp_path_factory):
    return write_film(tmp_path_factory.mktemp("archive") / "film.mp4")


@pytest.fixture(scope="module")
def indexed(film, short_pieces, tmp_path_factory):
    """By real worker processes."""
    index = st.Index(tmp_path_factory.mktemp("indexed") / "film.db")
    assert index.add(film.parent).errors == []
    return index
