"""Measure each method against its paper, and write the tables of docs/methods.md and what `stream-text methods` shows.

    python benchmarks/methods.py DATA CLIPS [--only NAME]... [--part accuracy|time]

DATA holds focused/, born-digital/ and no-text/, as docs/models.md describes them. CLIPS holds the clips of
docs/performance.md, each with its NAME.truth.jsonl. What is not measured again keeps its figures.
"""

import argparse
import fcntl
import json
import os
import re
import statistics
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import cv2
from running import write_table

from stream_text.evaluation.datasets import labelled_frames
from stream_text.evaluation.figures import FIGURES_FILE, measured
from stream_text.evaluation.job import EvaluateJob
from stream_text.pipeline.engine import frame_of
from stream_text.pipeline.methods import METHODS
from stream_text.pipeline.search import Search
from stream_text.pipeline.settings import Settings
from stream_text.types import Frame
from stream_text.video.decoding import decode
from stream_text.video.sources import Source

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs/methods.md"
CLIP_STEP = 10
CLIPS = "film", "news", "world", "pan"
TEXT_FREE = "cups.mp4", "great_wall.mp4", "woman_dog.mp4"  # no model was fitted on them

VARIANTS = {
    "canny-no-map": ("`canny`, no map", {"method": "canny", "canny": {"confidence_map": False}}),
    "canny-no-scores": ("`canny`, no edge scores", {"method": "canny", "canny": {"edge_scores": False}}),
    "glyph": ("`--reader glyph`", {"reader": "glyph"}),
}


@dataclass(frozen=True)
class Row:
    """In `ours`, {focused[f]} is the figure f of a run on `focused`, and {film_nereu[...]} names a protocol too."""

    name: str
    paper: str
    ours: str
    data: str
    reason: str


def texture(name, rate, reason):
    ours = "{film_nereu[detection_rate]:.1%} and {news_nereu[detection_rate]:.1%}; F {film[f]:.2f} and {news[f]:.2f}"
    return Row(name, f"{rate} of its blocks true; 78 s", ours, "`film` and `news`", reason)


def candidates(name, paper, reason, with_lines=True):
    ours = "R {focused_chars[pixel_recall]:.3f} at {focused_chars[candidates_per_character]:.1f}"
    return Row(name, paper, ours + "; F {focused[f]:.2f}" * with_lines, "`focused`", reason)


ROWS = [
    texture(
        "wavelet", "96.4%", "She judged 100 frames of her own by eye; ours are judged by area, on every tenth frame."
    ),
    texture("fourier", "95.3%", "The same. Our filter does not ring, and we count only stronger coefficients."),
    texture("sobel", "91.9%", "The same. Our blocks must also show glyphs."),
    Row(
        "er",
        "P 0.72, R 0.62; 5.2 s",
        "P {focused[precision]:.2f}, R {focused[recall]:.2f}, F {focused[f]:.2f}",
        "`focused`",
        "Theirs is on USTB-SV1K, whose text is smaller and turned. Neumann and Matas have F 0.687 on ICDAR 2013.",
    ),
    candidates("mser", "R 0.890 at 26.1; 308 ms", "Easier images. His is OpenCV's MSER, which limits the area."),
    candidates("edge-mser", "None", "He describes it, and does not measure it."),
    candidates(
        "fastext",
        "R 0.905 at 41.7; 98 ms",
        "Repeated floods are dropped. His is three times faster than his MSER; ours floods twice, in larger levels.",
    ),
    candidates("canny", "R 0.896 at 8.7; 311 ms", "Easier images; two thresholds an edge, and Lu's scores."),
    candidates("canny-no-map", "R 0.898 at 15.2; 79 ms", "Lu's scores still drop some."),
    candidates("canny-no-scores", "His method has none", "Two thresholds an edge make more candidates."),
    Row(
        "cluster",
        "F 0.375, and 0.506 on Japanese signs; 192 ms",
        "F {focused[f]:.2f} and {world[f]:.2f}",
        "`focused` and `world`",
        "Theirs is on the test set, by words. Ours keeps a line's short words, and drops boxes without strokes.",
    ),
    Row(
        "adaboost",
        "P 0.9465, R 0.9276",
        "P {focused_chars[precision]:.3f}, R {focused_chars[recall]:.3f}; F {focused[f]:.2f}",
        "`focused`",
        "Theirs is on 50 pictures of their own, where 7% of the candidates are text; about half of ours are.",
    ),
    Row(
        "neural", "None on this set", "F {focused[f]:.2f}", "`focused`", "Its boxes are tightened around their strokes."
    ),
    Row(
        "glyph",
        "None for reading alone",
        "{born_digital_read[characters_right]:.1%} of characters, {born_digital_read[words_right]:.1%} of words",
        "`born-digital`, true boxes",
        "Case and punctuation count. The time is for all the words of a picture.",
    ),
    Row("auto", "None", "F {focused[f]:.2f} and {film[f]:.2f}", "`focused` and `film`", "For comparison."),
]


def settings_of(name):
    return Settings().updated(threads=1, read=False, **(VARIANTS[name][1] if name in VARIANTS else {"method": name}))


def job_of(run, data, clips):
    labelled, protocol = re.fullmatch(r"(.*?)(?:_(nereu|chars|read))?", run).groups()
    if labelled in CLIPS:
        return EvaluateJob(clips / f"{labelled}.truth.jsonl", protocol, every=CLIP_STEP)
    return EvaluateJob(data / labelled.replace("_", "-"), protocol, "check")


def accuracy(row, data, clips):
    """Every method is also run on `focused` and `film`, for `stream-text methods`."""
    runs = {*re.findall(r"{(\w+)\[", row.ours), *(() if row.name in VARIANTS else ("focused", "film"))}
    figures, evaluations = {}, {}
    for run in sorted(runs):
        job, boxes = job_of(run, data, clips), evaluations.get(run.removesuffix("_nereu"))
        evaluations[run] = job.of_earlier(boxes) if boxes else job.of_method(settings_of(row.name))
        figures[run] = {name: value for name, value in evaluations[run].summary().items() if name != "ms_per_picture"}
    return figures


def frames_of(job):
    return labelled_frames(job.rows, job.find_pictures())


@cache
def standard_frames(data):
    pictures = (frame.rgb() for _, frame in frames_of(EvaluateJob(data / "focused", split="check")))
    return [frame_of(cv2.resize(rgb, (640, 480), interpolation=cv2.INTER_AREA), "rgb", True) for rgb in pictures]


def milliseconds(work, frames):
    work(frames[0])
    times = []
    for frame in frames:
        started = time.perf_counter()
        work(frame)
        times.append(time.perf_counter() - started)
    return round(1000 * statistics.median(times), 1)


def speed(row, data, clips):
    """The median for a 640x480 picture; for the reader, for the words of a picture."""
    settings = settings_of(row.name)
    if settings.reader == "glyph":
        return {"ms": job_of("born_digital_read", data, clips).of_method(settings).summary()["ms_per_picture"]}
    figures = {"ms": milliseconds(Search(settings), standard_frames(data))}
    if "pixel_recall" in row.ours:  # Silva times the candidates alone
        method = METHODS[settings.method].build(settings)
        figures["candidates_ms"] = milliseconds(method.candidates, standard_frames(data))
    return figures


def gate_shares(data, clips):
    four_measures = Settings.load(ROOT / "configs/four-measures.toml")
    with_map = Search(Settings(read=False))
    gates = {
        "As printed, `--gate thesis`": Search(Settings(gate="thesis")).passes_measures,
        "As fitted to keep nearly all text, `--gate fitted`": Search(Settings(gate="fitted")).passes_measures,
        "As fitted to keep about 88%, `configs/four-measures.toml`": Search(four_measures).passes_measures,
        "With the map, `--gate map`": lambda frame: with_map.rough(frame, with_map.passes_measures(frame)).text_frame,
        "The same, where only a frame with a box counts as kept": lambda frame: bool(with_map(frame).detections),
    }

    def passed(frames):
        verdicts = [[passes(frame) for passes in gates.values()] for frame in frames]
        return len(verdicts), [statistics.fmean(column) for column in zip(*verdicts, strict=True)]

    labelled = (pair for clip in CLIPS for pair in frames_of(job_of(clip, data, clips)))
    with_text, kept = passed(frame for row, frame in labelled if any(not box.ignore for box in row.boxes))
    items = (item for name in TEXT_FREE for item in decode(Source(str(data / "no-text" / name))))
    empty, let_through = passed(item for item in items if isinstance(item, Frame) and not item.index % 3)
    shares = {label: [round(a, 4), round(1 - b, 4)] for label, a, b in zip(gates, kept, let_through, strict=True)}
    return {"text_frames": with_text, "empty_frames": empty, "shares": shares}


def methods_table(figures):
    lines = [["Method", "The paper's", "Ours", "Our data", "ms", "Why they differ"]]
    for row in ROWS:
        own = figures.get(row.name, {})
        try:
            ours = row.ours.format(**own)
        except KeyError:
            ours = "Not measured"
        times = f"{own['ms']:.0f}" if "ms" in own else ""
        times += f" ({own['candidates_ms']:.0f})" if "candidates_ms" in own else ""
        title = VARIANTS[row.name][0] if row.name in VARIANTS else f"`{row.name}`"
        lines.append([title, row.paper, ours, row.data, times, row.reason])
    return lines


def gate_table(figures):
    if not (gate := figures.get("gate")):
        return []
    return [
        ["Gate", f"Text frames kept, of {gate['text_frames']}", f"Empty frames dropped, of {gate['empty_frames']}"],
        ["The thesis' own result, on 100 and 100 of its frames", "88%", "99%"],
        *([label, f"{kept:.1%}", f"{dropped:.1%}"] for label, (kept, dropped) in gate["shares"].items()),
    ]


def record(name=None, new=None):
    """Several runs may share the work, so each merges its own figures into what is there by then."""
    with FIGURES_FILE.open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        figures = measured()
        if name:
            figures[name] = figures.get(name, {}) | new
            FIGURES_FILE.write_text(json.dumps(dict(sorted(figures.items())), indent=1) + "\n", "utf-8")
        for marker, table in {"methods": methods_table(figures), "gate": gate_table(figures)}.items():
            if table:
                write_table(PAGE, marker, table[0], table[1:])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("clips", type=Path)
    names = [*(row.name for row in ROWS), "gate"]
    parser.add_argument(
        "--only", action="append", choices=[*names, "tables"], metavar="NAME", help=", ".join([*names, "tables"])
    )
    parser.add_argument("--part", choices=["accuracy", "time"])
    arguments = parser.parse_args()
    cv2.setNumThreads(0)
    wanted, folders = arguments.only or names, (arguments.data, arguments.clips)
    for row in (row for row in ROWS if row.name in wanted):
        for part, measure in {"accuracy": accuracy, "time": speed}.items():
            if arguments.part in (None, part):
                record(row.name, figures := measure(row, *folders))
                print(row.name, json.dumps(figures), flush=True)
    if "gate" in wanted and arguments.part != "time":
        record("gate", figures := gate_shares(*folders))
        print("gate", json.dumps(figures))
    record()


if __name__ == "__main__":
    main()
