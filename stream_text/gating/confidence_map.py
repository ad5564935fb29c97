"""The learned map of where text may be, how tall and at what angle."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from stream_text import models
from stream_text.gating.cores import Proposal, lines_in
from stream_text.gating.rivals import chosen, rejoined
from stream_text.gating.small_print import small_print
from stream_text.imaging import quads
from stream_text.imaging.arrays import Pixels
from stream_text.imaging.scaling import fitted, placement, resized, sample
from stream_text.imaging.stages import show
from stream_text.learning.logistic import logistic
from stream_text.learning.network import Network
from stream_text.tuning import Positive, Share, Tuning
from stream_text.types import Detections, Frame

STRIDE = 32
MOST_PIXELS = 3e6  # bounds the network's memory
FAR_SHRINK = 4
MAIN_SHRINK, MOST_GROWTH = 2.5, 1.44
SQUEEZE = 0.03
LARGEST_GLYPH = 0.08  # of a caption, over the frame's longer side
# Line heights in the pixels of the main look: what is left to the near and to the far look.
SMALL_LINE, LARGE_LINE = 11, 72
SMALL_STILL_LINE, LARGE_STILL_LINE = 22, 56
# In a still image, each other view that sees a line adds to its score. Foliage seldom looks alike at two sizes.
SUPPORT, LEAST_WITNESS = 0.04, 0.6
SAME_LINE, LIKE_LINE = 0.78, 0.4  # of the larger box
# A second look scales a line to this height, and takes in so many line heights around it.
BEST_HEIGHT = 20
LOOK_ALONG, LOOK_ACROSS = 2.0, 1.0
LONGEST_LOOK = 2048
MOST_BANDS, PAGE_PIXELS = 6, 1440 * 810
# The bottom middle of a frame, in pixels of a frame whose shorter side is scaled to this.
SEAT_SCALE, SEAT_SIZE = 600, (96, 128)


class MapSettings(Tuning, frozen=True):
    pixels: Positive = 640 * 360
    """A frame is scaled to this area for the main look; a large video frame, to somewhat more."""
    most_zoom: Positive = 2.5
    """How far a small picture may be enlarged to reach it."""
    video_shrink: Positive = 5.0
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


class View(NamedTuple):
    """The frame at one scale, with the line heights that are taken from it."""

    picture: Pixels
    lowest: float
    highest: float


class Glimpse(NamedTuple):
    """A line as a first look saw it, in the frame's pixels."""

    line: Proposal
    view: int
    is_taken: bool
    """Whether that view suits its height. If not, it only bears out what another saw."""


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
        settings, views = self._settings, list(self._views(frame))
        glimpses = [glimpse for number, view in enumerate(views) for glimpse in self._glimpses(frame, view, number)]
        # Second looks may cost as much again.
        lines = self._borne_out(frame, glimpses, settings.pixels / 4 + sum(view.picture.size for view in views))
        if not frame.is_still:
            lines += self._look_at_small_print(frame, lines)
            lines += self._look_at_seat(frame, lines) if self._is_vetted else []
        if not lines and not any(glimpse.is_taken for glimpse in glimpses):
            return None
        return rejoined(chosen(lines, settings.vetted_score), settings.least_score)

    def _glimpses(self, frame: Frame, view: View, number: int) -> list[Glimpse]:
        factors = np.divide(frame.luma.shape, view.picture.shape, dtype=np.float32)[::-1]
        return [
            Glimpse(
                line._replace(quad=line.quad * factors, height=line.height * float(factors.mean())),
                number,
                view.lowest <= line.height <= view.highest,
            )
            for line in self._look(view.picture, is_shown=True)
        ]

    def _borne_out(self, frame: Frame, glimpses: list[Glimpse], budget: float) -> list[Proposal]:
        """The lines that are sure, or hold up under a second look. `budget` is the pixels that those may take."""
        settings, lines = self._settings, []
        glimpses = sorted(glimpses, key=lambda glimpse: -glimpse.line.score)
        seen, is_repeat = quads.as_quads([glimpse.line.quad for glimpse in glimpses]), np.zeros(len(glimpses), bool)
        for number, (first, view, is_taken) in enumerate(glimpses):
            if not is_taken or is_repeat[number]:
                continue
            is_repeat[quads.alike(first.quad, seen, SAME_LINE)] = True
            witnesses = (glimpses[n] for n in quads.alike(first.quad, seen, LIKE_LINE)) if frame.is_still else ()
            support = SUPPORT * len({w.view for w in witnesses if w.line.score > LEAST_WITNESS} - {view})
            # A word is read sooner than it is looked at again and again, as a logo would be.
            is_word = self._is_vetted and not frame.is_still and quads.widths(first.quad) < 4 * first.height
            is_sure = first.score >= (settings.vetted_score if is_word else settings.sure_score)
            found: list[Proposal] = []
            if budget > 0 and not (is_sure and first.is_single):
                found, cost = self._look_again(frame.luma, first, self._least_score(frame, first) - support)
                budget -= cost
            elif first.score >= (settings.sure_score + settings.least_score) / 2:  # a page full of text
                found = [first]
            lines += [
                line._replace(score=min(line.score + support, 1)) for line in found or ([first] if is_sure else [])
            ]
        return lines

    def _look_at_small_print(self, frame: Frame, lines: list[Proposal]) -> list[Proposal]:
        """A few bands get a look each. A page of them gets the whole frame a near look."""
        if frame.luma.size < 2 * self._settings.pixels:
            return []
        known = quads.as_quads([line.quad for line in lines])
        bands = [band for band in small_print(frame.luma) if not quads.overlapping(band.quad, known)]
        if len(bands) > MOST_BANDS:
            near = View(fitted(frame.luma, PAGE_PIXELS)[0], 0, 2 * SMALL_LINE)
            return self._borne_out(frame, self._glimpses(frame, near, 0), near.picture.size)
        return [line for b in bands for line in self._look_again(frame.luma, b, self._least_score(frame, b))[0]]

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

    def _views(self, frame: Frame) -> Iterator[View]:
        settings = self._settings
        # Captions in a large frame are often small ones.
        growth = 1 if frame.is_still else np.clip(frame.luma.size / (MAIN_SHRINK**2 * settings.pixels), 1, MOST_GROWTH)
        scale = min(math.sqrt(min(growth * settings.pixels, MOST_PIXELS) / frame.luma.size), settings.most_zoom)
        if not frame.is_still and max(frame.luma.shape) ** 2 >= settings.pixels * 16 / 9:
            scale = min(scale, 1)  # a strip that was cropped from a full-size video
        main = resized(frame.luma, snug(frame.width * scale), snug(frame.height * scale))
        yield View(main, 0, math.inf)
        small, large = (SMALL_STILL_LINE, LARGE_STILL_LINE) if frame.is_still else (SMALL_LINE, LARGE_LINE)
        if min(main.shape) > large:
            far = resized(main, main.shape[1] / FAR_SHRINK, main.shape[0] / FAR_SHRINK)
            yield View(far, large / FAR_SHRINK, math.inf)
        shrink = settings.still_shrink if frame.is_still else settings.video_shrink
        pixels = min(frame.luma.size / shrink**2, MOST_PIXELS)
        if pixels > 1.5 * main.size:
            near = fitted(frame.luma, pixels)[0]
            yield View(near, 0, small * len(near) / len(main))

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
