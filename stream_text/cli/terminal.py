"""Messages for a person, on standard error."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text

console = Console(stderr=True, highlight=False, soft_wrap=True)


@contextmanager
def data_console() -> Iterator[Console]:
    """For tables that are a command's result. Into a pipe, a row stays one line."""
    from stream_text.output.files import writing

    with writing("standard output"):
        yield Console(highlight=False, width=None if sys.stdout.isatty() else 2000)


def plain(text: object, style: str = "") -> Text:
    """Names and causes come from files: no markup, and no control characters that a terminal would obey."""
    return Text("".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text)), style)


def complain(error: Exception) -> None:
    console.print(Text.assemble(("stream-text: ", "bold red"), plain(error)))
