"""Outputs whose names hold a date pattern, and that a restart adds to."""

import os
import re
import sys
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from stream_text.choices import STANDARD_OUTPUT
from stream_text.output.files import encoded, writing

CODE = re.compile("%[YymdjFHMS%]")
# The finest code in a name, and the fields of a time that are then the same for a whole file.
PERIODS = {"S": 6, "M": 5, "H": 4, "d": 3, "j": 3, "F": 3, "m": 2, "Y": 1, "y": 1}


class NamePattern:
    """In UTC, which has no hour that comes twice."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        self.is_standard_output = pattern in STANDARD_OUTPUT
        self._fields = max((PERIODS.get(code[1], 0) for code in CODE.findall(pattern)), default=0)

    def path(self, unix: float) -> Path:
        moment = datetime.fromtimestamp(unix, UTC)
        return Path(CODE.sub(lambda code: moment.strftime(code[0]), self.pattern))

    def period_start(self, unix: float) -> float:
        """When the file of this moment became the current one."""
        if not self._fields:
            return 0.0
        year, month, day, hour, minute, second = (
            *datetime.fromtimestamp(unix, UTC).timetuple()[: self._fields],
            *(1970, 1, 1, 0, 0, 0)[self._fields :],
        )
        return datetime(year, month, day, hour, minute, second, tzinfo=UTC).timestamp()


def append(path: Path | None, text: str, ending: bytes = b"\n") -> None:
    """In one write, to a file or to standard output. A file is opened each time, so that it may be moved away.

    If what is there does not close with `ending`, as after a power cut, that comes first.
    """
    data = encoded(text)
    if path is None or (path.exists() and not path.is_file()):
        with writing(path or "standard output"):
            while data:  # past Python's buffer, whose lock a stalled reader would hold against our exit
                data = data[os.write(_held_open(path) if path else sys.stdout.fileno(), data) :]
        return
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_file() and (size := path.stat().st_size):
            with path.open("rb") as earlier:
                earlier.seek(max(size - 2 * len(ending), 0))
                data = data if earlier.read().replace(b"\r", b"").endswith(ending) else ending + data
        with path.open("ab") as file:
            file.write(data)


@cache
def _held_open(path: Path) -> int:
    """The reader of a named pipe would take a close for the end."""
    return os.open(path, os.O_WRONLY)
