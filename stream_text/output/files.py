"""Output files that never cost the user an input or an earlier result."""

import errno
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
        target = Path(os.path.realpath(path))
        if _is_device(target):
            raise OutputError(f"{path}: is not a regular file, and cannot be replaced")
        target.parent.mkdir(parents=True, exist_ok=True)
        with _draft_in(target.parent) as draft:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                file.write(encoded(text))
            _replace(draft, target)


def encoded(text: str) -> bytes:
    """A file's name need not be valid Unicode."""
    return text.encode("utf-8", "backslashreplace")


def _is_device(path: Path) -> bool:
    return os.path.exists(path) and not os.path.isfile(path)


@contextmanager
def _draft_in(folder: Path) -> Iterator[Path]:
    draft = folder / f".stream-text-{secrets.token_hex(4)}"
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def _replace(new: Path, old: Path) -> None:
    deadline = time.monotonic() + (os.name == "nt")  # Windows refuses while a reader has the file open
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            return os.replace(new, old)
        time.sleep(0.01)
    return os.replace(new, old)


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
        self._writable: set[Path] = set()
        for source in sources:
            if source.location == STANDARD_INPUT:
                self._uses[_identity(0)] = "an input"
            elif source.path:
                self._uses[_identity(source.path)] = "an input"

    def claim_free(self, path: Path) -> "OutputFile":
        """Claim `path`, or NAME-2.EXT and so on if this run has claimed a name like it already."""
        return self.claim(next(name for name in numbered(path) if str(name).casefold() not in self._names))

    def claim(self, path: Path, is_added_to: bool = False) -> "OutputFile":
        """Check, before any work is done, that `path` can be written and harms nothing."""
        if os.path.isdir(path):
            raise OutputError(f"{path}: is a folder; name a file")
        self._names.add(str(path).casefold())
        output = OutputFile(path)
        for used in {output.path, output.working_path}:
            if use := self._uses.get(_identity(used)):
                raise OutputError(f"{used}: is also {use}; choose another name for the output")
            self._uses[_identity(used)] = "another output"
        with writing(path):
            if os.path.exists(path) and not os.access(path, os.W_OK):
                raise OutputError(f"{path}: permission denied")
            if not _is_device(path) and not (is_added_to and os.path.exists(path)):
                for file in output.working_path, Path(os.path.realpath(path)):
                    self._try_to_make(file)
        return output

    def _try_to_make(self, file: Path) -> None:
        """Only a write tells: permissions say nothing of a full disk, of root's limits or of a share's."""
        nearest = next(filter(os.path.lexists, file.absolute().parents), Path(file.anchor))
        if not os.path.isdir(nearest):
            raise OutputError(f"{file}: {nearest.name or nearest} is not a folder")
        for name in file.absolute().relative_to(nearest).parts:
            with suppress(FileNotFoundError):
                os.stat(nearest / name)  # fails if the name is too long, or one that the system forbids
        if nearest not in self._writable:
            with _draft_in(nearest) as draft:
                draft.write_bytes(b"\n")
            self._writable.add(nearest)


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
        if _is_device(self.working_path):
            with writing(self.working_path):
                self.working_path.write_bytes(encoded(text))
        else:  # a full disk must leave no stump that the next run would take for a result
            replace_atomically(self.working_path, text)
        return self.finish(is_whole)

    def finish(self, is_whole: bool) -> Path:
        """Returns where the result now is."""
        if not is_whole or self.working_path == self.path:
            return self.working_path
        try:
            self._take_its_place(self.path.resolve())  # through a link, not over it
        except OSError as error:
            cause = str(error.strerror).lower()
            raise OutputError(f"{self.path}: {cause}; the new result is in {self.working_path}") from None
        return self.path

    def _take_its_place(self, target: Path) -> None:
        with suppress(OSError):  # the earlier file may be gone by now, and some disks keep no modes
            shutil.copymode(target, self.working_path)
        try:
            _replace(self.working_path, target)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            with _draft_in(target.parent) as draft:  # on another disk, which may be full
                _replace(Path(shutil.copy(self.working_path, draft)), target)
            self.working_path.unlink()
