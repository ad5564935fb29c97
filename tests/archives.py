"""Made-up archives and indexes."""

import os
import sqlite3
import sys
import time
from contextlib import closing

from footage import Text, pictures
from support import write_video

import stream_text as st
from stream_text.index import tasks
from stream_text.index.catalogue import Catalogue, Stamp
from stream_text.index.database import opened, transaction
from stream_text.index.rows import Row, add_rows

PIECE_SECONDS = 2
IN_SHORT_PIECES = [
    sys.executable,
    "-c",
    f"import stream_text.cli as cli, stream_text.index.tasks as t; t.PIECE_SECONDS = {PIECE_SECONDS}; cli.main()",
]
HEADLINE = "Ferry strike ends after talks"
ENCODING = {"options": {"g": "25", "sc_threshold": "0", "preset": "veryfast"}}
REAL_SURVEY = tasks.survey


def write_film(path):
    """Eight seconds, in which a logo, a subtitle and a headline each cross a seam."""
    texts = [
        Text("TV9", x=560, y=40),
        Text("The bridge is out,", 10, 70, y=255),
        Text("so we go by the quarry.", 10, 70, y=287),
        Text("Good night, everyone.", 155, 190, y=287),
        Text(HEADLINE, 40, x=640, y=345, size=20, velocity=(-7, 0), plate=(9, 9, 60), outline=0),
    ]
    return write_video(path, list(pictures(texts, 200)), **ENCODING)


def write_short(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    return write_video(path, list(pictures([Text(text)], 6)), **ENCODING)


def all_rows(db):
    with closing(sqlite3.connect(db)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        return connection.execute(
            """SELECT path, a.program, start, end, text, following, role, confidence, quad, webp FROM appearances a
            JOIN sources s ON s.id = a.source LEFT JOIN thumbnails t ON t.id = thumbnail ORDER BY 1, 2, 3, 4, 5"""
        ).fetchall()


def index_of(path, texts, source="/archive/news.ts", role="subtitle"):
    """A row for each text, a second apart. Lines after the first are those that follow it."""
    quad = (0, 0), (90, 0), (90, 9), (0, 9)
    with opened(path, for_writing=True) as db, transaction(db):
        entry = Catalogue(db).begin(source, Stamp(1, 1), 0)
        Catalogue(db).conclude(entry, "done", None)
        rows = [Row(n, n + 1, *text.partition("\n")[::2], role, 1, quad, 160, 90, None) for n, text in enumerate(texts)]
        add_rows(db, entry.id, 0, rows, {})
    return st.Index(path)


def treacherous_survey(path, stamp, order):
    """Runs in a worker."""
    if "crash" in os.path.basename(path):
        os._exit(9)
    if "hang" in os.path.basename(path):
        with tasks.watched(0.2):
            time.sleep(60)
    return REAL_SURVEY(path, stamp, order)
