"""Measure `stream-text index` and `search`. For Linux.

    python benchmarks/index.py speed VIDEO... [--repeat N]   times real time, size, and the true words that are found
    python benchmarks/index.py search WORDS [--rows N]       on a made-up index; WORDS is any long text
    python benchmarks/index.py rerun [--files N]             over files that have not changed
    python benchmarks/index.py kills VIDEO... [--kills N]    killed at random moments, against an unbroken run

`speed` reads each VIDEO's truth from NAME.truth.jsonl if that is there. With --repeat, ffmpeg first loops each video.
"""

import argparse
import json
import os
import random
import re
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import av
import numpy as np

import stream_text as st
from stream_text.index.catalogue import Catalogue, Stamp
from stream_text.index.database import opened, transaction
from stream_text.index.rows import Row, add_rows

COMMAND = [sys.executable, "-m", "stream_text"]
ROWS = """SELECT path, a.program, start, end, text, following, role, confidence, quad, webp FROM appearances a
    JOIN sources s ON s.id = a.source LEFT JOIN thumbnails t ON t.id = thumbnail ORDER BY 1, 2, 3, 4, 5, 9"""


def timed(*arguments):
    started = time.perf_counter()
    subprocess.run([*COMMAND, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def speed(folder, videos, repeat):
    for video in videos:
        db, searched = folder / f"{video.name}.db", video
        if repeat > 1:
            looped = ["-stream_loop", str(repeat - 1), "-i", video, "-c", "copy", searched := folder / video.name]
            subprocess.run(["ffmpeg", "-v", "error", *looped], check=True)
        seconds = timed("index", searched, "--db", db, "-q")
        footage = st.Index(db).status().sources[0].seconds
        size = db.stat().st_size / 1e6 * 3600 / footage
        print(f"{video.name}: {footage:.0f} s at {footage / seconds:.1f} times real time; {size:.1f} MB an hour")
        if (truth := video.with_suffix(".truth.jsonl")).exists():
            words_found(st.Index(db), video, truth)


def words_found(index, video, truth):
    """Each word of each appearance, by a hit that covers the middle of its time on screen."""
    with av.open(video) as container:
        rate = float(container.streams.video[0].guessed_rate)
    frames = {}
    for row in map(json.loads, truth.read_text().splitlines()):
        for box in row["boxes"]:
            if not box["ignore"]:
                frames.setdefault((box["track"], box["text"]), []).append(row["frame"])
    wanted = [(word, np.median(seen) / rate) for (_, text), seen in frames.items() for word in text.split()]
    wanted = [(word, at) for word, at in wanted if any(map(str.isalnum, word))]
    missed = [w for w, at in wanted if not any(hit.start <= at <= hit.end for hit in index.search(w, limit=None))]
    print(f"  {len(wanted) - len(missed)} of {len(wanted)} words found at their time; missed: {missed}")


def search(folder, words, count):
    """Lines are runs of the text's own words, so that words are as common as in real prose."""
    rng, text = random.Random(0), re.findall(r"[^\W\d_]+[,.]?", words.read_text(errors="ignore"))
    lines = [" ".join(text[(at := rng.randrange(len(text))) : at + rng.randint(2, 8)]) for _ in range(count)]
    quad, started = ((0, 0), (9, 0), (9, 9), (0, 9)), time.perf_counter()
    with opened(db_path := folder / "large.db", for_writing=True) as db:
        for first in range(0, count, 2000):
            with transaction(db):
                entry = Catalogue(db).begin(f"/archive/{first}.mp4", Stamp(1, 1), 0)
                Catalogue(db).conclude(entry, "done", None)
                rows = [
                    Row(n, n + 2, lines[n], lines[n + 1] if n % 4 == 0 else "", "subtitle", 1, quad, 9, 9, None)
                    for n in range(first, first + 2000)
                ]
                add_rows(db, entry.id, 0, rows, {})
    print(f"{count:,} rows written at {count / (time.perf_counter() - started):,.0f} a second, without thumbnails")
    index, vocabulary = st.Index(db_path), sorted({word for word in text if len(word) > 4 and word.isalpha()})

    def slipped(word):
        at = rng.randrange(len(word))
        return word[:at] + rng.choice("xzqkj") + word[at + 1 :]

    right = {
        "words as common as in the text": lambda: rng.choice(text),
        "any word of the vocabulary": lambda: rng.choice(vocabulary),
        "a phrase": lambda: " ".join(rng.choice(lines).split()[:3]),
    }
    wrong = {
        "a word with a slip": lambda: slipped(rng.choice(vocabulary)),
        "a phrase with a slip and no spaces": lambda: slipped("".join(rng.choice(lines).split()[:3])),
        "random letters": lambda: "".join(rng.choices("etaoinshrd", k=rng.randint(3, 12))),
    }
    for exact, queries in (True, right), (False, right | wrong):
        for name, make in queries.items():
            seconds = []
            for query in [make() for _ in range(100)]:
                started = time.perf_counter()
                index.search(query, exact=exact)
                seconds.append(time.perf_counter() - started)
            median, high = 1000 * np.percentile(seconds, [50, 95])
            print(f"  {'exact' if exact else 'forgiving'}, {name}: median {median:.0f} ms, 95% {high:.0f} ms")
    print(f"  the command, with its start: {timed('search', vocabulary[0], '--db', db_path):.2f} s")
    with opened(db_path, for_writing=True) as db:
        started = time.perf_counter()
        for piece in range(100):
            with transaction(db):
                rows = [Row(n, n, rng.choice(lines), "", "subtitle", 1, quad, 9, 9, piece + n / 16) for n in range(15)]
                add_rows(db, entry.id, 0, rows, {piece + n / 16: rng.randbytes(2500) for n in range(10)})
        print(f"  commits of 15 rows and 10 thumbnails: {100 / (time.perf_counter() - started):.0f} a second")


def rerun(folder, count):
    """The files are entered as done without being decoded, which a rerun cannot tell."""
    with opened(folder / "many.db", for_writing=True) as db, transaction(db):
        for number in range(count):
            (path := folder.resolve() / "archive" / str(number // 100) / f"{number}.mp4").parent.mkdir(
                exist_ok=True, parents=True
            )
            path.write_bytes(b"x")
            Catalogue(db).conclude(Catalogue(db).begin(str(path), Stamp.of(path.stat()), 0), "done", None)
    print(f"{count:,} unchanged files: {timed('index', folder / 'archive', '--db', folder / 'many.db'):.2f} s")


def kills(folder, videos, count):
    def rows(name):
        with closing(sqlite3.connect(folder / name)) as db:
            assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
            return db.execute(ROWS).fetchall()

    seconds, rng, killed = timed("index", *videos, "--db", folder / "whole.db", "-q"), random.Random(0), 0
    while killed < count:
        (folder / "killed.db").unlink(missing_ok=True)
        status, before = None, killed
        while status != 0:
            command = [*COMMAND, "index", *videos, "--db", folder / "killed.db", "-q"]
            with subprocess.Popen(command, start_new_session=True, stderr=subprocess.DEVNULL) as process:
                try:
                    status = process.wait(rng.uniform(0.1, seconds / 2.5) if killed < count else None)
                except subprocess.TimeoutExpired:
                    (os.killpg if killed % 2 else os.kill)(process.pid, signal.SIGKILL)
                    killed += 1
        print(
            f"{killed - before} kills: {len(rows('killed.db'))} rows, the same: {rows('killed.db') == rows('whole.db')}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("figure", choices=["speed", "search", "rerun", "kills"])
    parser.add_argument("inputs", nargs="*", type=Path)
    for name, default in ("repeat", 1), ("rows", 10**6), ("files", 10_000), ("kills", 20):
        parser.add_argument(f"--{name}", type=int, default=default)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        {
            "speed": lambda: speed(folder, given.inputs, given.repeat),
            "search": lambda: search(folder, given.inputs[0], given.rows),
            "rerun": lambda: rerun(folder, given.files),
            "kills": lambda: kills(folder, given.inputs, given.kills),
        }[given.figure]()


if __name__ == "__main__":
    main()
