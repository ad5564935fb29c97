"""Made-up clips: lines of text over moving scenery, with known frames."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache

import av
import cv2
import numpy as np

SIZE = 640, 360
WHITE = 255, 255, 255
# OpenCV's font has no Chinese. Each stroke is x1, y1, x2, y2 on a grid of ten.
STROKES = {
    "一": "0595",
    "中": "1292 1696 1217 9297 5059",
    "山": "5058 1318 9399 1898",
    "上": "4049 4484 0999",
    "王": "1191 2585 0999 5159",
    "田": "1191 1595 1999 1119 5159 9199",
    "日": "2080 2484 2989 2029 8089",
    "正": "0191 5159 5585 2429 0999",
}


@cache
def sprite(text, size, outline):
    """The coverage of the fill and of the outline, and the row of the baseline."""
    scale = 3
    canvas = np.zeros((3 * scale * size, scale * size * (len(text) + 2)), np.uint8)
    if text[0] in STROKES:
        for n, char in enumerate(text):
            for x1, y1, x2, y2 in ([int(digit) / 10 for digit in stroke] for stroke in STROKES[char].split()):
                ends = np.int32(scale * size * (np.array([[x1, y1], [x2, y2]]) * 0.95 + (1 + n, 1.2)))
                cv2.rectangle(canvas, ends[0] - size // 8, ends[1] + size // 8, 255, -1)
    else:
        cv2.putText(canvas, text, (scale * size, 2 * scale * size), 255, cv2.FontFace("sans"), scale * size, 400)
    edge = cv2.dilate(canvas, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * scale * outline + 1,) * 2))
    layers = cv2.resize(np.dstack([canvas, edge]), None, fx=1 / scale, fy=1 / scale, interpolation=cv2.INTER_AREA)
    left, top, width, height = cv2.boundingRect(layers[..., 1])
    return layers[top : top + height, left : left + width] / np.float32(255), 2 * size - top


@dataclass
class Text:
    """On frames `start` up to `end`. `x` is its left edge, or None to centre it; `y` is its baseline."""

    text: str
    start: int = 0
    end: int = 10**6
    x: float | None = None
    y: float | None = None
    size: int = 24
    colour: tuple = WHITE
    outline: int = 2
    plate: tuple | None = None
    velocity: tuple = (0, 0)
    fade: int = 0

    def paint(self, picture, frame):
        edge = min(frame - self.start, self.end - 1 - frame) + 0.5
        opacity = np.clip(0.5 + edge / self.fade, 0, 1) if self.fade else float(edge > 0)
        if not opacity:
            return
        layers, baseline = sprite(self.text, self.size, self.outline)
        (height, width), age = picture.shape[:2], frame - self.start
        x = ((width - layers.shape[1]) // 2 if self.x is None else self.x) + self.velocity[0] * age
        y = (int(0.92 * height) if self.y is None else self.y) - baseline + self.velocity[1] * age
        top, bottom = max(int(y) - 8, 0), min(int(y) + len(layers) + 8, height)
        if bottom <= top:
            return
        if self.plate:
            picture[top:bottom, max(int(x) - 12, 0) : max(int(x) + layers.shape[1] + 12, 0)] = self.plate
        placed = opacity * cv2.warpAffine(layers, np.float32([[1, 0, x], [0, 1, y - top]]), (width, bottom - top))
        fill, rim = placed[..., :1], placed[..., 1:] * bool(self.outline)
        picture[top:bottom] = picture[top:bottom] * (1 - np.maximum(rim, fill)) + fill * np.float32(self.colour)


@cache
def scenery(seed, size=SIZE):
    """Wider than the frame, so that a camera can pan over it."""
    rng, shape = np.random.default_rng(seed), (2 * size[0], size[1])
    layers = [cv2.resize(rng.standard_normal((n, 3 * n, 3)), shape, interpolation=cv2.INTER_CUBIC) for n in (3, 9, 40)]
    return (rng.uniform(70, 150) + 45 * layers[0] + 25 * layers[1] + 9 * layers[2]).clip(0, 255).astype(np.uint8)


def panning(frame, seed=0, size=SIZE, speed=2):
    left = frame * speed % size[0]
    return scenery(seed, size)[:, left : left + size[0]].copy()


def pictures(texts, count, ground=panning, after=None):
    for frame in range(count):
        picture = ground(frame)
        for text in texts:
            text.paint(picture, frame)
        yield after(picture, frame) if after else picture


def write_clip(path, texts, count, ground=panning, after=None, rate=Fraction(25), times=None):
    """`times` are in seconds."""
    with av.open(f"file:{path}", "w") as container:
        stream = container.add_stream("libx264", rate, options={"preset": "ultrafast", "crf": "23"})
        stream.codec_context.time_base = tick = 1 / rate
        for frame, picture in enumerate(pictures(texts, count, ground, after)):
            if not frame:
                stream.codec_context.height, stream.codec_context.width = picture.shape[:2]
            encoded = av.VideoFrame.from_ndarray(picture, format="rgb24")
            encoded.pts, encoded.time_base = round(times[frame] / tick) if times else frame, tick
            container.mux(stream.encode(encoded))
        container.mux(stream.encode(None))
    return path


def in_frames(cues, rate=25):
    return [(cue.text, round(cue.start * rate), round(cue.end * rate)) for cue in cues]
