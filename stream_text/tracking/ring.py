"""The recent frames, which a key frame may show to have been tracked wrongly."""

import itertools
from collections import deque
from collections.abc import Iterator

import numpy as np

from stream_text.imaging.arrays import Floats
from stream_text.imaging.quads import overlapping
from stream_text.tracking.follower import State
from stream_text.tracking.lines import Hold, Line, Sighting, Slot
from stream_text.tracking.schedule import WALK_BACK
from stream_text.types import Detection, Frame


class Ring(deque[Slot]):
    """Oldest first."""

    def earlier(self) -> Iterator[Slot]:
        """Backwards from the one before the newest."""
        return itertools.islice(reversed(self), 1, None)

    def walk_back(self, line: Line, was_same: bool) -> list[tuple[Slot, Sighting]]:
        """Carry a new spell back through the ring to its first frame. `was_same`: the old strokes are still there."""
        key, ahead = self[-1], line.hold.follower
        back = Hold(key.frame, line.hold.box, ahead.pattern.is_light, ahead, direction=-1)
        walked: list[tuple[Slot, Sighting]] = []
        later, is_past_key, is_sudden = key.frame, False, False
        for slot in self.earlier():
            if (
                is_past_key and key.frame.time - slot.frame.time > WALK_BACK
            ) or slot.frame.luma.shape != later.luma.shape:
                break
            was_fading, state = back.follower.is_fading, back.follower.follow(slot.frame)
            # Past the foot of a fade, what goes on matching is the background.
            if state is State.GONE or (was_fading and state is State.CHANGED and not back.follower.is_fading):
                line.evidence.update(popped=not back.follower.moves and not self._is_near_cut(later))
                is_sudden = True
                break
            lines = list(slot.sightings)
            rivals = [lines[n] for n in overlapping(back.box.quad, [s.box.quad for s in slot.sightings.values()])]
            if any(slot.sightings[r].state is State.SAME and not r.is_junk for r in rivals) and not (
                was_same and state is State.SAME
            ):
                is_sudden = True
                break
            if line.hits == 1 and len(walked) < 4:
                line.note_step(-back.follower.step, later.time - slot.frame.time)
                ahead.take_motion(back.follower)
            walked.append((slot, back.sighting(line.spell)))
            self.place(line, *walked[-1])
            later, is_past_key = slot.frame, is_past_key or slot.beat.is_key
        else:
            is_sudden = True  # the video begins with it
        line.came_up_as_caption |= is_sudden and not any(seen.step.any() for _, seen in walked)
        return walked

    def _is_near_cut(self, frame: Frame) -> bool:
        return any(slot.beat.is_cut for slot in self if abs(slot.frame.index - frame.index) <= 1)

    def place(self, line: Line, slot: Slot, sighting: Sighting) -> None:
        """Put the line in the slot, in place of any others that it covers."""
        others = [other for other in slot.sightings if other is not line]
        for n in overlapping(sighting.box.quad, [slot.sightings[other].box.quad for other in others], least=0.6):
            del slot.sightings[others[n]]
            others[n].is_dormant |= slot is self[-1]
        slot.sightings[line] = sighting

    def renew(self, line: Line, box: Detection) -> None:
        """Take a moving line's new box and look, with the same text. The frames since the last key ease into it."""
        slot = self[-1]
        correction, follower = box.quad - line.quad, line.hold.follower
        line.hold = Hold(slot.frame, box, follower.pattern.is_light, follower)
        since = list(itertools.takewhile(lambda s: not s.beat.is_key and line in s.sightings, self.earlier()))
        for back, earlier in enumerate(since, 1):
            seen = earlier.sightings[line]
            eased = seen.box.quad + correction * np.float32(1 - back / (len(since) + 1))
            earlier.sightings[line] = seen._replace(box=seen.box._replace(quad=eased))
        slot.sightings[line] = line.sighting()

    def bridge(self, line: Line, sighting: Sighting, back_in: Frame) -> None:
        """Fill the frames between the last that showed the line and the one that it is back in."""
        for slot in itertools.takewhile(lambda slot: slot.frame.index > line.last_index, self.earlier()):
            if slot.frame.index < back_in.index:
                slot.sightings[line] = sighting._replace(state=State.CHANGED)

    def withdraw(self, line: Line) -> None:
        """Take the line out of the latest frames, back to the last one that showed it well."""
        for slot in reversed(self):
            seen = slot.sightings.get(line)
            if not seen or seen.state is State.SAME or seen.contrast > 0.75 * line.hold.follower.pattern.contrast:
                break
            del slot.sightings[line]

    def a_moment_ago(self, line: Line) -> tuple[Frame, Floats] | None:
        """A frame of the same shot, and where the line was in it."""
        shot = itertools.takewhile(lambda slot: not slot.beat.is_cut and line in slot.sightings, reversed(self))
        frames = [slot.frame for slot in itertools.islice(shot, 1, 5)]
        # A renewed box has other corners, so the move is taken from the flow.
        return (frames[-1], line.quad - len(frames) * line.hold.follower.step) if frames else None
