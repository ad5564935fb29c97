"""One video's frames, in order: tracked at once, and held until the walk back and the reader have filled them in."""

import math
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from stream_text.gating.confidence_map import LARGEST_GLYPH
from stream_text.imaging.quads import overlapping
from stream_text.pipeline.levels import boxes_of
from stream_text.pipeline.search import Search
from stream_text.pipeline.settings import Settings
from stream_text.reading.readings import Reading
from stream_text.tracking.history import History
from stream_text.tracking.lines import Line, Sighting, Slot
from stream_text.tracking.roles import NEIGHBOURS, judged
from stream_text.tracking.schedule import WALK_BACK, Beat
from stream_text.tracking.spells import Order
from stream_text.tracking.tracker import Tracker
from stream_text.tracks import Track
from stream_text.types import Detection, Frame, FrameResult

READING_SECONDS = 0.25  # of the video: the start that a reading gets before anything waits for it
UNREAD = Reading()
MOST_HELD = 64
CAPTION_CONTRAST, GLYPH_CONFIDENCE = 70, 0.85


class Showing(NamedTuple):
    line: Line
    box: Detection
    reading: Reading | None
    """None while the first reading of these strokes is under way."""


class HoldBack:
    def __init__(
        self, settings: Settings, search: Search, order: Order | None, ids: Iterator[int], is_patient: bool
    ) -> None:
        self._search = search
        self._settings = settings
        self._reads = order is not None
        has_nothing_to_wait_for = settings.every == 1 and not self._reads
        self._seconds = 0 if has_nothing_to_wait_for else WALK_BACK + READING_SECONDS
        hint_score = settings.map.vetted_score if search.refine else 0  # only the map's low scores are hints
        self._tracker = Tracker(order, hint_score, ids, settings.track.hasty, is_patient)
        self._histories: dict[Line, History] = {}
        self._recent: deque[Track] = deque(maxlen=NEIGHBOURS)
        self._footage = math.inf, 0.0
        self._last_key = 0
        self._was_cut = False

    def add(self, beat: Beat, searched: FrameResult | None) -> list[FrameResult]:
        """Take the next frame, with its search if it is a key frame. Returns the results that are now final."""
        frame, ring = beat.frame, self._tracker.ring
        slot = (
            Slot(beat, searched.detections, searched.text_frame) if searched else Slot(beat, None, ring[-1].passed_gate)
        )
        self._tracker.step(slot, None if self._settings.every == 1 else self._search.refine)
        self._last_key = frame.index if searched else self._last_key
        self._footage = min(self._footage[0], frame.time), frame.time + frame.duration
        results = []
        while len(ring) > MOST_HELD or (
            ring[0].frame.index < self._last_key and frame.time - ring[0].frame.time > self._seconds
        ):
            results.append(self._release())
        return results

    def finish(self) -> Iterator[FrameResult]:
        last = self._tracker.ring[-1]
        self._tracker.finish(
            self._search(last.frame).detections if last.found is None and not self._settings.every else None
        )
        while self._tracker.ring:
            yield self._release()

    def latest(self) -> FrameResult:
        """The newest frame as things stand, with the readings that happen to be done."""
        slot = self._tracker.ring[-1]
        return self._result(slot, {line: (s, s.reading(math.inf, wait=False)) for line, s in slot.sightings.items()})

    def showing(self) -> list[Showing]:
        """The lines of the newest frame that are known to be text, without waiting for any reading."""
        lines, slot = [], self._tracker.ring[-1]
        for line, seen in slot.sightings.items():
            reading = seen.tape.so_far(seen.box.quad, seen.travel) if seen.tape else seen.spell.so_far()
            if line in self._histories or self._is_text(slot.frame, line, seen, reading or UNREAD):
                lines.append(Showing(line, seen.box, reading if self._reads else UNREAD))
        return lines

    def forget(self, memory: float) -> None:
        """Lines that stay forget the texts that left them more than so many seconds ago."""
        for history in self._histories.values():
            history.forget(self._footage[1] - memory)

    def open_tracks(self) -> list[Track]:
        """The tracks that are not over, as they stand."""
        source = self._tracker.ring[-1].frame.source
        return [track for history in self._histories.values() if (track := self._track(source, history))]

    def _release(self) -> FrameResult:
        ring = self._tracker.ring
        slot, kept = ring.popleft(), {}
        frame = slot.frame
        end = ring[0].frame.time if ring else frame.time + frame.duration
        for line, seen in slot.sightings.items():
            reading, history = seen.reading(frame.time + WALK_BACK, wait=True), self._histories.get(line)
            if history or self._is_text(frame, line, seen, reading):
                history = history or self._histories.setdefault(line, History(line, slot))
                history.add(slot, seen, end)
                kept[line] = seen, reading
        is_near_cut = self._was_cut or slot.beat.is_cut or bool(ring and ring[0].beat.is_cut)
        self._was_cut = slot.beat.is_cut
        over = []
        for line, history in self._histories.items():
            if history.last_index == frame.index - 1:
                history.note_leaving(is_near_cut)
            if line.last_index <= frame.index and line not in self._tracker.lines:
                over.append(line)
        return self._result(slot, kept, self._tracks(frame.source, over) if over else ())

    def _is_text(self, frame: Frame, line: Line, seen: Sighting, reading: Reading) -> bool:
        """A sure line stays even unread. A doubtful one must read, and a doubtful glyph must come up as captions do."""
        if not self._reads or line.score >= self._settings.track.sure_score:
            return True
        is_caption = line.came_up_as_caption and seen.contrast > CAPTION_CONTRAST
        if is_caption and line.evidence["popped"] and line.score >= self._settings.map.least_score:
            return True
        is_glyph = is_caption and line.height < LARGEST_GLYPH * max(frame.luma.shape)  # a doorway is no caption
        return reading.is_legible and (len(reading.text) > 1 or (is_glyph and reading.confidence > GLYPH_CONFIDENCE))

    def _result(
        self, slot: Slot, kept: dict[Line, tuple[Sighting, Reading]], ended: tuple[Track, ...] = ()
    ) -> FrameResult:
        lines = [(seen.box._replace(track=line.id), reading) for line, (seen, reading) in kept.items()]
        if self._settings.every == 1 and slot.found is not None:
            lines = list(self._afresh(list(slot.found), lines))
        boxes = boxes_of(slot.frame, lines, self._settings.level)
        return FrameResult(slot.frame, boxes, slot.passed_gate or bool(boxes), ended)

    def _afresh(
        self, found: list[Detection], lines: list[tuple[Detection, Reading]]
    ) -> Iterator[tuple[Detection, Reading]]:
        """The search's own boxes, each with the id and the text of the line that it lies on."""
        followed = [line.quad for line, _ in lines]
        for box in found:
            if owners := overlapping(box.quad, followed):
                yield box._replace(track=lines[owners[0]][0].track), lines[owners[0]][1]
            elif not self._reads:
                yield box, Reading()

    def _track(self, source: str, history: History) -> Track | None:
        if not (shown := tuple(history.appearances(self._footage))):
            return None
        times = shown[0].start, max(appearance.end for appearance in shown)
        footage = round(self._footage[0], 6), round(self._footage[1], 6)
        return Track(source, history.line.id, "title", *times, footage, *history.size, shown, history.behaviour())

    def _tracks(self, source: str, lines: list[Line]) -> tuple[Track, ...]:
        tracks = [track for line in lines if (track := self._track(source, self._histories.pop(line)))]
        ids = {track.id for track in tracks}
        ended = tuple(track for track in judged([*self._recent, *tracks]) if track.id in ids)
        self._recent += tracks
        return ended
