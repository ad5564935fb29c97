import json
import os
import signal
import sqlite3
import sys
import time
from contextlib import closing
from datetime import datetime

import av
import pysubs2
import pytest
from footage import Text, write_clip
from streams import Live, free_port, until
from support import parse_rows, run
from websockets.sync.client import connect

import stream_text as st
from stream_text.live import cameras

CAMERA = "lavfi:movie={}:loop=0,setpts=N/25/TB,format=yuyv422"


@pytest.fixture(scope="module")
def played(channel, tmp_path_factory):
    folder, started = tmp_path_factory.mktemp("played"), time.time()
    (folder / "events.jsonl").write_text('{"event": "earlier"}')
    names = {
        "events": "events.jsonl",
        "captions": "cues.srt",
        "record": "%Y/seen.mp4",
        "text-file": "now.txt",
        "db": "a.db",
    }
    done = run("live", channel, "--no-browser", *(f"--{option}={folder / name}" for option, name in names.items()))
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    return folder, started


def test_events_tell_as_text_appears_changes_and_leaves(played):
    folder, started = played
    earlier, *events = parse_rows((folder / "events.jsonl").read_text())
    tracks = {}
    for event in events:
        tracks.setdefault(event["track"], []).append((event["event"], event["text"], round(25 * event["time"])))
        assert started < datetime.fromisoformat(event["utc"]).timestamp() < time.time()
        assert len(event["quad"]) == 4
    assert earlier == {"event": "earlier"}
    assert sorted(tracks.values()) == [
        [
            ("appeared", "21:14:00", 0),
            ("changed", "21:14:01", 25),
            ("changed", "21:14:02", 50),
            ("left", "21:14:02", 75),
        ],
        [("appeared", "Are you sure?", 5), ("left", "Are you sure?", 30)],
        [("appeared", "TV9", 0), ("left", "TV9", 75)],
        [("appeared", "Tom & Co <b>left</b>.", 40), ("left", "Tom & Co <b>left</b>.", 65)],
    ]


def test_captions_are_those_of_the_file(played, channel, tmp_path):
    st.captions(channel).save(tmp_path / "file.srt")
    assert (played[0] / "cues.srt").read_text() == (tmp_path / "file.srt").read_text()
    assert len(pysubs2.load(tmp_path / "file.srt")) == 2


def test_the_recording_has_every_frame_with_its_boxes(played):
    (path,) = played[0].glob("2???/seen.mp4")
    with av.open(path) as recording:
        frames = list(recording.decode(video=0))
    assert [frame.time for frame in frames] == pytest.approx([n / 25 for n in range(75)], abs=1e-3)
    before, boxed = (frames[n].to_ndarray(format="rgb24")[300:345, 200:440].astype(int) for n in (4, 5))
    assert [(picture[..., 1] - picture[..., 0] > 110).sum() > 100 for picture in (before, boxed)] == [False, True]


def test_the_index_gets_the_text_with_utc_times(played):
    folder, started = played
    (hit,) = st.Index(folder / "a.db").search("are you", start="2020-01-01")
    assert (hit.is_live, hit.role, round(hit.end - hit.start, 2)) == (True, "subtitle", 1)
    assert started < hit.start < time.time()
    assert st.Index(folder / "a.db").thumbnail(hit).startswith(b"RIFF")
    assert len(st.Index(folder / "a.db").search("TV9")) == 1
    assert (folder / "now.txt").read_text() == ""


def test_a_restart_after_a_kill_keeps_the_address_and_every_output(channel, tmp_path):
    options = CAMERA.format(channel), "--port", free_port(), "--record", tmp_path / "seen.mp4", "--match", "sure|TV"
    options += "--captions", tmp_path / "cues.srt", "--text-file", tmp_path / "now.txt"
    with Live(*options) as first:
        first.wait_for("appeared")
        until(lambda: "TV9\n" in (tmp_path / "now.txt").read_text())
        until((tmp_path / "cues.srt").exists)
        first.finish(signal.SIGKILL)
    kept = {name: (tmp_path / name).read_bytes() for name in ("seen.mp4", "cues.srt")}
    with Live(*options, "--threads", 1) as second:
        second.wait_for("left")
        if sys.platform == "linux":
            assert len({*map(frozenset, map(os.sched_getaffinity, threads_of(second))), frozenset()}) == 2
            assert len(os.sched_getaffinity(second.process.pid)) == 1
        assert second.finish(signal.SIGTERM) == 0
    assert first.address == second.address
    assert {event["text"] for event in second.of("appeared")} == {"TV9", "Are you sure?"}
    assert all((tmp_path / name).read_bytes().startswith(data) for name, data in kept.items())
    cues = pysubs2.load(tmp_path / "cues.srt")
    assert [cue.start for cue in cues] == sorted({cue.start for cue in cues})
    assert len(cues) > kept["cues.srt"].count(b"-->")
    for name in "seen.mp4", "seen-2.mp4":
        with av.open(tmp_path / name) as recording:
            assert len(list(recording.decode(video=0))) > 5


def test_a_locked_index_holds_up_no_other_output_and_is_named(channel, tmp_path):
    with Live(CAMERA.format(channel), "--db", tmp_path / "a.db", "--captions", tmp_path / "a.srt") as live:
        live.wait_for("appeared")
        with closing(sqlite3.connect(tmp_path / "a.db")) as db:
            db.execute("BEGIN EXCLUSIVE")
            until((tmp_path / "a.srt").exists)
            assert live.finish(signal.SIGINT) == 1
    assert live.messages.endswith("--db\n")


def test_a_named_method_runs_live(channel):
    with Live(channel, "--method", "wavelet", "--duration", 1) as live:
        assert live.finish() == 0
    assert "Are you sure?" in {event["text"] for event in live.of("appeared")}
    assert {event["time"] for event in live.of("left")} == {1}


def threads_of(live):
    return map(int, os.listdir(f"/proc/{live.process.pid}/task"))


STUCK_SEARCH = """import threading, stream_text.cli as cli
from stream_text.pipeline.search import Search
rough = Search.rough
Search.rough = lambda self, frame, passed: threading.Event().wait() if frame.time > 0.6 else rough(self, frame, passed)
cli.main()"""


def test_boxes_are_carried_while_the_search_and_another_browser_are_stuck(tmp_path):
    clip = write_clip(tmp_path / "a.mp4", [Text("North Pass", x=60, y=150, size=30, velocity=(2, 0.8))], 150)
    with Live(clip, command=[sys.executable, "-c", STUCK_SEARCH]) as live:
        address, record = live.address.replace("http", "ws") + "frames", {}
        with connect(address, close_timeout=0), connect(address, close_timeout=0) as socket:
            while record.get("frame", 0) < 90:
                head, _, picture = socket.recv().partition(b"\n")
                socket.send("more")
                record = json.loads(head)
        live.finish(signal.SIGINT)
    (box,) = record["boxes"]
    assert (box["text"], picture[:2]) == ("North Pass", b"\xff\xd8")
    assert box["quad"][0] == pytest.approx((60 + 2 * record["frame"], 124 + 0.8 * record["frame"]), abs=7)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["missing.mp4"], 1, "missing.mp4: no such file or camera"),
        (["rtsp:/admin:SECRET@host/feed?key=SECRET"], 1, ": ...@host/feed: no such"),
        (["99"], 1, "camera 99: "),
        (["{clip}", "--size", "640x480"], 2, "are for cameras"),
        (["{clip}", "--events", "-", "--match", "("], 2, "--match: missing )"),
        (["{clip}", "--record", "{clip}"], 1, "is also an input"),
    ],
)
def test_a_mistake_is_named(channel, arguments, status, message):
    done = run("live", "--no-browser", *(argument.format(clip=channel) for argument in arguments))
    assert (done.returncode, message in done.stderr, "Traceback" in done.stderr) == (status, True, False), done.stderr


@pytest.mark.parametrize(
    ("platform", "given", "expected"),
    [
        ("linux", None, ("first", "v4l2", {})),
        ("darwin", "1", ("second", "avfoundation", {"framerate": "30"})),
        ("win32", "desk", ("video=second", "dshow", {})),
    ],
)
def test_a_camera_goes_by_number_or_name(monkeypatch, platform, given, expected):
    monkeypatch.setattr(
        cameras, "cameras", lambda: [cameras.Camera("Built-in", "first"), cameras.Camera("Desk Cam", "second")]
    )
    monkeypatch.setattr(cameras.sys, "platform", platform)
    source = cameras.live_source(given, None, None, None)
    assert (source.location, *source.device) == expected
    options = cameras.live_source(given, "640x480", 15, None).device.options
    assert options == {"video_size": "640x480", "framerate": "15"}
    refusal = cameras.camera_failure(st.InputError("camera", "permission denied"), source)
    assert "no permission to use this camera" in str(refusal)


def test_without_a_camera_the_sample_is_offered(monkeypatch):
    monkeypatch.setattr(cameras, "cameras", list)
    with pytest.raises(st.InputError, match=r"no camera is connected.*stream-text live \S*news.mp4") as caught:
        cameras.live_source(None, None, None, None)
    assert os.path.isfile(str(caught.value).split()[-1])
