"""Random training scenes: views of labelled pictures, made-up text, and pictures without text."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from stream_text.imaging import quads
from stream_text.imaging.arrays import Pixels
from stream_text.training.corpus import Corpus
from stream_text.training.fonts import Sprite
from stream_text.training.synthetic import Scene, decoy, degrade, log_uniform, paint, text_angle, with_pattern, write_on

Advance = Callable[[int], None]
"""Told how many steps of a fit are done."""


class TextSizes(NamedTuple):
    """Ranges in pixels: of labelled lines' heights, and of made-up text's font size."""

    lines: tuple[float, float]
    fonts: tuple[float, float]


ANY_TEXT = TextSizes(lines=(8, 90), fonts=(9, 150))
CAPTION_SIZES = (11, 36)


def view(
    scene: Scene,
    centre: NDArray[np.floating],
    scale: float,
    angle: float,
    size: tuple[int, int],
    border: int,
    stretch: float = 1,
) -> Scene:
    """A window of `size` onto the scene, turned by `angle` degrees about `centre`."""
    moving = cv2.getRotationMatrix2D((0, 0), angle, scale) * [stretch, 1, 0]
    moving[:, 2] = np.array(size) / 2 - moving[:, :2] @ centre

    def seen(plane: Pixels) -> Pixels:
        sampling, remaining = moving.copy(), scale
        while remaining < 0.6 and min(plane.shape) > 8:  # halve first, or thin strokes alias away
            plane = np.asarray(cv2.resize(plane, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
            sampling[:, :2] *= 2
            remaining *= 2
        sampling[:, 2] += sampling[:, :2] @ (0.5, 0.5) - 0.5
        return np.asarray(cv2.warpAffine(plane, sampling, size, borderMode=border))

    lines, ignored = ([quads.transformed(quad, moving) for quad in group] for group in (scene.lines, scene.ignored))
    return Scene(seen(scene.grey), lines, ignored, None if scene.strokes is None else seen(scene.strokes))


class SceneMaker:
    def __init__(self, corpus: Corpus, sprites: list[Sprite]) -> None:
        self._corpus = corpus
        self._sprites = sprites
        self._glyphs = [s for s in sprites if not s.is_column and s.ink.shape[1] < 1.4 * len(s.ink)] or sprites

    def labelled(self, rng: np.random.Generator, size: tuple[int, int], heights: tuple[float, float]) -> Scene:
        scene = self._pick_labelled(rng)
        natural = min(640 / max(scene.grey.shape), 2.5)
        if scene.lines and rng.random() < 0.75:
            line = scene.lines[rng.integers(len(scene.lines))]
            thickness = max(float(min(quads.heights(line), quads.widths(line))), 1)
            scale = (
                natural * log_uniform(rng, 0.6, 1.5) if rng.random() < 0.4 else log_uniform(rng, *heights) / thickness
            )
            scale = float(np.clip(scale, max(7 / thickness, 0.3 * natural), max(3, 7 / thickness)))
            centre = rng.dirichlet(np.ones(4)) @ line + rng.uniform(-0.35, 0.35, 2) * size / scale
        else:
            scale, centre = natural * log_uniform(rng, 0.6, 1.6), rng.uniform(0.1, 0.9, 2) * scene.grey.shape[::-1]
        border = int(rng.choice([cv2.BORDER_CONSTANT, cv2.BORDER_REPLICATE]))
        return view(scene, centre, scale, text_angle(rng), size, border, log_uniform(rng, 0.8, 1.25))

    def whole(self, rng: np.random.Generator, size: tuple[int, int], with_strokes: bool = False) -> Scene:
        """Most of a labelled picture, about as it was taken. Any scene will do if there is none."""
        sets = [[s for s in scenes if s.strokes is not None or not with_strokes] for scenes in self._corpus.labelled]
        if not (sets := [scenes for scenes in sets if scenes]):
            return self.any(rng, size)
        scenes = sets[rng.integers(len(sets))]
        scene = scenes[int(rng.integers(len(scenes)))]
        scale = min(max(size) / max(scene.grey.shape) * log_uniform(rng, 0.7, 1.6), 2.5)
        centre = rng.uniform(0.4, 0.6, 2) * scene.grey.shape[::-1]
        return view(scene, centre, scale, rng.normal(0, 2), size, cv2.BORDER_REPLICATE, log_uniform(rng, 0.8, 1.25))

    def empty(self, rng: np.random.Generator, size: tuple[int, int], decoys: float, patterns: float) -> Scene:
        grey = self._pick_empty(rng)
        scale = 640 / max(grey.shape) * log_uniform(rng, 0.4, 1.8)
        centre = (rng.uniform(0.2, 0.8, 2) * grey.shape[::-1]).astype(np.float32)
        angle = text_angle(rng) + rng.choice([0, 0, 90, 180])
        scene = view(Scene(grey), centre, scale, angle, size, cv2.BORDER_REFLECT)
        if rng.random() < 0.1:  # flat tones and drawn outlines, as in a cartoon
            smooth, step = cv2.medianBlur(scene.grey, 5), int(rng.integers(24, 64))
            scene.grey = np.where(cv2.Canny(smooth, 60, 150), 20, smooth // step * step).astype(np.uint8)
        if patterns and rng.random() < patterns:
            scene.grey = with_pattern(scene.grey, rng)
        while rng.random() < decoys:
            paint(scene, [decoy(rng)], log_uniform(rng, 8, 70), rng, is_text=False)
        return scene

    def any(
        self, rng: np.random.Generator, size: tuple[int, int], patterns: float = 0.0, text: TextSizes = ANY_TEXT
    ) -> Scene:
        """`patterns` is the share of text-free scenes that get a repeating pattern."""
        kind = rng.random()
        if kind < 0.42 and self._corpus.labelled:
            scene = self.labelled(rng, size, text.lines)
        elif kind < 0.84:
            scene = self.empty(rng, size, decoys=0.15, patterns=patterns / 3)
            for _ in range(rng.choice([0, 0, 1, 2])):
                glyph = self._glyphs[rng.integers(len(self._glyphs))]
                paint(scene, [glyph], log_uniform(rng, *CAPTION_SIZES) * 1.1, rng, angle=0.0)
            write_on(scene, self._sprites, rng, text.fonts)
        else:
            scene = self.empty(rng, size, decoys=0.3, patterns=patterns)
        scene.grey = degrade(scene.grey, rng)
        return scene

    def frame(self, rng: np.random.Generator, size: tuple[int, int]) -> Scene:
        """A whole frame at a natural scale: a labelled picture, or a picture with or without captions."""
        kind = rng.random()
        if kind < 0.25 and self._corpus.labelled:
            return self._pick_labelled(rng)
        grey = self._pick_empty(rng)
        scale = max(np.array(size) / grey.shape[::-1]) * log_uniform(rng, 1, 1.5)
        scene = view(Scene(grey), np.array(grey.shape[::-1], np.float32) / 2, scale, 0, size, cv2.BORDER_REFLECT)
        if rng.random() < 0.15:
            scene.grey = with_pattern(scene.grey, rng)
        elif rng.random() < 0.1:  # out of focus, or part of a fade
            scene.grey = (cv2.blur(scene.grey, (15, 15)) * rng.random()).astype(np.uint8)
        if kind < 0.45:
            write_on(scene, self._sprites, rng, CAPTION_SIZES)
        elif kind < 0.65:
            paint(scene, [self._sprites[rng.integers(len(self._sprites))]], log_uniform(rng, *CAPTION_SIZES), rng)
        return scene

    def _pick_labelled(self, rng: np.random.Generator) -> Scene:
        scenes = self._corpus.labelled[rng.integers(len(self._corpus.labelled))]
        return scenes[int(rng.integers(len(scenes)))]

    def _pick_empty(self, rng: np.random.Generator) -> Pixels:
        photographs, footage = self._corpus.photographs, self._corpus.footage
        pictures = footage if not photographs or (footage and rng.random() < 0.2) else photographs
        return np.ascontiguousarray(pictures[rng.integers(len(pictures))][:, :: rng.choice([1, -1])])
