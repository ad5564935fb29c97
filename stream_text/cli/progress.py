"""The progress bar, and the words that summaries share."""

import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import PurePath
from typing import Self

from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Column

from stream_text.cli.terminal import complain, console, plain
from stream_text.errors import StreamTextError
from stream_text.naming import clock

UNREAD_ADVICE = "If that is another script, name it with --script, or give a model with --reader-model."


def progress_bar(is_shown: bool) -> Progress:
    return Progress(
        TextColumn("{task.description}", markup=False, table_column=Column(max_width=28, no_wrap=True)),
        BarColumn(bar_width=None),
        TextColumn("{task.fields[status]}"),
        TimeRemainingColumn(compact=True),
        TextColumn("left"),
        console=console,
        transient=True,
        refresh_per_second=4,
        speed_estimate_period=300,
        redirect_stdout=False,
        disable=not is_shown or not console.is_terminal,
    )


def running(bar: Progress) -> AbstractContextManager[object]:
    return nullcontext() if bar.disable else bar


class Bar:
    def __init__(self, sources: Sequence[object], is_shown: bool, span: tuple[float, float] | None = None) -> None:
        """`span` is the part of each input that is searched, in seconds."""
        self._numbers = {id(source): number for number, source in enumerate(sources)}
        self._inputs = len(sources)
        self._span = span or (0.0, float("inf"))
        self._number = self._frames = 0
        self._duration: float | None = None
        self._started = time.perf_counter()
        self._bar = progress_bar(is_shown)
        self._task = self._bar.add_task("Starting", total=None, status="")

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._started

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def watch(self, event: object) -> None:
        from stream_text.types import FrameResult  # here, since `index` has a bar long before it needs these
        from stream_text.video.decoding import Media

        inputs, (start, end) = self._inputs, self._span
        if isinstance(event, StreamTextError):
            complain(event)
        elif isinstance(event, Media):
            self._number, self._duration = self._numbers[id(event.source)], event.duration and min(event.duration, end)
            name = plain(PurePath(event.source.name).name).plain
            self._bar.update(self._task, description=f"{self._number + 1}/{inputs} {name}" if inputs > 1 else name)
        elif isinstance(event, FrameResult) and not self._bar.disable:
            self._frames += 1
            now, duration = event.frame.time, self._duration
            position = f"{clock(now)} / {clock(duration)}" if duration else clock(now) if now else ""
            done = self._number + (min((now - start) / max(duration - start, 1e-3), 1) if duration else 0)
            total, status = inputs if duration or inputs > 1 else None, f"{self._frames / self.seconds:.0f} fps"
            self._bar.update(self._task, completed=done, total=total, status=f"{position}  {status}")
