"""The `live` job: its threads, their start, and their end."""

import math
import queue
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from stream_text.errors import InputError, OutputError
from stream_text.live.cameras import camera_failure
from stream_text.live.capture import Capture
from stream_text.live.moments import Notice, Shot, Vitals
from stream_text.live.picture import PictureLane
from stream_text.live.player import Player
from stream_text.live.targets import Targets
from stream_text.live.viewer import Viewer
from stream_text.machine import return_freed_memory
from stream_text.types import Frame
from stream_text.video.decoding import Media
from stream_text.video.sources import Source
from stream_text.web.server import LocalServer

if TYPE_CHECKING:
    from stream_text.live.analysis import Analysis
    from stream_text.live.outputs import Outputs
    from stream_text.pipeline.engine import Pipeline

# Seconds after a stop: when the analysis and the recording give up their backlogs, and when the run is over.
ANALYSIS_GRACE, RECORDING_GRACE, GRACE = 0.2, 0.6, 0.8
TERMINATION_GRACE = 5.0  # nobody is waiting at the keyboard
POLL_SECONDS, TIDY_SECONDS = 0.05, 10


class Terminated(KeyboardInterrupt):
    pass


def terminate(*_: object) -> None:
    raise Terminated


class LiveJob:
    """The picture starts first, and the search joins it once its models and kernels are loaded."""

    def __init__(self, source: Source, program: int | None, duration: float | None, port: int | None) -> None:
        self.vitals = Vitals(source.name)
        self._source = source
        self._viewer = Viewer(self.vitals)
        self.server = LocalServer("live", self._viewer.routes, port)
        self._ready, self._stopping = threading.Event(), threading.Event()
        self._capture = Capture(source, program, self._stopping)
        self._player = Player(self._capture, duration or math.inf, self._ready, self._stopping)
        self._picture = PictureLane(self._viewer, self.vitals)
        self._analysis: Analysis | None = None
        self._outputs: Outputs | None = None
        self._failures: queue.SimpleQueue[BaseException] = queue.SimpleQueue()
        self._fault: InputError | None = None
        """The source's. It waits until what was played has been worked off."""
        self._awaited: list[threading.Thread] = []
        """Those whose work must be done before the run is over."""
        self._savers: dict[str, threading.Thread] = {}
        """Each output's, by its option."""

    def run(
        self,
        make_pipeline: Callable[[], "Pipeline"],
        targets: Targets,
        on_picture: Callable[[], None],
        on_notice: Callable[[Notice], None],
    ) -> None:
        """Until the source ends or Ctrl-C comes. `on_picture` is called once the source has given one."""
        targets.check(self._source)
        signal.signal(signal.SIGTERM, terminate)
        self.server.start()
        self._start("capture", self._capture.run)
        self._start("picture", self._picture.run)
        self._start("start", lambda: self._start_analysis(make_pipeline, targets, on_notice))
        self._awaited.append(self._start("play", lambda: self._play(on_picture)))
        self._start("tidy", self._tidy)
        grace = GRACE
        try:
            self._wait(math.inf, ends_on_failure=True)
        except Terminated:
            grace = TERMINATION_GRACE
        except KeyboardInterrupt:
            pass
        finally:
            self._stop(grace)
        if not self._failures.empty():
            raise self._failures.get()
        if self._fault:
            raise self._fault
        if blocked := [option for option, thread in self._savers.items() if thread.is_alive()]:
            raise OutputError(f"stopped before all was saved for {' and '.join(blocked)}")

    def _start(self, name: str, work: Callable[[], None], afterwards: Callable[[], object] = tuple) -> threading.Thread:
        def guarded() -> None:
            try:
                work()
            except BaseException as error:
                self._failures.put(error)
            finally:
                afterwards()

        # A daemon, since a blocked read cannot be woken.
        thread = threading.Thread(target=guarded, name=name, daemon=True)
        thread.start()
        return thread

    def _start_analysis(
        self, make_pipeline: Callable[[], "Pipeline"], targets: Targets, on_notice: Callable[[Notice], None]
    ) -> None:
        from stream_text.live.analysis import Analysis
        from stream_text.live.outputs import Outputs
        from stream_text.pipeline.warming import warm_up

        pipeline = make_pipeline()
        outputs = Outputs(targets, self._source, self._media, pipeline.settings, self._viewer, self.vitals, on_notice)
        warm_up(pipeline)
        analysis = Analysis(pipeline, outputs, targets.is_saving, with_pictures=bool(targets.db))
        self._awaited.append(self._start("track", analysis.run, afterwards=outputs.end))
        self._savers = {option: self._start(option, save) for option, save in outputs.savers().items()}
        self._awaited += self._savers.values()
        self._analysis, self._outputs, self._picture.boxes_in = analysis, outputs, outputs.boxes_in
        self._ready.set()
        if self.vitals.state == "ended":  # before there was an analysis to tell
            analysis.put(None)

    def _tidy(self) -> None:
        while not self._stopping.wait(TIDY_SECONDS):
            return_freed_memory()

    def _media(self) -> Media:
        assert self._player.media
        return self._player.media

    def _play(self, on_picture: Callable[[], None]) -> None:
        vitals = self.vitals
        try:
            for item in self._player:
                if vitals.state == "connecting":
                    on_picture()
                if isinstance(item, Frame) or not self._analysis:
                    assert isinstance(item, Frame)
                    vitals.state = "warming up"
                    self._picture.offer(Shot(item, time.monotonic(), time.time() - item.time), counts=False)
                elif isinstance(item, Shot):
                    vitals.state = "live"
                    self._picture.offer(item)
                    self._analysis.offer(item)
                else:
                    vitals.state = "no signal" if item.event == "lost" else "live"
                    self._analysis.put(item)
        except InputError as error:
            self._fault = camera_failure(error, self._source)
        finally:
            vitals.state = "ended"
            if self._analysis:
                self._analysis.put(None)

    def _wait(self, deadline: float, ends_on_failure: bool) -> None:
        while time.monotonic() < deadline and (self._failures.empty() or not ends_on_failure):
            if not (thread := next(filter(threading.Thread.is_alive, self._awaited), None)):
                return
            thread.join(min(POLL_SECONDS, max(deadline - time.monotonic(), 0)))

    def _stop(self, grace: float) -> None:
        now = time.monotonic()
        self._stopping.set()
        if self._analysis:
            self._analysis.deadline = now + ANALYSIS_GRACE
        if self._outputs and self._outputs.recording:
            self._outputs.recording.deadline = now + RECORDING_GRACE
        with suppress(KeyboardInterrupt):
            self._wait(now + grace, ends_on_failure=False)
        self.server.stop()
