"""A line's sightings, once nothing can change them, summed up into its appearances."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from stream_text.imaging import quads
from stream_text.imaging.arrays import Floats
from stream_text.reading.readings import Reading
from stream_text.tracking.follower import State
from stream_text.tracking.lines import NO_STEP, Line, Sighting, Slot
from stream_text.tracking.runs import (
    FADE_FRAMES,
    LONGEST_SLIDE,
    SHORTEST_CRAWL,
    Level,
    Run,
    continues,
    fullest,
    is_ghost,
)
from stream_text.tracking.spells import Request
from stream_text.tracks import Appearance, Behaviour, Corners

# Seconds, and the line heights that a line must travel in them to count as moving. Film weaves by less.
REST, REST_REACH = 0.25, 0.12
DRIFT, DRIFT_REACH = 1.0, 0.15
ROW_REACH = 0.3
# The share of full contrast that text has at half strength. A plate fades with its text, which then falls off faster.
HALF_STRENGTH, HALF_ON_PLATE = 0.46, 0.35
KEPT_HEAD, KEPT_TAIL = 3, 12  # runs of a long group that its appearance depends on
QUICK_FADE = 4  # frames; a slower ramp is seen well enough as it is


class History:
    def __init__(self, line: Line, slot: Slot) -> None:
        self.line = line
        self.size = slot.frame.width, slot.frame.height
        self.last_index = -2
        self._runs: list[Run] = []
        self._path: deque[tuple[float, NDArray[np.float64]]] = deque()
        """Its travel at each recent time, in line heights."""
        self._travel = np.zeros(2)  # in float32, a ticker's steps would be lost within days
        self._seconds = self._moving = 0.0
        self._rest: NDArray[np.float64] | None = None
        self._is_moving = self._has_rested = self._is_laid_on = self._slid_in = self._rose = False

    def add(self, slot: Slot, seen: Sighting, end: float) -> None:
        frame, quad = slot.frame, seen.box.quad
        adjoins = frame.index == self.last_index + 1 or seen.resumes
        if not adjoins:
            self._path.clear()
        is_resting = self._note_motion(frame.time, seen)
        self._is_laid_on |= adjoins and slot.beat.is_cut and not slot.beat.is_flash and not self._is_moving
        rise = 0.0 if self._rest is None else float(self._rest[1] - self._travel[1])
        left_its_row = abs(rise) > ROW_REACH
        if left_its_row:
            self._rest, self._rose = None, self._rose or rise > 0
        run = self._runs[-1] if self._runs else None
        if not run or not adjoins or run.spell is not seen.spell or left_its_row:
            self._runs.append(run := Run(seen.spell, seen.tape, frame.time, quad, adjoins, left_its_row))
        if is_resting:
            self._slid_in |= not self._has_rested and abs(self._travel).max() > 1.5
            self._rest, self._has_rested = self._travel, True
        if is_resting or self._rest is None:
            run.quad = quad
        run.end, run.tape, self.last_index = end, seen.tape, frame.index
        run.moving += (end - frame.time) * self._is_moving
        self._seconds += end - frame.time
        self._moving += (end - frame.time) * self._is_moving
        if len(run.head) < FADE_FRAMES:
            run.head.append(Level(frame.time, seen.contrast, seen.state is State.SAME))
        run.tail.append(Level(end, seen.contrast, seen.state is State.SAME))

    def note_leaving(self, is_near_cut: bool) -> None:
        self._is_laid_on |= not is_near_cut and not self._is_moving and not self.line.misses

    def _note_motion(self, time: float, seen: Sighting) -> bool:
        """Returns whether it has stood still for a while."""
        path = self._path
        if seen.step is not NO_STEP:
            self._travel = self._travel + seen.step / max(float(quads.heights(seen.box.quad)), 1)
        path.append((time, self._travel))
        while time - path[0][0] > DRIFT:
            path.popleft()
        is_known = time - path[0][0] >= 0.8 * REST
        if is_known and path[0][1] is self._travel:  # most lines, most of the time
            self._is_moving = False
            return True
        lately = next(travel for then, travel in path if time - then <= REST)
        recent, whole = (float(abs(self._travel - earlier).max()) for earlier in (lately, path[0][1]))
        self._is_moving = (
            recent > REST_REACH or (whole > DRIFT_REACH and recent > whole / 8) or (seen.is_moving and not is_known)
        )
        return is_known and not self._is_moving and not seen.step.any()

    def behaviour(self) -> Behaviour:
        evidence, seconds = self.line.evidence, max(self._seconds, 1e-3)
        moving = self._moving / seconds
        speed = self.line.crawl_speed() if any(run.tape and run.is_moving for run in self._runs) else 0
        x, y = (self._travel / seconds).tolist()
        return Behaviour(
            moving=round(moving, 2),
            velocity=(round(speed or x, 2), round(y, 2)),
            attached=round(evidence["attached"] / max(evidence["moves"], 1), 2),
            plated=round(evidence["plated"] / max(evidence["looks"], 1), 2),
            laid_on=bool(self._is_laid_on or evidence["popped"] or evidence["stood"] > evidence["looks"] / 2),
            slid_in=bool(self._slid_in and moving * seconds < LONGEST_SLIDE + REST),
            rose=self._rose,
        )

    def forget(self, before: float) -> None:
        """Drop what left before this time, so that a line that never leaves needs no more memory."""
        if not self._runs[0].tape and self._runs[0].end > before:
            return
        crawls, groups = self._grouped()
        kept = {run for run in crawls if run.end > before} | set(self._runs[-1:])
        for group in groups:
            if group[-1].end > before:
                kept.update(group[:KEPT_HEAD], group[-KEPT_TAIL:], (run for run in group if run.end > before))
        self._runs = [run for run in self._runs if run in kept]
        for tape in {run.tape for run in self._runs if run.tape}:
            tape.forget(before)

    def _grouped(self) -> tuple[list[Run], list[list[Run]]]:
        """The runs that crawl, and the others in groups that show one text."""
        crawls: list[Run] = []
        groups: list[list[Run]] = []
        is_adrift = self.behaviour().moving > 0.5
        for run, following in zip(self._runs, [*self._runs[1:], None], strict=True):
            is_slide = following and following.adjoins and not following.is_moving and run.seconds < LONGEST_SLIDE
            if run.tape and run.is_moving and not is_slide and not (groups and run.seconds < LONGEST_SLIDE):
                crawls.append(run)
            elif groups and run.adjoins and (is_adrift or not run.left_its_row) and continues(groups[-1], run):
                groups[-1].append(run)
            else:
                groups.append([run])
        return crawls, groups

    def appearances(self, footage: tuple[float, float]) -> list[Appearance]:
        found: list[Appearance] = []
        crawls, groups = self._grouped()
        half = HALF_ON_PLATE if self.behaviour().plated > 0.5 else HALF_STRENGTH
        for run in crawls:
            for line in run.tape.headlines(run.start, run.end, footage, self.size[0]) if run.tape else ():
                times = (line.start, line.end) if run.seconds > SHORTEST_CRAWL else (run.start, run.end)
                found.append(appearance(*times, line.reading, line.request, run))
        for n, group in enumerate(groups):
            if any(is_ghost(group, other) for other in groups[max(n - 1, 0) : n + 2]):
                continue
            main = fullest(group)
            start = faded_edge([level for run in group[:KEPT_HEAD] for level in run.head][:FADE_FRAMES], half)
            end = faded_edge([level for run in group[-3:] for level in run.tail][::-1][:FADE_FRAMES], half)
            start, end = (start, end) if start < end else (group[0].start, group[-1].end)
            found.append(appearance(start, end, main.spell.reading(), main.spell.best_request(), main))
        return sorted(found, key=lambda shown: shown.start)


def appearance(start: float, end: float, reading: Reading, request: Request | None, run: Run) -> Appearance:
    """Its role waits for the whole track."""
    is_read = reading.is_legible
    return Appearance(
        start=round(start, 6),
        end=round(end, 6),
        text=reading.text if is_read else None,
        confidence=round(reading.confidence if is_read else 0, 3),
        role="title",
        quad=corners(request.quad if request and run.is_moving and not run.left_its_row else run.quad),
        best_time=round(request.time if request else start, 6),
        picture=request.future.result().picture if request else None,
    )


def corners(quad: Floats) -> Corners:
    a, b, c, d = ((x, y) for x, y in quad.astype(float).round(1).tolist())
    return a, b, c, d


def faded_edge(levels: list[Level], share: float) -> float:
    """Where a fade passes half of full strength. `levels` run from the edge inwards."""
    times, contrasts, is_same = np.array(levels).T
    # Strokes that were taken in mid-fade are partly background, which goes on matching when the text is gone.
    contrasts *= np.logical_or(is_same, contrasts > 0.35 * contrasts.max())
    ahead = np.maximum.accumulate(contrasts)
    # The ramp ends once three frames add next to nothing. So a later cut to a darker ground is no part of it.
    top = next((n for n in range(len(ahead)) if ahead[min(n + 3, len(ahead) - 1)] < 1.04 * ahead[n]), 0)
    steps = np.diff(ahead[: top + 1])
    top = next((n for n in range(2, top) if steps[n] > 2 * steps[:n].max() > 0 and ahead[n] > 2 * ahead[0]), top)
    share = share if top <= QUICK_FADE else HALF_STRENGTH
    half = int(np.argmax(contrasts >= share * ahead[top]))
    is_cut = half > 1 and contrasts[half - 1] > 0 and contrasts[half] - contrasts[half - 1] > ahead[top] / 2
    return float(times[0 if is_cut else half])
