"""The `stream-text` process: its streams, its signals and its end. Nothing slow loads before Ctrl-C is seen to."""

import io
import os
import signal
import sys
from contextlib import suppress

from stream_text.errors import SettingsError, StreamTextError

STOPPED = 130


def main() -> None:
    stops: list[int] = []

    def stop(number: int, _: object) -> None:
        stops.append(number)
        raise KeyboardInterrupt

    signal.signal(signal.SIGTERM, stop)
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:  # as it is for a script's background job
        signal.signal(signal.SIGINT, stop)
    try:
        code = _run()
    except BaseException:
        if not stops:  # an extension that is stopped while it loads raises some error of its own
            raise
        code = STOPPED
    # The outputs are closed. After Ctrl-C a thread may still be in FFmpeg, ONNX Runtime or the compiler,
    # and tearing the interpreter down beneath it can abort the process.
    for stream in sys.stdout, sys.stderr:
        with suppress(OSError):
            stream.flush()
    os._exit(code)


def _run() -> int:
    # Each is None if the caller closed it.
    sys.stdout, sys.stderr = (stream or open(os.devnull, "w") for stream in (sys.stdout, sys.stderr))  # noqa: SIM115
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):  # the locale's encoding may lack the text's script
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    from stream_text.cli.app import app

    try:
        # On Windows, typer would expand queries and patterns too, and take `film[1].mp4` for `film1.mp4`.
        app(prog_name="stream-text", windows_expand_args=False)
    except (StreamTextError, OSError) as error:
        from stream_text.cli.terminal import complain

        complain(error)
        return 2 if isinstance(error, SettingsError) else 1
    except SystemExit as ending:
        return int(ending.code or 0)
    return 0
