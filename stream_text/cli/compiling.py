"""The first run: saying that the kernels are being compiled, and having a second core share that work."""

import subprocess
import sys

from numba.core.event import Event, Listener

from stream_text.cli.terminal import console
from stream_text.machine import available_cores

HELPER = "from stream_text.pipeline.warming import compile_ahead; compile_ahead()"


class FirstRun(Listener):
    """numba calls it only for a kernel that is not in its cache."""

    def __init__(self, is_quiet: bool) -> None:
        self._is_quiet = is_quiet
        self._has_begun = False
        self._helper: subprocess.Popen[bytes] | None = None
        """Kept, since it ends when its standard input is closed."""

    def on_start(self, event: Event) -> None:
        if self._has_begun:
            return
        self._has_begun = True
        if not self._is_quiet and console.is_terminal:
            console.print("Compiling for this machine. That takes a few seconds, and happens once.")
        if available_cores() > 1:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            self._helper = subprocess.Popen([sys.executable, "-P", "-c", HELPER], **pipes)  # type: ignore[call-overload]

    def on_end(self, event: Event) -> None:
        pass
