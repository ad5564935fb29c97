"""The sink that writes text as it comes, to a file or to standard output."""

import os
import sys
from pathlib import Path
from typing import BinaryIO

from stream_text.output.files import OutputFile, encoded, writing


class TextSink:
    """Each piece is flushed whole, so whatever stops the run, the rows so far are valid."""

    def __init__(self, file: OutputFile | None, header: str = "") -> None:
        self._file = file
        self._header = header
        self._stream: BinaryIO | None = None
        self._whole_bytes = 0

    def write(self, text: str) -> None:
        with writing(self._file.working_path if self._file else "standard output"):
            if self._stream is None:  # not before: a run that reads nothing leaves nothing
                self._stream = self._file.prepare().open("wb") if self._file else sys.stdout.buffer
                text = self._header + text
            count = self._stream.write(encoded(text))
            self._stream.flush()
            self._whole_bytes += count

    def close(self, is_whole: bool) -> list[Path]:
        """Returns the file that was written, if any."""
        if self._file is None or self._stream is None:
            return []
        with writing(path := self._file.working_path):
            try:
                self._stream.close()
            finally:
                if os.path.isfile(path) and os.path.getsize(path) > self._whole_bytes:  # the disk filled in mid-row
                    os.truncate(path, self._whole_bytes)
        return [self._file.finish(is_whole)]
