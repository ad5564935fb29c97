"""The one ordered stage: carries lines from frame to frame, and takes in what each key frame found."""

from collections.abc import Callable, Iterator
from typing import Annotated

import numpy as np
from msgspec import Meta

from stream_text.grouping.ink import with_margin
from stream_text.imaging import quads
from stream_text.imaging.arrays import Floats
from stream_text.imaging.quads import overlapping
from stream_text.reading.polarity import is_light_on_dark
from stream_text.reading.reader import BRIEF, THOROUGH
from stream_text.tracking import crawls, identity
from stream_text.tracking.follower import TOLERANCE, Follower, State
from stream_text.tracking.identity import GROWTH, WORD_GAP
from stream_text.tracking.lines import Hold, Line, Slot
from stream_text.tracking.matching import is_in_row, overhang
from stream_text.tracking.ring import Ring
from stream_text.tracking.schedule import WALK_BACK
from stream_text.tracking.spells import Order, Spell
from stream_text.tuning import Share, Tuning
from stream_text.types import Detection, Detections, Frame

# Seconds.
LONGEST_COVER, LONGEST_GLARE, LONGEST_MEMORY = 0.5, 2.5, 30
# A dropout this short is no gap. The same word again after five frames is.
BLINK_FRAMES, BLINK_SECONDS = 3, 0.15
MOST_DORMANT = 64
STEADY = 0.12  # line heights: a box that would move less stays as it is
SAME_PROPOSAL = 0.3

Refine = Callable[[Frame, Detection], Detection | None]


class TrackSettings(Tuning, frozen=True):
    shortest: Annotated[float, Meta(gt=0, le=WALK_BACK)] = 0.25
    """Text that stays for so many seconds is on a key frame."""
    sure_score: Share = 0.91
    """A line that the search scores lower is dropped if it cannot be read."""
    hasty: bool = False
    """Take a line's first legible reading though it be unsure, and spend less on a crawl."""


class Tracker:
    """Fills in the sightings of each slot, and of the recent ones when a key frame shows that they missed some."""

    def __init__(
        self, order: Order | None, hint_score: float, ids: Iterator[int], is_hasty: bool, is_patient: bool
    ) -> None:
        """A box under `hint_score` is only a hint of a glyph, and is read only if it comes up as a caption does.

        A patient tracker lets a few frames wait, and fills them in together.
        """
        self._is_patient = is_patient
        self._waiting: list[Slot] = []
        self._followed_until = 0.0
        self._hint_score, self._is_hasty = hint_score, is_hasty
        self.ring = Ring()
        self.lines: list[Line] = []
        self._order = order
        self._ids = ids

    def step(self, slot: Slot, refine: Refine | None) -> None:
        """With `refine`, the slot holds the map's proposals, and only those that bring news are refined."""
        frame, beat, waiting = slot.frame, slot.beat, self._waiting
        if self.ring and self.ring[-1].frame.luma.shape != frame.luma.shape:
            self._catch_up()
            self.lines = []
        elif beat.is_cut or beat.is_flash:
            self._catch_up()
        self.ring.append(slot)
        waiting.append(slot)
        # A leap passes over no more than a blink, which would be bridged anyway.
        is_far = len(waiting) > BLINK_FRAMES or frame.time + frame.duration - waiting[0].frame.time > BLINK_SECONDS
        if is_far or slot.found is not None or beat.is_cut or beat.is_last or not self._is_patient:
            self._catch_up()
        if slot.found is not None:
            self._take_in(slot, list(self._refined(slot, slot.found, refine) if refine else slot.found))
            self._forget(frame.time)

    def _catch_up(self) -> None:
        """Carry the lines through the waiting frames: in one leap where nothing happened, and otherwise one by one."""
        if not (slots := self._waiting):
            return
        last = slots[-1].frame
        times = [self._followed_until, *(slot.frame.time for slot in slots)]
        for line in self.lines:
            if line.is_dormant:
                continue
            if len(slots) > 1 and (seen := line.leap(last, len(slots), last.time - times[0])):
                for slot, sighting in zip(slots, seen, strict=True):
                    slot.sightings[line] = sighting
                line.last_seen, line.last_index = last.time, last.index
                continue
            for slot, before in zip(slots, times, strict=False):
                if not line.is_dormant:
                    self._follow(line, slot, slot.frame.time - before)
        self._followed_until = last.time
        slots.clear()

    def finish(self, found: Detections | None) -> None:
        """`found` is the search of the last frame, if that was not known to be the last."""
        if found is not None:
            self._take_in(self.ring[-1], list(found))
        for line in self.lines:
            if line.tape and line in self.ring[-1].sightings:
                line.tape.advance(line.view(self.ring[-1].frame), self._order, is_final=True)
        self.lines = []

    def _follow(self, line: Line, slot: Slot, seconds: float) -> None:
        frame = slot.frame
        missed = frame.index - line.last_index - 1
        if line.follow(slot.beat, seconds) is State.GONE:
            is_blinding = slot.beat.is_flash or line.hold.follower.check.is_camouflaged
            line.is_blinded = is_blinding and (line.is_blinded or missed < BLINK_FRAMES)
            line.is_dormant = frame.time - line.last_seen > (LONGEST_GLARE if line.is_blinded else LONGEST_COVER)
            return
        sighting = line.sighting()
        is_blink = missed <= BLINK_FRAMES and frame.time - line.last_seen - seconds <= BLINK_SECONDS
        if missed and (line.is_blinded or (is_blink and sighting.state is State.SAME)):
            sighting = sighting._replace(resumes=True)
            self.ring.bridge(line, sighting, frame)
        slot.sightings[line] = sighting
        line.last_seen, line.last_index, line.is_blinded = frame.time, frame.index, False

    def _refined(self, slot: Slot, proposals: Detections, refine: Refine) -> Iterator[Detection]:
        steady = [line for line in slot.sightings if line.is_steady or line.is_plain_crawl]
        followed = quads.as_quads([line.quad for line in steady])
        shown = quads.clipped(followed, slot.frame.width, slot.frame.height)
        for proposal in proposals:
            known = overlapping(proposal.quad, followed)
            if known and abs(overhang(proposal.quad, shown[known[0]])).max() < SAME_PROPOSAL:
                yield steady[known[0]].hold.box._replace(score=proposal.score)
            elif self._is_hasty and overlapping(proposal.quad, [line.quad for line in slot.sightings if line.tape]):
                yield proposal._replace(quad=with_margin(proposal.quad))
            elif box := refine(slot.frame, proposal):
                yield box

    def _take_in(self, slot: Slot, boxes: list[Detection]) -> None:
        for line in list(slot.sightings):
            crawls.start_if_crawling(line, self.ring)
            if line.tape and not line.speeds and line in slot.sightings:  # it has slid into place
                self._start_spell(line, slot, self._hold(slot.frame, line.hold.box, line.hold.follower), is_kin=True)
        for line in [line for line in slot.sightings if line.score < self._hint_score]:
            if (
                any(box.score >= self._hint_score for box in boxes if overlapping(box.quad, [line.quad]))
                and not line.spell.reading().is_legible
            ):
                del slot.sightings[line]  # a false hint must not swallow the text that comes up over it
                line.is_dormant = True
        present = list(slot.sightings)
        followed = quads.as_quads([line.quad for line in present])
        matches: dict[Line, list[Detection]] = {line: [] for line in present}
        newcomers = []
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
        follower = line.hold.follower
        if not is_same and not follower.moves and follower.is_spent:
            self.ring.withdraw(line)
            line.is_dormant = True
        elif line.misses > (2 + 3 * line.hits if is_same else min(1 + line.hits // 2, 12)):
            line.is_dormant = True

    def _update(self, line: Line, slot: Slot, boxes: list[Detection]) -> list[Detection]:
        """Bring the line up to date with the boxes that lie on it. Returns what is not part of it."""
        if line.tape:
            crawls.extend(line, self.ring, boxes)
            return []
        if line.hold.follower.is_fading:
            return []
        follower, box, is_same = line.hold.follower, boxes[0], line.hold.follower.state is State.SAME
        left, top, right, bottom = overhang(quads.as_quads([box.quad for box in boxes]), line.quad)
        if not is_in_row(box.quad, line.quad, 0) and top + bottom > 0 and is_same:
            return []  # the search ran two rows together
        if max(left, right) > GROWTH and (rest := identity.neighbours(line, slot.frame, boxes)):
            if not is_same:
                self._change(line, slot, line.hold.box)
            return rest
        if not is_same:
            self._change(line, slot, identity.joined(boxes))
            return boxes[1:]
        # One odd box must not move a steady line, so one that differs by little has to come up again.
        line.overreaches = line.overreaches + 1 if max(left, right) > GROWTH else 0
        if line.overreaches:
            if line.overreaches > 1 or line.hits <= 2 or max(left, right) > 2 * GROWTH:
                self._change(line, slot, identity.grown(line, boxes))
            return []
        is_misfit = (
            min(left, right) < -GROWTH or abs(top + bottom) > 0.25 or quads.heights(box.quad) < line.height / 1.5
        )
        line.misfits = max(line.misfits + (1 if is_misfit else -1), 0)
        if line.misfits > 2 and line.misfits > line.hits / 3:
            self._change(line, slot, box)
            return boxes[1:]
        if follower.is_moving and len(boxes) == 1 and not is_misfit:
            self.ring.renew(line, box)
        return []

    def _change(self, line: Line, slot: Slot, box: Detection) -> None:
        """The line goes on with other strokes, which need reading."""
        follower = line.hold.follower
        reading = line.spell.reading()
        was_real = reading.text != line.earlier_text if reading.is_sure else follower.check.lost > 4 * TOLERANCE
        line.earlier_text, line.false_alarms = reading.text, 0 if was_real else line.false_alarms + 1
        follower.leniency = 1.5 ** min(max(line.false_alarms - 3, 0), 5)
        is_kin = follower.check.lost <= TOLERANCE
        if not line.misfits and abs(overhang(box.quad, line.quad)).max() < (GROWTH if is_kin else STEADY):
            box = box._replace(quad=line.quad)
        self._start_spell(line, slot, self._hold(slot.frame, box, follower), is_kin)

    def _begin(self, slot: Slot, box: Detection) -> None:
        hold = self._hold(slot.frame, box, None)
        absent = [line for line in self.lines if line not in slot.sightings]
        there = [absent[n] for n in overlapping(box.quad, [line.quad for line in absent])]
        line = next((line for line in reversed(there) if identity.is_back(line, slot.frame, box)), None)
        for other in there:
            other.is_dormant = other is not line
        if line:
            line.hits, line.misses, line.is_blinded = line.hits + 1, 0, False
            line.score = max(line.score, box.score)
        else:
            self.lines.append(line := Line(next(self._ids), hold, slot.frame))
        self._start_spell(line, slot, hold, is_kin=False)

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
        self.ring.place(line, slot, line.sighting())
        walked = self.ring.walk_back(line, was_same)
        line.spell.start = min([frame.time, *(earlier.frame.time for earlier, _ in walked)])
        line.born = min(line.born, line.spell.start)
        line.spell.is_cut_off = hold.follower.is_moving and runs_over_edge(line.quad, frame)
        crawls.start_if_crawling(line, self.ring)
        if self._order and not line.tape and self._is_worth_reading(line):
            others = [(s.contrast, e.frame, s.box.quad) for e, s in walked if s.state is State.SAME][::-1]
            views = [line.view(frame)]
            if others and not hold.follower.is_moving:
                contrast, other, quad = max(others, key=lambda other: other[0])
                is_clearer = contrast > 1.15 * hold.follower.check.contrast
                views.insert(0 if is_clearer else 1, views[0]._replace(frame=other, quad=quad))
            is_passing = hold.follower.is_moving or line.false_alarms > 2
            line.spell.request(self._order, views, frame.time, BRIEF if is_passing else THOROUGH)

    def _is_worth_reading(self, line: Line) -> bool:
        return line.score >= self._hint_score or line.came_up_as_caption

    def _attend(self, line: Line, slot: Slot) -> None:
        """Order the readings that are due, and gather evidence for the line's role."""
        frame, spell, follower = slot.frame, line.spell, line.hold.follower
        view = line.view(frame)
        if line.tape:
            line.tape.advance(view, self._order, is_hasty=self._is_hasty)
        elif self._order and follower.state is State.SAME and self._is_worth_reading(line):
            if spell.is_cut_off and not runs_over_edge(line.quad, frame) and not line.misses:
                spell.start_afresh()
            if not spell.requests or (
                spell.is_due(frame.time, line.quad)
                and follower.check.contrast > follower.pattern.contrast / 2
                and not (self._is_hasty and spell.reading().is_legible)
            ):
                spell.request(self._order, [view], frame.time, BRIEF)
        if line.hits <= 4 or line.hits % 4 == 0:
            line.look_around(frame, self.ring.a_moment_ago(line))

    def _forget(self, now: float) -> None:
        """A lost line is remembered for as long as it had been there, so a logo outlives a scene that hides it."""
        dormant = [
            line
            for line in self.lines
            if line.is_dormant and now - line.last_seen < min(line.last_seen - line.born, LONGEST_MEMORY)
        ]
        kept = set(sorted(dormant, key=lambda line: line.born)[:MOST_DORMANT])
        self.lines = [line for line in self.lines if not line.is_dormant or line in kept]


def runs_over_edge(quad: Floats, frame: Frame) -> bool:
    return bool((quad < 1).any() or (quad > np.array([frame.width, frame.height]) - 1).any())
