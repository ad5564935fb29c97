"""Inputs of many sizes and kinds, made from one video and one photograph. Needs ffmpeg."""

import json
import random
import re
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from footage import Text, panning, sprite, write_clip

from stream_text.imaging import quads

WORDS = re.findall(
    r"(?<= )[A-Za-z]{2,8}[.,]?(?= )", (Path(__file__).parent.parent / "docs/tracking.md").read_text("utf-8")
)
H264 = "-c:v libx264 -preset veryfast -crf 23"
CODECS = {"HEVC": "-c:v libx265 -preset ultrafast -x265-params log-level=none", "MPEG-2": "-c:v mpeg2video -q:v 4"}


def ffmpeg(source, options, target, before=""):
    if not target.exists():
        command = ["ffmpeg", "-v", "error", *before.split(), "-i", source, "-an", *options.split(), target]
        subprocess.run(command, check=True)
    return target


def words(count, dice):
    return " ".join(dice.choices(WORDS, k=count))


def page(size, font_size, lines, columns=1):
    picture, dice = np.full((size[1], size[0]), 250, np.uint8), random.Random(0)
    for n in range(lines):
        row, column = divmod(n, columns)
        text = words(max(size[0] // columns // (3 * font_size), 1), dice)
        place = 10 + column * size[0] // columns, round(1.5 * font_size * (row + 1))
        cv2.putText(picture, text, place, 20, cv2.FontFace("sans"), font_size, 400)
    return picture


def crowd(path, count):
    """Ten seconds of 720p with so many lines on screen, each of which changes once."""
    dice, size = random.Random(1), (1280, 720)
    places = [(30 + 310 * (n % 4), 50 + 64 * (n // 4), 60 + 3 * n) for n in range(count)]
    texts = [Text(words(2, dice), *span, x, y) for x, y, at in places for span in ((0, at), (at + 8, 250))]
    return path if path.exists() else write_clip(path, texts, 250, lambda frame: panning(frame, size=size))


def videos(video, folder):
    """Ten seconds each."""
    made = {
        f"{name}, H.264": ffmpeg(video, f"-t 10 -vf scale=-2:{rows} {H264}", folder / f"{rows}.mp4")
        for name, rows in (("360p", 360), ("720p", 720), ("1080p", 1080), ("4K", 2160))
    }
    for name, codec in CODECS.items():
        made[f"1080p, {name}"] = ffmpeg(made["1080p, H.264"], codec, folder / f"{name}.mkv")
    made["720p, standing still"] = ffmpeg(
        made["720p, H.264"], f"-vf loop=-1:1:100 -ss 4 -t 10 {H264}", folder / "still.mp4"
    )
    shake = "-vf crop=iw-160:ih-80:80+80*sin(n/2):40+40*sin(n/3),scale=1280:720"
    made["720p, shaken"] = ffmpeg(made["720p, H.264"], f"{shake} {H264}", folder / "shaken.mp4")
    made["720p, noise"] = ffmpeg(
        made["720p, H.264"], f"-vf noise=alls=100:allf=t+u {H264} -crf 42", folder / "noise.mp4"
    )
    made["720p, no text"], made["720p, 4 lines"], made["720p, 40 lines"] = (
        crowd(folder / f"crowd-{count}.mp4", count) for count in (0, 4, 40)
    )
    return made


def images(photograph, folder):
    large, rng = (4000, 3000), np.random.default_rng(0)
    pictures = {
        "A photograph": cv2.imread(str(photograph)),
        "The same, 12 megapixels": cv2.resize(cv2.imread(str(photograph)), large, interpolation=cv2.INTER_CUBIC),
        "Noise, 12 megapixels": rng.integers(0, 256, large[::-1], np.uint8),
        "A checkerboard, 12 megapixels": (np.indices(large[::-1]) // 12).sum(0).astype(np.uint8) % 2 * 255,
        "A page of 60 lines": page((1700, 2200), 22, 60),
        "A page of 600 cells": page((1700, 2200), 22, 600, columns=10),
        "Tiny print, 12 megapixels": page(large, 11, 1800, columns=10),
    }
    paths = {name: folder / f"picture-{number}.jpg" for number, name in enumerate(pictures)}
    for name, picture in pictures.items():
        cv2.imwrite(str(paths[name]), picture)
    return paths


def small_print(photographs, folder):
    """Four seconds of 1080p, with a cut each second and three lines a shot in a font of 12 pixels; and their truth."""
    clip, truth, dice = folder / "small.mp4", folder / "small.truth.jsonl", random.Random(2)
    grounds = [cv2.resize(cv2.imread(str(path), cv2.IMREAD_COLOR_RGB), (1920, 1080)) for path in photographs[:4]]
    styles = {"outline": 0, "plate": (20, 20, 60)}, {"outline": 1}, {"outline": 1, "colour": (255, 230, 90)}
    texts = [
        Text(words(3, dice), start, start + 25, dice.randrange(1600), dice.randrange(40, 340) + 350 * row, 12, **style)
        for start in range(0, 100, 25)
        for row, style in enumerate(styles)
    ]

    def box(text):
        layers, baseline = sprite(text.text, text.size, text.outline)
        left, top = text.x, text.y - baseline
        return {"quad": quads.from_boxes([left, top, left + layers.shape[1], top + len(layers)])[0].tolist()}

    rows = (
        {"source": clip.name, "frame": n, "boxes": [box(t) for t in texts if t.start <= n < t.end]} for n in range(100)
    )
    truth.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return write_clip(clip, texts, 100, lambda frame: grounds[frame // 25].copy()), truth
