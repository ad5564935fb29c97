"""Time `stream-text live` as a browser and a script meet it. For Linux.

    python benchmarks/live.py delay VIDEO [--slow SECONDS] [-- OPTIONS]   frames shown, delay, and time to an event
    python benchmarks/live.py hls VIDEO                                   cues of a live playlist against the file's
    python benchmarks/live.py faults VIDEO                                a server's return, and Ctrl-C
    python benchmarks/live.py memory [--minutes N]                        on text that never repeats

`delay` reads VIDEO's truth from NAME.truth.jsonl if that is there.
`hls` and `faults` need ffmpeg, and `faults` mediamtx.
"""

import argparse
import json
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from datetime import datetime
from pathlib import Path

import cv2
import numpy as np
import pysubs2
from rapidfuzz import fuzz
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from streams import Live, RtspServer, serving

SLOWED = """import time, stream_text.cli as cli
from stream_text.pipeline.search import Search
rough = Search.rough
def slowly(*arguments):
    until = time.monotonic() + {}
    result = rough(*arguments)
    time.sleep(max(until - time.monotonic(), 0))
    return result
Search.rough = slowly
cli.main()"""


def percentiles(seconds):
    median, high = 1000 * np.percentile(seconds, [50, 95], method="lower")
    return f"median {median:.0f} ms, 95th percentile {high:.0f} ms (n = {len(seconds)})"


def delay(video, slow, options):
    command = [sys.executable, "-c", SLOWED.format(slow)] if slow else None
    started, delays, first_box = time.time(), {}, None
    with Live(video, *options, command=command) as live:
        try:
            with connect(live.address.replace("http", "ws") + "frames", max_size=None) as socket:
                for message in socket:
                    now, (head, _, picture) = time.time(), message.partition(b"\n")
                    socket.send("more")
                    record = json.loads(head)
                    if picture and record["state"] != "warming up":
                        delays[record["frame"]] = now - record["due"]
                        first_box = first_box or (now if any(box["text"] for box in record["boxes"]) else None)
        except ConnectionClosed:
            pass
        usage = os.wait4(live.process.pid, 0)[2]
    frames = max(delays) + 1
    print(f"{video.name}: {len(delays)} of {frames} frames shown; first label after {first_box - started:.1f} s")
    print(f"  cores: {(usage.ru_utime + usage.ru_stime) / (time.time() - started):.2f}")
    print(f"  frame due to overlay received: {percentiles(list(delays.values()))}")
    if (truth := video.with_suffix(".truth.jsonl")).exists():
        rows = [json.loads(line) for line in truth.read_text().splitlines()]
        times_to_events(rows, live.events, (live.events[-1]["time"]) / frames)


def times_to_events(rows, events, frame_seconds):
    """From the first frame that shows a text whole to the first event that has its words, on that spot."""
    epoch = np.median([datetime.fromisoformat(e["utc"]).timestamp() - e["time"] for e in events])
    width, height = np.max([e["quad"] for e in events if "quad" in e], (0, 1)).round(-1)
    whole = {}
    for row in rows:
        for box in row["boxes"]:
            quad = np.array(box["quad"])
            if not box["ignore"] and (quad > 1).all() and (quad < (width - 1, height - 1)).all():
                whole.setdefault((box["track"], box["text"]), []).append((row["frame"] * frame_seconds, box))
    waits, never = [], []
    for (_, text), seen in whole.items():
        start, end = seen[0][0], seen[-1][0]
        told = [
            e["received"] - epoch - start
            for e in events
            if e["event"] in ("appeared", "changed") and has_words(e["text"], text) and start - 3 < e["time"] <= end
        ]
        (waits if told else never).append((max(told[0], 0), text) if told else text)
    print(f"  whole on screen to its event, read: {percentiles([wait for wait, _ in waits])}")
    print(f"  slowest: {[(round(1000 * wait), text) for wait, text in sorted(waits)[-12:]]}")
    print(f"  never read so: {never}")


def has_words(told, text):
    told, text = ("".join(filter(str.isalnum, (line or "").casefold())) for line in (told, text))
    return text in told or (not text.isdigit() and len(told) >= len(text) and fuzz.partial_ratio(text, told) >= 80)


def hls(video):
    with tempfile.TemporaryDirectory() as name, serving(folder := Path(name)) as address:
        subprocess.run([sys.executable, "-m", "stream_text", "captions", video, "-qo", folder / "file.srt"], check=True)
        publish = ["ffmpeg", "-v", "error", "-re", "-i", video, "-c", "copy", "-f", "hls", "-hls_time", "2"]
        with subprocess.Popen([*publish, folder / "live.m3u8"]):
            while not (folder / "live.m3u8").exists():
                time.sleep(0.1)
            with Live(f"{address}/live.m3u8", "--captions", folder / "live.srt") as live:
                live.process.wait()
        wanted, got = (pysubs2.load(folder / name) for name in ("file.srt", "live.srt"))
        print(f"{len(got)} cues live, {len(wanted)} from the file")
        print(f"  losses and gaps: {[(event['event'], event['time']) for event in live.of('lost', 'gap')]}")
        pairs = list(zip(wanted, got, strict=False))
        print(f"  other text: {[(a.text, b.text) for a, b in pairs if a.text != b.text]}")
        print(f"  other edges, ms: {[d for a, b in pairs for d in (b.start - a.start, b.end - a.end) if abs(d) > 2]}")


def faults(video):
    with tempfile.TemporaryDirectory() as folder, RtspServer(Path(folder), video) as server:
        for blocked in False, True:
            with Live(server.address) as live:
                live.wait_for("appeared")
                for fault, mend, seconds in [] if blocked else [(server.stop, server.start, s) for s in (1, 4, 12)]:
                    time_return(live, fault, mend, seconds)
                for seconds in () if blocked else (3.5, 7):
                    time_return(live, server.freeze, server.thaw, seconds)
                if blocked:
                    server.freeze()
                    time.sleep(1)
                started = time.time()
                live.process.send_signal(signal.SIGINT)
                live.process.wait()
                print(f"Ctrl-C{' in a blocked read' if blocked else ''}: {time.time() - started:.2f} s")


def time_return(live, fault, mend, seconds):
    fault()
    time.sleep(seconds)
    count = len(live.of("appeared"))
    mend()
    started = time.time()
    event = live.wait_for("appeared", count + 1)
    print(f"{fault.__name__} for {seconds} s: text again {event['received'] - started:.2f} s after its return")
    time.sleep(1)


def endless_channel(pipe, minutes):
    """A logo, a clock, a crawl without breaks, and subtitles, as raw video."""
    rng, font = random.Random(0), cv2.FONT_HERSHEY_SIMPLEX
    ground = cv2.resize(np.random.default_rng(0).integers(40, 150, (9, 40), np.uint8), (1600, 360), None, 0, 0, 2)

    vocabulary = re.findall(r"\b[a-z]{3,9}\b", (Path(__file__).parent.parent / "docs/tracking.md").read_text())

    def words(count):
        return " ".join(rng.choices(vocabulary, k=count))

    pipe.write(b"YUV4MPEG2 W640 H360 F25:1 Cmono\n")
    crawl, x, subtitle = words(20), 640, ""
    for frame in range(int(minutes * 60 * 25)):
        picture = ground[:, frame % 960 :][:, :640].copy()
        subtitle = subtitle if frame % 75 else words(rng.randint(1, 5)).capitalize() + "."
        first, _, rest = crawl.partition(" ")
        if x < -(step := cv2.getTextSize(first + " ", font, 0.7, 2)[0][0] - 1):
            crawl, x = f"{rest} {words(1)}", x + step
        picture[325:], x = 20, x - 2
        middle = 320 - cv2.getTextSize(subtitle, font, 0.7, 2)[0][0] // 2
        clock = time.strftime("%H:%M:%S", time.gmtime(frame // 25))
        for text, at in ("CHANNEL 9", (490, 40)), (clock, (20, 40)), (crawl, (x, 350)), (subtitle, (middle, 290)):
            cv2.putText(picture, text, at, font, 0.7, 255, 2, cv2.LINE_AA)
        pipe.write(b"FRAME\n" + picture.tobytes())
    pipe.close()


def memory(minutes):
    with tempfile.TemporaryDirectory() as folder:
        outputs = [f"--{kind}={folder}/{name}" for kind, name in (("captions", "%H%M.srt"), ("db", "live.db"))]
        with Live("-", *outputs, "--role=all", f"--record={folder}/%H%M.mp4", stdin=subprocess.PIPE) as live:
            threading.Thread(target=endless_channel, args=[live.process.stdin, minutes + 0.1], daemon=True).start()
            for minute in range(1, minutes + 1):
                time.sleep(60)
                pages = int(Path(f"/proc/{live.process.pid}/statm").read_text().split()[1])
                counts = f"{len(live.events)} events, {len(live.of('gap'))} gaps"
                print(f"minute {minute}: {pages * 4096 / 1e6:.0f} MB, {counts}", flush=True)
            live.process.wait()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("figure", choices=["delay", "hls", "faults", "memory"])
    parser.add_argument("video", nargs="?", type=Path)
    parser.add_argument("--slow", type=float, default=0)
    parser.add_argument("--minutes", type=int, default=20)
    given, options = parser.parse_known_args()
    if given.figure == "delay":
        delay(given.video, given.slow, [option for option in options if option != "--"])
    elif given.figure == "memory":
        memory(given.minutes)
    else:
        {"hls": hls, "faults": faults}[given.figure](given.video)


if __name__ == "__main__":
    main()
