"""The data folder that models are fitted on; docs/models.md describes its layout."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from stream_text.errors import InputError
from stream_text.grouping.words import join_words
from stream_text.imaging import quads
from stream_text.imaging.arrays import Pixels
from stream_text.labels import TruthBox, read_rows
from stream_text.training.synthetic import Scene
from stream_text.types import Frame
from stream_text.video.decoding import decode, still_image
from stream_text.video.sources import Source, find_sources

FRAMES_PER_CLIP = 24


@dataclass(frozen=True)
class Corpus:
    labelled: list[list[Scene]]
    """The train split of each labelled set."""
    photographs: list[Pixels]
    footage: list[Pixels]
    """Frames without text."""


def load(folder: Path, held_out: Collection[str] = ()) -> Corpus:
    """`held_out` names clips of `no-text`, with or without their suffix."""
    if not folder.is_dir():
        raise InputError(str(folder), "no such folder")
    clips, photographs = media_in(folder / "no-text"), media_in(folder / "backgrounds")
    if unknown := set(held_out) - {name for clip in clips for name in (clip.name, clip.stem)}:
        raise InputError(str(folder / "no-text"), f"has no clip named {unknown.pop()}")
    clips = [clip for clip in clips if clip.name not in held_out and clip.stem not in held_out]
    if not clips and not photographs:
        raise InputError(str(folder), "needs pictures without text, in backgrounds/ or no-text/")
    labelled = [scenes for truth in sorted(folder.glob("*/truth.jsonl")) if (scenes := labelled_scenes(truth))]
    stills = [still_image(Source(str(path))).grey for path in photographs]
    return Corpus(labelled, stills, [grey for clip in clips for grey in spread_frames(clip)])


def media_in(folder: Path) -> list[Path]:
    found = find_sources([folder]) if folder.is_dir() else []
    return sorted(Path(source.location) for source in found if isinstance(source, Source))


def frames_of(path: Path) -> Iterator[Frame]:
    return (item for item in decode(Source(str(path))) if isinstance(item, Frame))


def spread_frames(clip: Path) -> list[Pixels]:
    count = sum(1 for _ in frames_of(clip))
    wanted = set(np.linspace(0, count - 1, FRAMES_PER_CLIP).astype(int).tolist())
    return [frame.grey for frame in frames_of(clip) if frame.index in wanted]


def labelled_scenes(truth: Path) -> list[Scene]:
    rows: dict[str, dict[int, list[TruthBox]]] = defaultdict(dict)
    for row in read_rows(truth):
        if row.split == "train":
            rows[row.source].setdefault(row.frame, []).extend(row.boxes)
    scenes = []
    for source, wanted in rows.items():
        for frame in frames_of(truth.parent / "images" / source):
            if (boxes := wanted.pop(frame.index, None)) is not None:
                words, ignored = (quads.as_quads([b.quad for b in boxes if b.ignore == flag]) for flag in (False, True))
                mask = truth.parent / "masks" / f"{Path(source).stem}.png"
                scenes.append(Scene(frame.grey, list(join_words(words)), list(ignored), read_strokes(mask, frame)))
        if wanted:
            raise InputError(str(truth), f"{source} has no frame {min(wanted)}")
    return scenes


def read_strokes(path: Path, frame: Frame) -> Pixels | None:
    """A mask is white wherever there is no glyph."""
    if frame.index or not path.is_file():
        return None
    strokes: Pixels = (still_image(Source(str(path))).rgb().min(2) < 255) * np.uint8(255)
    if strokes.shape != frame.grey.shape:
        raise InputError(str(path), "is not the size of its image")
    return strokes
