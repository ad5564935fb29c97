"""A file in pieces against the same file in one pass."""

import math
import zlib
from contextlib import suppress

import pytest
from support import noisy_pictures, write_video

import stream_text as st
from stream_text.video.decoding import decode
from stream_text.video.marks import outlines
from stream_text.video.sources import Selection, Source

PICTURES = noisy_pictures(100)
H264 = {"options": {"g": "10", "sc_threshold": "0", "b_strategy": "0", "bf": "2"}}
OPEN_GROUPS = {"codec": "mpeg2video", "options": {"g": "12", "bf": "2", "sc_threshold": "1000000000"}}


def frames(path, **selection):
    found = decode(Source(str(path)), Selection(**selection))
    return [(round(f.time, 3), zlib.crc32(f.grey)) for f in found if isinstance(f, st.Frame)]


def in_pieces(path):
    (outline,) = outlines(Source(str(path)), 1, lambda: None)
    ends, found = [*(mark.time for mark in outline.marks), math.inf], []
    for mark, end in zip([None, *outline.marks], ends, strict=True):
        found += [f for f in frames(path, start=mark.time if mark else 0, end=end, mark=mark) if f[0] < end - 1e-3]
    return outline, found


@pytest.mark.parametrize(
    ("name", "how"),
    [
        *((f"a.{suffix}", H264) for suffix in ("mp4", "mkv", "ts", "flv", "h264", "avi")),
        *((f"b.{suffix}", OPEN_GROUPS) for suffix in ("ts", "mpg", "mxf")),
        ("late.ts", H264 | {"stamps": range(2_386_050, 2_386_150)}),
        ("uneven.mp4", H264 | {"stamps": [n + n // 3 for n in range(100)]}),
        ("a.wmv", {"codec": "wmv2"}),
        ("b.avi", {"codec": "mpeg4"}),
        ("a.webm", {"codec": "libvpx", "options": {"g": "10", "deadline": "realtime"}}),
    ],
)
def test_pieces_give_the_frames_and_times_of_one_pass(tmp_path, name, how):
    path = write_video(tmp_path / name, PICTURES, **how)
    (outline, pieces), whole = in_pieces(path), frames(path)
    assert len(outline.marks) >= 3
    assert pieces == whole
    assert outline.duration == pytest.approx(whole[-1][0] + 0.04, abs=0.05)


def test_pieces_keep_their_times_across_splices(tmp_path):
    parts = [
        write_video(tmp_path / "a.ts", PICTURES[:45], stamps=range(at, at + 45), **H264).read_bytes()
        for at in (0, 0, 9000)
    ]
    (path := tmp_path / "spliced.ts").write_bytes(b"".join(parts))
    outline, pieces = in_pieces(path)
    assert (len(outline.marks), len(pieces)) == (5, 135)
    assert pieces == frames(path)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts", "flv"])
def test_damage_is_named_and_both_sides_are_decoded(tmp_path, suffix):
    path = write_video(tmp_path / f"a.{suffix}", PICTURES, **H264)
    data, times = bytearray(path.read_bytes()), []
    data[len(data) * 3 // 10 : len(data) * 6 // 10] = bytes(len(data) * 6 // 10 - len(data) * 3 // 10)
    path.write_bytes(data)
    with suppress(st.InputError):
        times += (item.time for item in decode(Source(str(path))) if isinstance(item, st.Frame))
    with pytest.raises(st.InputError, match="is damaged from") as caught:
        frames(path)
    ((start, end),) = caught.value.lost
    assert (start, end) == pytest.approx((1.2, 2.5), abs=0.45)
    assert times[-1] - times[0] == pytest.approx(3.96)


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_thinning_keeps_every_picture_that_stays(tmp_path, rng, suffix):
    steps = rng.choice([1, 1, 1, 1, 2, 12, 125], 40)
    path = write_video(tmp_path / f"a.{suffix}", PICTURES[:40], stamps=(steps.cumsum() - steps).tolist(), **H264)
    whole, thinned = frames(path), frames(path, is_thinned=True)
    assert {frame for frame, step in zip(whole, steps, strict=True) if step > 2} <= set(thinned) < set(whole)


def test_raw_motion_jpeg_is_a_video(tmp_path):
    path = write_video(tmp_path / "a.mjpeg", count=5, codec="mjpeg", pix_fmt="yuvj420p")
    assert [time for time, _ in frames(path)] == [0, 0.04, 0.08, 0.12, 0.16]
