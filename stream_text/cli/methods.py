"""`stream-text methods`."""

import json
from typing import Annotated

from typer import Option

LEGEND = (
    "ms: a 640x480 picture on one core. Scene and Film: DetEval's F on ICDAR 2013 photographs, and on a subtitled "
    "film. docs/methods.md sets each against its paper; `stream-text evaluate` scores them on your own data."
)


def methods(as_json: Annotated[bool, Option("--json", help="Print one object a line.")] = False) -> None:
    """List the methods, with their source, speed and accuracy.

    \b
    Example:
      stream-text methods
    """
    from rich.table import Column, Table

    from stream_text.cli.terminal import data_console
    from stream_text.evaluation.figures import catalogue
    from stream_text.output.table import TextSink

    if as_json:
        TextSink(None).write("".join(json.dumps(method) + "\n" for method in catalogue()))
        return
    figures = {"ms": ("ms_per_picture", ".0f"), "Scene": ("f_scene", ".2f"), "Film": ("f_captions", ".2f")}
    numbers = (Column(title, justify="right", no_wrap=True) for title in figures)
    table = Table(
        Column("Method", style="bold", no_wrap=True),
        Column("Source", no_wrap=True),
        "Steps",
        *numbers,
        box=None,
        pad_edge=False,
    )
    for method in catalogue():
        cells = ("-" if method[name] is None else format(method[name], form) for name, form in figures.values())
        table.add_row(method["method"], method["source"], method["steps"], *cells)
    with data_console() as console:
        console.print(table)
        console.print(f"\n{LEGEND}", style="dim")
