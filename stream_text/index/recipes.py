"""What a file is searched with, and a record of it that tells when that has changed."""

import hashlib
import json
from pathlib import Path

import msgspec

from stream_text import __version__, models
from stream_text.errors import InputError
from stream_text.pipeline.methods import models_folder
from stream_text.pipeline.settings import Settings
from stream_text.reading.download import model_for
from stream_text.reading.recogniser import bundled_model

# What is on screen for under half a second is not there to be read, nobody searches for a doubtful lone glyph,
# and a search forgives a slip.
FOR_ARCHIVES = {"track": {"shortest": 0.5, "hasty": True}, "map": {"glyph_score": 0.8}}


def for_archives(settings: Settings) -> Settings:
    """With whatever the user has changed. One thread, since the processes give the parallelism."""
    own = _changed(settings)
    return Settings().updated(**FOR_ARCHIVES).updated(**own | {"read": True, "level": "line", "threads": 1})


def described(settings: Settings) -> str:
    """As JSON: the version, the settings that differ from their defaults, and a digest of each model."""
    paths = [models.find(name, models_folder(settings)) for name in models.names()]
    if settings.reader == "neural":
        paths.append(
            Path(settings.reader_model or (model_for(settings.script) if settings.script else bundled_model()))
        )
    try:
        digests = {path.name: hashlib.sha256(path.read_bytes()).hexdigest()[:12] for path in paths}
    except OSError as error:
        raise InputError(error.filename, str(error.strerror).lower()) from None
    changes = _changed(settings.updated(threads=None))
    return json.dumps({"version": __version__, "settings": changes, "models": digests}, sort_keys=True)


def _changed(settings: Settings) -> dict[str, object]:
    return _changes(msgspec.to_builtins(settings), msgspec.to_builtins(Settings()))


def _changes(values: dict[str, object], defaults: dict[str, object]) -> dict[str, object]:
    return {
        name: _changes(value, default) if isinstance(value, dict) and isinstance(default, dict) else value
        for name, value in values.items()
        if value != (default := defaults.get(name))
    }
