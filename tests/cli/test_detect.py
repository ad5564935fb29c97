import contextlib
import csv
import os
import re
import signal
import subprocess
import sys
import time

import av
import cv2
import pytest
from support import COMMAND, SAMPLES, iou, lettering, parse_rows, run, write_video

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals or terminals")


@pytest.fixture(autouse=True)
def clip(tmp_path, monkeypatch):
    """Two frames with a caption, then one without."""
    monkeypatch.chdir(tmp_path)
    return write_video(tmp_path / "clip.mkv", [lettering()[0], lettering()[0], lettering("")[0]])


def test_a_pipe_gets_a_row_for_every_frame():
    done = run("detect", "clip.mkv")
    first, _, last = parse_rows(done.stdout)
    (box,) = first.pop("boxes")
    assert done.returncode == 0
    assert first == {"source": "clip.mkv", "frame": 0, "time": 0, "width": 320, "height": 180, "text_frame": True}
    assert iou(box.pop("quad"), lettering()[1]) > 0.65
    assert 0.7 < box.pop("score") <= 1
    assert box == {"route": "wavelet", "track": 1, "text": "Harbour closed"}
    assert last == first | {"frame": 2, "time": 0.08, "text_frame": False, "boxes": []}
    assert "Text in 2 frames: 2 boxes" in done.stderr


@posix_only
def test_a_terminal_gets_progress_and_a_summary_but_no_rows(clip):
    clip.rename(name := "[red]a\x1b]0;x.mkv")
    screen, terminal = os.openpty()
    with subprocess.Popen(
        [*COMMAND, "detect", name],
        stdout=terminal,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm", "COLUMNS": "100"},
    ):
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    text = re.sub(r"\x1b\[[0-9;?]*[a-zA-Z]", "", shown.decode())
    assert re.search(r"\[red\]a\\x1b.* 00:00 / 00:00 +\d+ fps .* left", text)
    assert "Searched 3 frames" in text
    assert "Harbour closed" in text
    assert "quad" not in text
    assert "\x1b" not in text


def test_csv_has_a_row_for_each_box_and_runs_no_formula(clip):
    clip.rename("=1+1,x.mkv")
    done = run("detect", "=1+1,x.mkv", "-o", "new/boxes.csv", "--level", "word", "-q")
    with open("new/boxes.csv", newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert [(row["frame"], row["route"]) for row in rows] == [
        *[("0", "wavelet")] * 2,
        *[("1", "wavelet")] * 2,
        ("2", ""),
    ]
    assert rows[0]["source"] == "'=1+1,x.mkv"
    assert float(rows[0]["x1"]) < float(rows[0]["x3"]) < float(rows[1]["x1"])


def test_standard_input_keeps_its_sound_in_the_overlay(tmp_path):
    with write_video(tmp_path / "a.ts", sound="aac").open("rb") as stream:
        done = run("detect", "-", "--overlay", "seen.mp4", stdin=stream)
    assert [row["source"] for row in parse_rows(done.stdout)] == ["-"] * 10
    with av.open("seen.mp4") as seen:
        assert [stream.type for stream in seen.streams] == ["video", "audio"]


def test_a_bad_input_gets_one_line_and_leaves_no_file(tmp_path):
    done = run("detect", "missing.mp4", "-o", "boxes.jsonl", "--overlay", "seen.mp4")
    assert (done.returncode, done.stderr) == (1, "stream-text: missing.mp4: no such file or directory\n")
    assert os.listdir(tmp_path) == ["clip.mkv"]


def test_a_failed_batch_keeps_its_results_and_the_earlier_file(tmp_path):
    (boxes := tmp_path / "boxes.jsonl").write_text("earlier")
    assert run("detect", "missing.mp4", "clip.mkv", "-o", boxes).returncode == 1
    assert boxes.read_text() == "earlier"
    assert len(parse_rows((tmp_path / "boxes.partial.jsonl").read_text())) == 3

    assert run("detect", "clip.mkv", "-o", boxes).returncode == 0
    assert len(parse_rows(boxes.read_text())) == 3
    assert [len(parse_rows(path.read_text())) for path in tmp_path.glob("*partial*")] == [3]


@pytest.mark.parametrize(
    "arguments",
    [
        ["clip.mkv", "--overlay", "./clip.mkv"],
        ["clip.mkv", "-o", "hard-link.jsonl"],
        ["-", "--overlay", "clip.mkv"],
        ["pictures", "--overlay", "pictures"],
    ],
    ids=" ".join,
)
def test_an_output_never_overwrites_an_input(tmp_path, clip, arguments):
    os.link(clip, "hard-link.jsonl")
    os.mkdir("pictures")
    cv2.imwrite("pictures/a.png", lettering()[0])
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    with clip.open("rb") as stream:
        done = run("detect", *arguments, stdin=stream)
    assert done.returncode == 1
    assert "is also an input" in done.stderr
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--method", "magic"], "magic"),
        (["-o", "seen.mp4"], "--overlay"),
        (["clip.mkv", "--overlay", "seen.mp4"], "need a folder"),
        (["--overlay", "seen.avi"], ".mp4"),
        (["--overlay", "seen.heic"], ".mp4"),
        (["--config", "missing.toml"], "missing.toml: no such file"),
    ],
)
def test_wrong_usage(arguments, message):
    done = run("detect", "clip.mkv", *arguments)
    assert done.returncode == 2
    assert message in done.stderr


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_gets_one_line():
    done = run("detect", "clip.mkv", "-o", "/dev/full")
    assert (done.returncode, done.stderr) == (1, "stream-text: /dev/full: no space left on device\n")


def test_a_reader_that_leaves_ends_the_run_quietly():
    with subprocess.Popen(
        [*COMMAND, "detect", SAMPLES / "news.mp4"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


@posix_only
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM"])
def test_stopping_during_a_stalled_input_leaves_valid_output(tmp_path, stop):
    data, boxes = write_video(tmp_path / "a.ts", count=200).read_bytes(), tmp_path / "boxes.jsonl"
    command = [*COMMAND, "detect", "-", "-o", boxes, "--overlay", "seen.mp4"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(data)
        process.stdin.flush()
        while process.poll() is None and not (boxes.exists() and boxes.read_text().count("\n") > 5):
            time.sleep(0.02)
        process.send_signal(getattr(signal, stop))
        assert process.wait(60) == 130
        assert b"Stopped after" in process.stderr.read()
    with av.open("seen.mp4") as seen:
        assert 0 <= sum(1 for _ in seen.decode(video=0)) - len(parse_rows(boxes.read_text())) <= 1
