"""A damaged file gives what it can, and names the rest."""

import subprocess
import sys
import zlib

import av
import cv2
import numpy as np
import pytest
from mutations import VIDEOS, mutated
from PIL import Image
from support import ROOT, SAMPLES, noisy_pictures, parse_rows, run, write_video

import stream_text as st
from stream_text.video import decoder
from stream_text.video.decoding import decode
from stream_text.video.marks import outlines
from stream_text.video.sources import Selection, Source

PICTURES = noisy_pictures(50)
FORMATS = VIDEOS | {
    "a.mov": VIDEOS["a.mov"] | {"container_options": {"movflags": "faststart"}},
    "b.avi": VIDEOS["a.m2ts"],
    "a.apng": {"codec": "apng", "pix_fmt": "rgb24"},
    "a.dv": {"codec": "dvvideo"},
}


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder, full_size = tmp_path_factory.mktemp("clips"), [cv2.resize(PICTURES[0], (720, 576))] * 10
    return {n: write_video(folder / n, full_size if n == "a.dv" else PICTURES, **how) for n, how in FORMATS.items()}


def read(path):
    """A checksum for each frame's time, and the error."""
    frames = {}
    try:
        for item in decode(Source(str(path))):
            if isinstance(item, st.Frame):
                frames[round(item.time, 2)] = zlib.crc32(item.grey)
    except st.InputError as error:
        return frames, error
    return frames, None


def video_packets(path):
    with av.open(path) as container:
        return [(packet.pos, packet.size) for packet in container.demux(video=0) if packet.size]


def assert_accounted_for(whole, frames, error):
    """Every frame is right, or within three frames of a range that is named."""
    wrong = [time for time in whole if frames.get(time) != whole[time]]
    assert wrong
    assert all(any(start - 0.13 < time < end + 0.13 for start, end in error.lost) for time in wrong)


@pytest.mark.parametrize("share", [0.55, 0.9])
@pytest.mark.parametrize("name", FORMATS)
def test_a_truncated_file_gives_its_frames_and_then_an_error(tmp_path, clips, name, share):
    data, (whole, error) = clips[name].read_bytes(), read(clips[name])
    assert error is None
    (path := tmp_path / name).write_bytes(data[: int(share * len(data)) | 301])
    frames, error = read(path)
    assert len(frames) / len(whole) == pytest.approx(share, abs=0.25)
    assert error.cause.startswith("is cut short: it ends at")
    assert float(error.cause.split()[6]) == pytest.approx(max(frames), abs=0.11)
    if name.endswith(("mp4", "mov", "mkv", "webm", "avi", "flv", "mxf")):
        assert error.lost[-1][1] == pytest.approx(2, abs=0.15)


@pytest.mark.parametrize("progressive", [False, True])
def test_half_a_jpeg_is_searched_and_counts_as_damaged(tmp_path, progressive):
    with Image.open(SAMPLES / "signs.jpg") as image:
        image.reduce(2).save(path := tmp_path / "a.jpg", progressive=progressive)
    data = path.read_bytes()
    path.write_bytes(data[: len(data) * 3 // 4])
    errors = []
    (result,) = st.Pipeline(read=False).open(path, on_error=errors.append)
    assert len(result.detections) > 0
    assert ["cut short" in error.cause for error in errors] == [True]


def test_the_command_keeps_the_rows_of_a_truncated_file_and_fails(tmp_path, clips):
    (path := tmp_path / "a.avi").write_bytes(clips["b.avi"].read_bytes()[:100_000])
    done = run("detect", path, "--no-read", "--gate", "thesis")
    assert (done.returncode, len(parse_rows(done.stdout))) == (1, len(read(path)[0]))
    assert "is cut short" in done.stderr


@pytest.mark.parametrize("number", [0, 19, 47, 49])
@pytest.mark.parametrize("name", ["a.mp4", "a.mov", "a.webm"])
def test_frame_threads_give_the_same_frames_and_name_the_same_damage(tmp_path, monkeypatch, clips, name, number):
    data, (at, size) = bytearray(clips[name].read_bytes()), video_packets(clips[name])[number]
    at += 4 * (name == "a.webm")  # past the block's own header
    data[at : at + size] = b"\xff" * size
    (path := tmp_path / name).write_bytes(data)
    results = []
    for cores in 1, 6:
        monkeypatch.setattr(decoder, "available_cores", lambda cores=cores: cores)
        (whole, _), (frames, error) = read(clips[name]), read(path)
        assert_accounted_for(whole, frames, error)
        assert sum(end - start for start, end in error.lost) < 0.6
        results.append((whole, list(frames), error.lost))
    assert results[0] == results[1]


@pytest.mark.parametrize(
    ("cores", "size", "selection", "threads"),
    [
        (2, (1920, 1080), {}, 1),
        (2, (3840, 2160), {}, 2),
        (64, (640, 360), {}, 8),
        (64, (3840, 2160), {"is_live": True}, 1),
        (64, (3840, 2160), {"is_thinned": True}, 1),
    ],
)
def test_who_gets_frame_threads(monkeypatch, cores, size, selection, threads):
    monkeypatch.setattr(decoder, "available_cores", lambda: cores)
    codec = av.CodecContext.create("hevc", "r")
    codec.width, codec.height = size
    assert decoder.frame_threads(codec, Selection(**selection)) == threads


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts", "a.m2ts", "a.mpg", "a.flv", "a.avi"])
def test_a_hole_is_named_as_far_as_its_harm_goes(tmp_path, clips, name):
    data = bytearray(clips[name].read_bytes())
    data[len(data) * 40 // 100 : len(data) * 45 // 100] = bytes(len(data) * 45 // 100 - len(data) * 40 // 100)
    (path := tmp_path / name).write_bytes(data)
    frames, error = read(path)
    assert_accounted_for(read(clips[name])[0], frames, error)
    assert sum(end - start for start, end in error.lost) < 1


def test_lost_packets_of_an_hevc_broadcast_are_named(tmp_path):
    path = write_video(tmp_path / "a.ts", PICTURES, **VIDEOS["a.mov"])
    data, whole, at = path.read_bytes(), read(path)[0], video_packets(path)[17][0]
    path.write_bytes(data[: at + 188] + data[at + 3 * 188 :])
    assert_accounted_for(whole, *read(path))


@pytest.mark.parametrize("leap", [4, 40])
def test_one_wrong_timestamp_shifts_no_other(tmp_path, leap):
    path = write_video(tmp_path / "a.flv", PICTURES, options={"g": "10", "bf": "0", "sc_threshold": "0"})
    whole, data, at = read(path)[0], bytearray(path.read_bytes()), video_packets(path)[14][0]
    marks = outlines(Source(str(path)), 1, lambda: None)[0].marks
    data[at + 13 : at + 16] = (1000 * leap).to_bytes(3)  # the offset of the time that it shows
    path.write_bytes(data)
    frames, error = read(path)
    assert frames == whole
    assert error.lost == (pytest.approx((0.56, 0.56), abs=0.05),)
    assert outlines(Source(str(path)), 1, lambda: None)[0].marks == marks != []


def test_a_recording_may_begin_between_key_frames(tmp_path, clips):
    data = clips["a.ts"].read_bytes()
    (path := tmp_path / "a.ts").write_bytes(data[: 3 * 188] + data[video_packets(clips["a.ts"])[3][0] :])
    frames, error = read(path)
    assert error is None
    assert list(frames.values()) == list(read(clips["a.ts"])[0].values())[-len(frames) :]
    assert len(frames) >= 42


@pytest.mark.parametrize("seed", range(3))
def test_scattered_damage_never_escapes_as_another_error(tmp_path, clips, seed):
    rng, decoded = np.random.default_rng(seed), 0
    for name in VIDEOS:
        (path := tmp_path / name).write_bytes(mutated(clips[name].read_bytes(), rng))
        times = list(read(path)[0])
        assert times == sorted(times)
        decoded += len(times)
    assert decoded > 25 * len(VIDEOS)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on memory")
def test_damaged_samples_never_hang_or_crash():
    command = [sys.executable, ROOT / "tests/mutations.py", "36"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr[-3000:]
    assert all(line.startswith("seed ") for line in done.stderr.splitlines())
