"""What a live run is asked to tell and to save."""

import re
import time
from dataclasses import dataclass
from pathlib import Path

from stream_text.choices import STANDARD_OUTPUT, Role
from stream_text.errors import SettingsError
from stream_text.live.rotation import NamePattern
from stream_text.output.files import Claims
from stream_text.video.encoding import CONTAINERS
from stream_text.video.sources import Source

CUE_SUFFIXES = (".srt", ".vtt", ".ass", ".txt")


@dataclass(frozen=True)
class Targets:
    """Output names as the user gave them."""

    events: str | None = None
    match: re.Pattern[str] | None = None
    text_file: str | None = None
    record: str | None = None
    captions: str | None = None
    roles: tuple[Role, ...] = ("subtitle",)
    db: Path | None = None

    def __post_init__(self) -> None:
        if self.match and not self.events:
            raise SettingsError("--match filters the events; name their file with --events, or - for standard output")
        if self.text_file in STANDARD_OUTPUT or {self.events, self.captions} <= set(STANDARD_OUTPUT):
            raise SettingsError("standard output takes either --events or --captions")
        if self.record and Path(self.record).suffix.lower() not in CONTAINERS:
            raise SettingsError(f"{self.record}: a recording ends in one of {' '.join(CONTAINERS)}")
        is_file = self.captions not in STANDARD_OUTPUT
        if self.captions and is_file and Path(self.captions).suffix.lower() not in CUE_SUFFIXES:
            raise SettingsError(f"{self.captions}: live captions go in a file that ends in {', '.join(CUE_SUFFIXES)}")

    def check(self, source: Source) -> None:
        """That each can be written, and is neither the source nor another of them."""
        claims, now = Claims([source]), time.time()
        names = (self.events, True), (self.captions, True), (self.text_file, False), (self.record, False)
        for name, is_added_to in names:
            if name and name not in STANDARD_OUTPUT:
                claims.claim(NamePattern(name).path(now), is_added_to)
        if self.db:
            claims.claim(self.db)

    @property
    def is_saving(self) -> bool:
        """Whether every frame counts."""
        return bool(self.record or self.captions or self.db)
