"""`--events` and `--match`; docs/live.md defines the fields."""

import json
import queue
import re
from typing import TYPE_CHECKING, Any

from stream_text.live.moments import Notice
from stream_text.live.rotation import NamePattern, append
from stream_text.naming import utc

if TYPE_CHECKING:
    from stream_text.live.labels import TextEvent

MOST_WAITING = 50_000


class EventFile:
    def __init__(self, name: NamePattern, match: re.Pattern[str] | None, source: str) -> None:
        self._name, self._match, self._source = name, match, source
        self._told: dict[int, str | None] = {}
        self._lines: queue.SimpleQueue[tuple[float, str] | None] = queue.SimpleQueue()
        self._missed: Notice | None = None

    def run(self) -> None:
        """On a thread of its own, since whatever reads them may stall."""
        while line := self._lines.get():
            append(None if self._name.is_standard_output else self._name.path(line[0]), line[1])

    def end(self) -> None:
        self._tell_missed()
        self._lines.put(None)

    def text(self, event: "TextEvent", epoch: float) -> None:
        """To a script, a text that stops matching has left, and one that starts to has appeared."""
        kind, text = event.event, event.text
        is_wanted = not self._match or bool(text and self._match.search(text))
        if kind != "left" and is_wanted:
            kind, self._told[event.track] = "changed" if event.track in self._told else "appeared", text
        elif event.track in self._told:
            kind, text = "left", self._told.pop(event.track)
        else:
            return
        quad = event.quad.astype(float).round(1).tolist()
        fields = {"track": event.track, "text": text, "quad": quad, "confidence": round(event.confidence, 3)}
        self._write(kind, event.time, epoch, fields)

    def notice(self, notice: Notice) -> None:
        fields = {"cause": notice.cause, "end": notice.end and round(notice.end, 3)}
        self._write(notice.event, notice.time, notice.epoch, {name: value for name, value in fields.items() if value})

    def _write(self, kind: str, time: float, epoch: float, fields: dict[str, Any]) -> None:
        if self._lines.qsize() >= MOST_WAITING / (2 if self._missed else 1):
            self._missed = (self._missed or Notice("gap", time, epoch, "the events were not taken"))._replace(end=time)
            return
        self._tell_missed()
        self._put(kind, time, epoch, fields)

    def _tell_missed(self) -> None:
        missed, self._missed = self._missed, None
        if missed:
            self._put("gap", missed.time, missed.epoch, {"cause": missed.cause, "end": round(missed.end or 0, 3)})

    def _put(self, kind: str, time: float, epoch: float, fields: dict[str, Any]) -> None:
        record = {"event": kind, "time": round(time, 3), "utc": utc(epoch + time), **fields, "source": self._source}
        self._lines.put((epoch + time, json.dumps(record) + "\n"))
