"""Finding a set's truth, its pictures, and another tool's saved boxes."""

import os
import re
from collections import defaultdict
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Generic, TypeVar

from stream_text.errors import InputError
from stream_text.evaluation.text_files import CHARACTERS, ICDAR_2013, ICDAR_2015, TD500, Layout, read_boxes
from stream_text.labels import TruthBox, TruthRow, read_rows
from stream_text.types import Frame
from stream_text.video.sources import Source, find_sources

Item = TypeVar("Item")
Naming = dict[str, list[Layout]]
"""For each pattern of file name, whose group is the picture's name, the layouts that such a file may have."""

ROW_SUFFIXES = (".jsonl", ".ndjson", ".json")
WORD_FILES: Naming = {r"gt_(.+)\.txt": [ICDAR_2015, ICDAR_2013], r"(.+)\.gt": [TD500]}
CHARACTER_FILES: Naming = {r"(.+)_gt\.txt": [CHARACTERS]}
RESULT_FILES: Naming = {r"res_(.+)\.txt": [ICDAR_2015, ICDAR_2013]} | WORD_FILES


@dataclass(frozen=True)
class Labels:
    rows: list[TruthRow]
    """One for each picture. That of a text file is named without a suffix, which the file does not tell."""
    files: list[Path]
    folder: Path
    is_rotated: bool = False
    """Whether the set's own protocol measures rotated boxes."""


def read_labels(path: Path, naming: Naming, usual_name: str | None = None) -> Labels:
    """`path` is JSON Lines, one text file, or a folder that holds `usual_name` or text files at any depth."""
    if not os.path.exists(path):
        raise InputError(str(path), "no such file or folder")
    if usual_name and os.path.isfile(path / usual_name):
        path /= usual_name
    if path.is_file() and path.suffix.lower() in ROW_SUFFIXES:
        return Labels(_merged(read_rows(path)), [path], path.parent)

    folder = path if path.is_dir() else path.parent
    rows, files, is_rotated = [], [], False
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        for pattern, layouts in naming.items():
            if (named := re.fullmatch(pattern, file.name, re.IGNORECASE)) and not file.name.startswith("."):
                boxes, layout = read_boxes(file, layouts)
                rows.append(TruthRow((file.parent.relative_to(folder) / named[1]).as_posix(), boxes))
                files.append(file)
                is_rotated |= bool(layout and layout.is_rotated)
    if not rows:
        names = ", ".join(pattern.replace("(.+)", "NAME").replace("\\", "") for pattern in naming)
        raise InputError(str(path), f"expected {usual_name or 'a .jsonl file'}, or files named {names}")
    return Labels(rows, files, folder, is_rotated)


def _merged(rows: Iterable[TruthRow]) -> list[TruthRow]:
    """A picture's boxes may be spread over several rows. A row that only repeats adds nothing."""
    pictures: dict[tuple[str, int], TruthRow] = {}
    for row in rows:
        first = pictures.setdefault((row.source, row.frame), row)
        if row is not first:
            first.boxes += [box for box in row.boxes if box not in first.boxes]
    return list(pictures.values())


class ByName(Generic[Item]):
    """Looks files up by name, whatever folder they were in and whether or not either side gives a suffix."""

    def __init__(self, named: Iterable[tuple[str, Item]]) -> None:
        self._entries: dict[str, list[tuple[PureWindowsPath, Item]]] = defaultdict(list)
        for name, item in named:
            path = PureWindowsPath(name)  # it takes both slashes, and minds no case
            for key in {path.name.lower(), path.stem.lower()}:
                self._entries[key].append((path, item))

    def get(self, name: str) -> Item | None:
        """Among several of one name, the one in the same folders."""
        path = PureWindowsPath(name)
        entries = self._entries.get(path.name.lower()) or [
            entry for entry in self._entries.get(path.stem.lower(), []) if entry[0].name.lower() == path.stem.lower()
        ]
        if len(entries) > 1:
            folders = path.parent.parts
            beside = [entry for entry in entries if entry[0].parent == path.parent] or [
                entry for entry in entries if folders and entry[0].parent.parts[-len(folders) :] == folders
            ]
            if len(beside) != 1:
                raise InputError(name, f"may be {entries[0][0].as_posix()} or {entries[1][0].as_posix()}")
            entries = beside
        return entries[0][1] if entries else None


def saved_boxes(found: Labels, wanted: Sequence[TruthRow]) -> list[list[TruthBox] | None]:
    """For each wanted picture; None where the tool saved nothing for it."""
    frames: dict[str, dict[int, list[TruthBox]]] = defaultdict(dict)
    for row in found.rows:
        frames[row.source][row.frame] = row.boxes
    named = ByName(frames.items())
    return [(named.get(row.source) or {}).get(row.frame) for row in wanted]


def locate(rows: Iterable[TruthRow], folder: Path) -> dict[str, Path]:
    """Where each source is: as named, in images/, or anywhere under the folder."""
    paths: dict[str, Path] = {}
    everything: ByName[Path] | None = None
    for source in dict.fromkeys(row.source for row in rows):
        path = next((path for path in (folder / source, folder / "images" / source) if os.path.isfile(path)), None)
        if not path:
            everything = everything or _media_under(folder)
            path = everything.get(source)
        if not path:
            raise InputError(str(folder), f"holds no picture named {source}; name the pictures' folder with --images")
        paths[source] = path
    return paths


def _media_under(folder: Path) -> ByName[Path]:
    found = find_sources([folder]) if os.path.isdir(folder) else []
    return ByName((str(s.short_name), Path(s.location)) for s in found if isinstance(s, Source))


def locate_mask(source: str, folder: Path) -> Path:
    """A character's pixels have one colour in this picture."""
    name = source if os.path.isfile(folder / f"{source}_GT.bmp") else os.path.splitext(source)[0]
    for path in folder / "masks" / f"{name}.png", folder / f"{name}_GT.bmp":
        if os.path.isfile(path):
            return path
    raise InputError(str(folder), f"holds neither masks/{name}.png nor {name}_GT.bmp, with the characters' pixels")


def labelled_frames(rows: Iterable[TruthRow], paths: dict[str, Path]) -> Generator[tuple[TruthRow, Frame], None, None]:
    """Each source is decoded once, as far as its last labelled frame."""
    from stream_text.video.decoding import decode  # only here: scoring saved boxes needs no FFmpeg

    sources: dict[str, dict[int, TruthRow]] = defaultdict(dict)
    for row in rows:
        sources[row.source][row.frame] = row
    for source, wanted in sources.items():
        with closing(decode(Source(str(paths[source])))) as items:
            for item in items:
                if isinstance(item, Frame) and item.index in wanted:
                    yield wanted.pop(item.index), item
                    if not wanted:
                        break
        if wanted:
            raise InputError(str(paths[source]), f"has no frame {min(wanted)}")
