"""Damages copies of the samples, and puts each through `detect` with an overlay, and through an index's cutting.

    python tests/mutations.py COUNT [FIRST_SEED]

It ends with a traceback or a signal at the first copy that hangs, crashes or takes too much memory.
"""

import faulthandler
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from itertools import islice, pairwise
from pathlib import Path

import av
import numpy as np
from PIL import Image
from support import SAMPLES, write_video

import stream_text as st
from stream_text.detection.job import DetectJob
from stream_text.video.decoding import decode
from stream_text.video.marks import outlines
from stream_text.video.sources import Selection, Source

MOST_SECONDS, MOST_BYTES = 120, 2**31  # the first copy may have to wait for the compiler
H264 = {"options": {"g": "8", "preset": "veryfast"}}
MPEG2 = {"codec": "mpeg2video", "options": {"g": "8", "bf": "2", "b": "1M"}}
VIDEOS = {
    "a.mp4": H264 | {"sound": "aac", "container_options": {"movflags": "faststart"}},
    "a.mov": {"codec": "libx265", "options": {"g": "8", "preset": "ultrafast", "x265-params": "log-level=none"}},
    "a.mkv": H264 | {"sound": "ac3"},
    "a.webm": {"codec": "libvpx-vp9", "options": {"g": "8", "deadline": "realtime", "cpu-used": "8"}},
    "a.ts": H264 | {"sound": "aac"},
    "a.m2ts": H264,
    "a.mpg": MPEG2 | {"sound": "mp2"},
    "a.mxf": MPEG2 | {"sound": "pcm_s16le"},
    "a.avi": {"codec": "mpeg4", "sound": "libmp3lame"},
    "a.wmv": {"codec": "wmv2"},
    "a.flv": H264 | {"sound": "aac"},
    "a.gif": {"codec": "gif", "pix_fmt": "rgb8"},
}
IMAGES = "a.jpg", "a.png", "a.webp", "a.avif", "a.tif", "a.bmp"


def originals(folder):
    """Small, so that there can be many."""
    with av.open(SAMPLES / "news.mp4") as news:
        pictures = [f.to_ndarray(format="rgb24")[480:672, 64:544] for f in islice(news.decode(video=0), 40, 64)]
    with Image.open(SAMPLES / "signs.jpg") as signs:
        for name in IMAGES:
            signs.reduce(3).save(folder / name)
    for name, how in VIDEOS.items():
        write_video(folder / name, pictures, **how)
    return [folder / name for name in (*VIDEOS, *IMAGES)]


def mutated(data, rng):
    data = bytearray(data)
    at, length = rng.integers(len(data)), int(2 ** rng.uniform(2, 13))
    match rng.integers(7):
        case 0:
            del data[at:]
        case 1:
            del data[at : at + length]
        case 2:
            data[at : at + length] = bytes(len(data[at : at + length]))
        case 3:
            data[at : at + length] = rng.bytes(len(data[at : at + length]))
        case 4:
            data[at:at] = data[at : at + length]
        case 5:
            for place in rng.integers(len(data), size=30):
                data[place] ^= 1 << int(rng.integers(8))
        case 6:  # headers and indexes, which hold the sizes and the times
            for place in rng.integers(-300, 1200, size=4):
                data[place] = rng.choice([0, 1, 0x7F, 0x80, 0xFF])
    return data


def outcome(path, pipeline):
    events = []
    job = DetectJob([str(path)], path.with_name("rows.jsonl"), "jsonl", path.with_name("seen"))
    job.run(pipeline, None, events.append)
    times = [event.frame.time for event in events if isinstance(event, st.FrameResult)]
    assert all(0 <= earlier <= later for earlier, later in pairwise(times))
    assert times or job.tally.failures
    with suppress(st.InputError):
        for outline in outlines(Source(str(path)), 0.5, lambda: None):
            for mark in outline.marks[-1:]:
                list(decode(Source(str(path)), Selection(outline.program, mark.time, is_thinned=True, mark=mark)))
    return "refused" if not times else "named" if job.tally.failures else "passed"


def main(count, first=0):
    import resource  # not on Windows, where the rest of this file is still of use

    pipeline, outcomes = st.Pipeline(threads=1), Counter()
    resource.setrlimit(resource.RLIMIT_DATA, (2 * MOST_BYTES, 2 * MOST_BYTES))
    faulthandler.enable()
    with tempfile.TemporaryDirectory() as folder:
        files = originals(Path(folder))
        for seed in range(first, first + count):
            original = files[seed % len(files)]
            print(f"seed {seed}, {original.name}", file=sys.stderr, flush=True)
            faulthandler.dump_traceback_later(MOST_SECONDS, exit=True)
            with tempfile.TemporaryDirectory() as scratch:
                (copy := Path(scratch, original.name)).write_bytes(
                    mutated(original.read_bytes(), np.random.default_rng(seed))
                )
                outcomes[outcome(copy, pipeline)] += 1
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
            assert peak < MOST_BYTES
    print(dict(outcomes), f"{peak >> 20} MiB at most")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
