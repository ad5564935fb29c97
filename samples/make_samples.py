"""Draws the samples and their truth: python samples/make_samples.py

Needs Pillow, and the Liberation and Noto Sans CJK fonts. Nothing in them comes from elsewhere.
"""

import json
from pathlib import Path

import av
import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

HERE = Path(__file__).parent
WIDTH, HEIGHT, RATE, SECONDS = 1280, 720, 25, 8
REGULAR, BOLD, CJK = "LiberationSans-Regular.ttf", "LiberationSans-Bold.ttf", "NotoSansCJK-Regular.ttc"
SUBTITLES = [
    (0.0, 2.6, "The road over the pass reopened at dawn."),
    (2.6, 5.2, "Crews worked all night to clear the snow."),
    (5.6, 8.0, "山路已于清晨恢复通行"),
]
TICKER = [
    "Ferry timetable changes on Monday",
    "Lake level 40 cm above normal",
    "Markets close higher",
    "Light winds, dry until Friday",
]


def fractal(rng, width, height, coarsest, roughness=0.55):
    total, weight, cell = np.zeros((height, width), np.float32), 1.0, coarsest
    while cell >= 2:
        grid = rng.standard_normal((height // cell + 2, width // cell + 2), np.float32)
        total += weight * cv2.resize(grid, (width, height), interpolation=cv2.INTER_CUBIC)
        weight, cell = weight * roughness, cell // 2
    return total


def landscape(rng, width):
    """Clouds, four ranges of lit hills, a lake and a grassy shore."""
    rows = np.arange(HEIGHT, dtype=np.float32)[:, None]

    def blend(under, over, share):
        return under + (np.float32(over) - under) * np.clip(share, 0, 1)[..., None]

    picture = blend(np.full((HEIGHT, width, 3), (70, 120, 195), np.float32), (250, 215, 180), rows / 380)
    clouds = cv2.resize(fractal(rng, width // 3, HEIGHT, 128), (width, HEIGHT))
    picture = blend(picture, (255, 246, 240), clouds * 0.4)
    ranges = [(230, 48, (150, 160, 195)), (310, 36, (104, 124, 160)), (380, 24, (66, 96, 112)), (430, 14, (40, 72, 62))]
    for level, swing, colour in ranges:
        ridge = level + swing * fractal(rng, width, 8, 256, 0.5)[0]
        light = np.gradient(fractal(rng, width, HEIGHT, 128, 0.56), axis=1) * 110
        rock = blend(np.float32(colour) + light[..., None], (225, 215, 215), (rows - ridge) / 420)
        picture = blend(picture, rock, rows - ridge)
    shore = 470
    ripples = cv2.resize(fractal(rng, width // 12, HEIGHT - shore, 4), (width, HEIGHT - shore))
    ys, xs = np.indices(ripples.shape, np.float32)
    picture[shore:] = (
        cv2.remap(picture, xs + 3 * ripples, shore - ys + 4 * ripples, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)
        * 0.72
    )
    grass = np.float32((58, 84, 40)) + 9 * fractal(rng, width, HEIGHT, 32, 0.9)[..., None]
    picture = blend(picture, grass, rows - 585 - 16 * fractal(rng, width, 8, 256)[0])
    return Image.fromarray(picture.clip(0, 255).astype(np.uint8))


def write(picture, at, text, font, size, colour, anchor="ls", outline=0):
    """Draw a line and return its quad."""
    style = {"font": ImageFont.truetype(font, size), "anchor": anchor, "stroke_width": outline}
    pen = ImageDraw.Draw(picture)
    pen.text(at, text, colour, stroke_fill="black", **style)
    left, top, right, bottom = pen.textbbox(at, text, **style)
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], float)


def put_up_sign(picture, centre, degrees, lines, colour, size):
    """A board on a post, leaning. Returns the quads of its lines."""
    x, y = centre
    board = Image.new("RGBA", picture.size)
    pen, reach, half = ImageDraw.Draw(board), 4.2 * size, 0.7 * size * len(lines) + 10
    pen.rectangle((x - 6, y, x + 6, y + 190), (84, 78, 72))
    pen.rounded_rectangle((x - reach, y - half, x + reach, y + half), 10, colour, (240, 240, 235), 3)
    rows = [y + 1.3 * size * (n - (len(lines) - 1) / 2) for n in range(len(lines))]
    quads = [write(board, (x, row), text, BOLD, size, "white", "mm") for row, text in zip(rows, lines, strict=True)]
    board = board.rotate(degrees, Image.Resampling.BICUBIC, center=centre)
    picture.paste(board, mask=board)
    turn = cv2.getRotationMatrix2D(centre, degrees, 1)
    return [quad @ turn[:, :2].T + turn[:, 2] for quad in quads]


def news_frame(scene, sign, time):
    pan = round(25 * time)
    picture = scene.crop((pan, 0, pan + WIDTH, HEIGHT))
    pen, quads = ImageDraw.Draw(picture, "RGBA"), [quad - (pan, 0) for quad in sign]
    pen.rectangle((48, 36, 190, 80), (14, 30, 70))
    quads.append(write(picture, (119, 58), f"07:42:{10 + int(time)}", BOLD, 28, "white", "mm"))
    quads.append(write(picture, (1232, 72), "VALLEY NEWS", BOLD, 32, "white", "rs", outline=1))
    if time < 5:
        pen.rectangle((64, 476, 530, 574), (250, 250, 250, 235))
        pen.rectangle((52, 476, 64, 574), (200, 30, 40))
        quads.append(write(picture, (84, 520), "NORTH PASS REOPENS", BOLD, 36, (14, 30, 70)))
        quads.append(write(picture, (84, 557), "First traffic in three days", REGULAR, 27, (60, 66, 80)))
    for start, end, text in SUBTITLES:
        if start <= time < end:
            quads.append(
                write(picture, (WIDTH // 2, 640), text, REGULAR if text.isascii() else CJK, 38, "white", "ms", 2)
            )
    pen.rectangle((0, 672, WIDTH, HEIGHT), (14, 30, 70))
    left = 30 - round(75 * time)
    for headline in TICKER:
        quad = write(picture, (left, 705), headline, REGULAR, 27, "white")
        left = quad[1, 0] + 90
        quad[:, 0] = quad[:, 0].clip(0, WIDTH)
        if np.ptp(quad[:, 0]) > 20:
            quads.append(quad)
    return picture, quads


def row(source, frame, quads):
    return (
        json.dumps({"source": source, "frame": frame, "boxes": [{"quad": q.round(1).tolist()} for q in quads]}) + "\n"
    )


def main():
    rng, truth = np.random.default_rng(11), []
    scene = landscape(rng, WIDTH + 25 * SECONDS)
    sign = put_up_sign(scene, (1090, 430), 6, ["North Pass", "Summit 12 km"], (20, 96, 60), 32)
    with av.open(HERE / "news.mp4", "w") as video:
        pictures = video.add_stream("libx264", RATE, options={"crf": "24"}, width=WIDTH, height=HEIGHT)
        sound = video.add_stream("aac", 48_000, layout="mono", bit_rate=32_000)
        for index in range(RATE * SECONDS):
            picture, quads = news_frame(scene, sign, index / RATE)
            video.mux(pictures.encode(av.VideoFrame.from_image(picture)))
            if index % 10 == 0:
                truth.append(row("news.mp4", index, quads))
        wind = cv2.blur(rng.standard_normal((1, 48_000 * SECONDS), np.float32), (120, 1)) * 0.2
        samples = av.AudioFrame.from_ndarray(wind, "fltp", "mono")
        samples.sample_rate, samples.pts = 48_000, 0
        video.mux(sound.encode(samples) + sound.encode(None) + pictures.encode(None))

    photo = landscape(rng, 1080)
    quads = put_up_sign(photo, (300, 470), 14, ["Lakeside Trail", "45 minutes"], (110, 66, 30), 46)
    quads += put_up_sign(photo, (820, 480), -9, ["BOAT HIRE"], (24, 70, 150), 38)
    photo.save(HERE / "signs.jpg", quality=88)
    (HERE / "truth.jsonl").write_text("".join(truth) + row("signs.jpg", 0, quads), "utf-8")


if __name__ == "__main__":
    main()
