import errno
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from archives import HEADLINE, all_rows, write_short
from PIL import Image
from support import lettering, multiplex, parse_rows, run

import stream_text as st
from stream_text.index import database, job, tasks


def texts(index):
    return sorted((os.path.basename(row[0]), row[4]) for row in all_rows(index.path))


def states(index):
    return {os.path.basename(source.path): source.state for source in index.status().sources}


def decoded(task_log):
    paths = sorted({os.path.basename(task[1]) for task in task_log if task[0] == "search_piece"})
    task_log.clear()
    return paths


@pytest.fixture
def index(tmp_path, task_log):
    return st.Index(tmp_path / "index/a.db")


@pytest.fixture
def archive(tmp_path):
    write_short(tmp_path / "archive/a.mp4", "First film")
    write_short(tmp_path / "archive/deep/b.mkv", "Second film")
    return tmp_path / "archive"


def test_each_appearance_is_one_row_however_many_pieces_it_spans(indexed):
    rows = [(text, role, start, end) for _, _, start, end, text, _, role, *_ in all_rows(indexed.path)]
    expected = [
        ("TV9", "logo", 0, 8),
        ("The bridge is out,", "subtitle", 0.4, 2.8),
        ("so we go by the quarry.", "subtitle", 0.4, 2.8),
        (HEADLINE, "ticker", 1.6, 6.9),
        ("Good night, everyone.", "subtitle", 6.2, 7.6),
    ]
    assert rows == [pytest.approx(row, abs=0.3) for row in expected]


def test_a_phrase_is_found_across_lines_with_its_thumbnail(indexed, film):
    (hit,) = indexed.search("out so we go")
    assert (hit.source, hit.text) == (str(film), "The bridge is out, so we go by the quarry.")
    assert len(indexed.thumbnail(hit)) < 4000
    assert list(film.parent.iterdir()) == [film]


def test_a_rerun_decodes_only_what_is_new_or_changed(index, archive, task_log):
    assert index.add(archive).indexed == 2
    task_log.clear()
    assert (index.add(archive, archive / "deep/../a.mp4").unchanged, task_log) == (2, [])

    (archive / "a.mp4").rename(archive / "renamed.mp4")
    shutil.copy(archive / "deep/b.mkv", archive / "copied.mkv")  # as a move to another disk is
    (archive / "deep/b.mkv").unlink()
    assert (index.add(archive).moved, decoded(task_log)) == (2, [])
    os.utime(archive / "copied.mkv", (5, 5))
    assert (index.add(archive).unchanged, decoded(task_log)) == (2, [])

    write_short(archive / "renamed.mp4", "Other words")
    shutil.copy(archive / "copied.mkv", archive / "twin.mkv")
    assert (index.add(archive).indexed, decoded(task_log)) == (2, ["renamed.mp4", "twin.mkv"])
    assert texts(index) == [("copied.mkv", "Second film"), ("renamed.mp4", "Other words"), ("twin.mkv", "Second film")]
    assert index.search("first") == []


def test_a_changed_file_shows_its_old_rows_until_the_new_are_whole(index, archive, film):
    index.add(archive / "a.mp4")
    shutil.copy(film, archive / "a.mp4")
    seen = set()
    index.add(archive / "a.mp4", watch=lambda _: seen.add((len(index.search("first")), len(index.search("bridge")))))
    assert seen == {(1, 0)}
    assert (len(index.search("first")), len(index.search("bridge"))) == (0, 1)


def test_rows_go_only_with_prune_and_only_under_a_root_that_is_there(index, archive, tmp_path):
    index.add(archive, write_short(tmp_path / "archive-2/c.mp4", "Third film").parent)
    shutil.rmtree(tmp_path / "archive-2")
    shutil.move(archive, tmp_path / "unmounted")
    assert [error.cause for error in index.add(archive, prune=True).errors] == ["no such file or directory"]
    archive.mkdir()
    (archive / "notes.txt").touch()
    assert index.add(archive, prune=True).pruned == 0
    shutil.copy2(tmp_path / "unmounted/a.mp4", archive)
    assert (index.add(archive).missing, len(index.search("film"))) == (1, 3)
    assert index.add(archive, prune=True).pruned == 1
    assert [hit.text for hit in index.search("film")] == ["Third film", "First film"]


def test_a_read_error_is_retried_by_the_next_run(index, archive, monkeypatch):
    def failing(*_):
        raise OSError(errno.EIO, "Input/output error")

    with monkeypatch.context() as patch:
        patch.setattr(tasks, "open", failing, raising=False)
        assert "the next run tries again" in index.add(archive).errors[0].cause
    assert "2 files unfinished" in index.status().coverage()
    assert (index.add(archive).errors, states(index)) == ([], {"a.mp4": "done", "b.mkv": "done"})


def test_status_tells_what_was_skipped_failed_or_lost(index, archive, film, task_log):
    data = bytearray(film.read_bytes())
    data[len(data) * 4 // 10 : len(data) * 6 // 10] = bytes(len(data) * 6 // 10 - len(data) * 4 // 10)
    (archive / "damaged.mp4").write_bytes(data)
    (archive / "junk\udcff.mp4").write_text("hello")
    (archive / "notes.txt").write_text("hello")
    os.mkfifo(archive / "pipe.mp4")
    Image.fromarray(lettering("Still picture")[0]).save(archive / "still.png")
    multiplex(archive / "mux.ts")
    assert len(index.add(archive).errors) == 2
    assert states(index) == {
        **dict.fromkeys(["a.mp4", "b.mkv", "mux.ts", "still.png"], "done"),
        "damaged.mp4": "damaged",
        "junk\udcff.mp4": "failed",
        "notes.txt": "skipped",
        "pipe.mp4": "skipped",
    }
    assert [len(index.search(query)) for query in ("bridge", "good night", "still picture")] == [1, 1, 1]
    assert {row[1] for row in all_rows(index.path) if row[0].endswith("mux.ts")} == {1, 7}
    (damaged,) = (row for row in parse_rows(run("status", "--db", index.path, "--json").stdout) if row["lost"])
    assert np.ravel(damaged["lost"])[[0, -1]] == pytest.approx([3.3, 5], abs=0.8)
    assert "map.onnx" in damaged["recipe"]["models"]
    shown = run("status", "--db", index.path).stdout
    assert all(
        part in shown for part in ("1 file failed", "not a video or an image, or too", "damaged.mp4: 00:08; lost 00:0")
    )

    task_log.clear()
    assert (index.add(archive).failed_before, task_log) == (1, [])
    index.add(archive, redo="failed")
    assert {os.path.basename(task[1]) for task in task_log} == {"damaged.mp4", "junk\udcff.mp4"}


def test_redo_goes_back_over_unread_and_outdated_files(index, archive, task_log):
    index.add(archive)
    with closing(sqlite3.connect(index.path)) as db, db:
        db.execute("INSERT INTO appearances VALUES (NULL, 1, 0, 0, 70, NULL, '', 'title', 0, '[]', 1, 1, NULL)")
    assert "1 line unread (on screen for 01:10)" in index.status().coverage()
    task_log.clear()
    for options, expected in [
        ({"redo": "outdated"}, []),
        ({"redo": ["unread"]}, ["a.mp4"]),
        ({"track": {"sure_score": 0.9}}, []),
        ({"track": {"sure_score": 0.9}, "redo": "outdated"}, ["a.mp4", "b.mkv"]),
    ]:
        index.add(archive, **options)
        assert decoded(task_log) == expected
    assert texts(index) == [("a.mp4", "First film"), ("b.mkv", "Second film")]


def test_a_bad_model_is_the_runs_fault_and_no_files(index, archive, tmp_path):
    (tmp_path / "model.onnx").write_text("hello")
    with pytest.raises(st.SettingsError, match=r"model\.onnx: not a PP-OCR"):
        index.add(archive, reader_model=tmp_path / "model.onnx")
    assert set(states(index).values()) == {"unfinished"}


def test_a_second_indexer_is_told_and_a_search_goes_on(index, archive):
    def meanwhile(_):
        with pytest.raises(st.OutputError, match="another indexer"):
            st.Index(index.path).add(archive)
        found.append(len(index.search("film")))

    found = []
    index.add(archive, watch=meanwhile)
    assert (found[0], found[-1]) == (0, 1)


def test_a_full_disk_loses_nothing_that_was_saved(index, film, indexed, monkeypatch):
    def add_until_full(db, *arguments):
        if db.execute("SELECT count(*) FROM appearances").fetchone()[0]:
            db.execute("PRAGMA max_page_count = 1")  # as many as there are
        return add_rows(db, *arguments)

    add_rows = job.add_rows
    with monkeypatch.context() as patch:
        patch.setattr(job, "add_rows", add_until_full)
        patch.setattr(job, "POLL_SECONDS", 0)
        with pytest.raises(st.OutputError, match="disk is full"):
            index.add(film)
    assert index.search("bridge")
    assert "1 file unfinished (00:06)" in index.status().coverage()
    assert index.add(film).seconds == pytest.approx(6)
    assert all_rows(index.path) == all_rows(indexed.path)


@pytest.mark.parametrize(
    ("making", "cause"),
    [
        ("CREATE TABLE photos (name)", "is not a stream-text index"),
        ("PRAGMA user_version = 99", "needs a newer"),
        (None, "is not a"),
    ],
)
def test_a_foreign_or_newer_database_is_refused_untouched(tmp_path, archive, indexed, making, cause):
    (path := tmp_path / "other/a.db").parent.mkdir()
    path.write_bytes({"P": indexed.path.read_bytes(), "C": b""}[making[0]] if making else b"notes\n" * 99)
    if making:
        with closing(sqlite3.connect(path)) as db:
            db.execute(making)
    before = path.read_bytes()
    for use in lambda index: index.add(archive), lambda index: index.search("a"), st.Index.status:
        with pytest.raises(st.InputError, match=cause):
            use(st.Index(path))
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


@pytest.mark.parametrize("later_steps", [[], ["ALTER TABLE sources ADD COLUMN note TEXT; CREATE TABLE later (id)"]])
def test_a_version_1_database_opens_whole(tmp_path, monkeypatch, later_steps):
    monkeypatch.setattr(database, "MIGRATIONS", database.MIGRATIONS + later_steps)
    index = st.Index(shutil.copy(Path(__file__).with_name("version-1.db"), tmp_path))
    (hit,) = index.search("out so we go")
    assert (hit.source, hit.role, round(hit.start), index.thumbnail(hit)[8:12]) == (
        "/archive/film.mp4",
        "subtitle",
        0,
        b"WEBP",
    )
    assert [hit.is_exact for hit in index.search("fery strike")] == [False]
    assert (len(all_rows(index.path)), states(index)) == (5, {"film.mp4": "done"})
    with database.opened(index.path) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (len(database.MIGRATIONS),)


def test_an_index_inside_its_archive_leaves_out_only_itself(archive, task_log):
    index = st.Index(archive / "a")
    for _ in range(2):
        index.add(archive)
    assert states(index) == {"a.mp4": "done", "b.mkv": "done"}


def test_prune_spares_a_disk_that_is_unmounted_beneath_the_root(index, archive, tmp_path, monkeypatch):
    (archive / "linked").symlink_to(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "ismount", lambda folder: folder.endswith("deep"))
        index.add(archive)
    (archive / "deep/b.mkv").unlink()
    assert index.add(archive, prune=True).pruned == 0
    assert states(index) == {"a.mp4": "done", "b.mkv": "done", "linked": "skipped"}
