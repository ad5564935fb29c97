"""Tracks as JSON Lines, and back; docs/formats.md defines the fields."""

import json
from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec.structs import replace

from stream_text.errors import InputError
from stream_text.jsonl import read_lines
from stream_text.tracks import Track

FORMAT = 1


def as_lines(tracks: Iterable[Track]) -> str:
    def record(track: Track) -> dict[str, object]:
        bare = replace(track, appearances=tuple(replace(shown, picture=None) for shown in track.appearances))
        fields = msgspec.to_builtins(bare, enc_hook=lambda numpy_number: numpy_number.item())
        return {"format": FORMAT, "text": track.text, **fields}

    return "".join(json.dumps(record(track)) + "\n" for track in tracks)


def load_tracks(path: Path) -> dict[str, list[Track]]:
    """By the video that they were found in."""

    def parse(record: object) -> Track:
        version = record.get("format") if isinstance(record, dict) else None
        if version is None:
            raise InputError(str(path), "not a tracks file; `detect --tracks` writes one")
        if version not in (FORMAT, str(FORMAT)):
            raise InputError(str(path), f"is in format {version}, which needs a newer stream-text")
        return msgspec.convert(record, Track, strict=False)

    videos: dict[str, list[Track]] = {}
    for track in read_lines(path, parse):
        videos.setdefault(track.source, []).append(track)
    return videos
