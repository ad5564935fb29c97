"""The commands. Each imports the heavy libraries itself, so that `--help` is quick."""

from typing import Annotated

import typer

from stream_text import __version__
from stream_text.cli.captions import captions
from stream_text.cli.detect import detect
from stream_text.cli.evaluate import evaluate
from stream_text.cli.index import index
from stream_text.cli.live import live
from stream_text.cli.methods import methods
from stream_text.cli.paths import PathCommand
from stream_text.cli.search import search
from stream_text.cli.status import status
from stream_text.cli.train import train

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in detect, captions, live, index, search, status, methods, evaluate, train:
    app.command(cls=PathCommand)(command)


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
    """Find, follow and read the text in videos and images, faster than they play.

    \b
    Example:
      stream-text detect samples/news.mp4 --overlay seen.mp4
    """
