"""Comparing the files that are there with those that the index knows. No file is opened."""

import os
import stat
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from stream_text.choices import Redo
from stream_text.errors import InputError
from stream_text.index.catalogue import OPEN_STATES, Catalogue, Entry, Stamp
from stream_text.video.sources import Source, files_under, has_media_suffix


@dataclass
class Summary:
    """What one run did, in files."""

    indexed: int = 0
    unchanged: int = 0
    moved: int = 0
    skipped: int = 0
    pruned: int = 0
    missing: int = 0
    """Indexed under these folders, and no longer there."""
    failed_before: int = 0
    seconds: float = 0.0
    """Of footage that was searched."""
    errors: list[InputError] = field(default_factory=list)


@dataclass
class Listing:
    files: dict[str, os.stat_result] = field(default_factory=dict)
    named: set[str] = field(default_factory=set)
    """The files that were named themselves, which are tried whatever their suffix."""
    folders: list[str] = field(default_factory=list)
    """The named folders that could be listed, and hold media."""
    errors: list[InputError] = field(default_factory=list)

    @classmethod
    def of(cls, roots: Iterable[str | os.PathLike[str]], index: Path) -> "Listing":
        listing, own = cls(), {os.path.realpath(index) + ending for ending in ("", "-journal", ".lock")}
        for given in [os.fspath(root) for root in roots]:
            root = os.path.realpath(given)
            if not given or not Source(given).path:
                cause = "an index takes files and folders; for a stream, use `stream-text live --db`"
                listing.errors.append(InputError(Source(given).host or given, cause))
            elif os.path.isdir(root):
                listing._add(found := [file for file in files_under(Path(root)) if file not in own])
                if any(isinstance(file, str) and has_media_suffix(file) for file in found):
                    listing.folders.append(os.path.join(root, ""))
                elif not any(isinstance(file, InputError) for file in found):
                    listing.errors.append(InputError(given, "the folder holds no video or image"))
            else:
                # As its folder would name it, though it be a link.
                path = os.path.join(os.path.realpath(os.path.dirname(given)), os.path.basename(given))
                listing.named.add(path)
                listing._add([path])
        return listing

    def _add(self, files: Iterable[str | InputError]) -> None:
        for file in files:
            if isinstance(file, InputError):
                self.errors.append(file)
                continue
            try:
                self.files[file] = os.stat(file)
            except OSError as error:
                if file in self.named or has_media_suffix(file):
                    self.errors.append(InputError(file, str(error.strerror).lower()))

    def reason_to_skip(self, path: str) -> str | None:
        if not stat.S_ISREG(self.files[path].st_mode):
            is_folder = stat.S_ISDIR(self.files[path].st_mode)
            return "a linked folder; name it to index it" if is_folder else "not a regular file"
        return None if path in self.named or has_media_suffix(path) else "not a video or an image, by its suffix"


def is_gone(path: str) -> bool:
    """Not merely out of reach."""
    try:
        os.lstat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def to_do(
    catalogue: Catalogue, listing: Listing, redo: Collection[Redo], recipe: Callable[[], int], summary: Summary
) -> Iterator[Entry]:
    """The entries that need work. Each is listed at once, so that the index knows what it lacks."""
    known = {entry.path: entry for entry in catalogue.entries()}
    absent = {(e.inode, e.stamp): e for e in known.values() if e.path not in listing.files and e.inode and e.is_current}
    unread = {row[0] for row in catalogue.db.execute("SELECT DISTINCT source FROM appearances WHERE text IS NULL")}
    for path, status in listing.files.items():
        entry, stamp, inode = known.get(path), Stamp.of(status), status.st_ino % 2**63
        if not entry and (renamed := absent.pop((inode, stamp), None)) and is_gone(renamed.path):
            catalogue.move(renamed, path, stamp, inode)
            entry = renamed._replace(path=path)
            summary.moved += 1
        is_same = bool(entry and entry.stamp == stamp)
        if (reason := listing.reason_to_skip(path)) and not (entry and entry.state != "skipped"):
            if not is_same:
                catalogue.conclude(catalogue.begin(path, stamp, inode), "skipped", reason)
            summary.skipped += 1
        elif entry and is_same and entry.state in OPEN_STATES and entry.recipe in (None, recipe()):
            yield entry
        elif (
            not entry
            or not is_same
            or entry.state in OPEN_STATES
            or (entry.state == "skipped" and not entry.recipe)
            or ("failed" in redo and entry.state in ("failed", "damaged"))
            or ("unread" in redo and entry.id in unread)
            or ("outdated" in redo and entry.recipe != recipe())
        ):
            yield catalogue.begin(path, stamp, inode)
        else:
            summary.skipped += entry.state == "skipped"
            summary.failed_before += entry.state == "failed"
            summary.unchanged += entry.state in ("done", "damaged") and path in known


def missing(catalogue: Catalogue, listing: Listing) -> list[Entry]:
    """Not those of a disk that was mounted further down, and now is not."""
    folders = tuple(listing.folders)
    mounts = (os.fsdecode(mount) for (mount,) in catalogue.db.execute("SELECT DISTINCT mount FROM sources") if mount)
    away = tuple(os.path.join(m, "") for m in mounts if m.startswith(folders) and not os.path.ismount(m))
    entries = (e for e in catalogue.entries() if e.path.startswith(folders) and not e.path.startswith(away))
    return [entry for entry in entries if entry.path not in listing.files and is_gone(entry.path)]
