"""The `stream-text` command. Each command imports the heavy libraries itself, so that `--help` is quick."""

import os
import signal
import sys
from contextlib import suppress
from typing import Annotated

import typer

from stream_text import __version__
from stream_text.cli.captions import captions
from stream_text.cli.detect import detect
from stream_text.cli.evaluate import evaluate
from stream_text.cli.index import index
from stream_text.cli.live import live
from stream_text.cli.methods import methods
from stream_text.cli.search import search
from stream_text.cli.status import status
from stream_text.cli.train import train
from stream_text.errors import SettingsError, StreamTextError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(detect)
app.command()(captions)
app.command()(live)
app.command()(index)
app.command()(search)
app.command()(status)
app.command()(methods)
app.command()(evaluate)
app.command()(train)


def show_version(is_wanted: bool) -> None:
    if is_wanted:
        print(f"stream-text {__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Find, follow and read the text in videos and images, faster than they play."""


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    code = 0
    sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: SIM115  # None if the caller closed it
    try:
        app(prog_name="stream-text")
    except StreamTextError as error:
        from stream_text.cli.terminal import complain

        complain(error)
        code = 2 if isinstance(error, SettingsError) else 1
    except SystemExit as ending:
        code = int(ending.code or 0)
    # The outputs are closed. After Ctrl-C a thread may still be in FFmpeg, ONNX Runtime or the compiler,
    # and tearing the interpreter down beneath it can abort the process.
    for stream in sys.stdout, sys.stderr:
        with suppress(OSError):
            stream.flush()
    os._exit(code)
