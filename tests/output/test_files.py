"""Outputs that cannot be written, disks that fill, and readers that leave."""

import errno
import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from support import COMMAND, ROOT, lettering, parse_rows, write_video
from typer.testing import CliRunner

import stream_text as st
from stream_text.cli.app import app
from stream_text.detection.job import DetectJob
from stream_text.output.files import Claims

resource = pytest.importorskip("resource")


@pytest.fixture(autouse=True)
def clip(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_video(tmp_path / "clip.mkv", [lettering()[0]] * 10)


@contextmanager
def room_for(count):
    """No file may grow past so many bytes."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (count, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize(
    "command",
    [
        "detect clip.mkv -o {}.jsonl",
        "detect clip.mkv --tracks {}.jsonl",
        "detect clip.mkv --overlay {}.mp4",
        "detect clip.mkv --explain {}",
        "captions clip.mkv -o {}.srt",
        "captions clip.mkv --review {}.html",
        "index clip.mkv --db {}.db",
        "live clip.mkv --no-browser --events {}.jsonl",
        "live clip.mkv --no-browser --record {}.mp4",
    ],
)
@pytest.mark.parametrize("name", ["clip.mkv/out", "dangling/out", "long" * 70], ids=["file", "link", "long"])
def test_an_unwritable_output_fails_before_any_work(command, name, monkeypatch, tmp_path):
    monkeypatch.setattr("stream_text.cli.options.limit_library_threads", tuple)
    monkeypatch.setattr("sys.setswitchinterval", float)
    monkeypatch.setattr("stream_text.cli.options.make_pipeline", None)
    monkeypatch.setattr("stream_text.web.server.LocalServer.__init__", lambda *_: None)
    os.symlink("nowhere", "dangling")
    error = CliRunner().invoke(app, command.format(name).split()).exception
    assert isinstance(error, st.OutputError)
    assert name in str(error)
    assert sorted(os.listdir(tmp_path)) == ["clip.mkv", "dangling"]


def test_a_disk_that_is_full_already_fails_before_any_work(tmp_path):
    with pytest.raises(st.OutputError, match=r"a\.srt: file too large"), room_for(0):
        Claims([]).claim(Path("new/a.srt"))
    assert os.listdir(tmp_path) == ["clip.mkv"]


def test_a_disk_that_fills_keeps_the_earlier_rows_and_whole_new_ones():
    (boxes := Path("boxes.jsonl")).write_text("earlier")
    job, pipeline = DetectJob(["clip.mkv"], boxes, "jsonl", None), st.Pipeline()
    list(pipeline.open("clip.mkv"))  # the kernels' cache needs room too
    with pytest.raises(st.OutputError, match=r"boxes\.partial\.jsonl"), room_for(1000):
        job.run(pipeline, None, id)
    assert boxes.read_text() == "earlier"
    assert 0 < len(parse_rows(Path("boxes.partial.jsonl").read_text())) < 10


@pytest.mark.parametrize("earlier", [{}, {"a.srt": "proofread"}])
def test_a_disk_that_fills_leaves_no_stump_of_a_subtitle_file(earlier, tmp_path):
    cues = st.captions("clip.mkv", "all")
    for name, text in earlier.items():
        Path(name).write_text(text)
    with pytest.raises(st.OutputError), room_for(20):
        cues.save("a.srt", overwrite=True)
    assert {path.name: path.read_text() for path in tmp_path.iterdir() if path.suffix != ".mkv"} == earlier


def test_a_link_to_another_disk_that_fills_keeps_both_results(monkeypatch):
    def replace(new, old, within_a_disk=os.replace):
        if Path(new).absolute().parent != Path(old).absolute().parent:
            raise OSError(errno.EXDEV, os.strerror(errno.EXDEV))
        within_a_disk(new, old)

    monkeypatch.setattr(os, "replace", replace)
    os.mkdir("disk")
    Path("disk/a.srt").write_text("earlier")
    (link := Path("a.srt")).symlink_to("disk/a.srt")
    file = Claims([]).claim(link)
    file.write("the new result", is_whole=False)
    with pytest.raises(st.OutputError, match=r"the new result is in a\.partial\.srt"), room_for(5):
        file.finish(is_whole=True)
    assert (link.read_text(), os.listdir("disk")) == ("earlier", ["a.srt"])
    file.finish(is_whole=True)
    assert (link.is_symlink(), link.read_text(), file.working_path.exists()) == (True, "the new result", False)


@pytest.mark.parametrize(
    "command",
    [
        "--help",
        "status --db a.db",
        "status --db a.db --json",
        pytest.param("methods", marks=pytest.mark.slow),
        pytest.param("captions clip.mkv --role all -q", marks=pytest.mark.slow),
        pytest.param("live clip.mkv --no-browser --events - -q", marks=pytest.mark.slow),
    ],
)
def test_a_closed_pipe_ends_quietly(command):
    shutil.copy(ROOT / "tests/index/version-1.db", "a.db")
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, *command.split()], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")
