"""Made-up pictures and media files, and ways to look at results."""

import json
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

import stream_text as st

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "samples"
COMMAND = [sys.executable, "-m", "stream_text"]


def run(*arguments, **options):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, check=False, **options)


def parse_rows(text):
    return [json.loads(line) for line in text.splitlines()]


def lettering(text="Harbour closed", size=(320, 180), font_size=32, ink=255, paper=40, degrees=0, outline=0):
    """An RGB picture with one centred line, and that line's quad."""
    centre = size[0] / 2, size[1] / 2
    picture = Image.new("L", size, paper)
    style = {"font": ImageFont.load_default(font_size), "anchor": "mm", "stroke_width": outline}
    pen = ImageDraw.Draw(picture)
    pen.text(centre, text, ink, stroke_fill=255 - ink, **style)
    left, top, right, bottom = pen.textbbox(centre, text, **style)
    turn = cv2.getRotationMatrix2D(centre, degrees, 1)
    quad = np.array([[left, top], [right, top], [right, bottom], [left, bottom]]) @ turn[:, :2].T + turn[:, 2]
    return np.array(picture.rotate(degrees, Image.Resampling.BICUBIC, fillcolor=paper).convert("RGB")), quad


def iou(first, second):
    first, second = np.float32(first), np.float32(second)
    shared = cv2.intersectConvexConvex(first, second)[0]
    return shared / (cv2.contourArea(first) + cv2.contourArea(second) - shared)


def matches(truth, found):
    return sum(any(iou(quad, other) >= 0.5 for other in found) for quad in truth)


def write_video(
    path,
    pictures=None,
    count=10,
    codec="libx264",
    pix_fmt="yuv420p",
    stamps=None,
    sound=None,
    prepare=None,
    options=None,
    **open_options,
):
    """25 frames a second; `stamps` are in frames, and `prepare` may change the stream before it is written."""
    pictures = [lettering()[0]] * count if pictures is None else pictures
    with av.open(f"file:{path}", "w", **open_options) as container:
        stream = container.add_stream(codec, 25, options=options, pix_fmt=pix_fmt)
        stream.codec_context.height, stream.codec_context.width = pictures[0].shape[:2]
        audio = sound and container.add_stream(sound, 48_000, layout="mono")
        if prepare:
            prepare(stream)
        stamps = range(len(pictures)) if stamps is None else stamps
        for stamp, picture in zip(stamps, pictures, strict=True):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), format="rgb24")
            frame.pts, frame.time_base = stamp, Fraction(1, 25)
            container.mux(stream.encode(frame))
        if audio:
            container.mux(encode_tone(audio, len(pictures) / 25, stamps[0] / 25))
        container.mux(stream.encode(None))
    return path


def encode_tone(stream, seconds, start=0.0):
    wave = np.sin(np.arange(int(48_000 * seconds), dtype=np.float32) / 20)[None] / 2
    frame = av.AudioFrame.from_ndarray(wave, "fltp", "mono")
    frame.sample_rate, frame.pts, frame.time_base = 48_000, round(start * 48_000), Fraction(1, 48_000)
    return stream.encode(frame) + stream.encode(None)


def noisy_pictures(count, seed=0):
    """Pictures that compress badly, so that a file's bytes are spread evenly over its frames."""
    return list(np.random.default_rng(seed).integers(0, 255, (count, 96, 128, 3), np.uint8))


def read_frames(*inputs, **options):
    """Decode through the public API, with a gate that makes the search next to free."""
    return [result.frame for result in st.Pipeline(gate="thesis", read=False).open(*inputs, **options)]


def smooth_noise(rng, shape, levels=256):
    noise = cv2.GaussianBlur(rng.random(shape, np.float32), (0, 0), rng.uniform(0.3, 1.5))
    return cv2.normalize(noise, None, 0, levels - 1, cv2.NORM_MINMAX).round().astype(np.uint8)


def multiplex(path):
    """Two single-program streams with distinct packet ids, under one program table."""
    parts = []
    for number, width in (1, 320), (7, 160):
        ids = {
            "mpegts_service_id": str(number),
            "mpegts_pmt_start_pid": str(4096 + number),
            "mpegts_start_pid": str(256 * number),
        }
        data = write_video(
            path,
            [lettering("Harbour", (width, 180))[0]] * 10,
            stamps=range(1000 * number, 1000 * number + 10),
            options={"bf": "0"},
            container_options=ids,
        ).read_bytes()
        parts += [
            data[at : at + 188]
            for at in range(0, len(data), 188)
            if int.from_bytes(data[at + 1 : at + 3]) & 0x1FFF > 17
        ]
    table, checksum = bytes.fromhex("00b011 0001 c10000 0001f001 0007f007"), 0xFFFFFFFF
    for bit in np.unpackbits(np.frombuffer(table, np.uint8)).tolist():
        checksum = (checksum << 1 & 0xFFFFFFFF) ^ (0x04C11DB7 if checksum >> 31 != bit else 0)
    path.write_bytes((bytes.fromhex("4740001000") + table + checksum.to_bytes(4)).ljust(188, b"\xff") + b"".join(parts))
    return path
