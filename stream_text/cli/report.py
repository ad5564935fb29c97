"""The progress bar and the summary of `detect`."""

import time
from datetime import timedelta
from pathlib import PurePath
from typing import Self

from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Column

from stream_text.cli.terminal import complain, console, plain
from stream_text.detection.job import DetectJob
from stream_text.errors import InputError
from stream_text.pipeline.engine import Event
from stream_text.types import FrameResult
from stream_text.video.decoding import Media


def clock(seconds: float) -> str:
    return str(timedelta(seconds=int(seconds))).removeprefix("0:")


def counted(count: int, noun: str, plural: str = "s") -> str:
    return f"{count:,} {noun}{'' if count == 1 else plural}"


class Report:
    def __init__(self, job: DetectJob, quiet: bool, has_bar: bool) -> None:
        self._job = job
        self._quiet = quiet
        self._numbers = {id(source): number for number, source in enumerate(job.sources)}
        self._number = 0
        self._duration: float | None = None
        self._started = time.perf_counter()
        self._bar = Progress(
            TextColumn("{task.description}", markup=False, table_column=Column(max_width=28, no_wrap=True)),
            BarColumn(bar_width=None),
            TextColumn("{task.fields[status]}"),
            TimeRemainingColumn(compact=True),
            TextColumn("left"),
            console=console,
            transient=True,
            refresh_per_second=4,
            redirect_stdout=False,
            disable=quiet or not has_bar or not console.is_terminal,
        )
        self._task = self._bar.add_task("Starting", total=None, status="the first run compiles for about 20 s")

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def watch(self, event: Event) -> None:
        inputs = len(self._job.sources)
        if isinstance(event, InputError):
            complain(event)
        elif isinstance(event, Media):
            self._number, self._duration = self._numbers[id(event.source)], event.duration
            name = plain(PurePath(event.source.name).name).plain
            self._bar.update(self._task, description=f"{self._number + 1}/{inputs} {name}" if inputs > 1 else name)
        elif isinstance(event, FrameResult):
            now, duration = event.frame.time, self._duration
            position = f"{clock(now)} / {clock(duration)}" if duration else clock(now) if now else ""
            speed = self._job.tally.frames / (time.perf_counter() - self._started)
            done = self._number + (min(now / duration, 1) if duration else 0)
            total = inputs if duration or inputs > 1 else None
            self._bar.update(self._task, completed=done, total=total, status=f"{position}  {speed:.0f} fps")

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()
        tally, seconds = self._job.tally, time.perf_counter() - self._started
        if self._quiet or not tally.frames or error not in (None, KeyboardInterrupt):
            return
        pace = f", {tally.footage_seconds / seconds:.1f}x real time" if tally.footage_seconds else ""
        outcome = "[yellow]Stopped after" if error else "[green]Searched"
        console.print(
            f"{outcome}[/] {counted(tally.frames, 'frame')} in {seconds:.1f} s ({tally.frames / seconds:.0f} fps{pace})"
        )
        routes = ", ".join(f"{count:,} {route}" for route, count in tally.routes.most_common())
        frames, boxes = counted(tally.frames_with_text, "frame"), counted(tally.routes.total(), "box", "es")
        console.print(f"Text in {frames}: {boxes} ({routes})" if routes else "No text found")
        if tally.failures:
            console.print(
                f"[red]{tally.failures:,} of {counted(len(self._job.sources), 'input')} could not be read in full"
            )
        overlays = tally.overlays if len(tally.overlays) < 2 else [counted(len(tally.overlays), "overlay")]
        if written := [*tally.rows, *overlays]:
            console.print(plain(f"Wrote {' and '.join(map(str, written))}"))
