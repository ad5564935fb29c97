"""The one ordered stage: carries lines from frame to frame, and takes in what each key frame found."""

import itertools
from collections import deque
from collections.abc import Iterator
from typing import Annotated

import numpy as np
from msgspec import Meta

from stream_text.imaging import quads
from stream_text.imaging.arrays import Floats
from stream_text.reading.reader import BRIEF, THOROUGH, View, is_light_on_dark
from stream_text.tracking.follower import TOLERANCE, Follower, State
from stream_text.tracking.lines import Hold, Line, Sighting, Slot
from stream_text.tracking.matching import extent, from_extent, is_in_row, overhang, overlapping
from stream_text.tracking.spells import Order, Spell
from stream_text.tracking.tape import Tape
from stream_text.tuning import Share, Tuning
from stream_text.types import Detection, Frame

# Seconds.
WALK_BACK = 0.5
LONGEST_COVER, LONGEST_GLARE, LONGEST_MEMORY = 0.5, 2.5, 30
SETTLED = 2.0
# A dropout this short is no gap. The same word again after five frames is.
BLINK_FRAMES, BLINK_SECONDS = 3, 0.15
# Line heights.
GROWTH, WORD_GAP, LEAST_REMAINDER = 0.4, 1.4, 1.5
MOST_DORMANT = 64


class TrackSettings(Tuning, frozen=True):
    shortest: Annotated[float, Meta(gt=0, le=WALK_BACK)] = 0.25
    """Text that stays for so many seconds is on a key frame."""
    sure_score: Share = 0.9
    """A line that the search scores lower is dropped if it cannot be read."""


class Tracker:
    """Fills in the sightings of each slot, and of the recent ones when a key frame shows that they missed some."""

    def __init__(self, order: Order | None, ids: Iterator[int]) -> None:
        self.ring: deque[Slot] = deque()
        self.lines: list[Line] = []
        self._order = order
        self._ids = ids

    def step(self, slot: Slot) -> None:
        frame, previous = slot.frame, self.ring[-1].frame if self.ring else slot.frame
        self.ring.append(slot)
        if previous.luma.shape != frame.luma.shape:
            self.lines = []
        for line in self.lines:
            if not line.is_dormant:
                self._follow(line, slot, frame.time - previous.time)
        if slot.found is not None:
            self._take_in(slot, list(slot.found))
            self._forget(frame.time)

    def finish(self) -> None:
        for line in self.lines:
            if line.tape and line in self.ring[-1].sightings:
                line.tape.advance(line.view(self.ring[-1].frame), self._order, is_final=True)
        self.lines = []

    def _follow(self, line: Line, slot: Slot, seconds: float) -> None:
        frame = slot.frame
        missed = frame.index - line.last_index - 1
        if line.follow(frame, seconds) is State.GONE:
            is_blinding = slot.beat.is_flash or line.hold.follower.check.is_camouflaged
            line.is_blinded = is_blinding and (line.is_blinded or missed < BLINK_FRAMES)
            line.is_dormant = frame.time - line.last_seen > (LONGEST_GLARE if line.is_blinded else LONGEST_COVER)
            return
        sighting = line.sighting()
        is_blink = missed <= BLINK_FRAMES and frame.time - line.last_seen - seconds <= BLINK_SECONDS
        if missed and (is_blink or line.is_blinded):
            sighting = sighting._replace(resumes=True)
            for earlier in itertools.takewhile(lambda s: s.frame.index > line.last_index, reversed(self.ring)):
                earlier.sightings[line] = sighting._replace(state=State.CHANGED)
        slot.sightings[line] = sighting
        line.last_seen, line.last_index, line.is_blinded = frame.time, frame.index, False

    def _take_in(self, slot: Slot, boxes: list[Detection]) -> None:
        present = list(slot.sightings)
        followed = quads.as_quads([line.quad for line in present])
        matches: dict[Line, list[Detection]] = {line: [] for line in present}
        newcomers = []
        for line in present:
            self._note_crawl(line, slot)
        for box in sorted(boxes, key=lambda box: -float(quads.widths(box.quad))):
            owners = [present[n] for n in overlapping(box.quad, followed)]
            owners = owners or [line for line in present if line.tape and is_in_row(box.quad, line.quad, WORD_GAP)][:1]
            for line in owners:
                matches[line].append(box)
            newcomers += [] if owners else [box]
        for line in sorted(present, key=lambda line: line.born):
            if line not in slot.sightings:  # a longer line has taken it in
                continue
            if matches[line]:
                line.hits, line.misses = line.hits + 1, 0
                line.score = max(line.score, *(box.score for box in matches[line]))
                newcomers += self._update(line, slot, matches[line])
            else:
                self._miss(line, slot)
        for box in newcomers:
            if not overlapping(box.quad, [line.quad for line in slot.sightings]):
                self._begin(slot, box)
        for line in slot.sightings:
            self._attend(line, slot)

    def _miss(self, line: Line, slot: Slot) -> None:
        """The search has passed over a line whose strokes seem to be there. Its record decides how long it stays."""
        line.misses += 1
        is_same = slot.sightings[line].state is State.SAME
        if line.misses > (2 + 3 * line.hits if is_same else min(1 + line.hits // 2, 12)):
            line.is_dormant = True

    def _update(self, line: Line, slot: Slot, boxes: list[Detection]) -> list[Detection]:
        """Bring the line up to date with the boxes that lie on it. Returns what is not part of it."""
        if line.tape:
            self._extend_crawl(line, slot, boxes)
            return []
        follower, box, is_same = line.hold.follower, boxes[0], line.hold.follower.state is State.SAME
        left, top, right, bottom = overhang(quads.as_quads([box.quad for box in boxes]), line.quad)
        if not is_in_row(box.quad, line.quad, 0) and top + bottom > 0 and is_same:
            return []  # the search ran two rows together
        if max(left, right) > GROWTH and (rest := self._neighbours(line, slot, boxes)):
            if not is_same:
                self._change(line, slot, line.hold.box)
            return rest
        if not is_same:
            row = [other for other in boxes if is_in_row(other.quad, box.quad, WORD_GAP)]
            whole = from_extent(extent(quads.as_quads([other.quad for other in row]), box.quad), box.quad)
            self._change(line, slot, box._replace(quad=whole))
            return boxes[1:]
        if max(left, right) > GROWTH:
            self._grow(line, slot, boxes)
            return []
        # One odd box must not move a steady line, so a smaller one has to come up again and again.
        is_misfit = (
            min(left, right) < -GROWTH or abs(top + bottom) > 0.25 or quads.heights(box.quad) < line.height / 1.5
        )
        line.misfits = max(line.misfits + (1 if is_misfit else -1), 0)
        if line.misfits > 2 and line.misfits > line.hits / 3:
            self._change(line, slot, box)
            return boxes[1:]
        if follower.is_moving and len(boxes) == 1 and not is_misfit:
            self._renew(line, slot, box)
        return []

    def _neighbours(self, line: Line, slot: Slot, boxes: list[Detection]) -> list[Detection]:
        """What comes up beside a clock, or a line that has long stood alone such as a logo, is another line."""
        follower = line.hold.follower
        is_settled = follower.state is State.SAME and slot.frame.time - line.resized > SETTLED
        if follower.is_moving or not (is_settled or (line.earlier_text and shows_figures(line))):
            return []
        left, top, right, bottom = extent(quads.as_quads([box.quad for box in boxes]), line.quad).tolist()
        gap = 0.2 * line.height
        ends = [(left, -gap), (float(quads.widths(line.quad)) + gap, right)]
        return [
            boxes[0]._replace(quad=from_extent([start, top, end, bottom], line.quad), strokes=None)
            for start, end in ends
            if end - start > LEAST_REMAINDER * line.height
        ]

    def _grow(self, line: Line, slot: Slot, boxes: list[Detection]) -> None:
        found = extent(quads.as_quads([box.quad for box in boxes]), line.quad)
        width, height = float(quads.widths(line.quad)), line.height
        box = boxes[0]
        if len(boxes) > 1 or overhang(box.quad, line.quad)[::2].min() < -GROWTH:
            whole = [min(found[0], 0), min(found[1], 0), max(found[2], width), max(found[3], height)]
            box = box._replace(quad=from_extent(whole, line.quad))
        self._change(line, slot, box)

    def _change(self, line: Line, slot: Slot, box: Detection) -> None:
        """The line goes on with other strokes, which need reading."""
        follower = line.hold.follower
        reading = line.spell.reading()
        was_real = reading.text != line.earlier_text if reading.is_sure else follower.check.lost > 4 * TOLERANCE
        line.earlier_text, line.false_alarms = reading.text, 0 if was_real else line.false_alarms + 1
        follower.leniency = 1.5 ** min(max(line.false_alarms - 3, 0), 5)
        self._start_spell(line, slot, self._hold(slot.frame, box, follower), is_kin=follower.check.lost <= TOLERANCE)

    def _begin(self, slot: Slot, box: Detection) -> None:
        hold = self._hold(slot.frame, box, None)
        absent = [line for line in self.lines if line not in slot.sightings]
        there = [absent[n] for n in overlapping(box.quad, [line.quad for line in absent])]
        line = next((line for line in reversed(there) if self._returns_as(line, slot.frame, box)), None)
        for other in there:
            other.is_dormant = other is not line
        if line:
            line.hits, line.misses, line.is_blinded = line.hits + 1, 0, False
            line.score = max(line.score, box.score)
        else:
            self.lines.append(line := Line(next(self._ids), hold, slot.frame))
        self._start_spell(line, slot, hold, is_kin=False)

    def _returns_as(self, line: Line, frame: Frame, box: Detection) -> bool:
        """Whether a line that was lost is back: with its own strokes, or as the next figures of a clock or a score."""
        if (misfit := abs(overhang(box.quad, line.quad)).max()) > 1 or line.tape:
            return False
        # A translucent mark looks different on each ground, but keeps its place.
        if line.hold.follower.is_back_in(frame) or (misfit < GROWTH and line.last_seen - line.born > 2 * SETTLED):
            return True
        return frame.time - line.last_seen <= WALK_BACK and shows_figures(line)

    def _hold(self, frame: Frame, box: Detection, like: Follower | None) -> Hold:
        is_light = like.pattern.is_light if like and like.state is State.SAME else is_light_on_dark(frame, box)
        return Hold(frame, box, is_light, like)

    def _start_spell(self, line: Line, slot: Slot, hold: Hold, is_kin: bool) -> None:
        frame = slot.frame
        was_same = line in slot.sightings and slot.sightings[line].state is State.SAME
        if abs(overhang(hold.box.quad, line.quad)[::2]).max() > GROWTH or line not in slot.sightings:
            line.resized = frame.time
        line.hold, line.spell, line.tape, line.misfits = hold, Spell(is_kin), None, 0
        line.last_seen, line.last_index = frame.time, frame.index
        self._place(line, slot, line.sighting())
        walked = self._walk_back(line, was_same)
        line.born = min([line.born, *(earlier.frame.time for earlier, _ in walked)])
        line.spell.is_cut_off = hold.follower.is_moving and runs_over_edge(line.quad, frame)
        self._note_crawl(line, slot)
        if self._order and not line.tape:
            others = [(s.contrast, e.frame, s.box.quad) for e, s in walked if s.state is State.SAME][::-1]
            views = [line.view(frame)]
            if others and not hold.follower.is_moving:
                contrast, other, quad = max(others, key=lambda other: other[0])
                is_clearer = contrast > 1.15 * hold.follower.check.contrast
                views.insert(0 if is_clearer else 1, views[0]._replace(frame=other, quad=quad))
            is_passing = hold.follower.is_moving or line.false_alarms > 2
            line.spell.request(self._order, views, frame.time, BRIEF if is_passing else THOROUGH)

    def _walk_back(self, line: Line, was_same: bool) -> list[tuple[Slot, Sighting]]:
        """Carry a new spell back through the ring to its first frame. `was_same`: the old strokes are still there."""
        key, ahead = self.ring[-1], line.hold.follower
        back = Hold(key.frame, line.hold.box, ahead.pattern.is_light, ahead, direction=-1)
        walked: list[tuple[Slot, Sighting]] = []
        later, is_past_key = key.frame, False
        for slot in itertools.islice(reversed(self.ring), 1, None):
            if (
                is_past_key and key.frame.time - slot.frame.time > WALK_BACK
            ) or slot.frame.luma.shape != later.luma.shape:
                break
            if (state := back.follower.follow(slot.frame)) is State.GONE:
                line.evidence.update(popped=not back.follower.moves and not self._is_near_cut(later))
                break
            lines = list(slot.sightings)
            rivals = [lines[n] for n in overlapping(back.box.quad, [s.box.quad for s in slot.sightings.values()])]
            if any(slot.sightings[r].state is State.SAME for r in rivals) and not (was_same and state is State.SAME):
                break
            if line.hits == 1 and len(walked) < 4:
                line.note_step(-back.follower.step, later.time - slot.frame.time)
                if not walked:
                    ahead.step = -back.follower.step
                ahead.moves = back.follower.moves
            walked.append((slot, back.sighting(line.spell)))
            self._place(line, *walked[-1])
            later, is_past_key = slot.frame, is_past_key or slot.beat.is_key
        return walked

    def _is_near_cut(self, frame: Frame) -> bool:
        return any(slot.beat.is_cut for slot in self.ring if abs(slot.frame.index - frame.index) <= 1)

    def _place(self, line: Line, slot: Slot, sighting: Sighting) -> None:
        """Put the line in the slot, in place of any others that it covers."""
        others = [other for other in slot.sightings if other is not line]
        for n in overlapping(sighting.box.quad, [slot.sightings[other].box.quad for other in others], least=0.6):
            del slot.sightings[others[n]]
            others[n].is_dormant |= slot is self.ring[-1]
        slot.sightings[line] = sighting

    def _renew(self, line: Line, slot: Slot, box: Detection) -> None:
        """Take a moving line's new box and look, with the same text. The frames since the last key ease into it."""
        correction, follower = box.quad - line.quad, line.hold.follower
        line.hold = Hold(slot.frame, box, follower.pattern.is_light, follower)
        recent = itertools.islice(reversed(self.ring), 1, None)
        since = list(itertools.takewhile(lambda s: not s.beat.is_key and line in s.sightings, recent))
        for back, earlier in enumerate(since, 1):
            seen = earlier.sightings[line]
            eased = seen.box.quad + correction * np.float32(1 - back / (len(since) + 1))
            earlier.sightings[line] = seen._replace(box=seen.box._replace(quad=eased))
        slot.sightings[line] = line.sighting()

    def _note_crawl(self, line: Line, slot: Slot) -> None:
        speed = line.crawl_speed()
        if speed and not line.tape and line.evidence["attached"] <= line.evidence["moves"] / 2:
            line.tape = Tape(speed < 0, line.height)
            here = float(line.quad[0, 0])
            for earlier in self.ring:
                if (seen := earlier.sightings.get(line)) and seen.spell is line.spell:
                    earlier.sightings[line] = seen._replace(tape=line.tape, travel=float(seen.box.quad[0, 0]) - here)
        elif line.tape and not line.speeds:  # it has slid into place
            self._start_spell(line, slot, self._hold(slot.frame, line.hold.box, line.hold.follower), is_kin=True)

    def _extend_crawl(self, line: Line, slot: Slot, boxes: list[Detection]) -> None:
        """A crawl reaches as far as the search sees it, but never into the headline before or after."""
        left, top, right, bottom = extent(quads.as_quads([box.quad for box in boxes]), line.quad).tolist()
        for other in slot.sightings:
            if other is not line and is_in_row(other.quad, line.quad, np.inf):
                start, _, end, _ = extent(other.quad, line.quad).tolist()
                if start + end > quads.widths(line.quad):
                    right = min(right, start - line.height / 2)
                else:
                    left = max(left, end + line.height / 2)
        if bottom - top > 1.6 * line.height:
            top, bottom = 0, line.height
        if right - left > line.height / 2:
            self._renew(line, slot, boxes[0]._replace(quad=from_extent([left, top, right, bottom], line.quad)))

    def _attend(self, line: Line, slot: Slot) -> None:
        """Order the readings that are due, and gather evidence for the line's role."""
        frame, spell, follower = slot.frame, line.spell, line.hold.follower
        view: View = line.view(frame)
        if line.tape:
            line.tape.advance(view, self._order)
        elif self._order and follower.state is State.SAME:
            if spell.is_cut_off and not runs_over_edge(line.quad, frame) and not line.misses:
                spell.start_afresh()
            if not spell.requests or (
                spell.is_due(frame.time) and follower.check.contrast > follower.pattern.contrast / 2
            ):
                spell.request(self._order, [view], frame.time, BRIEF)
        if line.hits <= 4 or line.hits % 4 == 0:
            shot = itertools.takewhile(lambda s: not s.beat.is_cut and line in s.sightings, reversed(self.ring))
            earlier = list(itertools.islice(shot, 1, 5))[-1:]
            if earlier and follower.moves:  # a renewed box has other corners, so the move is taken from the flow
                back = frame.index - earlier[0].frame.index
                line.look_around(frame, (earlier[0].frame, line.quad - back * follower.step))
            else:
                line.look_around(frame, (earlier[0].frame, line.quad) if earlier else None)

    def _forget(self, now: float) -> None:
        """A lost line is remembered for as long as it had been there, so a logo outlives a scene that hides it."""
        dormant = [
            line
            for line in self.lines
            if line.is_dormant and now - line.last_seen < min(line.last_seen - line.born, LONGEST_MEMORY)
        ]
        kept = set(sorted(dormant, key=lambda line: line.born)[:MOST_DORMANT])
        self.lines = [line for line in self.lines if not line.is_dormant or line in kept]


def shows_figures(line: Line) -> bool:
    text = line.spell.reading().text
    return 2 * sum(char.isdigit() for char in text) > len(text)


def runs_over_edge(quad: Floats, frame: Frame) -> bool:
    return bool((quad < 1).any() or (quad > np.array([frame.width, frame.height]) - 1).any())
