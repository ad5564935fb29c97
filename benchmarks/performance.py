"""Run stream-text, its peers and bare decoding in turn, and write the tables and the plot of docs/performance.md.

    python benchmarks/performance.py DATA CLIPS --peer COMMAND --scorer COMMAND [--part NAME]... [--runs N]

That page says what DATA, CLIPS and the two commands are. It needs ffmpeg and matplotlib.
"""

import argparse
import json
import shlex
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import av
import inputs
from running import COMMAND, measure, write_table

ROOT = Path(__file__).parent.parent
PAGE, PLOT, SAMPLE = ROOT / "docs/performance.md", ROOT / "docs/speed.png", ROOT / "samples/news.mp4"
CLIPS = {"film": "film.mp4", "news": "news.ts", "world": "world.mp4", "pan": "pan.mp4"}
CUES = ("film", "subtitle"), ("world", "subtitle"), ("news", "lower-third"), ("news", "ticker")
SETS = "focused", "born-digital", "td500"
TEXT_FREE = "cups.mp4", "great_wall.mp4", "woman_dog.mp4"  # no model was fitted on them
STEP = 10  # the peers search one frame in so many
DECODE = """import sys, time, av
started = time.perf_counter()
video = av.open(sys.argv[1])
video.streams.video[0].codec_context.thread_type = "AUTO"
sum(1 for _ in video.decode(video=0))
print(time.perf_counter() - started)"""
OPEN = "import sys, stream_text as st; sum(1 for _ in st.Pipeline().open(sys.argv[1]))"
PUSH = """import sys, av, stream_text as st
pipeline = st.Pipeline()
for frame in av.open(sys.argv[1]).decode(video=0):
    pipeline.push(frame.to_ndarray(format="bgr24"), frame.time)
pipeline.flush()"""
CALL = """import sys, time, cv2, stream_text as st
image = cv2.imread(sys.argv[1])
st.detect(image)
started = time.perf_counter()
print(len(st.detect(image)), time.perf_counter() - started)"""


class Bench:
    def __init__(self, arguments, folder):
        self.data, self.clips, self.runs = arguments.data, arguments.clips, arguments.runs
        self._peer, self._scorer = shlex.split(arguments.peer), shlex.split(arguments.scorer)
        self.folder, self.rows = folder, folder / "rows.jsonl"
        for name in SETS:
            (folder / name).mkdir(exist_ok=True)
            for row in self.truth(self.data / name / "truth.jsonl"):
                if row["split"] == "check" and not (link := folder / name / row["source"]).exists():
                    link.symlink_to((self.data / name / "images" / row["source"]).resolve())
        self.detect(SAMPLE)  # compiles the kernels

    @staticmethod
    def truth(path):
        return [json.loads(line) for line in path.read_text("utf-8").splitlines()]

    def clip(self, name):
        return self.clips / CLIPS[name]

    def detect(self, *arguments, command=COMMAND):
        return measure(*command, "detect", *arguments, "-qo", self.rows)

    def count(self):
        return len(self.rows.read_bytes().splitlines())

    def peer(self, job, name, source, output, *options):
        """Its own seconds, which leave out start-up; its whole process's; and its frames."""
        run = measure(*self._peer, job, name, source, output, *options)
        told = json.loads(run.printed.splitlines()[-1])
        return told["seconds"], run.seconds, told["frames"]

    def score(self, *arguments):
        return json.loads(measure(*self._scorer, *arguments).printed)

    def f(self, name, step=1):
        """Of the latest rows."""
        if name in SETS:
            protocol = "iou" if name == "td500" else "deteval"
            return self.score(
                "boxes", self.data / name / "truth.jsonl", self.rows, "--split", "check", "--protocol", protocol
            )["f"]
        rows = self.truth(self.clips / f"{name}.truth.jsonl")
        (truth := self.folder / "truth.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows[::step]))
        return self.score("boxes", truth, self.rows)["f"]

    def text_free(self, *options, command=COMMAND):
        self.detect(*(self.data / "no-text" / name for name in TEXT_FREE), *options, command=command)
        return f"{self.score('quiet', self.rows)['frames_with_box']:.1%}"


def medians(runs, once):
    """`once` yields names with figures. Every rival runs before any runs again."""
    figures = defaultdict(list)
    for number in range(runs):
        for name, figure in once(number):
            figures[name].append(figure)
    return {name: statistics.median(values) for name, values in figures.items()}


def video(bench):
    def once(number):
        for name in CLIPS:
            run = bench.detect(bench.clip(name))
            frames, decoding = bench.count(), float(measure(sys.executable, "-c", DECODE, bench.clip(name)).printed)
            yield from [((name, "ours"), frames / run.seconds), ((name, "ours", "f"), bench.f(name))]
            yield from [((name, "mb"), run.megabytes), ((name, "decode"), frames / decoding)]
            for peer in ("tiny", "small-openvino")[: 1 if number else 2]:
                seconds, whole, searched = bench.peer("boxes", peer, bench.clip(name), bench.rows, "--every", STEP)
                on_every_frame = (seconds - decoding) * frames / searched + decoding
                yield from [((name, peer), frames / on_every_frame), ((name, peer, "f"), bench.f(name, STEP))]
                yield (name, peer, "whole"), frames / (on_every_frame + whole - seconds)

    m = medians(bench.runs, once)
    header = ["Clip", "Ours", "`tiny`", "Ratio", "With its start-up", "`small-openvino`", "Bare decoding", "Our MB"]
    header += ["F: ours", "`tiny`", "`small-openvino`"]
    rows = [
        [
            f"`{n}`",
            *(f"{m[n, 'ours']:.0f}", f"{m[n, 'tiny']:.1f}", f"**{m[n, 'ours'] / m[n, 'tiny']:.1f}**"),
            *(f"{m[n, 'ours'] / m[n, 'tiny', 'whole']:.1f}", f"{m[n, 'small-openvino']:.1f}"),
            *(f"{m[n, 'decode']:.0f}", f"{m[n, 'mb']:.0f}"),
            *(f"{m[n, who, 'f']:.3f}" for who in ("ours", "tiny", "small-openvino")),
        ]
        for n in CLIPS
    ]
    write_table(PAGE, "video", header, rows)
    plot(m)


def plot(m):
    from matplotlib.figure import Figure

    figure = Figure((7, 4), layout="constrained")
    axes = figure.subplots()
    for who, colour in ("ours", "C2"), ("tiny", "C0"), ("small-openvino", "C1"):
        points = [(m[name, who], m[name, who, "f"]) for name in CLIPS]
        axes.scatter(*zip(*points, strict=True), c=colour, label="stream-text" if who == "ours" else who)
        for name, point in zip(CLIPS, points, strict=True):
            axes.annotate(
                name, point, (5, -11 if name == "world" else 3), textcoords="offset points", fontsize=8, color=colour
            )
    axes.set(xscale="log", xlabel="Frames a second", ylabel="F", xlim=(4, 500))
    axes.set_xticks([5, 10, 20, 50, 100, 200, 500], ["5", "10", "20", "50", "100", "200", "500"])
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    figure.savefig(PLOT, dpi=110)


def captions(bench):
    cues = bench.folder / "cues.srt"

    def once(_):
        for name, role in CUES:
            seconds = measure(
                *COMMAND, "captions", bench.clip(name), "--role", role, "-qo", cues, "--overwrite"
            ).seconds
            with av.open(bench.clip(name)) as container:
                rate = float(container.streams.video[0].guessed_rate)
            truth, frames = bench.clips / f"{name}.{role}.srt", len(bench.truth(bench.clips / f"{name}.truth.jsonl"))
            yield (name, role, "fps"), frames / seconds
            yield from (((name, role, key), v) for key, v in bench.score("cues", truth, cues, "--fps", rate).items())
            if role == "subtitle":
                yield (
                    (name, role, "peer"),
                    frames / bench.peer("captions", "tiny", bench.clip(name), cues, "--side", 960)[0],
                )
                yield (name, role, "peer f"), bench.score("cues", truth, cues, "--fps", rate)["f"]

    m, rows = medians(bench.runs, once), []
    for clip in CUES:
        fps, peer = m[*clip, "fps"], m.get((*clip, "peer"))
        rival = [f"{peer:.0f}", f"**{fps / peer:.1f}**", f"{m[*clip, 'peer f']:.2f}"] if peer else [""] * 3
        scores = f"{m[*clip, 'f']:.2f}", f"{m[*clip, 'within_one_frame']:.0%}", f"{m[*clip, 'char_error']:.1%}"
        rows.append([f"`{clip[0]}`, {clip[1]}", f"{m[*clip, 'cues']:.0f}", *scores, f"{fps:.0f}", *rival])
    header = ["Clip", "Cues", "F", "Both edges within a frame", "Character error", "Frames a second"]
    write_table(PAGE, "captions", [*header, "The recipe's", "Ratio", "Its F"], rows)


def photographs(bench):
    def once(_):
        for name in SETS:
            for who, options in ("read", []), ("no-read", ["--no-read"]):
                seconds = bench.detect(bench.folder / name, *options).seconds
                yield from [((name, who), bench.count() / seconds), ((name, who, "f"), bench.f(name))]
            for who, side in ("tiny", 640), ("small-openvino", 960):
                seconds, _, count = bench.peer("boxes", who, bench.folder / name, bench.rows, "--side", side)
                yield from [((name, who), count / seconds), ((name, who, "f"), bench.f(name))]

    m, rows = medians(max(bench.runs // 2, 1), once), []
    for name in SETS:
        rows.append([f"`{name}`"])
        for ours, peer in ("read", "tiny"), ("no-read", "small-openvino"):
            rows[-1] += [f"{m[name, who]:.1f}, {m[name, who, 'f']:.3f}" for who in (ours, peer)]
            rows[-1].append(f"**{m[name, ours] / m[name, peer]:.1f}**")
    write_table(
        PAGE, "photographs", ["Set", "Ours", "`tiny`", "Ratio", "`--no-read`", "`small-openvino`", "Ratio"], rows
    )


def ablation(bench):
    (unchecked := bench.folder / "unchecked.toml").write_text("track.sure_score = 0")
    variants = {
        "Nothing": ["nothing"],
        "The four measures": ["measures"],
        "The map: `--method wavelet --gate fitted`": ["nothing", "--method", "wavelet", "--gate", "fitted"],
        "The map: `--method er --gate fitted`": ["nothing", "--method", "er", "--gate", "fitted"],
        "Wavelet": ["wavelet"],
        "ER": ["er"],
        "Wavelet and ER": ["wavelet,er"],
        "Tracking: `--every 1 --no-read`": ["nothing", "--every", "1", "--no-read"],
        "The reader's check": ["nothing", "--config", unchecked],
        "The quick reader": ["quick-reader"],
        "Putting off key frames, and leaps": ["patience"],
    }
    grounds = sorted((bench.data / "backgrounds").rglob("*.jpg"))
    rows, (small, small_truth) = [], inputs.small_print(grounds, bench.folder)
    for name, (parts, *options) in variants.items():
        command = [sys.executable, Path(__file__).with_name("without.py"), parts]
        seconds = bench.detect(bench.clip("film"), *options, command=command).seconds
        rows.append([name, f"{bench.count() / seconds:.0f}", f"{bench.f('film'):.3f}"])
        bench.detect(small, *options, command=command)
        rows[-1].append(f"{bench.score('boxes', small_truth, bench.rows)['f']:.2f}")
        bench.detect(bench.folder / "focused", *options, command=command)
        rows[-1].append(f"{bench.f('focused'):.3f}")
        bench.detect(bench.folder / "focused", "--level", "char", "--no-read", *options, command=command)
        glyphs = bench.data / "focused/chars.jsonl", bench.rows, "--split", "check", "--protocol", "iou"
        rows[-1] += [f"{bench.score('boxes', *glyphs)['f']:.2f}", bench.text_free(*options, command=command)]
    header = ["Without", "`film`, frames a second", "F: `film`", "Small print", "`focused`", "Its glyphs"]
    write_table(PAGE, "ablation", [*header, "Text-free frames with a box"], rows)


def interfaces(bench):
    folder, clip = bench.folder, bench.clip("news")
    detect, database = [*COMMAND, "detect", clip, "-qo"], folder / "archive.db"
    database.unlink(missing_ok=True)
    commands = {
        "`detect`": [*detect, bench.rows],
        "`detect -o rows.csv --tracks`": [*detect, folder / "rows.csv", "--tracks", folder / "tracks.jsonl"],
        "`detect --overlay`": [*detect, bench.rows, "--overlay", folder / "seen.mp4"],
        "`detect --level word`": [*detect, bench.rows, "--level", "word"],
        "`detect --level char`": [*detect, bench.rows, "--level", "char"],
        "`detect --no-read`": [*detect, bench.rows, "--no-read"],
        "`captions --review`": [
            *COMMAND,
            "captions",
            clip,
            "--role",
            "all",
            "--overwrite",
            "-qo",
            folder / "all.json",
            "--review",
            folder / "review.html",
        ],
        "`index`": [*COMMAND, "index", clip, "-q", "--db", database],
        "`search`": [*COMMAND, "search", "the", "--db", database],
        "`evaluate`, one frame in ten": [*COMMAND, "evaluate", clip.with_suffix(".truth.jsonl"), "-q", "--every", STEP],
        "`Pipeline.open`": [sys.executable, "-c", OPEN, clip],
        "`Pipeline.push`, with decoding": [sys.executable, "-c", PUSH, clip],
        "`--help`": [*COMMAND, "--help"],
    }
    runs = {name: measure(*command) for name, command in commands.items()}
    with tempfile.TemporaryDirectory() as cache:
        for name in "The first `detect` after install, on the sample", "The second":
            runs[name] = measure(*COMMAND, "detect", SAMPLE, "-qo", bench.rows, env={"NUMBA_CACHE_DIR": cache})
    rows = [[name, f"{run.seconds:.1f}", f"{run.megabytes:.0f}"] for name, run in runs.items()]
    write_table(PAGE, "interfaces", ["On `news`, 41 s", "Seconds", "MB"], rows)


def sizes(bench):
    videos = inputs.videos(bench.data / "real/zh_cartoon_long.mp4", bench.folder)
    for name, count in ("6 minutes", 36), ("an hour", 360):
        slides = inputs.ffmpeg(videos["360p, H.264"], f"-r 5 {inputs.H264}", bench.folder / "slides.mp4")
        looped = bench.folder / f"looped-{count}.mp4"
        videos[f"360p at 5 frames a second, {name}"] = inputs.ffmpeg(
            slides, "-c copy", looped, f"-stream_loop {count - 1}"
        )
    rows = []
    for name, path in videos.items():
        run = bench.detect(path)
        rows.append(
            [
                name,
                f"{bench.count():,}",
                f"{run.seconds:.1f}",
                f"{bench.count() / run.seconds:.0f}",
                f"{run.megabytes:.0f}",
            ]
        )
    write_table(PAGE, "videos", ["`detect` on", "Frames", "Seconds", "Frames a second", "MB"], rows)


def images(bench):
    rows = []
    for name, path in inputs.images(ROOT / "samples/signs.jpg", bench.folder).items():
        run = measure(sys.executable, "-c", CALL, path)
        lines, seconds = run.printed.split()
        rows.append([name, lines, f"{float(seconds):.2f}", f"{run.megabytes:.0f}"])
    write_table(PAGE, "images", ["`st.detect` on", "Lines found", "Seconds", "MB"], rows)


PARTS = {part.__name__: part for part in (video, captions, photographs, ablation, interfaces, sizes, images)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("clips", type=Path)
    parser.add_argument("--peer", required=True)
    parser.add_argument("--scorer", required=True)
    parser.add_argument("--part", choices=PARTS, action="append", help="all by default")
    parser.add_argument("--runs", type=int, default=3, help="of the comparisons; the median is shown")
    parser.add_argument("--work", type=Path, help="keep the inputs that are made here")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments, arguments.work or Path(folder))
        for name in arguments.part or PARTS:
            PARTS[name](bench)


if __name__ == "__main__":
    main()
