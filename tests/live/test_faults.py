"""Sources that drop, stall and come back."""

import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from itertools import groupby

import av
import pysubs2
import pytest
from footage import Text, panning, write_clip
from streams import Live, QuietFiles, RtspServer, free_port, serving, until
from support import lettering, write_video

IMPATIENT = [
    sys.executable,
    "-c",
    "import stream_text.cli as cli, stream_text.live.capture as c; c.RESTART_SECONDS = 0.5; cli.main()",
]


def story(live):
    return [event.get("text") or event["event"] for event in live.of("appeared", "lost", "restored")]


def small_clip(path, text, count=20):
    return write_clip(path, [Text(text, size=20)], count, lambda frame: panning(frame, size=(480, 270)))


def test_a_dropped_stream_comes_back_at_another_size_and_its_secrets_stay(tmp_path):
    parts = [
        write_clip(tmp_path / "a.ts", [Text("Before the drop.")], 20),
        small_clip(tmp_path / "b.ts", "And after it."),
    ]
    answers, asked, over = [parts[0], None, None, parts[1]], [], threading.Event()

    class Channel(QuietFiles):
        def do_GET(self):
            asked.append((self.path, self.headers["Authorization"]))
            if not answers:
                over.wait()
            elif part := answers.pop(0):
                self.send_response(200)
                self.end_headers()
                self.wfile.write(part.read_bytes())
            else:
                self.send_error(503)

    with serving(tmp_path, Channel) as address:
        secret = address.replace("//", "//admin:SECRET1@") + "/live/SECRET2/feed?token=SECRET3"
        with Live(secret, "--record", tmp_path / "seen.mkv", "--db", tmp_path / "a.db") as live:
            live.wait_for("lost", 2)
            assert live.finish(signal.SIGTERM) == 0  # while the next opening is blocked
        over.set()
    assert story(live) == ["Before the drop.", "lost", "restored", "And after it.", "lost"]
    assert [event["track"] for event in live.of("left")] == sorted({event["track"] for event in live.of("appeared")})
    assert asked[0][0].endswith("SECRET3")
    outputs = [live.messages, str(live.events), *((tmp_path / n).read_text("latin-1") for n in ("seen.mkv", "a.db"))]
    assert not any("SECRET" in output for output in outputs)
    with av.open(tmp_path / "seen.mkv") as recording:
        assert len(list(recording.decode(video=0))) == 40


def test_a_playlist_that_stalls_repeats_nothing_and_ends_with_its_end_tag(tmp_path):
    lines = ["Who left the gate open?", "Keep your voice down.", "Good night, everyone."]
    clip = write_clip(tmp_path / "a.ts", [Text(line, 25 * n + 3, 25 * n + 22) for n, line in enumerate(lines)], 75)
    options = {"hls_time": "1", "hls_list_size": "0"}
    with av.open(clip) as source, av.open(tmp_path / "all.m3u8", "w", container_options=options) as playlist:
        stream = playlist.add_stream("libx264", 25, {"preset": "ultrafast", "g": "25"}, width=640, height=360)
        for frame in source.decode(video=0):
            playlist.mux(stream.encode(frame))
        playlist.mux(stream.encode(None))
    whole, asked = (tmp_path / "all.m3u8").read_text(), []
    (tmp_path / "live.m3u8").write_text(whole[: whole.rindex("#EXTINF")])

    class Counting(QuietFiles):
        def log_message(self, *_):
            asked.append(self.path)

    with (
        serving(tmp_path, Counting) as address,
        Live(f"{address}/live.m3u8", "--captions", tmp_path / "a.vtt", command=IMPATIENT) as live,
    ):
        live.wait_for("appeared", 2)
        until(lambda: asked.count("/all0.ts") > 1, "the playlist to be opened anew")
        (tmp_path / "all.m3u8").replace(tmp_path / "live.m3u8")
        assert live.finish() == 0
    assert (story(live), live.of("gap")) == (lines, [])
    cues = [(cue.text, cue.start, cue.end) for cue in pysubs2.load(tmp_path / "a.vtt")]
    assert cues == [(line, 1000 * n + 120, 1000 * n + 880) for n, line in enumerate(lines)]


def test_a_source_that_never_answers_is_an_error(tmp_path):
    with serving(tmp_path) as address, Live(address.replace("//", "//admin:SECRET@") + "/SECRET.m3u8") as live:
        assert live.finish() == 1
    assert live.messages == f"stream-text: {address}: server returned 404 Not Found\n"


@pytest.mark.rtsp
def test_a_camera_on_an_rtsp_server_stalls_and_reboots(tmp_path, without):
    if not (shutil.which("mediamtx") and shutil.which("ffmpeg")):
        without("needs mediamtx and ffmpeg on the PATH")
    for clip in write_clip(tmp_path / "a.ts", [Text("Gate 16")], 15), small_clip(tmp_path / "b.ts", "Gate 18", 15):
        subprocess.run(["ffmpeg", "-v", "error", "-i", clip, "-c", "copy", clip.with_suffix(".mp4")], check=True)
    with RtspServer(tmp_path, tmp_path / "a.mp4", "admin:SECRET1", "SECRET2") as server:
        with Live(server.address.replace("SECRET1", "SECRET3")) as refused:
            assert (refused.finish(), "401" in refused.messages) == (1, True)
        with Live(server.address) as live:
            live.wait_for("appeared")
            server.freeze()
            live.wait_for("lost")
            server.thaw()
            until(lambda: "restored" in story(live) and story(live)[-1] == "Gate 16")
            server.stop()
            server.video = tmp_path / "b.mp4"
            server.start()
            until(lambda: "Gate 18" in story(live))
            server.freeze()
            assert live.finish(signal.SIGTERM) == 0
    told = [step for step, _ in groupby(story(live))]  # on a busy machine, a gap makes a line appear again
    assert told[:7] == ["Gate 16", "lost", "restored", "Gate 16", "lost", "restored", "Gate 18"]
    assert "SECRET" not in refused.messages + live.messages + str(live.events)


def test_a_udp_sender_that_returns_with_other_packet_ids_is_found_again(tmp_path):
    port, other = free_port(), {"mpegts_start_pid": "768", "mpegts_service_id": "7"}
    pictures = [lettering(text)[0] for text in ("Gate 16", "Gate 18")]
    clips = [
        write_video(tmp_path / "a.ts", [picture] * 5, sound="mp2", container_options=ids).read_bytes()
        for picture, ids in zip(pictures, ({}, other), strict=True)
    ]
    with Live(f"udp://127.0.0.1:{port}?localaddr=127.0.0.1") as live, socket.socket(type=socket.SOCK_DGRAM) as sender:

        def send_and_look(clip, text):
            for at in range(0, len(clip), 1316):
                sender.sendto(clip[at : at + 1316], ("127.0.0.1", port))
            time.sleep(0.18)
            return text in story(live) or live.process.poll() is not None

        until(lambda: send_and_look(clips[0], "Gate 16"))
        until(lambda: send_and_look(clips[1], "Gate 18"))
    assert [text for text in dict.fromkeys(story(live)) if text.startswith("Gate")] == ["Gate 16", "Gate 18"]
