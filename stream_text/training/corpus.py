"""The data folder that models are fitted on; docs/models.md describes its layout."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import av
import cv2
import numpy as np

from stream_text.imaging import quads
from stream_text.imaging.arrays import Floats, Pixels
from stream_text.training.synthetic import Scene

FRAMES_PER_CLIP = 24


@dataclass(frozen=True)
class Corpus:
    labelled: list[list[Scene]]
    """The train split of each labelled set."""
    photographs: list[Pixels]
    footage: list[Pixels]
    """Frames without text."""


def join_words(words: list[Floats]) -> list[Floats]:
    """Lines from boxes that may be words: neighbours of like height on one axis are joined."""
    groups = [[word] for word in words]

    def adjacent(first: Floats, second: Floats) -> bool:
        longer = first if quads.widths(first) > quads.widths(second) else second
        basis = quads.axes(float(quads.angles(longer)))
        a, b = first @ basis.T, second @ basis.T
        gap, rise = np.maximum(a.min(0), b.min(0)) - np.minimum(a.max(0), b.max(0))
        low, high = sorted([np.ptp(a[:, 1]), np.ptp(b[:, 1])])
        return bool(gap < 0.9 * high and -rise > 0.65 * low and low > 0.5 * high)

    lines = []
    while groups:
        group = groups.pop()
        touching = [i for i, other in enumerate(groups) if any(adjacent(a, b) for a in group for b in other)]
        if touching:
            groups[touching[0]] += group
        else:
            members = quads.as_quads(group)
            lines.append(quads.enclosing(members, float(quads.angles(members[quads.widths(members).argmax()]))))
    return lines


def load(folder: Path, held_out: Collection[str] = ()) -> Corpus:
    labelled = []
    for truth in sorted(folder.glob("*/truth.jsonl")):
        scenes = []
        for row in map(json.loads, truth.read_text("utf-8").splitlines()):
            if row["split"] == "train":
                grey = cv2.imread(str(truth.parent / "images" / row["source"]), 0)
                words = [quads.as_quads(b["quad"])[0] for b in row["boxes"] if not b["ignore"]]
                scenes.append(
                    Scene(grey, join_words(words), [quads.as_quads(b["quad"])[0] for b in row["boxes"] if b["ignore"]])
                )
                for m in truth.parent.glob("masks/" + Path(row["source"]).stem + ".*"):
                    scenes[-1].strokes = (cv2.imread(str(m)).min(2) < 255).astype(np.uint8) * 255
                    assert scenes[-1].strokes.shape == grey.shape
        labelled.append(scenes)
    footage = []
    for path in sorted(folder.glob("no-text/*")):
        if path.stem not in held_out:
            with av.open(str(path)) as video:
                frames = [f.to_ndarray(format="gray").copy() for f in video.decode(video=0)]
            footage += [frames[i] for i in np.linspace(0, len(frames) - 1, FRAMES_PER_CLIP).astype(int)]
    return Corpus(labelled, [cv2.imread(str(p), 0) for p in sorted(folder.glob("backgrounds/*"))], footage)
