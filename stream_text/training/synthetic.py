"""Painting made-up text, and shapes that only look like text, onto photographs."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from stream_text.imaging import quads
from stream_text.imaging.arrays import Flags, Floats, Pixels
from stream_text.training.fonts import SPRITE_SIZE, Sprite

PADDING = 28


@dataclass
class Scene:
    """A grey picture with what is known of its text."""

    grey: Pixels
    lines: list[Floats] = field(default_factory=list)
    ignored: list[Floats] = field(default_factory=list)
    strokes: Pixels | None = None
    """Coverage by the glyphs' fill, where it is known."""

    def inked(self) -> Flags:
        return np.zeros(self.grey.shape, bool) if self.strokes is None else self.strokes > 110

    def unknown(self) -> Flags:
        """Where there may be glyphs that `strokes` does not show."""
        unknown = np.zeros_like(self.grey)
        for quad in self.ignored + (self.lines if self.strokes is None else []):
            cv2.fillConvexPoly(unknown, quads.grown(quad, 2, 2).astype(np.int32), 1)
        return unknown > 0


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def text_angle(rng: np.random.Generator) -> float:
    """Degrees: mostly level, often tilted, sometimes anything."""
    return float(rng.choice([0, rng.normal(0, 7), rng.uniform(-95, 95)], p=[0.6, 0.28, 0.12]))


def decoy(rng: np.random.Generator) -> Sprite:
    """Fences, windows, dots, scribbles or blobs: painted as text is, so that paint alone says nothing."""
    height, width = int(rng.integers(24, 130)), int(rng.integers(50, 420))
    ink = np.zeros((height, width), np.uint8)
    kind, pen = rng.integers(5), int(rng.integers(1, 7))
    if kind < 2:
        pitch, fill, lean = rng.uniform(10, 50), rng.uniform(0.15, 0.8), rng.choice([0, 0, rng.uniform(-20, 20)])
        rows, pen = int(rng.integers(1, 4)), int(rng.choice([-1, -1, pen]))
        for top in np.arange(rows) * height / rows:
            for left in np.arange(0, width, pitch):
                right, bottom = left + pitch * fill * rng.uniform(0.9, 1.1), top + 0.8 * height / rows
                if kind == 0:
                    corners = np.array(
                        [[left, top], [right, top], [right + lean, bottom], [left + lean, bottom]], np.int32
                    )
                    cv2.drawContours(ink, [corners], 0, 255, pen, cv2.LINE_AA)
                else:
                    cv2.circle(ink, (int(left), int(top + bottom) // 2), int(pitch * fill / 2), 255, -1, cv2.LINE_AA)
    elif kind == 2:
        for _ in range(rng.integers(1, 7)):
            centre = int(rng.integers(width)), int(rng.integers(height))
            radii = int(rng.integers(6, 160)), int(rng.integers(4, 60))
            cv2.ellipse(ink, centre, radii, rng.uniform(0, 180), 0, rng.uniform(60, 300), 255, pen, cv2.LINE_AA)
    elif kind == 3:
        points = (rng.random((rng.integers(3, 9), 2)) * (width, height)).astype(np.int32)
        cv2.drawContours(ink, [points], 0, 255, int(rng.choice([-1, pen])), cv2.LINE_AA)
    else:
        cell = rng.uniform(6, 24)
        noise = rng.random((int(height / cell) + 2, int(width / cell) + 2), np.float32)
        ink[cv2.resize(noise, (width, height), interpolation=cv2.INTER_CUBIC) > rng.uniform(0.55, 0.8)] = 255
    return Sprite(ink)


def with_pattern(grey: Pixels, rng: np.random.Generator) -> Pixels:
    """Part of the picture covered with rows of a repeated motif, as in cloth, masonry, tiles and railings."""
    height, width = grey.shape

    def noise(columns: int, rows: int, size: tuple[int, int]) -> Floats:
        return np.asarray(
            cv2.resize(rng.standard_normal((rows, columns), np.float32), size, interpolation=cv2.INTER_CUBIC),
            np.float32,
        )

    rows, pitch = [], log_uniform(rng, 5, 30)
    for _ in range(rng.integers(1, 5)):
        tall = max(3, int(pitch * rng.uniform(0.5, 1.5)))
        motif = noise(
            int(rng.integers(2, 4)), int(rng.integers(1, 5)), (max(2, int(tall * log_uniform(rng, 0.2, 1))), tall)
        )
        motif = np.hstack([motif, motif[:, ::-1]]) if rng.random() < 0.5 else motif
        rows.append(np.tile(motif, width // motif.shape[1] + 1)[:, :width])
        rows.append(np.full((int(tall * rng.uniform(0, 1.2)), width), rng.choice([-1, 1]), np.float32))
    ys, xs = np.indices(grey.shape, np.float32)
    turn = np.radians(text_angle(rng))
    along, across = (
        xs * float(np.cos(t)) + ys * float(np.sin(t)) + noise(4, 4, (width, height)) * rng.uniform(0, 4)
        for t in (turn, turn + np.pi / 2)
    )
    pattern = cv2.remap(np.vstack(rows), along, across, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
    wear = noise(int(2 * width / pitch), int(2 * height / pitch), (width, height)) * rng.uniform(0.05, 0.6)
    shaded = cv2.blur(grey, (15, 15)) + np.tanh((pattern + wear) * rng.uniform(0.6, 3)) * rng.uniform(15, 90)
    if rng.random() < 0.35:
        covered = (abs(across - across[height // 2, width // 2]) < pitch * rng.uniform(0.4, 1.2)) & (
            noise(3, 3, (width, height)) > -0.5
        )
    else:
        covered = noise(3, 3, (width, height)) > -0.1
    return np.where(covered, shaded.clip(0, 255), grey).astype(np.uint8)


def stack(sprites: Sequence[Sprite], rng: np.random.Generator) -> tuple[Pixels, Floats]:
    """Sprites set as a paragraph: its ink, and the box of each line."""
    inks = [sprite.ink for sprite in sprites]
    if len(inks) > 1 and rng.random() < 0.35:
        scales = rng.uniform(0.55, 1.2, len(inks))
        inks = [
            np.asarray(cv2.resize(ink, None, fx=s, fy=s, interpolation=cv2.INTER_AREA))
            for ink, s in zip(inks, scales, strict=True)
        ]
    gap, align = int(rng.uniform(0.04, 0.55) * SPRITE_SIZE), rng.choice([0, 0.5])
    widest = max(ink.shape[1] for ink in inks)
    block = np.zeros((sum(ink.shape[0] + gap for ink in inks) - gap + 2 * PADDING, widest + 2 * PADDING), np.uint8)
    boxes, top = [], PADDING
    for ink in inks:
        height, width = ink.shape
        left = PADDING + int((widest - width) * align)
        block[top : top + height, left : left + width] = ink
        boxes.append([left, top, left + width, top + height])
        top += height + gap
    return block, np.array(boxes, np.float32)


def dress(ink: Pixels, rng: np.random.Generator) -> tuple[Pixels, int]:
    """Layers of fill, edge (outline, shadow or glow) and plate, and how far the edge widens the text."""
    edge, plate, reach = np.zeros_like(ink), np.zeros_like(ink), 0
    style = rng.random()
    if style < 0.25:
        reach = int(rng.integers(1, 5))
        edge[:] = cv2.dilate(ink, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach + 1, 2 * reach + 1)))
    elif style < 0.38:
        blur = int(rng.choice([1, 3, 9]))
        edge[:] = cv2.blur(np.roll(ink, rng.integers(1, 5, 2), (0, 1)), (blur, blur))
    if rng.random() < (0.2 if style < 0.38 else 0.6):
        top, side = rng.integers(1, PADDING - 3, 2)
        plate[top:-top, side:-side] = 255
    return np.dstack([ink, edge, plate]), reach


def paint(
    scene: Scene,
    sprites: Sequence[Sprite],
    size: float,
    rng: np.random.Generator,
    is_text: bool = True,
    angle: float | None = None,
) -> None:
    """Add a paragraph at a font size of `size` pixels, unless it would cover text that is there."""
    ink, boxes = stack(sprites, rng)
    layers, reach = dress(ink, rng)
    scale = np.array([log_uniform(rng, 0.65, 1.3) if rng.random() < 0.4 else 1, 1]) * size / SPRITE_SIZE
    width, height = np.maximum(np.round(np.array(ink.shape[::-1]) * scale), 2).astype(int)
    layers = np.asarray(
        cv2.resize(layers, (width, height), interpolation=cv2.INTER_AREA if size < SPRITE_SIZE else cv2.INTER_LINEAR)
    )
    scale = np.array([width, height]) / ink.shape[::-1]

    angle = text_angle(rng) if angle is None else angle
    placing = cv2.getRotationMatrix2D((width / 2, height / 2), angle, 1)
    if angle:
        placing[:, :2] = placing[:, :2] @ [[1, rng.normal(0, 0.12)], [0, 1]]
    frame = scene.grey.shape[::-1]
    placing[:, 2] = rng.uniform(0.1, 0.9, 2) * frame - placing[:, :2] @ (width / 2, height / 2)
    lines = quads.transformed(quads.from_boxes(boxes + np.array([-1, -1, 1, 1]) * reach) * scale, placing)
    extent = quads.transformed(quads.from_boxes([0, 0, width, height]), placing)[0]
    if any(quads.shared_area(extent, line) for line in scene.lines + scene.ignored):
        return

    placing[:, 2] += placing[:, :2] @ (0.5, 0.5) - 0.5  # OpenCV counts from pixel centres
    fill, edge, plate = map(np.asarray, cv2.split(cv2.warpAffine(layers, placing, frame)))
    if not fill.any():
        return
    picture = scene.grey.astype(np.float32)
    picture += plate * np.float32(rng.choice([1, rng.uniform(0.45, 1)]) / 255) * (rng.uniform(0, 255) - picture)
    behind, spread = (float(value[0, 0]) for value in cv2.meanStdDev(picture, mask=fill))
    if edge.any():
        shade = float(rng.uniform(170, 255) if rng.random() < 0.75 else rng.uniform(0, 80))
        picture += (
            edge * np.float32(1 / 255) * ((rng.uniform(0, 60) if shade > 128 else rng.uniform(190, 255)) - picture)
        )
    else:
        contrast = rng.uniform(22, 210) + 1.3 * spread
        lighter = rng.uniform(60, 195) > behind
        shade = float(np.clip(behind + contrast if lighter else behind - contrast, 0, 255))
    ramp = np.linspace(-1, 1, frame[1], dtype=np.float32)[:, None] * float(rng.choice([0, rng.normal(0, 25)]))
    opacity = 1 if rng.random() < 0.88 else rng.uniform(0.45, 0.9)
    picture += fill * np.float32(opacity / 255) * (shade + ramp - picture)
    scene.grey = picture.clip(0, 255).astype(np.uint8)
    if is_text:
        scene.lines += [quads.enclosing(line, float(quads.angles(line))) for line in lines]
        scene.strokes = np.maximum(0 if scene.strokes is None else scene.strokes, fill, dtype=np.uint8)


def write_on(scene: Scene, sprites: Sequence[Sprite], rng: np.random.Generator, sizes: tuple[float, float]) -> None:
    """Add a few paragraphs with font sizes in the given range."""
    for _ in range(rng.integers(1, 5)):
        chosen = [sprites[i] for i in rng.integers(len(sprites), size=rng.choice([1, 1, 1, 2, 2, 3, 5]))]
        chosen = chosen[:1] if chosen[0].is_column else [sprite for sprite in chosen if not sprite.is_column]
        size = min(log_uniform(rng, *sizes), log_uniform(rng, sizes[0] * 1.5, sizes[1] * 3))
        paint(scene, chosen, size, rng)


def degrade(grey: Pixels, rng: np.random.Generator, inverted: float = 0.25) -> Pixels:
    """What lenses, sensors, grading and codecs do to a picture."""
    picture: cv2.typing.MatLike = grey
    if rng.random() < 0.25:
        picture = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.3, 1.3), sigmaY=rng.uniform(0.3, 1.0))
    elif rng.random() < 0.15:
        picture = cv2.addWeighted(picture, 1.8, cv2.blur(picture, (3, 3)), -0.8, 0)
    gain = rng.uniform(0.3, 1.3) if rng.random() < 0.5 else 1
    curve = (np.linspace(0, 1, 256) ** log_uniform(rng, 0.65, 1.5) * gain + rng.random() * (1 - gain)).clip(0, 1) * 255
    picture = cv2.LUT(picture, (255 - curve if rng.random() < inverted else curve).astype(np.uint8))
    if rng.random() < 0.3:
        picture = (
            (picture + rng.standard_normal(picture.shape, np.float32) * rng.uniform(1, 6)).clip(0, 255).astype(np.uint8)
        )
    if rng.random() < 0.4:
        jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(25, 90))])[1]
        return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE), np.uint8)
    return np.asarray(picture, np.uint8)
