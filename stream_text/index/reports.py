"""Hits as JSON Lines, CSV and HTML; docs/index.md defines the fields."""

import csv
import io
import json
import os
import shlex
import subprocess
from base64 import b64encode
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stream_text.index.searching import Hit
from stream_text.naming import clock, utc
from stream_text.output.spreadsheets import inert

if TYPE_CHECKING:
    from jinja2 import Environment

CSV_COLUMNS = ("source", "program", "start", "end", "utc", "text", "role", "confidence", "exact")
PAGE = Path(__file__).with_name("page")
LEAD_SECONDS = 0.5  # playback starts so much earlier


def record(hit: Hit) -> dict[str, Any]:
    when = utc(hit.start) if hit.is_live else None
    values = hit.source, hit.program, hit.start, hit.end, when, hit.text, hit.role, hit.confidence, hit.is_exact
    return dict(
        zip(CSV_COLUMNS, values, strict=True), match=hit.marked, quad=hit.quad, width=hit.size[0], height=hit.size[1]
    )


def as_json_lines(hits: Sequence[Hit]) -> str:
    return "".join(json.dumps(record(hit)) + "\n" for hit in hits)


def as_csv(hits: Sequence[Hit]) -> str:
    """With a byte-order mark, without which Excel does not take it for UTF-8."""
    text = io.StringIO()
    rows = ([inert(fields[column]) for column in CSV_COLUMNS] for fields in map(record, hits))
    csv.writer(text).writerows([CSV_COLUMNS, *rows])
    return "\ufeff" + text.getvalue()


def when(hit: Hit) -> str:
    return utc(hit.start)[:19].replace("T", " ") + " UTC" if hit.is_live else clock(hit.start)


def play_time(hit: Hit) -> float:
    return round(max(hit.start - LEAD_SECONDS, 0), 1)


def mpv_command(hit: Hit) -> str:
    """Paths are absolute, so none can pass for an option."""
    command = ["mpv", f"--start={play_time(hit)}", hit.source]
    return subprocess.list2cmdline(command) if os.name == "nt" else shlex.join(command)


def outline(hit: Hit) -> str:
    """The matched part of the first line, as SVG points, taking its glyphs to be of one width."""
    (ax, ay), (bx, by), (cx, cy), (dx, dy) = hit.quad
    first, last = (0, 1) if hit.role == "ticker" else (min(at / len(hit.first_line), 1) for at in hit.marked)
    top = [(ax + share * (bx - ax), ay + share * (by - ay)) for share in (first, last)]
    bottom = [(dx + share * (cx - dx), dy + share * (cy - dy)) for share in (last, first)]
    return " ".join(f"{x:.0f},{y:.0f}" for x, y in top + bottom)


def templates() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    loader = FileSystemLoader([PAGE, PAGE.parent.with_name("web")])
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters |= {f.__name__: f for f in (when, play_time, mpv_command, outline, os.path.basename)}
    return environment


def as_html(query: str, hits: Sequence[Hit], thumbnails: Iterable[bytes | None]) -> str:
    """One file, with no script, that loads nothing."""
    addresses = [f"data:image/webp;base64,{b64encode(webp or b'').decode()}" for webp in thumbnails]
    return templates().get_template("report.html").render(query=query, hits=hits, addresses=addresses)
