"""Time stream-text as users meet it, beside other tools in the same run. For Linux.

    python benchmarks/speed.py VIDEO... [--runs N] [--peer NAME 'COMMAND {input} {output}']...

If a peer's last printed line is JSON with "fps", that figure is used, so that it may leave its own
start-up out; stream-text's always includes start-up.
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
OPEN = "import sys, stream_text as st; sum(1 for _ in st.Pipeline().open(sys.argv[1]))"
PUSH = """import sys, av, stream_text as st
pipeline = st.Pipeline()
for frame in av.open(sys.argv[1]).decode(video=0):
    pipeline.push(frame.to_ndarray(format="bgr24"), frame.time)
pipeline.flush()"""


def measure(command):
    """Seconds, peak megabytes and standard output."""
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {shlex.join(map(str, command))}")
    return time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6, printed


def first_row_and_stop(options):
    started = time.perf_counter()
    with subprocess.Popen([*COMMAND, "detect", SAMPLE, "-q", *options], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        first_row = time.perf_counter()
        process.send_signal(signal.SIGINT)
        process.communicate()
    return first_row - started, time.perf_counter() - first_row


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("videos", nargs="*", default=[SAMPLE])
    parser.add_argument("--peer", nargs=2, action="append", default=[], metavar=("NAME", "COMMAND"))
    parser.add_argument("--runs", type=int, default=1, help="the median is shown")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        rows, overlay = Path(folder, "rows.jsonl"), Path(folder, "seen.mp4")
        measure([*COMMAND, "detect", SAMPLE, "-qo", rows])  # compiles the kernels
        print(f"--help {statistics.median(measure([*COMMAND, '--help'])[0] for _ in range(5)):.2f} s")
        for options in [], ["--no-read", "--every", "1"]:
            first_row, stop = map(statistics.median, zip(*(first_row_and_stop(options) for _ in range(5)), strict=True))
            print(f"{' '.join(['detect', *options])}: first row {first_row:.2f} s, Ctrl-C {stop:.2f} s")

        for video in arguments.videos:
            detect = [*COMMAND, "detect", video, "-qo", rows]
            commands = {
                "detect": detect,
                "detect --overlay": [*detect, "--overlay", overlay],
                "detect --no-read --every 1": [*detect, "--no-read", "--every", "1"],
                "captions": [*COMMAND, "captions", video, "-qo", Path(folder, "cues.srt"), "--overwrite"],
                "Pipeline.open": [sys.executable, "-c", OPEN, video],
                "Pipeline.push": [sys.executable, "-c", PUSH, video],
            }
            for name, command in arguments.peer:
                commands[name] = [
                    word.format(input=video, output=Path(folder, "peer")) for word in shlex.split(command)
                ]
            runs = [[measure(command) for command in commands.values()] for _ in range(arguments.runs)]
            frames = len(rows.read_bytes().splitlines())
            for name, results in zip(commands, zip(*runs, strict=True), strict=True):
                rate = statistics.median(
                    json.loads(printed.splitlines()[-1])["fps"] if '"fps"' in printed else frames / seconds
                    for seconds, _, printed in results
                )
                megabytes = max(result[1] for result in results)
                print(f"{Path(video).name:24} {name:28} {rate:6.1f} frames/s {megabytes:5.0f} MB", flush=True)


if __name__ == "__main__":
    main()
