"""The `evaluate` job: a method, or saved boxes, against the truth, a picture at a time."""

import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from stream_text.choices import Protocol, Split
from stream_text.errors import InputError, SettingsError
from stream_text.evaluation import datasets
from stream_text.evaluation.boxes import BOX_PROTOCOLS
from stream_text.evaluation.characters import character_counts, character_figures
from stream_text.evaluation.counts import Counts, Figures
from stream_text.evaluation.words import read_words, transcribed, word_counts, word_figures
from stream_text.imaging import quads
from stream_text.labels import TruthRow
from stream_text.pipeline.engine import reader_for, worker_count
from stream_text.pipeline.levels import boxes_of
from stream_text.pipeline.methods import METHODS
from stream_text.pipeline.search import Search
from stream_text.pipeline.settings import Settings
from stream_text.pipeline.workers import map_in_order
from stream_text.reading.readings import Reading
from stream_text.types import Detector, Frame, Segmenter
from stream_text.video.sources import Source

FIGURES: dict[str, Callable[[Counts], Figures]] = {
    **{name: protocol.figures for name, protocol in BOX_PROTOCOLS.items()},
    "chars": character_figures,
    "read": word_figures,
}


class Scored(NamedTuple):
    """One picture."""

    row: TruthRow
    counts: Counts
    boxes: list[dict[str, Any]]
    seconds: float | None = None
    """Processor time of the method alone, without decoding and scoring."""


@dataclass(frozen=True)
class Evaluation:
    protocol: Protocol
    pictures: list[Scored]
    given: dict[str, Any]
    """What was scored, on what, and with which settings."""

    @property
    def counts(self) -> Counts:
        totals: dict[str, float] = defaultdict(int)
        for picture in self.pictures:
            for name, count in picture.counts.items():
                totals[name] += count
        return dict(totals)

    def summary(self) -> dict[str, Any]:
        """The time is a median, since the first picture pays for compiling."""
        times = [picture.seconds for picture in self.pictures if picture.seconds is not None]
        speed = {"ms_per_picture": round(1000 * statistics.median(times), 1)} if times else {}
        return {"protocol": self.protocol, "pictures": len(self.pictures), **self._figures(self.counts), **speed}

    def record(self) -> dict[str, Any]:
        pictures = [
            {"source": row.source, "frame": row.frame, **self._figures(counts), "counts": counts, "boxes": boxes}
            for row, counts, boxes, _ in self.pictures
        ]
        totals = {"summary": self.summary(), "counts": self.counts}
        return {**self.given, **totals, "pictures": pictures}

    def _figures(self, counts: Counts) -> Figures:
        return {name: round(figure, 4) for name, figure in FIGURES[self.protocol](counts).items()}


class EvaluateJob:
    """Reads the truth when it is made, so that a fault in it costs no work."""

    def __init__(
        self, truth: Path, protocol: Protocol | None = None, split: Split | None = None, every: int = 1
    ) -> None:
        """Unless it is named, the protocol is the set's own. `every` takes one picture in so many."""
        if protocol and protocol not in FIGURES:
            raise SettingsError(f"the protocol is one of {', '.join(FIGURES)}, not {protocol!r}")
        if protocol == "chars":
            labels = datasets.read_labels(truth, datasets.CHARACTER_FILES, "chars.jsonl")
        else:
            labels = datasets.read_labels(truth, datasets.WORD_FILES, "truth.jsonl")
        self.protocol: Protocol = protocol or ("iou" if labels.is_rotated else "deteval")
        self.rows = [row for row in labels.rows if split in (None, row.split)][::every]
        self.inputs = list(labels.files)
        """Every file that the job has read, or will read."""
        self._folder = labels.folder
        self._given = {"truth": str(truth), "split": split, "every": every}
        if not self.rows:
            raise InputError(str(truth), f"has no picture in the {split} split" if labels.rows else "is empty")
        if self.protocol == "read" and not any(transcribed(row.boxes) for row in self.rows):
            raise InputError(str(truth), "does not say what its boxes read")

    def of_saved(self, path: Path) -> Evaluation:
        """A picture that the tool left out has no boxes."""
        if self.protocol not in BOX_PROTOCOLS:
            raise SettingsError(
                f"saved boxes are scored with {', '.join(BOX_PROTOCOLS)}; {self.protocol} runs a method"
            )
        found = datasets.read_labels(path, datasets.RESULT_FILES)
        self.inputs += found.files
        saved = datasets.saved_boxes(found, self.rows)
        if all(boxes is None for boxes in saved):
            raise InputError(str(path), f"has no result for any picture of the truth, such as {self.rows[0].source}")
        pictures = [
            Scored(row, {}, [{"quad": box.quad} for box in boxes or []])
            for row, boxes in zip(self.rows, saved, strict=True)
        ]
        given = self._given | {"found": str(path), "left_out": saved.count(None)}
        return self.of_earlier(Evaluation(self.protocol, pictures, given))

    def of_earlier(self, earlier: Evaluation) -> Evaluation:
        """The boxes of another evaluation of the same pictures, under this job's protocol."""
        pictures = []
        for picture in earlier.pictures:
            found = quads.as_quads([box["quad"] for box in picture.boxes])
            pictures.append(picture._replace(counts=BOX_PROTOCOLS[self.protocol].counts(picture.row.boxes, found)))
        return Evaluation(self.protocol, pictures, earlier.given)

    def find_pictures(self, images: Path | None = None) -> dict[str, Path]:
        paths = datasets.locate(self.rows, images or self._folder)
        self.inputs += paths.values()
        if self.protocol == "chars":
            self.inputs += [datasets.locate_mask(source, self._folder) for source in paths]
        return paths

    def of_method(
        self,
        settings: Settings,
        paths: dict[str, Path] | None = None,
        advance: Callable[[], object] = lambda: None,
        detector: Detector | None = None,
    ) -> Evaluation:
        """Each picture is searched afresh: nothing is tracked, and no reader vets the boxes."""
        settings = settings.updated(read=self.protocol == "read")
        if self.protocol == "read":
            score = self._reading_scorer(settings)
        else:
            score = (self._candidate_scorer if self.protocol == "chars" else self._box_scorer)(settings, detector)
        threads, pictures = worker_count(settings), []
        frames = datasets.labelled_frames(self.rows, paths or self.find_pictures())
        scored = map_in_order(lambda item: score(*item), frames, threads, 2 * threads, lambda _: 1, lambda _: True)
        with closing(scored):
            for picture in scored:
                pictures.append(picture)
                advance()
        own = {"detector": type(detector).__name__} if detector else {}
        return Evaluation(self.protocol, pictures, self._given | own | {"settings": msgspec.to_builtins(settings)})

    def _box_scorer(self, settings: Settings, detector: Detector | None) -> Callable[[TruthRow, Frame], Scored]:
        search, protocol = Search(settings, detector), BOX_PROTOCOLS[self.protocol]

        def score(row: TruthRow, frame: Frame) -> Scored:
            started = time.thread_time()
            found = boxes_of(frame, ((line, Reading()) for line in search(frame).detections), settings.level)
            seconds = time.thread_time() - started
            corners = found.quads.astype(float).round(1)  # as `detect` saves them
            boxes = [
                {"quad": quad.tolist(), "score": round(box.score, 3)} for quad, box in zip(corners, found, strict=True)
            ]
            return Scored(row, protocol.counts(row.boxes, corners.astype("float32")), boxes, seconds)

        return score

    def _candidate_scorer(self, settings: Settings, detector: Detector | None) -> Callable[[TruthRow, Frame], Scored]:
        from stream_text.video.decoding import still_image

        method = detector or (METHODS[settings.method].build(settings) if settings.method in METHODS else None)
        if not isinstance(method, Segmenter):
            name = type(detector).__name__ if detector else settings.method
            raise SettingsError(f"{name} shows no character candidates; try the method canny")

        def score(row: TruthRow, frame: Frame) -> Scored:
            path = datasets.locate_mask(row.source, self._folder)
            mask = still_image(Source(str(path))).rgb()
            if mask.shape[:2] != frame.luma.shape:
                raise InputError(str(path), "is not the size of its image")
            started = time.thread_time()
            candidates = method.candidates(frame)
            seconds = time.thread_time() - started
            return Scored(row, character_counts(row.boxes, mask, candidates), [], seconds)

        return score

    def _reading_scorer(self, settings: Settings) -> Callable[[TruthRow, Frame], Scored]:
        reader = reader_for(settings)

        def score(row: TruthRow, frame: Frame) -> Scored:
            words, started = transcribed(row.boxes), time.thread_time()
            texts = read_words(reader, frame, words)
            seconds = time.thread_time() - started
            boxes = [
                {"quad": box.quad, "truth": box.text, "text": text} for box, text in zip(words, texts, strict=True)
            ]
            return Scored(row, word_counts(words, texts), boxes, seconds)

        return score
