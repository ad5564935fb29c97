"""Output files that never cost the user an input or an earlier result."""

import itertools
import os
import secrets
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from stream_text.errors import OutputError
from stream_text.video.sources import STANDARD_INPUT, Source


def partial_path(path: Path) -> Path:
    """The first such name that is free: an earlier run's partial result may be all that the user has."""
    marks = itertools.chain(["partial"], (f"partial-{number}" for number in itertools.count(2)))
    return next(name for mark in marks if not os.path.lexists(name := path.with_stem(f"{path.stem}.{mark}")))


@contextmanager
def writing(name: Path | str) -> Iterator[None]:
    """Report a full disk, say, in one line."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OutputError(f"{name}: {str(error.strerror or error).lower()}") from None


def replace_atomically(path: Path, text: str, mode: int = 0o666) -> None:
    """A reader sees the old text or the new, and never a part."""
    with writing(path):
        target = path.resolve()
        if target.exists() and not target.is_file():
            raise OutputError(f"{path}: is not a regular file, and cannot be replaced")
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}")
        try:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                file.write(text.encode("utf-8", "backslashreplace"))
            deadline = time.monotonic() + (os.name == "nt")  # Windows refuses while a reader has the file open
            while time.monotonic() < deadline:
                with suppress(PermissionError):
                    return os.replace(draft, target)
                time.sleep(0.01)
            return os.replace(draft, target)
        finally:
            draft.unlink(missing_ok=True)


def numbered(path: Path) -> Iterator[Path]:
    """NAME.EXT, NAME-2.EXT and so on."""
    yield path
    for number in itertools.count(2):
        yield path.with_stem(f"{path.stem}-{number}")


class Claims:
    """The files that a run reads or writes, under whatever name or link, so that none is used twice."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self._uses: dict[object, str] = {}
        self._names: set[str] = set()
        for source in sources:
            if source.location == STANDARD_INPUT:
                self._uses[_identity(0)] = "an input"
            elif source.path:
                self._uses[_identity(source.path)] = "an input"

    def claim_free(self, path: Path) -> "OutputFile":
        """Claim `path`, or NAME-2.EXT and so on if this run has claimed a name like it already."""
        return self.claim(next(name for name in numbered(path) if str(name).casefold() not in self._names))

    def claim(self, path: Path) -> "OutputFile":
        """Check, before any work is done, that `path` can be written and harms nothing."""
        if os.path.isdir(path):
            raise OutputError(f"{path}: is a folder; name a file")
        self._names.add(str(path).casefold())
        output = OutputFile(path)
        for used in {output.path, output.working_path}:
            if use := self._uses.get(_identity(used)):
                raise OutputError(f"{used}: is also {use}; choose another name for the output")
            self._uses[_identity(used)] = "another output"
        nearest = next(place for place in (path, *path.absolute().parents) if os.path.exists(place))
        if nearest != path and not os.path.isdir(nearest):
            raise OutputError(f"{path}: {nearest.name} is not a folder")
        if not os.access(nearest, os.W_OK):
            raise OutputError(f"{path}: permission denied")
        return output


def _identity(file: Path | int) -> object:
    with suppress(OSError):
        status = os.stat(file)
        return status.st_dev, status.st_ino
    return file if isinstance(file, int) else os.path.realpath(file)


class OutputFile:
    """An existing file is replaced only by a whole result; until then the new one is NAME.partial.EXT."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.working_path = partial_path(path) if os.path.isfile(path) else path

    def prepare(self) -> Path:
        with writing(self.working_path):
            self.working_path.parent.mkdir(parents=True, exist_ok=True)
        return self.working_path

    def write(self, text: str, is_whole: bool) -> Path:
        with writing(self.working_path):
            self.prepare().write_bytes(text.encode("utf-8", "backslashreplace"))
        return self.finish(is_whole)

    def finish(self, is_whole: bool) -> Path:
        """Returns where the result now is."""
        if not is_whole or self.working_path == self.path:
            return self.working_path
        with writing(self.working_path):
            shutil.copymode(self.path, self.working_path)
            shutil.move(self.working_path, self.path.resolve())  # through a link, not over it
        return self.path
