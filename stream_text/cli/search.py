"""`stream-text search`."""

import os
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, get_args

import typer
from typer import Argument, Option

from stream_text.choices import Role
from stream_text.cli import options
from stream_text.errors import SettingsError, StreamTextError
from stream_text.index import USUAL_LIMIT

if TYPE_CHECKING:
    from stream_text.index.archive import Index
    from stream_text.index.searching import Hits


def search(
    db: options.Database,
    words: Annotated[list[str] | None, Argument(metavar="QUERY", help="A word or a phrase, as plain text.")] = None,
    exact: Annotated[bool, Option("--exact", help="Forgive only case and accents.")] = False,
    roles: Annotated[
        list[str] | None, Option("--role", metavar="ROLE", help=f"{', '.join(get_args(Role))}. May be repeated.")
    ] = None,
    path: Annotated[
        str | None, Option(metavar="PART", help="Only paths that hold this; * and ? are wildcards.")
    ] = None,
    start: Annotated[
        str | None, Option(metavar="TIME", help="From here on: MM:SS in files, or a UTC date for live sources.")
    ] = None,
    end: Annotated[str | None, Option(metavar="TIME", help="Up to here.")] = None,
    limit: Annotated[
        int | None, Option(metavar="COUNT", min=0, help=f"0 for all.  [default: {USUAL_LIMIT} in a table, else all]")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object a line.")] = False,
    as_csv: Annotated[bool, Option("--csv", help="Print CSV that is safe to open in a spreadsheet.")] = False,
    as_html: Annotated[bool, Option("--html", help="Print a page with thumbnails, in one file.")] = False,
    serve: Annotated[bool, Option("--serve", help="Search in the browser, and play the hits.")] = False,
    port: options.Port = None,
    no_browser: options.NoBrowser = False,
) -> None:
    """Find where words were on screen.

    Like grep, it exits with 1 if there is no hit, and with 2 on an error.

    \b
    Example:
      stream-text search muller --db archive.db --role lower-third
    """
    from stream_text.cli.terminal import complain, console, plain
    from stream_text.index import reports
    from stream_text.index.archive import Index
    from stream_text.output.table import TextSink

    index, query, is_data = Index(db), " ".join(words or ()), as_json or as_csv or as_html
    if as_json + as_csv + as_html + serve > 1 or not (words or serve):
        raise SettingsError("search takes a query, with at most one of --json, --csv and --html; or --serve")
    try:
        if serve:
            filters = {"q": query, "role": ",".join(roles or ()), "path": path, "start": start, "end": end}
            return serve_page(index, {name: value for name, value in filters.items() if value}, port, no_browser)
        limit = limit if limit is not None or is_data else USUAL_LIMIT
        hits = index.search(query, exact=exact, role=roles, path=path, start=start, end=end, limit=limit)
        if as_html:
            TextSink(None).write(reports.as_html(query, hits, index.thumbnails(hits)))
        elif is_data:
            TextSink(None).write(reports.as_csv(hits) if as_csv else reports.as_json_lines(hits))
        elif hits:
            print_table(hits)
        if hits.has_more:
            console.print(f"These are the first {len(hits):,} hits; --limit 0 gives all.")
        if not hits:
            console.print(plain(f"No hits. {index.status().coverage()}"))
    except StreamTextError as error:
        complain(error)
        raise typer.Exit(2) from None
    raise typer.Exit(0 if hits else 1)


def print_table(hits: "Hits") -> None:
    from rich.table import Column, Table
    from rich.text import Text

    from stream_text.cli.terminal import data_console, plain
    from stream_text.index.reports import when

    columns = (
        Column("File", overflow="fold"),
        Column("Time", justify="right", no_wrap=True),
        Column("Role", no_wrap=True),
    )
    table = Table(*columns, Column("", no_wrap=True), Column("Text", overflow="fold"), box=None, pad_edge=False)
    here = os.path.join(os.getcwd(), "")
    for hit in hits:
        (first, last), program = hit.marked, f" (program {hit.program})" if hit.program else ""
        text = Text.assemble(plain(hit.text[:first]), plain(hit.text[first:last], "bold green"), plain(hit.text[last:]))
        mark = Text("" if hit.is_exact else "~", "yellow")
        table.add_row(plain(hit.source.removeprefix(here) + program), when(hit), Text(hit.role, "dim"), mark, text)
    with data_console() as console:
        console.print(table)


def serve_page(index: "Index", filters: dict[str, str], port: int | None, no_browser: bool) -> None:
    from urllib.parse import urlencode

    from stream_text.cli.terminal import console, plain
    from stream_text.index.site import Site
    from stream_text.web.server import LocalServer

    console.print(plain(index.status().coverage()))
    server = LocalServer("search", Site(index).routes, port)
    server.start()
    query = f"?{urlencode(filters, errors='replace')}" if filters else ""
    with suppress(KeyboardInterrupt):
        console.print(plain(f"Search at {server.address}{query}"))
        if not no_browser:
            server.open_in_browser(query)
        while True:
            time.sleep(1)
