"""However a clip is saved, `detect`, its overlay, `captions` and `index` give what the clean one does."""

from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from footage import Text, panning, pictures
from support import encode_tone, parse_rows, read_frames

import stream_text as st
from stream_text.detection.job import DetectJob
from stream_text.index import workers

SIZE, COUNT, FIRST, END, WORDS = (480, 360), 30, 6, 24, "The harbour is closed."
CLIP = list(pictures([Text(WORDS, FIRST, END, size=28)], COUNT, lambda frame: panning(frame, size=SIZE)))
X264 = {"preset": "ultrafast", "crf": "18", "bf": "2"}
PQ, HLG, BT2020 = 16, 18, 9


def save(path, codec="libx264", pix_fmt="yuv420p", options=None, *, shown=None, frames=None, start=0, **more):
    """`shown` changes each picture, `prepare` the stream, and `tags` are set on its codec."""
    options = options or (X264 if codec == "libx264" else {"b": "4M"})
    with av.open(f"file:{path}", "w", container_options=more.get("muxer")) as container:
        container.metadata["title"] = more.get("title", "")
        if more.get("cover"):
            cover = container.add_stream("mjpeg", 25, pix_fmt="yuvj420p", width=64, height=64)
            cover.disposition = av.stream.Disposition.attached_pic
        stream = container.add_stream(codec, 25, options=options, pix_fmt=pix_fmt)
        audio = more.get("sound") and container.add_stream(more["sound"], 48_000, layout="mono")
        for name, value in more.get("tags", {}).items():
            setattr(stream.codec_context, name, value)
        more.get("prepare", lambda stream: None)(stream)
        for number in frames or range(COUNT):
            picture = np.ascontiguousarray(shown(CLIP[number]) if shown else CLIP[number])
            if not stream.codec_context.is_open:
                stream.codec_context.height, stream.codec_context.width = picture.shape[:2]
            frame = av.VideoFrame.from_ndarray(picture, "rgb24" if picture.dtype == np.uint8 else "rgb48le")
            frame.pts, frame.time_base = start + number, Fraction(1, 25)
            container.mux(stream.encode(frame))
        if more.get("cover"):
            container.mux(cover.encode(av.VideoFrame.from_ndarray(CLIP[0][:64, :64].copy(), "rgb24")))
        container.mux(stream.encode(None) + (encode_tone(audio, COUNT / 25) if audio else []))
    return path


def resized(width, height):
    return lambda picture: cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA)


def in_hdr(transfer):
    """With white at the reference level of ITU-R BT.2408."""
    light = (np.arange(256) / 255) ** 2.4
    if transfer == PQ:
        power = (light * 203 / 10_000) ** 0.1593017578125
        signal = ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375
    else:
        scene = 0.265 * light ** (1 / 1.2)
        upper = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-6)) + 0.55991073
        signal = np.where(scene <= 1 / 12, np.sqrt(3 * scene), upper)
    tags = {"color_trc": transfer, "color_primaries": BT2020, "colorspace": BT2020}
    return {"pix_fmt": "yuv420p10le", "shown": (65_535 * signal).astype(np.uint16).__getitem__, "tags": tags}


def joined(**second):
    """Two transport streams end to end, with the text across the join."""

    def make(path):
        first = save(path, frames=range(15), start=100).read_bytes()
        path.write_bytes(first + save(path, frames=range(15, COUNT), **{"start": 100} | second).read_bytes())

    return make


MPEG2 = {"codec": "mpeg2video", "options": {"b": "4M", "bf": "2"}}
SAVED = {
    "rotated.mov": {"shown": lambda p: np.rot90(p, -1), "prepare": lambda s: s.set_display_rotation(90)},
    "jumps-back.ts": joined(start=0),
    "cam:1 100%d 视频 مرحبا.mkv": {"cover": True, "title": "caf\udce9"},
    "a.webm": {"codec": "libvpx-vp9", "options": {"deadline": "realtime", "cpu-used": "8", "b": "2M"}},
    "a.m2ts": {"sound": "ac3"},
    "a.mpg": MPEG2 | {"sound": "mp2"},
    "a.mxf": MPEG2 | {"sound": "pcm_s16le"},
    "b-frames.avi": {},
    "a.dv": {"codec": "dvvideo", "shown": resized(720, 576), "tags": {"sample_aspect_ratio": Fraction(16, 15)}},
    "a.wmv": {"codec": "wmv2"},
    "a.flv": {"sound": "aac"},
    "a.gif": {"codec": "gif", "pix_fmt": "rgb8"},
    "raw.h264": {},
    "anamorphic.mp4": {"shown": resized(360, 360), "tags": {"sample_aspect_ratio": Fraction(4, 3)}},
    "interlaced.ts": MPEG2 | {"options": {"b": "4M", "flags": "+ildct+ilme"}},
    "pq.mp4": in_hdr(PQ),
    "hlg.mkv": in_hdr(HLG),
    "full-range.mp4": {"pix_fmt": "yuvj420p"},
    "odd.mkv": {"pix_fmt": "yuv444p", "shown": resized(481, 361)},
    "alpha.mov": {"codec": "qtrle", "pix_fmt": "argb"},
    "packed.avi": {"codec": "rawvideo", "pix_fmt": "yuyv422"},
    "variable.mp4": {"frames": [0, 1, 5, 6, 7, 8, 12, 20, 23, 24, 29], "start": 2500},
    "wraps.ts": {"start": 2**33 // 3600 - 15},
    "jumps-on.ts": joined(start=12_500),
    "new-ids.ts": joined(muxer={"mpegts_start_pid": "512"}),
    "new-size.ts": joined(shown=resized(640, 480)),
}
QUICK = 3


class InProcess(ThreadPoolExecutor):
    """An index's workers, without the seconds that processes take to start."""

    count = 1

    def result(self, future):
        return future.result()

    def close(self):
        self.shutdown()


@pytest.fixture(scope="module")
def pipeline():
    return st.Pipeline(threads=1)


def detected(path, pipeline):
    """The rows, each with its quads at the clean file's size, and the overlay's frames."""
    rows, seen = path.with_name("rows.jsonl"), path.with_name("seen.mp4")
    job = DetectJob([str(path)], rows, "jsonl", seen)
    job.run(pipeline, None, lambda event: None)
    assert not job.tally.failures
    found = parse_rows(rows.read_text("utf-8"))
    for row in found:
        assert row["width"] / row["height"] == pytest.approx(4 / 3, abs=0.01)
        row["quads"] = np.array([box["quad"] for box in row["boxes"]]) * SIZE[0] / row["width"]
    return found, read_frames(seen)


@pytest.fixture(scope="module")
def clean_quad(tmp_path_factory, pipeline):
    return detected(save(tmp_path_factory.mktemp("clean") / "clean.mp4"), pipeline)[0][15]["quads"][0]


@pytest.mark.parametrize(
    "name", [*list(SAVED)[:QUICK], *(pytest.param(name, marks=pytest.mark.slow) for name in list(SAVED)[QUICK:])]
)
def test_the_same_boxes_text_and_times(tmp_path, monkeypatch, pipeline, clean_quad, name):
    how, path = SAVED[name], tmp_path / name
    how(path) if callable(how) else save(path, **how)
    numbers = range(COUNT) if callable(how) else how.get("frames", range(COUNT))
    rows, overlay = detected(path, pipeline)
    if name == "new-ids.ts":  # FFmpeg withholds the last frame that was sent under the old ones
        numbers = [n for n in numbers if n != 13]

    assert [row["time"] for row in rows] == pytest.approx([n / 25 for n in numbers], abs=0.025)  # sound may lead
    assert [frame.time for frame in overlay] == pytest.approx([row["time"] for row in rows], abs=0.025)
    assert [[box["text"] for box in row["boxes"]] for row in rows] == [[WORDS] * (FIRST <= n < END) for n in numbers]
    for row, frame in zip(rows, overlay, strict=True):
        if row["boxes"]:
            assert row["quads"][0] == pytest.approx(clean_quad, abs=5)
            shown = cv2.resize(frame.grey, SIZE).astype(int)
            assert abs(shown - cv2.cvtColor(CLIP[numbers[row["frame"]]], cv2.COLOR_RGB2GRAY)).mean() < 12

    span = FIRST / 25, END / 25
    (cue,) = st.captions(path, "all", threads=1)
    assert (cue.text, (cue.start, cue.end)) == (WORDS, pytest.approx(span, abs=0.045))

    monkeypatch.setattr(workers, "LocalWorkers", lambda _: InProcess(1))
    index = st.Index(tmp_path / "index.db")
    assert index.add(path).errors == []
    hits = index.search("harbour")
    assert {hit.text for hit in hits} == {WORDS}
    assert (min(hit.start for hit in hits), max(hit.end for hit in hits)) == pytest.approx(span, abs=0.25)
