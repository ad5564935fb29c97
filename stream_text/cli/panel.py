"""A live run in the terminal."""

from typing import Self

from rich import panel
from rich.console import Group
from rich.live import Live
from rich.text import Text

from stream_text.cli.terminal import console, plain
from stream_text.live.moments import Notice, Vitals
from stream_text.naming import clock, counted, utc

MOST_LINES = 10
STYLES = {"live": "green", "no signal": "red"}


class Panel:
    def __init__(self, vitals: Vitals, is_shown: bool, is_quiet: bool) -> None:
        self._vitals, self._is_quiet = vitals, is_quiet
        self._live = None
        if is_shown and console.is_terminal:
            self._live = Live(self, console=console, refresh_per_second=3, transient=True, redirect_stdout=False)

    def __enter__(self) -> Self:
        if self._live:
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        vitals = self._vitals
        if self._live:
            self._live.stop()
        if vitals.shown and not self._is_quiet:
            gaps = f"; {counted(vitals.gaps, 'gap')}" if vitals.gaps else ""
            console.print(f"Showed {counted(vitals.shown, 'frame')} and dropped {vitals.dropped:,}{gaps}")

    def __rich__(self) -> panel.Panel:
        vitals = self._vitals
        figures = f"{vitals.fps:.0f} fps   {1000 * vitals.delay:.0f} ms delay   {vitals.dropped:,} dropped"
        if vitals.state == "warming up":
            figures = "starting"
        style = STYLES.get(vitals.state, "yellow")
        head = Text.assemble((vitals.state, f"bold {style}"), f"   {clock(vitals.time)}   ", (figures, "dim"))
        lines = [plain(text) for text in vitals.on_screen[:MOST_LINES]] or [Text("No text on screen", "dim")]
        return panel.Panel(Group(head, *lines), title=plain(vitals.name), subtitle="Ctrl-C to stop", border_style=style)

    def notice(self, notice: Notice) -> None:
        """A loss is told even to a quiet terminal."""
        if notice.event == "gap":
            told = f"gap of {(notice.end or 0) - notice.time:.1f} s: {notice.cause}"
        else:
            told = f"signal lost: {notice.cause}; reconnecting" if notice.event == "lost" else "signal restored"
        console.print(plain(f"{utc(notice.epoch + notice.time)} {told}", "green" if not notice.cause else "yellow"))
