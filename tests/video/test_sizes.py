"""The largest pictures that are taken, and those that are not."""

import struct
import subprocess
import sys
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image
from support import lettering, read_frames, write_video

import stream_text as st
from stream_text.video import decoder, opening

SIDE = 15_000
BLACK = np.zeros((96, 128, 3), np.uint8)


def huge_png(path):
    def chunk(kind, data):
        return len(data).to_bytes(4) + kind + data + zlib.crc32(kind + data).to_bytes(4)

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", SIDE, SIDE, 1, 0, 0, 0, 0))
    body = chunk(b"IDAT", zlib.compress(bytes(SIDE * 1876), 1))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + header + body + chunk(b"IEND", b""))


def restated(old, new, **how):
    """Makes a small file, and changes the size in its headers."""

    def make(path):
        write_video(path, [BLACK] * 3, **how) if how else Image.fromarray(BLACK).save(path)
        assert old in path.read_bytes()
        path.write_bytes(path.read_bytes().replace(old, new) + bytes(10**6))  # a JPEG needs bytes for its size

    return make


TIFF_SIZE = "<HHIIHHII"
HUGE = {
    "a.png": huge_png,
    "a.jpg": restated(struct.pack(">BHH", 8, 96, 128), struct.pack(">BHH", 8, SIDE, SIDE)),
    "a.gif": restated(struct.pack("<HH", 128, 96), struct.pack("<HH", SIDE, SIDE)),
    "a.webp": restated(struct.pack("<HH", 128, 96), struct.pack("<HH", SIDE, SIDE)),
    "a.bmp": restated(struct.pack("<II", 128, 96), struct.pack("<II", SIDE, SIDE)),
    "a.tif": restated(*(struct.pack(TIFF_SIZE, 256, 4, 1, w, 257, 4, 1, h) for w, h in [(128, 96), (SIDE, SIDE)])),
    "a.webm": restated(struct.pack("<HH", 128, 96), struct.pack("<HH", SIDE, SIDE), codec="libvpx"),
}
REFUSING = """
import resource, sys
from stream_text import InputError
from stream_text.video.decoding import decode
from stream_text.video.sources import Source

before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
for path in sys.argv[1:]:
    try:
        list(decode(Source(path)))
    except InputError as error:
        print(error)
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads the memory in Linux's units")
def test_a_huge_picture_is_refused_without_being_decoded(tmp_path):
    for name, make in HUGE.items():
        make(tmp_path / name)
    paths = [tmp_path / name for name in HUGE]
    *errors, kilobytes = subprocess.check_output([sys.executable, "-c", REFUSING, *paths], text=True).splitlines()
    assert ["over the limit" in error for error in errors] == [name != "a.bmp" for name in HUGE]  # it says "invalid"
    assert int(kilobytes) < 50_000


@pytest.mark.parametrize("cores", [1, 4])
@pytest.mark.parametrize("codec", ["libx264", "mpeg2video"])
def test_a_stretch_that_is_too_large_is_left_out_and_named(tmp_path, monkeypatch, codec, cores):
    monkeypatch.setattr(opening, "MOST_VIDEO_PIXELS", 50_000)
    monkeypatch.setattr(decoder, "available_cores", lambda: cores)
    parts = [
        write_video(tmp_path / "part.ts", [picture] * 25, codec=codec, stamps=range(at, at + 25)).read_bytes()
        for picture, at in [(BLACK, 100), (lettering(size=(640, 480))[0], 125), (BLACK, 150)]
    ]
    (path := tmp_path / "a.ts").write_bytes(b"".join(parts))
    errors = []
    frames = read_frames(path, on_error=errors.append)
    assert [frame.width for frame in frames] == [128] * len(frames)
    assert len(frames) >= 48
    assert "over the limit" in errors[0].cause
    assert errors[0].lost == (pytest.approx((1, 2), abs=0.1),)


def test_an_absurd_pixel_shape_is_ignored(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = 200

    assert read_frames(write_video(tmp_path / "a.mp4", [BLACK], prepare=widen))[0].width == 128


@pytest.mark.slow
@pytest.mark.parametrize(("name", "size"), [("a.mp4", (8192, 4320)), ("a.jpg", (11_648, 8736))])
def test_8k_video_and_100_megapixel_photographs_are_read(tmp_path, name, size):
    small, quad = lettering(size=(size[0] // 8, size[1] // 8), font_size=48)
    picture, path = cv2.resize(small, size), tmp_path / name
    if name == "a.jpg":
        cv2.imwrite(str(path), picture)
    else:
        write_video(path, [picture] * 3, options={"preset": "ultrafast"})
    ((box,), *_) = (result.detections for result in st.Pipeline().open(path))
    assert box.text == "Harbour closed"
    assert box.quad == pytest.approx(8 * quad, abs=100)
