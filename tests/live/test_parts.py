"""What takes too long to meet in real time: overflows, midnight, hours of text."""

import gc
import json
import os
import re
import threading
from dataclasses import replace
from datetime import UTC, datetime

import cv2
import numpy as np
import pysubs2
import pytest
from footage import Text, pictures
from support import lettering

import stream_text as st
from stream_text.live.analysis import Digest
from stream_text.live.backlog import Backlog
from stream_text.live.cue_file import CueFile
from stream_text.live.event_file import EventFile
from stream_text.live.labels import Labels, TextEvent
from stream_text.live.moments import Notice
from stream_text.live.rotation import NamePattern
from stream_text.output.files import replace_atomically
from stream_text.pipeline.engine import frame_of
from stream_text.reading.readings import Glyph
from stream_text.tracking.runs import Run
from stream_text.tracks import Behaviour

MIDNIGHT = datetime(2030, 3, 1, tzinfo=UTC).timestamp()
QUAD = (200, 300), (440, 300), (440, 330), (200, 330)


def frames(arrays):
    for index, array in enumerate(arrays):
        yield replace(frame_of(array, "rgb"), index=index, time=index / 25, duration=1 / 25)


def held_back(arrays):
    """The hold-back after each frame."""
    pipeline = st.Pipeline()
    schedule, held = pipeline.schedule(), pipeline.hold_back()
    for frame in frames(arrays):
        beat = schedule.beat(frame)
        held.add(beat, pipeline.search_key(beat) if beat.is_key else None)
        yield frame, held


def test_every_frame_is_either_handed_on_or_in_a_gap(rng):
    backlog, taken = Backlog("the search", most_seconds=0.4, least_gap=0), []
    for frame in frames([np.zeros((2, 2), np.uint8)] * 300):
        backlog.offer(frame, 0, lambda frame=frame: frame)
        assert len(backlog.items) <= 12
        taken += [backlog.items.popleft()] if backlog.items and rng.random() < 0.6 else []
    backlog.put(None)
    spans = [
        (i.time, i.end if isinstance(i, Notice) else i.time + 0.04) for i in filter(None, [*taken, *backlog.items])
    ]
    assert [start for start, _ in spans] + [12] == pytest.approx([0] + [end for _, end in spans])
    assert 2 < sum(isinstance(item, Notice) for item in taken) < 40


def test_a_tilted_page_keeps_one_box_and_one_label_on_each_line():
    lines = ["The harbour closed", "at four in the morning"]
    page = np.vstack([lettering(line, (640, 60), 34, ink=20, paper=225)[0] for line in ["", "", *lines, "", ""]])
    turns = [cv2.getRotationMatrix2D((320, 180), 24 * np.sin(n / 12), 1 + 0.15 * np.sin(n / 9)) for n in range(70)]
    labels, events = Labels(), []
    for frame, held in held_back(cv2.warpAffine(page, turn, (640, 360), borderValue=(225,) * 3) for turn in turns):
        held.open_tracks()  # waits for the readings
        events += labels.update_from(frame, showing := held.showing())
        assert len(showing) == 2
    assert sorted((event.event, event.text) for event in events) == [("appeared", line) for line in lines]


def test_a_clock_and_an_endless_crawl_forget_their_past():
    crawl = Text(
        "storms close the northern passes while ferries wait " * 3, x=300, y=340, velocity=(-7, 0), plate=(9, 9, 60)
    )
    texts = [crawl, *(Text(f"21:14:{n:02}", 10 * n, 10 * n + 10, x=30, y=40) for n in range(20))]
    counts, seen = [], set()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("stream_text.tracking.tape.LONGEST_HEADLINE", 12)
        for frame, held in held_back(pictures(texts, 200)):
            if frame.index % 25 == 24:
                held.forget(memory=2.5)
                shown = [line for track in held.open_tracks() for line in track.appearances]
                seen.update(word for line in shown if line.end < frame.time - 1 for word in (line.text or "").split())
            if frame.index in (124, 199):
                gc.collect()
                counts.append([sum(type(thing) is kind for thing in gc.get_objects()) for kind in (Run, Glyph)])
    assert counts[1] == pytest.approx(counts[0], rel=0.2, abs=2)
    assert seen >= {*crawl.text.split(), *(f"21:14:{n:02}" for n in range(15))}


def named(path):
    return NamePattern(str(path))


def test_events_rotate_and_follow_the_match(tmp_path):
    file = EventFile(named(tmp_path / "100%/%F.jsonl"), re.compile("[0-9]"), "gate")
    told = [("appeared", "Gate"), ("changed", "Gate 1"), ("changed", "Gate 2"), ("changed", None), ("left", None)]
    for second, (kind, text) in enumerate(told):
        file.text(TextEvent(kind, 7, second, text, np.float32(QUAD), 1), MIDNIGHT - 2)
    file.notice(Notice("lost", 5, MIDNIGHT - 2, "no answer"))
    file.end()
    file.run()
    days = {path.stem: list(map(json.loads, path.read_text().splitlines())) for path in tmp_path.glob("100%/*")}
    assert {day: [(event["event"], event.get("text")) for event in events] for day, events in days.items()} == {
        "2030-02-28": [("appeared", "Gate 1")],
        "2030-03-01": [("changed", "Gate 2"), ("left", "Gate 2"), ("lost", None)],
    }
    assert days["2030-03-01"][0]["utc"] == "2030-03-01T00:00:00.000Z"


def test_events_that_nobody_takes_end_in_a_gap_and_a_named_pipe_stays_open(tmp_path, monkeypatch):
    monkeypatch.setattr("stream_text.live.event_file.MOST_WAITING", 3)
    os.mkfifo(pipe := tmp_path / "pipe")
    file = EventFile(named(pipe), None, "gate")
    for second in range(9):
        file.notice(Notice("lost", second, 0))
    file.end()
    threading.Thread(target=file.run).start()
    with pipe.open() as lines:
        events = [json.loads(next(lines)) for _ in range(4)]
    assert [(event["time"], event.get("end")) for event in events] == [(0, None), (1, None), (2, None), (3, 8)]


def enter(file, *cues):
    still = Behaviour(0, (0, 0), 0, 0, True, False, False)
    lines = [st.Appearance(start, start + 1, text, 1, "subtitle", QUAD, start) for start, text in cues]
    tracks = [st.Track("", n, "subtitle", s.start, s.end, (0, 9), 640, 360, (s,), still) for n, s in enumerate(lines)]
    file.enter(tracks, 0, 99, Digest([], [], 9, MIDNIGHT - 5, False))


@pytest.mark.parametrize("suffix", ["srt", "vtt", "ass"])
def test_cues_are_written_once_and_count_from_the_start_of_their_file(tmp_path, suffix):
    file = CueFile(named(tmp_path / f"%d.{suffix}"), ["subtitle"], MIDNIGHT - 5)
    enter(file, (1, "First."))
    enter(file, (1.04, "First"), (3, "Second."), (7, "Third."))
    days = [[(cue.start, cue.plaintext) for cue in pysubs2.load(tmp_path / f"{day}.{suffix}")] for day in ("28", "01")]
    assert days == [[(1000, "First."), (3000, "Second.")], [(2000, "Third.")]]


def test_cues_go_on_in_a_file_that_was_edited_and_not_in_one_that_is_foreign(tmp_path):
    (path := tmp_path / "a.srt").write_bytes("\ufeff1\r\n00:00:05,000 --> 00:00:06,000\r\nEarlier.".encode())
    os.utime(path, (0, MIDNIGHT - 15))
    enter(CueFile(named(path), ["subtitle"], MIDNIGHT - 5), (1, "Later."))
    assert path.read_text("utf-8-sig").endswith("Earlier.\n\n2\n00:00:17,000 --> 00:00:18,000\nLater.\n\n")
    path.write_text("1\n00:00:05,000 --> 00:00:06,000\nEarlier.", "utf-16")
    with pytest.raises(st.OutputError, match="not UTF-8"):
        CueFile(named(path), ["subtitle"], 0)


def test_a_replaced_text_file_is_never_seen_in_part(tmp_path):
    texts = [letter * 50_000 for letter in "ab"]
    replace_atomically(path := tmp_path / "now.txt", texts[0])
    writer = threading.Thread(target=lambda: [replace_atomically(path, text) for text in texts * 50])
    writer.start()
    while writer.is_alive():
        assert path.read_text() in texts
    assert list(tmp_path.iterdir()) == [path]
