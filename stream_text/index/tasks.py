"""What a worker does, here or on a cluster. A task reads one file, and never the database."""

import gc
import hashlib
import math
import os
from collections.abc import Callable
from contextlib import closing
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from stream_text import __version__
from stream_text.errors import InputError, ReadError, SettingsError, StreamTextError
from stream_text.index.catalogue import Piece, Stamp
from stream_text.index.rows import Row
from stream_text.index.watchdog import watched
from stream_text.tracks import Track
from stream_text.video.sources import Selection, Source

if TYPE_CHECKING:
    from stream_text.pipeline.engine import Pipeline
    from stream_text.pipeline.settings import Settings

PIECE_SECONDS = 30.0
BLOCK_BYTES = 2**20
LEAST_START_SECONDS = 300  # a first run compiles


class Order(NamedTuple):
    """What all the tasks of a run share."""

    settings: "Settings"
    timeout: float
    piece_seconds: float
    version: str = __version__


class Survey(NamedTuple):
    digest: bytes
    pieces: list[Piece]


class Findings(NamedTuple):
    rows: list[Row]
    thumbnails: dict[float, bytes]
    damage: InputError | None


def prepare(order: Order) -> None:
    """A fault here is the run's, and no file's."""
    if order.version != __version__:
        raise SettingsError(f"a worker has stream-text {__version__}, and this is {order.version}; install the same")
    with watched(max(order.timeout, LEAST_START_SECONDS)):
        try:
            _pipeline(order.settings)
        except StreamTextError as error:
            raise SettingsError(str(error)) from None


@lru_cache(maxsize=1)
def _pipeline(settings: "Settings") -> "Pipeline":
    import cv2

    from stream_text.pipeline.engine import Pipeline
    from stream_text.pipeline.warming import warm_up

    cv2.setNumThreads(0)
    warm_up(pipeline := Pipeline(settings))
    gc.freeze()
    return pipeline


def survey(path: str, stamp: Stamp, order: Order) -> Survey:
    """Reads the file, to know it again if it moves, and to cut it into pieces."""
    from stream_text.video.marks import outlines

    with watched(order.timeout) as feed:
        digest = _digest(path, feed)
        try:
            found = outlines(Source(path), order.piece_seconds, feed)
        except ReadError as error:
            _confirm_readable(path, stamp, feed)
            raise InputError(path, error.cause) from None
        _confirm_unchanged(path, stamp)
    pieces = []
    for program, duration, marks in found:
        times = pairwise([0.0, *(mark.time for mark in marks), duration])
        for number, (mark, (start, end)) in enumerate(zip([None, *marks], times, strict=True)):
            pieces.append(Piece(program or 0, start, end, mark, is_last=number == len(marks)))
    return Survey(digest, pieces)


def search_piece(path: str, stamp: Stamp, piece: Piece, order: Order) -> Findings:
    prepare(order)
    with watched(order.timeout) as feed:
        findings = _search(path, piece, _pipeline(order.settings), feed)
        if isinstance(findings.damage, ReadError):
            _confirm_readable(path, stamp, feed)
            findings = _search(path, piece, _pipeline(order.settings), feed)
        _confirm_unchanged(path, stamp)
    return findings


def _search(path: str, piece: Piece, pipeline: "Pipeline", feed: Callable[[], None]) -> Findings:
    from stream_text.index.entries import rows_of, rows_of_still, thumbnail
    from stream_text.tracking.roles import judged
    from stream_text.types import FrameResult

    end = math.inf if piece.is_last else piece.end
    selection = Selection(piece.program or None, piece.start, end, is_draft=True, is_thinned=True, mark=piece.mark)
    tracks: list[Track] = []
    damage = None
    with closing(pipeline.events([Source(path)], selection, with_pictures=True)) as events:
        for event in events:
            feed()
            if isinstance(event, FrameResult):
                if event.frame.is_still:
                    return Findings(*rows_of_still(event), None)
                tracks += event.ended
            elif isinstance(event, InputError):
                damage = event
    rows, pictures = rows_of(judged(tracks))
    first, last = round(piece.start, 3), round(end, 3)
    kept = [row._replace(start=max(row.start, first), end=min(row.end, last)) for _, row in rows if row.start < last]
    return Findings(kept, {time: thumbnail(jpeg) for time, jpeg in pictures.items()}, damage)


def _digest(path: str, feed: Callable[[], None]) -> bytes:
    digest = hashlib.sha256()
    try:
        with open(path, "rb") as file:
            while block := file.read(BLOCK_BYTES):
                digest.update(block)
                feed()
    except OSError as error:
        raise ReadError(path, str(error.strerror).lower()) from None
    return digest.digest()[:16]


def _confirm_readable(path: str, stamp: Stamp, feed: Callable[[], None]) -> None:
    """FFmpeg reports some damage as a fault of the disk."""
    _digest(path, feed)
    _confirm_unchanged(path, stamp)


def _confirm_unchanged(path: str, stamp: Stamp) -> None:
    try:
        if Stamp.of(os.stat(path)) != stamp:
            raise ReadError(path, "changed while it was being read")
    except OSError as error:
        raise ReadError(path, str(error.strerror).lower()) from None
