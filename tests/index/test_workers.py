"""Real processes, killed."""

import os
import random
import signal
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest
from archives import IN_SHORT_PIECES, all_rows, treacherous_survey, write_short
from streams import free_port, until

import stream_text as st
from stream_text.index import tasks


def seconds_left(index):
    sources = index.status().sources if index.path.exists() and index.path.stat().st_size else ()
    return sum(end - start for source in sources for start, end in source.undone) or 99


def test_a_run_that_is_killed_carries_on_to_the_same_rows(film, indexed, tmp_path):
    index, rng = st.Index(tmp_path / "a.db"), random.Random(0)
    command = [*IN_SHORT_PIECES, "index", film.parent, "--db", index.path, "-j", "1"]
    for how in signal.SIGKILL, signal.SIGINT:
        left = min(seconds_left(index), 8)
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            until(lambda left=left: seconds_left(index) < left or process.poll() is not None)
            time.sleep(rng.uniform(0, 0.1))
            process.send_signal(how)
            assert "Traceback" not in process.stderr.read()  # it closes once the workers have gone too
        assert index.search("bridge")
        assert how == signal.SIGINT or "1 file unfinished" in index.status().coverage()
    finished = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "00:08 of footage" not in finished.stderr
    assert "Warning" not in finished.stderr
    assert all_rows(index.path) == all_rows(indexed.path)


def test_a_file_that_crashes_or_hangs_its_worker_stops_nothing(tmp_path, monkeypatch):
    for name in "crash.mp4", "good.mp4", "hang.mp4":
        write_short(tmp_path / "archive" / name, "Harbour")
    monkeypatch.setattr(tasks, "survey", treacherous_survey)
    index = st.Index(tmp_path / "a.db")
    errors = index.add(tmp_path / "archive", jobs=2).errors
    assert sorted((os.path.basename(e.source), e.cause[:18]) for e in errors) == [
        ("crash.mp4", "crashed its worker"),
        ("hang.mp4", "crashed its worker"),
    ]
    assert (len(index.search("harbour")), index.add(tmp_path / "archive").failed_before) == (1, 2)


def test_a_dask_cluster_that_loses_a_worker_gives_the_same_rows(film, indexed, tmp_path):
    index, address = st.Index(tmp_path / "a.db"), f"tcp://127.0.0.1:{free_port()}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", address, "--nthreads", "1", "--no-nanny", "--local-directory", tmp_path, *local]
    with ExitStack() as stack:
        processes = []
        for arguments in ["scheduler", "--port", address.rpartition(":")[2], *local], worker, worker:
            processes.append(
                stack.enter_context(
                    subprocess.Popen([sys.executable, "-m", "dask", *arguments], stderr=subprocess.DEVNULL)
                )
            )
            stack.callback(processes[-1].kill)
        command = [*IN_SHORT_PIECES, "index", film.parent, "--db", index.path, "--scheduler", address]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as indexer:
            until(lambda: seconds_left(index) < 8 or indexer.poll() is not None)
            processes[1].kill()
            assert (indexer.stderr.read().count("\n"), indexer.wait()) == (1, 0)
    assert all_rows(index.path) == all_rows(indexed.path)


@pytest.mark.filterwarnings("ignore")  # Dask's client, which never started
def test_a_scheduler_that_is_not_there_is_named(film, tmp_path, monkeypatch):
    monkeypatch.setattr("stream_text.index.workers.CONNECT_SECONDS", 0.2)
    with pytest.raises(st.InputError, match="no Dask scheduler answers"):
        st.Index(tmp_path / "a.db").add(film, scheduler=f"tcp://127.0.0.1:{free_port()}")


def test_workers_are_spawned_deaf_to_ctrl_c_and_without_running_the_script_again(tmp_path):
    write_short(tmp_path / "a.mp4", "Harbour")
    (tmp_path / "sitecustomize.py").write_text(
        "import signal, sys\n"
        "if 'loky.backend.popen_loky_posix' in sys.orig_argv:\n"
        "    print('spawned', flush=True)\n"
        "    signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "    signal.raise_signal(signal.SIGINT)\n"
    )
    (tmp_path / "script.py").write_text(
        "import stream_text as st\nprint(st.Index('a.db').add('a.mp4', jobs=1).indexed)"
    )
    env = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert (done.stdout.split(), done.stderr) == (["spawned", "1"], "")
