import json
import os
import shutil

import av
import numpy as np
import pysubs2
import pytest
from footage import Text, in_frames, panning, write_clip
from msgspec.structs import replace
from support import SAMPLES, parse_rows, run

import stream_text as st
from stream_text.captioning.choosing import Choice
from stream_text.captioning.job import CaptionsJob, Targets
from stream_text.captioning.videos import Finder
from stream_text.output.track_files import as_lines, load_tracks
from stream_text.video.sources import Selection

SPOKEN = [("Are you sure?", 5, 20), ("Tom & Co --> <b>", 25, 40), (None, 45, 60)]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, film):
    monkeypatch.chdir(tmp_path)
    shutil.copy(film, tmp_path)


@pytest.fixture(scope="module")
def tracks(film):
    path = film.with_name("tracks.jsonl")
    assert run("detect", film, "--tracks", path).returncode == 0
    return path


def test_several_outputs_and_roles_in_one_pass(tmp_path):
    outputs = ["-o", "{role}.vtt", "-o", "all.json", "--review", "review.html", "--tracks", "saved.jsonl"]
    done = run("captions", "film.mp4", "--role", "subtitle", "--role", "logo", *outputs)
    assert (done.returncode, done.stdout) == (0, "")
    assert [len(pysubs2.load(f"{role}.vtt")) for role in ("subtitle", "logo")] == [3, 1]
    assert [cue["text"] for cue in json.loads((tmp_path / "all.json").read_text())] == ["TV9", *(c[0] for c in SPOKEN)]
    assert "Tom &amp; Co --&gt; &lt;b&gt;" in (tmp_path / "review.html").read_text()
    assert in_frames(st.captions("saved.jsonl")) == SPOKEN
    assert done.stderr.count("--script") == 1


def test_numpy_numbers_in_a_track_are_saved_as_numbers(tracks):
    ((track, *_),) = load_tracks(tracks).values()
    moving = replace(track, behaviour=replace(track.behaviour, moving=np.float64(0.5)))
    assert json.loads(as_lines([moving]))["behaviour"]["moving"] == 0.5


def test_a_tracks_file_needs_no_video(tracks):
    records = parse_rows(tracks.read_text())
    assert [(r["format"], r["role"], r["text"]) for r in records[:2]] == [
        (1, "logo", "TV9"),
        (1, "subtitle", SPOKEN[0][0]),
    ]
    done = run("captions", tracks, "--offset", "1:00:00")
    assert done.stdout.startswith("1\n01:00:00,200 --> 01:00:00,800\nAre you sure?\n\n2\n")
    assert "Left out: 1 logo. Ask for a role with, say, --role logo" in done.stderr


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"start": 0.4, "end": 1.2}, [(SPOKEN[0][0], 10, 20), (SPOKEN[1][0], 25, 30)]),
        ({"offset": -1.2}, [(SPOKEN[1][0], 0, 10), (None, 15, 30)]),
        ({"role": ["subtitle", "logo"], "region": "50%,0,50%,50%"}, [("TV9", 0, 65)]),
        ({"role": ["subtitle", "logo"], "ignore": [(500, 0, 140, 80)]}, SPOKEN),
    ],
)
def test_choosing_by_time_and_place(tracks, options, expected):
    assert in_frames(st.captions(tracks, **options)) == expected


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_a_part_of_a_video_keeps_the_video_s_times(name):
    texts = [Text("Too early.", 0, 20), Text("Just right.", 255, 280), Text("Too late.", 290, 300)]
    write_clip(name, texts, 300, lambda _: panning(0, size=(320, 180)), times=[7 + n / 25 for n in range(300)])
    assert in_frames(st.captions(name, start=10.4, end=11.4)) == [("Just right.", 260, 280)]
    with pytest.raises(st.InputError, match=r"ends at 12\.0 s"):
        st.captions(name, start=60)


def test_a_tracks_file_as_windows_saves_it(tracks, tmp_path):
    (path := tmp_path / "saved.jsonl").write_bytes(b"\xef\xbb\xbf" + tracks.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert in_frames(st.captions(path)) == SPOKEN


@pytest.mark.parametrize(
    ("text", "cause"),
    [('{"frame": 0}', "not a tracks file"), ('{"format": 2}', "newer"), ('{"format": 1}', "line 1"), ("{", "line 1")],
)
def test_a_bad_tracks_file_is_explained(tmp_path, text, cause):
    (tmp_path / "a.jsonl").write_text(text)
    with pytest.raises(st.InputError, match=cause):
        st.captions("a.jsonl")


def test_an_existing_file_is_replaced_only_when_asked(tracks, tmp_path):
    (srt := tmp_path / "film.srt").write_text("proofread")
    done = run("captions", tracks, "-o", srt)
    assert (done.returncode, srt.read_text()) == (1, "proofread")
    assert "--overwrite" in done.stderr
    assert run("captions", tracks, "-o", srt, "--overwrite").returncode == 0
    assert len(pysubs2.load(srt)) == 3


def test_a_batch_of_mixed_sizes_with_a_bad_file_and_one_without_text(tmp_path):
    os.makedirs("in/more")
    write_clip("in/more/tall.mkv", [Text("Who is there?", 2, 12)], 14, lambda frame: panning(frame, size=(360, 640)))
    write_clip("in/quiet.mp4", [], 8)
    (tmp_path / "in/broken.mp4").write_text("not a video")
    shutil.copy(SAMPLES / "signs.jpg", "in")
    done = run("captions", "in", "-o", "subs/", "-o", "subs/{name}.vtt")
    assert done.returncode == 1
    assert "broken.mp4: not a video" in done.stderr
    assert "quiet.mp4: no text found" in done.stderr
    assert sorted(os.listdir("subs")) == ["more", "quiet.srt", "quiet.vtt"]
    assert [(tmp_path / f"subs/quiet.{suffix}").read_text() for suffix in ("srt", "vtt")] == ["", "WEBVTT\n\n"]
    assert [event.text for event in pysubs2.load("subs/more/tall.srt")] == ["Who is there?"]


def test_a_subtitle_stream_is_pointed_out(tmp_path):
    (tmp_path / "a.srt").write_text("1\n00:00:00,000 --> 00:00:00,200\nHello\n")
    with av.open(write_clip("a.mkv", [], 5)) as video, av.open("a.srt") as cues, av.open("both.mkv", "w") as both:
        streams = [both.add_stream_from_template(source.streams[0]) for source in (video, cues)]
        for source, stream in zip((video, cues), streams, strict=True):
            for packet in (packet for packet in source.demux() if packet.size):
                packet.stream = stream
                both.mux(packet)
    assert "already has 1 subtitle stream" in run("captions", "both.mkv").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "a.doc"], ".srt"),
        (["--role", "speech"], "lower-third"),
        (["--region", "0,0.7,1,0.3"], "70%"),
        (["--start", "soon"], "MM:SS"),
        (["film.mp4", "-o", "a.srt"], "{name}"),
    ],
)
def test_wrong_usage(arguments, message):
    done = run("captions", "film.mp4", *arguments)
    assert (done.returncode, os.listdir()) == (2, ["film.mp4"])
    assert message in done.stderr


def test_a_stopped_run_does_not_pass_for_a_whole_one(tmp_path):
    def stop_midway(event):
        if isinstance(event, st.FrameResult) and event.frame.index == 60:
            raise KeyboardInterrupt

    job = CaptionsJob(["film.mp4"], Choice(["subtitle"]), Targets(["film.srt"]))
    with pytest.raises(KeyboardInterrupt):
        job.run(Finder(st.Pipeline, Selection(), with_pictures=False), stop_midway)
    assert sorted(os.listdir()) == ["film.mp4", "film.partial.srt"]


def test_a_start_within_a_long_frame_keeps_that_frame():
    write_clip("a.mkv", [Text("Hold on.", 1, 2)], 3, times=[0, 1, 3])
    assert in_frames(st.captions("a.mkv", start=2, end=2.6)) == [("Hold on.", 50, 65)]
