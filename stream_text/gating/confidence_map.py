"""The learned map of where text may be, how tall and at what angle."""

import math
from collections.abc import Iterator
from itertools import repeat
from pathlib import Path

import cv2
import numpy as np

from stream_text import models
from stream_text.gating.cores import Proposal, lines_in
from stream_text.grouping.words import join_words
from stream_text.imaging import quads
from stream_text.imaging.arrays import Pixels
from stream_text.imaging.scaling import fitted, placement, resized, sample
from stream_text.imaging.stages import show
from stream_text.learning.logistic import logistic
from stream_text.learning.network import Network
from stream_text.tuning import Positive, Share, Tuning
from stream_text.types import Detection, Detections, Frame

ROUTE = "map"
STRIDE = 32
MOST_PIXELS = 3e6  # bounds the network's memory
FAR_SHRINK = 4
MAIN_SHRINK, MOST_GROWTH = 2.5, 1.44
SQUEEZE = 0.03
LARGEST_GLYPH = 0.08  # of a caption, over the frame's longer side
# Line heights in the pixels of the main look: what is left to the near and to the far look.
SMALL_LINE, LARGE_LINE = 11, 72
# A second look scales a line to this height, and takes in so many line heights around it.
BEST_HEIGHT = 20
LOOK_ALONG, LOOK_ACROSS = 2.0, 1.0
LONGEST_LOOK = 2048
# The bottom middle of a frame, in pixels of a frame whose shorter side is scaled to this.
SEAT_SCALE, SEAT_SIZE = 600, (96, 128)


class MapSettings(Tuning, frozen=True):
    pixels: Positive = 640 * 360
    """A frame is scaled to this area for the main look; a large video frame, to somewhat more."""
    most_zoom: Positive = 2.5
    """How far a small picture may be enlarged to reach it."""
    video_shrink: Positive = 3.0
    """A frame that the main look shrinks by much more than this also gets a near look, for small text."""
    still_shrink: Positive = 1.3
    """The same for a still image, which is worth more time."""
    hint_score: Share = 0.4
    """What earns a line a second look."""
    sure_score: Share = 0.9
    """What needs none."""
    least_score: Share = 0.88
    """What a doubtful line must reach. The second look counts three times the first."""
    vetted_score: Share = 0.8
    """The same, if the reader will vet it."""
    glyph_score: Share = 0.55
    """The same for a lone glyph that the tracker will vet too. No picture alone tells "I" from a post."""


def snug(side: float) -> float:
    """A side a little over a whole number of strides is squeezed, which costs less than padding it."""
    return side - side % STRIDE if side % STRIDE < SQUEEZE * side else side


def rejoined(lines: Detections, least_score: float) -> Detections:
    """The core of a level line can break at a wide comma, or at a glyph as thin as "一"."""
    may_join = (quads.angles(lines.quads) == 0) & (lines.scores >= least_score)
    parts = lines[may_join]
    if len(parts) < 2 or len(whole := join_words(parts.quads, least_height=0.75)) == len(parts):
        return lines
    scores = (max(part.score for part in parts if quads.shared_area(part.quad, quad) > 0) for quad in whole)
    return Detections.of([*lines[~may_join], *map(Detection, whole, scores, repeat(ROUTE))])


class ConfidenceMap:
    """Looks over the whole frame, then again at each doubtful line, level and at the size that suits it.

    Text is clearer the second time. Foliage and knitwear that passed for text at one size seldom do at another.
    """

    def __init__(self, settings: MapSettings, folder: Path | None = None, is_vetted: bool = False) -> None:
        self._is_vetted = is_vetted
        self._settings = settings
        self._network = Network(models.find(models.MAP, folder))

    def propose(self, frame: Frame) -> Detections | None:
        """None if the first looks find no hint of text, which is where the gate ends."""
        settings, lines, has_hint = self._settings, [], False
        for picture, lowest, highest in self._views(frame):
            factors = np.divide(frame.luma.shape, picture.shape, dtype=np.float32)[::-1]
            budget = max(picture.size, settings.pixels / 4)  # second looks may cost as much again
            for line in sorted(self._look(picture, is_shown=True), key=lambda line: -line.score):
                if not lowest <= line.height <= highest:
                    continue
                has_hint = True
                first = line._replace(quad=line.quad * factors, height=line.height * float(factors.mean()))
                # A word is read sooner than it is looked at again and again, as a logo would be.
                is_word = self._is_vetted and not frame.is_still and quads.widths(first.quad) < 4 * first.height
                is_sure = first.score >= (settings.vetted_score if is_word else settings.sure_score)
                found: list[Proposal] = []
                if budget > 0 and not (is_sure and first.is_single):
                    found, cost = self._look_again(frame.luma, first, self._least_score(frame, first))
                    budget -= cost
                elif first.score >= (settings.sure_score + settings.least_score) / 2:  # a page full of text
                    found = [first]
                lines += found or ([first] if is_sure else [])
        if self._is_vetted and not frame.is_still and (glyphs := self._look_at_seat(frame, lines)):
            lines, has_hint = lines + glyphs, True
        if not has_hint:
            return None
        kept = Detections.of(Detection(line.quad, line.score, ROUTE) for line in lines)
        # The longer of two is the whole line, unless it is only a hint.
        merits = kept.scores * np.where(kept.scores < settings.vetted_score, 1, quads.widths(kept.quads))
        return rejoined(kept[quads.without_overlaps(kept.quads, merits, most=0.6)], settings.least_score)

    def _look_at_seat(self, frame: Frame, lines: list[Proposal]) -> list[Proposal]:
        """A subtitle of one thin glyph is lost in grass or fur at the main scale, so its place gets a closer look."""
        step = min(frame.width, frame.height) / SEAT_SCALE
        width, height = step * np.array(SEAT_SIZE)
        seat = quads.from_boxes(
            [(frame.width - width) / 2, frame.height - height, (frame.width + width) / 2, frame.height]
        )[0]
        if step < 0.5 or any(quads.shared_area(seat, line.quad) > 0 for line in lines):
            return []
        crop = sample(frame.luma, seat, SEAT_SIZE)
        found = (g._replace(quad=quads.transformed(g.quad, placement(seat, crop.shape))) for g in self._look(crop))
        return [
            glyph
            for glyph in found
            if glyph.score >= self._settings.glyph_score and abs(glyph.quad[:, 0].mean() - frame.width / 2) < width / 6
        ]

    def _least_score(self, frame: Frame, line: Proposal) -> float:
        if not self._is_vetted:
            return self._settings.least_score
        is_glyph = not frame.is_still and quads.widths(line.quad) < min(
            1.6 * line.height, LARGEST_GLYPH * max(frame.luma.shape)
        )
        return self._settings.glyph_score if is_glyph else self._settings.vetted_score

    def _views(self, frame: Frame) -> Iterator[tuple[Pixels, float, float]]:
        """The frame at each scale, with the line heights that are taken from that scale."""
        settings = self._settings
        # Captions in a large frame are often small ones.
        growth = 1 if frame.is_still else np.clip(frame.luma.size / (MAIN_SHRINK**2 * settings.pixels), 1, MOST_GROWTH)
        scale = min(math.sqrt(min(growth * settings.pixels, MOST_PIXELS) / frame.luma.size), settings.most_zoom)
        if not frame.is_still and max(frame.luma.shape) ** 2 >= settings.pixels * 16 / 9:
            scale = min(scale, 1)  # a strip that was cropped from a full-size video
        main = resized(frame.luma, snug(frame.width * scale), snug(frame.height * scale))
        yield main, 0, math.inf
        if min(main.shape) > LARGE_LINE:
            yield (
                resized(main, main.shape[1] / FAR_SHRINK, main.shape[0] / FAR_SHRINK),
                LARGE_LINE / FAR_SHRINK,
                math.inf,
            )
        shrink = settings.still_shrink if frame.is_still else settings.video_shrink
        pixels = min(frame.luma.size / shrink**2, MOST_PIXELS)
        if pixels > 1.5 * main.size:
            near = fitted(frame.luma, pixels)[0]
            yield near, 0, SMALL_LINE * len(near) / len(main)

    def _look_again(self, grey: Pixels, first: Proposal, least_score: float) -> tuple[list[Proposal], int]:
        """The lines that hold up where the first one lay, and the pixels that it took."""
        window = quads.grown(first.quad, LOOK_ALONG * first.height, LOOK_ACROSS * first.height)
        sides = np.array([quads.widths(window), quads.heights(window)])
        scale = min(BEST_HEIGHT / first.height, LONGEST_LOOK / sides.max(), math.sqrt(MOST_PIXELS / sides.prod()))
        width, height = (math.ceil(side * scale / STRIDE) * STRIDE for side in sides)
        window = quads.grown(window, *(np.array([width, height]) / scale - sides) / 2)
        crop, lines = sample(grey, window, (width, height)), []
        for second in self._look(crop):
            quad = quads.settled(quads.transformed(second.quad, placement(window, crop.shape)))
            score = (first.score + 3 * second.score) / 4
            is_same = quads.shared_area(quad, first.quad) > 0.4 * min(quads.area(quad), quads.area(first.quad))
            if is_same and score >= least_score:
                lines.append(second._replace(quad=quad, score=score))
        return lines, crop.size

    def _look(self, grey: Pixels, is_shown: bool = False) -> list[Proposal]:
        height, width = grey.shape
        padded = cv2.copyMakeBorder(grey, 0, -height % STRIDE, 0, -width % STRIDE, cv2.BORDER_REPLICATE)
        logits, log_heights = (planes[0, 0] for planes in self._network(padded.astype(np.float32)[None, None]))
        logits = logits[: (height + 1) // 2, : (width + 1) // 2]
        if is_shown:
            show("map", lambda: resized((255 * logistic(logits)).astype(np.uint8), width, height))
        return lines_in(logits, log_heights, self._settings.hint_score)
