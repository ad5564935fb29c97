"""From the appearances of single lines to cues: the lines that show together, each once."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import pairwise

import msgspec.structs
from rapidfuzz import fuzz

from stream_text.choices import Role
from stream_text.tracking.runs import FLEETING, bare, is_revealed
from stream_text.tracks import Appearance, Track

UNREAD = "[unread]"
DOUBTFUL_CONFIDENCE = 0.9
# Seconds. The lines of a graphic are often animated one after another.
TOGETHER: dict[Role, float] = {"subtitle": 0.2, "lower-third": 0.7, "title": 0.3}
NO_GAP, ADJOINING, LONGEST_ROLL = 0.01, 0.09, 0.4
THIN_MARKS = re.compile("[.,\u2026\uff0c\u3001\u4e00]+")
BEHIND = 16  # lines to look back over


@dataclass(frozen=True)
class Cue:
    source: str
    role: Role
    start: float
    end: float
    size: tuple[int, int]
    """The video's width and height."""
    rows: tuple[tuple[Appearance, ...], ...] = field(repr=False)
    """Top to bottom, and each left to right."""

    @property
    def lines(self) -> list[Appearance]:
        return [line for row in self.rows for line in row]

    @property
    def text(self) -> str | None:
        """A line for each row. None if nothing of it was read; a part that was not is "[unread]"."""
        if not any(line.text for line in self.lines):
            return None
        return "\n".join(reduce(run_on, (line.text or UNREAD for line in row)) for row in self.rows)

    @property
    def confidence(self) -> float:
        return min(line.confidence for line in self.lines)

    @property
    def is_doubtful(self) -> bool:
        return self.confidence < DOUBTFUL_CONFIDENCE

    @property
    def box(self) -> tuple[float, float, float, float]:
        """Left, top, right, bottom."""
        return box_of(*self.lines)


def run_on(left: str, right: str) -> str:
    """Two parts of a row. Both may have read the thin mark that lies between them."""
    shared = next((n for n in (3, 2, 1) if left[-n:] == right[:n] and THIN_MARKS.fullmatch(right[:n])), 0)
    is_closed_up = (shared and max(left) > "\u2e7f") or left[-1] in "\uff0c\u3002\uff1f\uff01\u3001"
    return left + ("" if is_closed_up else " ") + right[shared:].lstrip()


def box_of(*lines: Appearance) -> tuple[float, float, float, float]:
    xs, ys = zip(*(corner for line in lines for corner in line.quad), strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def cues_of(tracks: Iterable[Track]) -> list[Cue]:
    """The cues of one video, of every role, in order."""
    cues: list[Cue] = []
    still: dict[tuple[Role, int, int], list[Appearance]] = {}
    source = ""
    for track in tracks:
        source, is_moving = track.source, track.behaviour.moving > 0.5 and track.role == "title"
        (x, y), (end_x, end_y), *_ = track.appearances[0].quad
        if track.role in TOGETHER and not is_moving and abs(end_x - x) > abs(end_y - y):
            still.setdefault((track.role, track.width, track.height), []).extend(track.appearances)
        else:
            size = track.width, track.height
            cues += [Cue(source, track.role, line.start, line.end, size, ((line,),)) for line in track.appearances]
    for (role, width, height), lines in still.items():
        lines = joined(sorted(lines, key=lambda line: line.start))
        for block in blocks(without_rolled_up(lines) if role == "subtitle" else lines, TOGETHER[role]):
            cues += (Cue(source, role, start, end, (width, height), rows) for start, end, rows in screens(block, role))
    # A ticker's headlines can come in at once, at the start, and then leave in order.
    return without_repeats(sorted(cues, key=lambda cue: (cue.start, cue.end if cue.role == "ticker" else cue.box[1])))


def rise(before: Appearance, line: Appearance) -> float:
    """In line heights."""
    (_, top, _, bottom), (_, new_top, _, new_bottom) = box_of(before), box_of(line)
    return (top + bottom - new_top - new_bottom) / 2 / max(bottom - top, 1)


def joined(lines: list[Appearance]) -> list[Appearance]:
    """A line that is centred anew as it grows is one line, though the tracker sees several."""
    kept: list[Appearance] = []
    grew: dict[int, float] = {}
    for line in lines:
        for n in reversed(range(max(len(kept) - BEHIND, 0), len(kept))):
            before = kept[n]
            if before.text and line.text and abs(line.start - before.end) < ADJOINING and abs(rise(before, line)) < 0.4:
                left, top, _, bottom = box_of(line)
                is_in_place = abs(box_of(before)[0] - left) < 0.4 * (bottom - top)
                if is_revealed(before.text, before.end - grew.get(n, before.start), line.text, is_in_place):
                    kept[n], grew[n] = msgspec.structs.replace(line, start=before.start), line.start
                    break
        else:
            kept.append(line)
    return kept


def without_rolled_up(lines: list[Appearance]) -> list[Appearance]:
    """Roll-up captions show each line again, a row higher, while a new one takes its place."""
    risen: dict[int, int] = {}
    for n, line in enumerate(lines):
        for m in range(max(n - BEHIND, 0), n):
            is_same = bare(lines[m].text or "") == bare(line.text or "")
            if is_same and abs(line.start - lines[m].end) < LONGEST_ROLL and 0.6 < rise(lines[m], line) < 4.5:
                risen[n] = m
    rolled = set()
    for n, m in risen.items():
        line, near = lines[n], range(max(n - BEHIND, 0), min(n + BEHIND, len(lines)))
        newcomers = [
            lines[k] for k in near if -LONGEST_ROLL < lines[k].start - line.start < 2 and rise(lines[k], line) > 0.6
        ]
        # Two cues may share a line by chance, but not again and again, and not ranged left.
        is_habit = any(k in risen and 0 < abs(lines[k].start - line.start) < 15 for k in near)
        is_ranged = any(
            abs(box_of(other)[0] - box_of(line)[0]) < 0.3 * (box_of(line)[3] - box_of(line)[1]) for other in newcomers
        )
        if any(other is not lines[m] for other in newcomers) and (is_habit or is_ranged):
            rolled.add(n)
    return [line for n, line in enumerate(lines) if n not in rolled]


def blocks(lines: list[Appearance], together: float) -> list[list[Appearance]]:
    """Lines that are linked by being on screen at once, one above or beside another."""
    done: list[list[Appearance]] = []
    showing: list[list[Appearance]] = []
    for line in lines:
        done += [block for block in showing if max(other.end for other in block) <= line.start]
        showing = [block for block in showing if max(other.end for other in block) > line.start]
        linked = [block for block in showing if any(belong_together(other, line, together) for other in block)]
        showing = [block for block in showing if block not in linked]
        showing.append([*(other for block in linked for other in block), line])
    return done + showing


def belong_together(first: Appearance, second: Appearance, together: float) -> bool:
    shared = min(first.end, second.end) - max(first.start, second.start)
    if shared <= min(together, (first.end - first.start) / 2, (second.end - second.start) / 2):
        return False
    # Graphics share a corner of the screen, but only those that come or go at once are one graphic.
    if first.role != "subtitle" and min(abs(first.start - second.start), abs(first.end - second.end)) > together:
        return False
    if first.role == "title" and max(abs(first.start - second.start), abs(first.end - second.end)) > 2:
        return False
    a, b = box_of(first), box_of(second)
    height = max(min(box[2] - box[0], box[3] - box[1]) for box in (a, b))
    beside, above = max(a[0] - b[2], b[0] - a[2]), max(a[1] - b[3], b[1] - a[3])
    return above < 1.3 * height and beside < 3 * height


def screens(block: list[Appearance], role: Role) -> Iterator[tuple[float, float, tuple[tuple[Appearance, ...], ...]]]:
    """A cue lasts until one of its lines leaves. A line that joins the others belongs to it from the start."""
    edges = [min(line.start for line in block)]
    for end in sorted(line.end for line in block):
        if len(edges) > 1 and end - edges[-1] < TOGETHER[role]:
            edges.pop()
        edges.append(end)
    for start, end in pairwise(edges):
        least = min(TOGETHER[role], (end - start) / 2)
        lines = [
            line for line in block if min(line.end, end) - max(line.start, start) >= min(least, line.end - line.start)
        ]
        lines = [line for line in lines if not any(lies_within(line, other) for other in lines)]
        if lines:
            yield max(start, min(line.start for line in lines)), end, in_rows(lines)


def lies_within(part: Appearance, line: Appearance) -> bool:
    """A line may be found in parts before it is found whole."""
    a, b = box_of(part), box_of(line)
    shared = max(min(a[2], b[2]) - max(a[0], b[0]), 0) * max(min(a[3], b[3]) - max(a[1], b[1]), 0)
    return b[2] - b[0] > a[2] - a[0] and shared > 0.6 * (a[2] - a[0]) * (a[3] - a[1])


def in_rows(lines: list[Appearance]) -> tuple[tuple[Appearance, ...], ...]:
    rows: list[list[Appearance]] = []
    for line in sorted(lines, key=lambda line: sum(box_of(line)[1::2])):
        _, top, _, bottom = box_of(line)
        if not rows or (top + bottom) / 2 > box_of(rows[-1][0])[3]:
            rows.append([])
        rows[-1].append(line)
    return tuple(tuple(sorted(row, key=lambda line: box_of(line)[0])) for row in rows)


def without_repeats(cues: Iterable[Cue]) -> list[Cue]:
    """A cue goes on while one of its lines is lost for a moment, while it moves, and through a change of size."""
    kept: list[Cue] = []
    for cue in cues:
        for n in reversed(range(max(len(kept) - BEHIND, 0), len(kept))):
            before = kept[n]
            is_same = cue.role in TOGETHER and cue.text and (cue.text, cue.role) == (before.text, before.role)
            if is_same and abs(cue.start - before.end) < NO_GAP:
                kept[n] = replace(before, end=cue.end)
                break
            brief, full = sorted((before, cue), key=lambda one: one.end - one.start)
            is_echo = brief.end - brief.start < FLEETING and 0 <= cue.start - before.end < LONGEST_ROLL
            if (
                is_echo
                and cue.role == before.role == "subtitle"
                and fuzz.ratio(brief.text or "", full.text or " ") > 80
            ):  # the foot of its fade
                kept[n] = full
                break
        else:
            kept.append(cue)
    return kept
