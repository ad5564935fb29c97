"""`stream-text status`."""

import json
from collections import Counter
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Option

from stream_text.cli import options
from stream_text.naming import clock, counted, utc

if TYPE_CHECKING:
    from rich.console import Console

    from stream_text.index.status import SourceStatus, Status

MOST_LISTED = 10
HEADINGS = {
    "failed": "Failed; `index --redo failed` tries again",
    "retry": "Could not be read; the next run tries again",
    "unfinished": "Unfinished; the same `index` command carries on",
    "damaged": "Damaged, and indexed around the damage",
    "skipped": "Skipped",
    "live": "Live runs",
    "done": "Done",
}


def status(
    db: options.Database,
    show_all: Annotated[bool, Option("--all", help="List every file.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object for each file.")] = False,
) -> None:
    """Show what an index covers, and what it lacks and why.

    \b
    Example:
      stream-text status --db archive.db
    """
    from stream_text.cli.terminal import data_console
    from stream_text.index.archive import Index
    from stream_text.output.table import TextSink

    found = Index(db).status()
    if as_json:
        records = (asdict(source) | {"recipe": found.recipes.get(source.recipe or 0)} for source in found.sources)
        TextSink(None).write("".join(json.dumps(record) + "\n" for record in records))
    else:
        with data_console() as console:
            describe(found, console, show_all)


def describe(found: "Status", console: "Console", show_all: bool) -> None:
    from stream_text.cli.terminal import plain

    console.print(plain(found.coverage()))
    groups = [(heading, [s for s in found.sources if s.state == state]) for state, heading in HEADINGS.items()]
    unread = sorted((source for source in found.sources if source.unread), key=lambda source: -source.unread)
    for heading, sources in [*groups, ("With unread lines; try `index --redo unread --script NAME`", unread)]:
        if sources:
            console.print(f"\n[bold]{heading}[/] ({len(sources):,})")
        for source in sources[: None if show_all else MOST_LISTED]:
            console.print(plain(f"  {source.path}: {details(source)}"), soft_wrap=True)
        if len(sources) > MOST_LISTED and not show_all:
            console.print(f"  and {len(sources) - MOST_LISTED:,} more; --all lists them")
    for number, count in Counter(source.recipe for source in found.sources if source.recipe).items():
        recipe = found.recipes[number]
        console.line()
        console.print(plain(f"{counted(count, 'source')} searched with stream-text {recipe['version']}", "bold"))
        console.print(plain(f"  Settings other than the defaults: {json.dumps(recipe['settings'])}"), soft_wrap=True)
        models = ", ".join(f"{name} {digest}" for name, digest in recipe["models"].items())
        console.print(plain(f"  Models: {models}"))


def details(source: "SourceStatus") -> str:
    moment = utc if source.state == "live" else clock
    parts: list[object] = [
        source.reason if source.state != "damaged" else None,
        source.seconds and clock(source.seconds),
    ]
    for name, spans in ("lost", source.lost), ("still to do", source.undone):
        parts.append(spans and f"{name} {', '.join(f'{moment(start)} to {moment(end)}' for start, end in spans)}")
    parts += [source.unread and f"{counted(source.unread, 'line')} unread", source.has_older_rows and "older rows kept"]
    return "; ".join(str(part) for part in parts if part) or (
        "not opened yet" if source.seconds is None else "an image"
    )
