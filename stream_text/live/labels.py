"""One steady label for each line, and the events that tell when it appears, changes and leaves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from rapidfuzz import fuzz

from stream_text.imaging.arrays import Floats
from stream_text.pipeline.holdback import Showing
from stream_text.reading.readings import Reading
from stream_text.tracking.runs import bare, differ_surely, is_part
from stream_text.tracking.spells import Spell
from stream_text.types import Frame

ABSENCE = 0.3  # seconds that a line may be hidden, or between two texts, without having left


class TextEvent(NamedTuple):
    event: Literal["appeared", "changed", "left"]
    track: int
    time: float
    text: str | None
    quad: Floats
    confidence: float


@dataclass
class Label:
    reading: Reading
    spell: Spell
    quad: Floats
    seen_until: float
    told: str | None

    @property
    def text(self) -> str | None:
        return self.reading.text if self.reading.is_legible else None

    def event(self, kind: Literal["appeared", "changed", "left"], track: int, time: float) -> TextEvent:
        self.told = self.told if kind == "left" else self.text
        return TextEvent(kind, track, time, self.told, self.quad, self.reading.confidence if self.text else 0.0)


class Labels(dict[int, Label]):
    """By track."""

    def update_from(self, frame: Frame, showing: Sequence[Showing]) -> Iterator[TextEvent]:
        corner = frame.width, frame.height
        for line, box, _ in showing:
            if label := self.get(line.id):
                label.quad, label.seen_until = box.quad.clip(0, corner), frame.time + frame.duration
        yield from self.leave(frame.time - ABSENCE)
        for shown in showing:
            line, box, reading = shown
            label = self.get(line.id)
            if reading is None or (label and reading is label.reading):
                continue
            if not label:
                quad, until = box.quad.clip(0, corner), frame.time + frame.duration
                label = self[line.id] = Label(reading, line.spell, quad, until, None)
                yield label.event("appeared", line.id, line.spell.start)
            elif replaces(label, shown, reading):
                start = frame.time if line.spell is label.spell else line.spell.start
                label.reading, label.spell = reading, line.spell
                # What goes out of a crawl is no news.
                if label.text != label.told and not (line.tape and bare(label.text or "") in bare(label.told or "")):
                    yield label.event("changed", line.id, start)

    def leave(self, before: float) -> Iterator[TextEvent]:
        for track, label in list(self.items()):
            if label.seen_until < before:
                yield self.pop(track).event("left", track, label.seen_until)

    def on_screen(self) -> list[str]:
        """Top to bottom."""
        labels = sorted(self.values(), key=lambda label: float(label.quad[:, 1].mean()))
        return [label.text for label in labels if label.text]


def replaces(label: Label, shown: Showing, new: Reading) -> bool:
    """A line in the hand is read again and again, and a worse reading of the same words must not show."""
    line, old = shown.line, label.reading
    is_moving = line.hold.follower.moves > 0
    if not new.is_legible:
        return not (line.tape or is_moving or line.spell.is_kin or line.spell is label.spell)
    if line.tape or line.spell is label.spell or not old.is_legible:
        return True
    if bare(new.text) == bare(old.text):
        return new.is_sure and not is_moving
    if is_part(old.text, new.text):
        return True
    if is_moving and is_part(new.text, old.text):
        return False
    return fuzz.ratio(old.text, new.text) <= 60 or differ_surely(old, new) or new.confidence > old.confidence
