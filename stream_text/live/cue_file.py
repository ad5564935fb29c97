"""`--captions`: a subtitle file that grows by a cue as each one ends."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pysubs2

from stream_text.captioning.cues import Cue, cues_of
from stream_text.captioning.formats import continuation
from stream_text.choices import Role
from stream_text.errors import OutputError
from stream_text.live.analysis import MEMORY, Digest
from stream_text.live.moments import Notice
from stream_text.live.rotation import NamePattern, append
from stream_text.output.files import writing
from stream_text.tracks import Track


@dataclass
class Volume:
    """One file of a rotation."""

    origin: float
    """The run's time at the file's time zero."""
    cues: int


class CueFile:
    def __init__(self, name: NamePattern, roles: Collection[Role], now: float) -> None:
        self._name, self._roles = name, roles
        self._format = "srt" if name.is_standard_output else Path(name.pattern).suffix[1:].lower()
        self._written: list[Cue] = []
        self._volumes: dict[Path, Volume] = {}
        self._open(now, 0.0)  # a file that cannot be added to fails before the work starts

    def enter(self, tracks: Sequence[Track], since: float, until: float, digest: Digest) -> None:
        self._written = [cue for cue in self._written if cue.end > digest.time - MEMORY]
        for cue in cues_of(track for track in tracks if track.role in self._roles):
            if since < cue.end <= until and not any(is_same(cue, written) for written in self._written):
                self._written.append(cue)
                self._write(cue, digest.epoch)

    def note(self, notice: Notice) -> None:
        """Subtitle files have no word for a gap."""

    def _write(self, cue: Cue, epoch: float) -> None:
        path = self._name.path(epoch + cue.end)
        if path not in self._volumes:
            self._volumes = dict(list(self._volumes.items())[-1:]) | {path: self._open(epoch + cue.end, cue.end)}
        volume, is_file = self._volumes[path], not self._name.is_standard_output
        moved = replace(cue, start=max(cue.start - volume.origin, 0), end=max(cue.end - volume.origin, 0))
        is_first = not (path.is_file() and path.stat().st_size) if is_file else not volume.cues
        text = continuation(self._format, moved, volume.cues + 1, is_first)
        append(path if is_file else None, text, b"\n" if self._format == "ass" else b"\n\n")
        volume.cues += 1

    def _open(self, unix: float, time: float) -> Volume:
        """After a restart, the times go on from the last cue by as long as the file lay untouched."""
        path = self._name.path(unix)
        volume = Volume(max(time - (unix - self._name.period_start(unix)), 0), 0)
        if self._name.is_standard_output or not path.is_file() or not path.stat().st_size:
            return volume
        with writing(path):
            try:
                text = path.read_text("utf-8-sig")
                earlier = [] if self._format == "txt" else pysubs2.SSAFile.from_string(text, self._format).events
            except (UnicodeDecodeError, ValueError, pysubs2.Pysubs2Error):
                raise OutputError(f"{path}: cannot be added to, since it is not UTF-8 {self._format.upper()}") from None
            if earlier:
                since_last = max(unix - path.stat().st_mtime, time)
                volume.origin, volume.cues = time - since_last - max(cue.end for cue in earlier) / 1000, len(earlier)
        return volume


def is_same(cue: Cue, written: Cue) -> bool:
    """A later reading may revise a cue's text or its edges a little."""
    shared = min(cue.end, written.end) - max(cue.start, written.start)
    if shared < min(cue.end - cue.start, written.end - written.start) / 2:
        return False
    if cue.role == "ticker":  # headlines share their row, and much of their time
        return written.role == "ticker" and abs(cue.end - written.end) < 0.5
    a, b = cue.box, written.box
    return a[0] < b[2] and b[0] < a[2] and min(a[3], b[3]) - max(a[1], b[1]) > min(a[3] - a[1], b[3] - b[1]) / 2
