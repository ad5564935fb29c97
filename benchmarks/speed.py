"""Time stream-text as users meet it, beside another detector in the same run. For Linux.

    python benchmarks/speed.py VIDEO... [--peer 'COMMAND {input} {output}']

The peer writes a line for each frame to {output}. If its last printed line is JSON with "fps", that
figure is used, so that it may leave its own start-up out; stream-text's always includes start-up.
"""

import argparse
import json
import os
import shlex
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SAMPLE = Path(__file__).parent.parent / "samples/news.mp4"
COMMAND = [sys.executable, "-m", "stream_text"]
API = """import sys, stream_text as st
with open(sys.argv[2], "w") as rows:
    for result in st.Pipeline().open(sys.argv[1]):
        print(len(result.detections), file=rows)"""


def measure(command):
    """Seconds, peak megabytes and standard output."""
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {shlex.join(map(str, command))}")
    return time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6, printed


def first_row_and_stop(overlay):
    started = time.perf_counter()
    with subprocess.Popen([*COMMAND, "detect", SAMPLE, "-q", "--overlay", overlay], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        first_row = time.perf_counter()
        process.send_signal(signal.SIGINT)
        process.communicate()
    return first_row - started, time.perf_counter() - first_row


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("videos", nargs="*", default=[SAMPLE])
    parser.add_argument("--peer")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        rows, overlay = Path(folder, "rows.jsonl"), Path(folder, "seen.mp4")
        measure([*COMMAND, "detect", SAMPLE, "-qo", rows])  # compiles the kernels
        first_row, stop = map(statistics.median, zip(*(first_row_and_stop(overlay) for _ in range(5)), strict=True))
        usage = statistics.median(measure([*COMMAND, "--help"])[0] for _ in range(5))
        print(f"--help {usage:.2f} s, first row {first_row:.2f} s, Ctrl-C {stop:.2f} s")

        for video in arguments.videos:
            commands = {
                "detect": [*COMMAND, "detect", video, "-qo", rows],
                "with overlay": [*COMMAND, "detect", video, "-qo", rows, "--overlay", overlay],
                "Pipeline.open": [sys.executable, "-c", API, video, rows],
            }
            if arguments.peer:
                commands["peer"] = [word.format(input=video, output=rows) for word in shlex.split(arguments.peer)]
            for name, command in commands.items():
                seconds, megabytes, printed = measure(command)
                rate = len(rows.read_bytes().splitlines()) / seconds
                if '"fps"' in printed:
                    rate = json.loads(printed.splitlines()[-1])["fps"]
                print(f"{Path(video).name:24} {name:14} {rate:6.1f} frames/s {megabytes:5.0f} MB", flush=True)


if __name__ == "__main__":
    main()
