"""A line's sightings, once nothing can change them, summed up into its appearances."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from stream_text.imaging import quads
from stream_text.imaging.arrays import Floats
from stream_text.reading.readings import SURE_CHANCE, Reading, vote
from stream_text.tracking.lines import Line, Sighting, Slot
from stream_text.tracking.spells import Request, Spell
from stream_text.tracking.tape import Tape
from stream_text.tracks import Appearance, Behaviour, Corners

FADE_FRAMES = 48
# Seconds.
LONGEST_SLIDE = 1.5
REST = 0.25
FLEETING = 0.2


@dataclass(eq=False)
class Run:
    """Frames in a row that show one spell."""

    spell: Spell
    tape: Tape | None
    start: float
    quad: Floats
    adjoins: bool
    """Whether it follows the run before with no gap."""
    end: float = 0.0
    moving: float = 0.0
    rose_at: float | None = None
    head: list[tuple[float, float]] = field(default_factory=list)
    tail: deque[tuple[float, float]] = field(default_factory=lambda: deque(maxlen=FADE_FRAMES))
    """The contrast of the first frames with their starts, and of the last with their ends."""

    @property
    def seconds(self) -> float:
        return self.end - self.start

    @property
    def is_crawl(self) -> bool:
        return self.tape is not None and self.moving > 0.6 * self.seconds


class History:
    def __init__(self, line: Line, slot: Slot) -> None:
        self.line = line
        self.size = slot.frame.width, slot.frame.height
        self.last_index = -2
        self._runs: list[Run] = []
        self._mark: tuple[float, Floats] | None = None
        self._rest: Floats | None = None
        self._travel = np.zeros(2, np.float32)
        self._is_moving = self._is_laid_on = self._slid_in = False

    def add(self, slot: Slot, seen: Sighting, end: float) -> None:
        frame, quad = slot.frame, seen.box.quad
        adjoins = frame.index == self.last_index + 1 or seen.resumes
        run = self._runs[-1] if self._runs else None
        self._is_laid_on |= adjoins and slot.beat.is_cut and not slot.beat.is_flash and not seen.is_moving
        if not run or not adjoins or run.spell is not seen.spell:
            self._runs.append(run := Run(seen.spell, seen.tape, frame.time, quad, adjoins))
            self._mark = self._mark if adjoins else None
        run.end, run.tape, self.last_index = end, seen.tape, frame.index
        if len(run.head) < FADE_FRAMES:
            run.head.append((frame.time, seen.contrast))
        run.tail.append((end, seen.contrast))
        self._note_motion(run, frame.time, end, seen)

    def note_leaving(self, is_near_cut: bool) -> None:
        self._is_laid_on |= not is_near_cut and not self._is_moving and not self.line.misses

    def _note_motion(self, run: Run, time: float, end: float, seen: Sighting) -> None:
        """Motion is judged over a quarter of a second, since a slow drift moves in only some frames."""
        quad, height = seen.box.quad, max(float(quads.heights(seen.box.quad)), 1)
        self._is_moving |= seen.is_moving
        self._travel = self._travel + seen.step / height
        if self._mark is None:
            self._mark, self._is_moving = (time, self._travel), seen.is_moving
        elif time - self._mark[0] >= REST:
            self._is_moving = seen.is_moving or abs(self._travel - self._mark[1]).max() > 0.015
            if not self._is_moving and run.rose_at is None:
                self._slid_in |= self._rest is None and abs(self._travel).max() > 1.5
                self._rest, run.quad = self._travel, quad
            self._mark = time, self._travel
        run.moving += (end - time) * self._is_moving
        if self._rest is not None and run.rose_at is None and self._rest[1] - self._travel[1] > 0.2:
            run.rose_at = time

    def behaviour(self) -> Behaviour:
        evidence, seconds = self.line.evidence, max(sum(run.seconds for run in self._runs), 1e-3)
        moving = float(sum(run.moving for run in self._runs) / seconds)
        speed = self.line.crawl_speed() if any(run.is_crawl for run in self._runs) else 0
        x, y = (self._travel / seconds).tolist()
        return Behaviour(
            moving=round(moving, 2),
            velocity=(round(speed or x, 2), round(y, 2)),
            attached=round(evidence["attached"] / max(evidence["moves"], 1), 2),
            plated=round(evidence["plated"] / max(evidence["looks"], 1), 2),
            laid_on=bool(self._is_laid_on or evidence["popped"] or evidence["stood"] > evidence["looks"] / 2),
            slid_in=bool(self._slid_in and moving * seconds < LONGEST_SLIDE + REST),
        )

    def appearances(self, footage: tuple[float, float]) -> list[Appearance]:
        found: list[Appearance] = []
        groups: list[list[Run]] = []
        for run, following in zip(self._runs, [*self._runs[1:], None], strict=True):
            is_slide = following and following.adjoins and not following.is_crawl and run.seconds < LONGEST_SLIDE
            if run.tape and run.is_crawl and not is_slide and not (groups and run.seconds < LONGEST_SLIDE):
                for line in run.tape.headlines(run.start, run.end, footage, self.size[0]):
                    found.append(appearance(line.start, line.end, line.reading, line.request, run))
            elif groups and run.adjoins and continues(groups[-1], run):
                groups[-1].append(run)
            else:
                groups.append([run])
        for group in groups:
            main = fullest(group)
            start = faded_edge([level for run in group[:3] for level in run.head][:FADE_FRAMES])
            end = faded_edge([level for run in group[-3:] for level in run.tail][::-1][:FADE_FRAMES])
            start, end = (start, end) if start < end else (group[0].start, group[-1].end)
            main.rose_at = next((run.rose_at for run in group if run.rose_at is not None), None)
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
        quad=corners(request.quad if request and run.moving > run.seconds / 2 else run.quad),
        best_time=round(request.time if request else start, 6),
        rose_at=run.rose_at,
        picture=request.future.result().picture if request else None,
    )


def corners(quad: Floats) -> Corners:
    a, b, c, d = ((x, y) for x, y in quad.astype(float).round(1).tolist())
    return a, b, c, d


def faded_edge(levels: list[tuple[float, float]]) -> float:
    """Where a fade passes half of full strength. `levels` run from the edge inwards."""
    times, contrasts = np.array(levels).T
    ahead = np.maximum.accumulate(contrasts)
    # The ramp ends once three frames add next to nothing. So a later cut to a darker ground is no part of it.
    top = next((n for n in range(len(ahead)) if ahead[min(n + 3, len(ahead) - 1)] < 1.04 * ahead[n]), 0)
    return float(times[np.argmax(contrasts >= ahead[top] / 2)])


def bare(text: str) -> str:
    return "".join(char for char in text.casefold() if char.isalnum())


def is_part(part: str, whole: str) -> bool:
    part, whole = bare(part), bare(whole)
    return len(part) < len(whole) and not whole.isdigit() and fuzz.partial_ratio(part, whole) >= 80


def continues(group: list[Run], run: Run) -> bool:
    """Whether a run shows the same text as those before it, or more or less of it. The strokes only suspect."""
    main = fullest(group)
    before, now = main.spell.reading(), run.spell.reading()
    is_passing = any(r.seconds < FLEETING or r.tape or r.moving > r.seconds / 2 for r in (main, run))
    if not before.is_legible or not now.is_legible:
        return (
            run.spell.is_kin
            or is_passing
            or (before.is_legible != now.is_legible and (run if before.is_legible else main).seconds < LONGEST_SLIDE)
        )
    if bare(before.text) == bare(now.text):
        return True
    longer = quads.widths(run.quad) - quads.widths(main.quad)
    if abs(longer) > 0.3 * quads.heights(run.quad) and is_part(*(before.text, now.text)[:: 1 if longer > 0 else -1]):
        return True
    is_alike = fuzz.ratio(before.text, now.text) > 60
    return is_alike and ((is_passing and not before.text[-1].isdigit()) or not differ_surely(before, now))


def differ_surely(first: Reading, second: Reading) -> bool:
    """Whether they differ in a letter or a digit that each is sure of."""
    a, b = ([glyph for glyph in reading.glyphs if glyph.char.isalnum()] for reading in (first, second))
    for edit in Levenshtein.opcodes([g.char.casefold() for g in a], [g.char.casefold() for g in b]):
        glyphs = a[edit.src_start : edit.src_end] + b[edit.dest_start : edit.dest_end]
        if edit.tag != "equal" and sum(glyph.chance for glyph in glyphs) / len(glyphs) >= SURE_CHANCE - 0.1:
            return True
    return False


def fullest(runs: Iterable[Run]) -> Run:
    """The run that speaks for its group: of those that show the whole text, the one whose reading wins the vote."""
    runs = list(runs)[-12:]
    legible = [run for run in runs if run.spell.reading().is_legible]
    whole = [
        run
        for run in legible
        if not any(
            other.spell.reading().confidence > run.spell.reading().confidence - 0.2
            and is_part(run.spell.reading().text, other.spell.reading().text)
            for other in legible
        )
    ]
    if not whole:
        return max(runs, key=lambda run: run.seconds)
    chosen = vote([run.spell.reading() for run in whole])
    return max((run for run in whole if run.spell.reading().text == chosen.text), key=lambda run: run.seconds)
