"""The sink that writes text as it comes, to a file or to standard output."""

import sys
from pathlib import Path
from typing import BinaryIO

from stream_text.output.files import OutputFile, writing


class TextSink:
    """Each piece is flushed whole, so whatever stops the run, the rows so far are valid."""

    def __init__(self, file: OutputFile | None, header: str = "") -> None:
        self._file = file
        self._header = header
        self._stream: BinaryIO | None = None

    def write(self, text: str) -> None:
        with writing(self._file.working_path if self._file else "standard output"):
            if self._stream is None:  # not before: a run that reads nothing leaves nothing
                self._stream = self._file.prepare().open("wb") if self._file else sys.stdout.buffer
                text = self._header + text
            self._stream.write(text.encode("utf-8", "backslashreplace"))
            self._stream.flush()

    def close(self, is_whole: bool) -> list[Path]:
        """Returns the file that was written, if any."""
        if self._file is None or self._stream is None:
            return []
        with writing(self._file.working_path):
            self._stream.close()
        return [self._file.finish(is_whole)]
