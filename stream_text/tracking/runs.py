"""Runs of frames with the same strokes, and which of them show the same text."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from stream_text.imaging.arrays import Floats
from stream_text.reading.readings import Reading
from stream_text.tracking.matching import overhang
from stream_text.tracking.spells import Spell
from stream_text.tracking.tape import Tape

FADE_FRAMES = 48
DIFFERING_CHANCE = 0.75
# Seconds.
FLEETING, WORD_SECONDS, SHORTEST_CRAWL, LONGEST_SLIDE = 0.2, 0.7, 0.8, 1.5
SENTENCE_END = re.compile("[.?!\u3002\uff1f\uff01]$")


class Level(NamedTuple):
    time: float
    contrast: float
    is_same: bool


@dataclass(eq=False)
class Run:
    """Frames in a row that show one spell, at one height on screen or on the move."""

    spell: Spell
    tape: Tape | None
    start: float
    quad: Floats
    adjoins: bool
    """Whether it follows the run before with no gap."""
    left_its_row: bool = False
    end: float = 0.0
    moving: float = 0.0
    head: list[Level] = field(default_factory=list)
    tail: deque[Level] = field(default_factory=lambda: deque(maxlen=FADE_FRAMES))
    """The first frames by their starts, and the last by their ends."""

    @property
    def seconds(self) -> float:
        return self.end - self.start

    @property
    def contrast(self) -> float:
        return max(level.contrast for level in self.head)

    @property
    def is_moving(self) -> bool:
        return self.moving > 0.6 * self.seconds


def bare(text: str) -> str:
    return "".join(char for char in text.casefold() if char.isalnum())


def is_part(part: str, whole: str) -> bool:
    part, whole = bare(part), bare(whole)
    return len(part) < len(whole) and not whole.isdigit() and fuzz.partial_ratio(part, whole) >= 80


def is_revealed(text: str, seconds: float, longer: str, is_in_place: bool) -> bool:
    """Whether `longer` is `text` with more words, and `text`, which stood for so long, was no cue of its own."""
    old, new = bare(text), bare(longer)
    is_start = len(new) > len(old) and new.startswith(old[:-1] if len(old) > 3 else old)  # a glyph may be half drawn
    is_soon, is_open = seconds < WORD_SECONDS, not SENTENCE_END.search(text)
    return is_start and not new.isdigit() and is_soon + is_open + is_in_place >= 2


def continues(group: list[Run], run: Run) -> bool:
    """Whether a run shows the same text as those before it, or more or less of it. The strokes only suspect."""
    main = fullest(group)
    before, now = main.spell.reading(), run.spell.reading()
    is_passing = any(r.seconds < FLEETING or r.tape or r.is_moving for r in (main, run))
    is_passing |= len(group) > 2 and all(r.seconds < WORD_SECONDS / 2 for r in group[-2:])  # as in a karaoke sweep
    if not before.is_legible or not now.is_legible:
        is_lapse = before.is_legible != now.is_legible and (run if before.is_legible else main).seconds < LONGEST_SLIDE
        return run.spell.is_kin or is_passing or is_lapse
    # How long the text so far has stood, however many runs that took.
    stood = sum(r.seconds for r in group[-12:] if bare(r.spell.reading().text) == bare(before.text))
    if bare(before.text) == bare(now.text):
        ends = {found[0] for reading in (before, now) if (found := SENTENCE_END.search(reading.text))}
        return len(ends) < 2 or is_passing or not (before.is_sure and now.is_sure)
    left, _, right, _ = overhang(run.quad, main.quad).tolist()
    if left + right > 0.3 and is_revealed(before.text, stood, now.text, is_in_place=abs(left) < 0.4):
        return True
    part, whole, seconds = (before, now, stood) if left + right > 0 else (now, before, run.seconds)
    if abs(left + right) > 0.3 and is_part(part.text, whole.text):
        # Part of a line shows while the rest is hidden, or sung in another colour; but then its glyphs do not move.
        is_in_place = min(abs(left), abs(right)) < 0.25 and bare(part.text) in bare(whole.text)
        is_hidden = (
            is_in_place
            and run.spell.is_kin
            and not (part is before and SENTENCE_END.search(part.text) and abs(left) < 0.25)
        )
        if is_hidden or is_passing or seconds < WORD_SECONDS / 2 or part.confidence < DIFFERING_CHANCE:
            return True
    is_alike = fuzz.ratio(before.text, now.text) > 60
    return is_alike and ((is_passing and not before.text[-1].isdigit()) or not differ_surely(before, now))


def is_ghost(group: list[Run], other: list[Run]) -> bool:
    """Whether a group is the faint foot of the fade of another, just before or after it."""
    start, end = group[0].start, group[-1].end
    is_near = max(start - other[-1].end, other[0].start - end) < WORD_SECONDS and end - start < WORD_SECONDS
    return is_near and max(run.contrast for run in group) < 0.45 * max(run.contrast for run in other)


def differ_surely(first: Reading, second: Reading) -> bool:
    """Whether they differ in a letter or a digit that each is sure of."""
    a, b = ([glyph for glyph in reading.glyphs if glyph.char.isalnum()] for reading in (first, second))
    for edit in Levenshtein.opcodes([g.char.casefold() for g in a], [g.char.casefold() for g in b]):
        sides = [side for side in (a[edit.src_start : edit.src_end], b[edit.dest_start : edit.dest_end]) if side]
        if edit.tag != "equal" and all(fmean(glyph.chance for glyph in side) >= DIFFERING_CHANCE for side in sides):
            return True
    return False


def fullest(runs: Iterable[Run]) -> Run:
    """The run that speaks for its group: of those that show the whole text, the one read longest and best."""
    runs = list(runs)[-12:]
    legible = [run for run in runs if run.spell.reading().is_legible]

    def is_bettered(reading: Reading, other: Reading) -> bool:
        return other.confidence > min(reading.confidence - 0.05, 0.87) and is_part(reading.text, other.text)

    whole = [r for r in legible if not any(is_bettered(r.spell.reading(), other.spell.reading()) for other in legible)]
    support: dict[str, float] = defaultdict(float)
    for run in whole:
        support[run.spell.reading().text] += run.seconds * run.spell.reading().weight
    return max(whole or runs, key=lambda run: (support[run.spell.reading().text], run.seconds))
