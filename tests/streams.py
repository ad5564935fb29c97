"""A running `stream-text live`, and servers on loopback to feed it."""

import json
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

PATIENCE = 150  # seconds; a first run compiles


def until(condition, what="a condition"):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class Live:
    """Gathers its events, each with the time that it was received, and its messages."""

    def __init__(self, *arguments, command=None, **options):
        command = [*(command or [sys.executable, "-m", "stream_text"]), "live", "--no-browser", "--events", "-"]
        self.process = subprocess.Popen(
            [*command, *map(str, arguments)], stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options
        )
        self.events, self.messages = [], ""
        self._readers = [threading.Thread(target=read) for read in (self._read_events, self._read_messages)]
        for reader in self._readers:
            reader.start()

    def _read_events(self):
        for line in self.process.stdout:
            self.events.append(json.loads(line) | {"received": time.time()})

    def _read_messages(self):
        for line in self.process.stderr:
            self.messages += line.decode()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.finish()
        self.process.__exit__(None, None, None)

    def finish(self, how=None):
        """Returns its exit status."""
        if how:
            self.process.send_signal(how)
        status = self.process.wait(PATIENCE)
        for reader in self._readers:
            reader.join()
        return status

    def _wait(self, look):
        def checked():
            is_over = not any(reader.is_alive() for reader in self._readers)
            found = look()
            assert found or not is_over, self.messages
            return found

        return until(checked, "stream-text live")

    @property
    def address(self):
        return self._wait(lambda: re.search(r"Watch at (\S+)", self.messages))[1]

    def of(self, *kinds):
        return [event for event in self.events if event["event"] in kinds]

    def wait_for(self, kind, count=1):
        return self._wait(lambda: self.of(kind)[count - 1 :])[0]


class QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def serving(folder, handler=QuietFiles, context=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(handler, directory=folder)) as server:
        server.handle_error = lambda *_: None  # a client that hangs up
        if context:
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http{'s' * bool(context)}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class RtspServer:
    """mediamtx, with a video played into it in a loop by ffmpeg."""

    def __init__(self, folder, video, login="", path="camera"):
        self._port, self.video, self._settings = free_port(), video, folder / "mediamtx.yml"
        self.address = f"rtsp://{login}{'@' * bool(login)}127.0.0.1:{self._port}/{path}"
        user, _, password = login.partition(":")
        actions = [{"action": "publish"}, {"action": "read"}]
        settings = {
            **dict.fromkeys(["rtmp", "hls", "webrtc", "srt"], False),
            "logLevel": "error",
            "rtspAddress": f"127.0.0.1:{self._port}",
            "rtspTransports": ["tcp"],
            "authInternalUsers": [{"user": user or "any", "pass": password, "permissions": actions}],
            "paths": {"all_others": {}},
        }
        self._settings.write_text(json.dumps(settings))
        self._processes = []

    def __enter__(self):
        self.start()
        time.sleep(1)
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        self._processes.append(subprocess.Popen(["mediamtx", self._settings], cwd=self._settings.parent))
        until(self._is_listening, "mediamtx")
        source = ["-re", "-stream_loop", "-1", "-i", self.video, "-an", "-c", "copy"]
        sink = ["-f", "rtsp", "-rtsp_transport", "tcp", self.address]
        self._processes.append(subprocess.Popen(["ffmpeg", "-v", "quiet", "-nostdin", *source, *sink]))

    def _is_listening(self):
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", self._port)) == 0

    def stop(self):
        while self._processes:
            with self._processes.pop(0) as process:
                process.kill()

    def freeze(self):
        for process in self._processes:
            process.send_signal(signal.SIGSTOP)

    def thaw(self):
        for process in self._processes:
            process.send_signal(signal.SIGCONT)
