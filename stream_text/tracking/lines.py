"""A line that is being followed, and what each frame shows of it."""

from collections import Counter, deque
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from stream_text.imaging import quads
from stream_text.imaging.arrays import Floats
from stream_text.reading.readings import Reading
from stream_text.reading.strips import View
from stream_text.tracking.flow import surroundings
from stream_text.tracking.follower import Follower, State
from stream_text.tracking.pattern import Pattern
from stream_text.tracking.schedule import Beat
from stream_text.tracking.spells import Spell
from stream_text.tracking.tape import Tape
from stream_text.types import Detection, Detections, Frame, Strokes

NO_STEP = np.zeros(2, np.float32)
CRAWL_FRAMES = 4
# Line heights a second.
SLOWEST_CRAWL, FASTEST_CRAWL = 0.3, 20


class Sighting(NamedTuple):
    box: Detection
    spell: Spell
    state: State
    contrast: float
    is_moving: bool
    step: Floats
    """How far it moved in this frame. A renewed box moves too, but the text does not."""
    tape: Tape | None = None
    travel: float = 0.0
    resumes: bool = False
    """Whether the frames without the line, just before this one, were too few or too white to count."""

    def reading(self, until: float, wait: bool) -> Reading:
        if self.tape:
            return self.tape.reading(self.box.quad, self.travel, until, wait)
        return self.spell.reading(until, wait)


@dataclass(eq=False)
class Slot:
    """A frame in the ring."""

    beat: Beat
    found: Detections | None
    """What the search gave, in a key frame."""
    passed_gate: bool
    sightings: dict["Line", Sighting] = field(default_factory=dict)

    @property
    def frame(self) -> Frame:
        return self.beat.frame


class Hold:
    """A box, and the follower that carries it along."""

    def __init__(self, frame: Frame, box: Detection, is_light: bool, like: Follower | None, direction: int = 1) -> None:
        self.follower = Follower(Pattern(frame, box.quad, is_light), like, direction)
        self._box = self._moved = box
        self._direction = direction
        self._window = self.follower.window

    @property
    def box(self) -> Detection:
        if (window := self.follower.window) is not self._window:
            box, carried = self._box, self._shares @ window
            strokes = box.strokes and Strokes(box.strokes.mask, carried[4:])
            self._moved, self._window = box._replace(quad=carried[:4], strokes=strokes), window
        return self._moved

    @cached_property
    def _shares(self) -> Floats:
        box, pattern = self._box, self.follower.pattern
        return pattern.shares(pattern.local(np.vstack([box.quad, (box.strokes or box).quad]), pattern.window))

    def sighting(self, spell: Spell) -> Sighting:
        follower = self.follower
        step = (follower.step[0] + follower.step[2]) * np.float32(self._direction / 2) if follower.moves else NO_STEP
        return Sighting(self.box, spell, follower.state, follower.check.contrast, follower.is_moving, step)


def between(start: Detection, end: Detection, share: float) -> Detection:
    strokes = (
        start.strokes
        and end.strokes
        and Strokes(end.strokes.mask, start.strokes.quad * (1 - share) + end.strokes.quad * share)
    )
    return end._replace(quad=start.quad * (1 - share) + end.quad * share, strokes=strokes)


class Line:
    def __init__(self, number: int, hold: Hold, frame: Frame) -> None:
        self.id = number
        self.hold = hold
        self.spell = Spell()
        self.tape: Tape | None = None
        self.score = hold.box.score
        """The best that the search has given it."""
        self.hits, self.misses, self.misfits, self.overreaches, self.false_alarms = 1, 0, 0, 0, 0
        self.earlier_text = ""
        """That of the spell before this one."""
        self.born = self.resized = self.last_seen = frame.time
        self.last_index = frame.index
        self._seconds = 0.0
        """What its last step took."""
        self.came_up_as_caption = False
        """Whether it was there all at once, and then stood still."""
        self.is_blinded = False
        """Whether every frame since it was last seen was a flash, or had a ground of its own tone."""
        self.is_dormant = False
        """Whether it is no longer looked for, though a search may bring it back."""
        self.evidence: Counter[str] = Counter()
        self.speeds: deque[Floats] = deque(maxlen=CRAWL_FRAMES)
        """Of its last moves in a row, in line heights a second."""

    @property
    def quad(self) -> Floats:
        return self.hold.box.quad

    @property
    def height(self) -> float:
        return max(float(quads.heights(self.quad)), 1)

    @property
    def is_steady(self) -> bool:
        """Whether it stands unchanged, in a box that the search has agreed with."""
        follower = self.hold.follower
        return (
            follower.state is State.SAME and not (follower.moves or self.misfits or self.overreaches) and self.hits > 1
        )

    @property
    def is_plain_crawl(self) -> bool:
        """Whether it crawls unchanged, so that only what comes in at its end is news."""
        return bool(self.tape) and self.hold.follower.state is State.SAME

    @property
    def is_junk(self) -> bool:
        """Whether it was seen once, and read as nothing."""
        return (
            self.hits == 1 and bool(self.spell.requests) and self.spell.reading().mean_chance < 0.6 and self.score < 0.9
        )

    def view(self, frame: Frame) -> View:
        return View(frame, self.quad, self.hold.follower.pattern.is_light)

    def sighting(self) -> Sighting:
        seen = self.hold.sighting(self.spell)
        return seen._replace(tape=self.tape, travel=self.tape.travel) if self.tape else seen

    def follow(self, beat: Beat, seconds: float) -> State:
        follower = self.hold.follower
        before = follower.window
        if follower.moves and self._seconds and not 0.8 < (ratio := seconds / self._seconds) < 1.25:
            follower.step = follower.step * np.float32(min(ratio, 3))  # the frames come unevenly
        self._seconds = seconds
        state = follower.follow(beat.frame, beat.is_cut)
        if self.tape:
            self.tape.travel += float((follower.window - before)[:, 0].mean())
        if state is not State.GONE and (follower.moves or self.speeds):
            self.note_step(follower.step, seconds)
        return state

    def leap(self, frame: Frame, frames: int, seconds: float) -> list[Sighting] | None:
        """The sightings of the frames up to this one, if it shows that nothing happened in those between."""
        follower, start, travel = self.hold.follower, self.hold.box, self.tape.travel if self.tape else 0
        is_even = not follower.moves or 0.8 * self._seconds < seconds / frames < 1.25 * self._seconds
        if not (is_even and follower.leap(frame, frames)):
            return None
        if self.tape:
            self.tape.travel += frames * float(follower.step[:, 0].mean())
        if follower.moves or self.speeds:
            self.note_step(follower.step, seconds / frames, frames)
        end = self.sighting()
        if end.box is start:
            return [end] * frames
        shares = [n / frames for n in range(1, frames)]
        return [
            *(end._replace(box=between(start, end.box, s), travel=travel + s * (end.travel - travel)) for s in shares),
            end,
        ]

    def note_step(self, step: Floats, seconds: float, times: int = 1) -> None:
        if step.any():
            self.speeds += [step / np.float32(self.height * max(seconds, 1e-3))] * times
            return
        for _ in range(min(times, len(self.speeds))):
            self.speeds.popleft()  # a crawl at half the frame rate stands still every other frame

    def crawl_speed(self) -> float:
        """Line heights a second to the right, if it is sliding steadily along itself; otherwise 0."""
        if len(self.speeds) < CRAWL_FRAMES - 1 or abs(quads.angles(self.quad)) > 0.01:
            return 0.0
        along, across = np.array(self.speeds).mean(1).T
        speed = float(along.mean())
        is_steady = abs(along - speed).max() < 0.4 * abs(speed) and abs(across.mean()) < 0.03 * abs(speed)
        return speed if is_steady and SLOWEST_CRAWL < abs(speed) < FASTEST_CRAWL else 0.0

    def look_around(self, frame: Frame, before: tuple[Frame, Floats] | None) -> None:
        """Gather evidence for its role. `before` is an earlier frame of the same shot, and its quad there."""
        around = surroundings(*(before or (frame, self.quad)), frame, self.quad)
        self.evidence.update(looks=1, plated=around.is_plate)
        if around.went_along is not None:
            self.evidence.update(moves=1, attached=around.went_along)
        elif not self.hold.follower.moves:
            self.evidence.update(stood=around.changed)
