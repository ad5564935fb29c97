"""What a live run is asked to tell and to save."""

import re
from dataclasses import dataclass
from pathlib import Path

from stream_text.choices import STANDARD_OUTPUT, Role
from stream_text.errors import SettingsError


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

    @property
    def is_saving(self) -> bool:
        """Whether every frame counts."""
        return bool(self.record or self.captions or self.db)
