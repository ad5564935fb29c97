"""All the settings of a search, and reading them from a file."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Any, Self

import msgspec
import numpy as np

from stream_text.choices import Gate, Level, Method, ReaderName, Script
from stream_text.detectors.router import RouterSettings
from stream_text.detectors.settings import (
    AdaboostSettings,
    CannySettings,
    ClusterSettings,
    EdgeMserSettings,
    ErSettings,
    FastextSettings,
    FourierSettings,
    MserSettings,
    NeuralSettings,
    SobelSettings,
)
from stream_text.detectors.wavelet import WaveletSettings
from stream_text.errors import SettingsError
from stream_text.gating.confidence_map import MapSettings
from stream_text.tracking.tracker import TrackSettings
from stream_text.tuning import Share, Tuning, converted


class Settings(Tuning, frozen=True):
    """What to search with. The defaults need no tuning; docs/settings.md lists every field."""

    method: Method = "auto"
    gate: Gate | None = None
    """Unless set: "map" for `auto`, and "none" for a named method, which then runs alone."""
    gate_keep: Share = 0.998
    """The share of text frames that the fitted decision is set to keep."""
    level: Level = "line"
    every: Annotated[int, msgspec.Meta(ge=1, le=60)] | None = None
    """Search one frame in so many; unless set, as many as `track.shortest` needs. At 1, no box is carried."""
    read: bool = True
    reader: ReaderName = "neural"
    reader_model: str | None = None
    script: Script | None = None
    """A script that the default reader lacks; its model is fetched on first use."""
    threads: Annotated[int, msgspec.Meta(ge=1, le=256)] | None = None
    """Workers; unless set, one for each core, up to eight."""
    models: str | None = None
    """A folder that `stream-text train` filled."""
    map: MapSettings = MapSettings()
    router: RouterSettings = RouterSettings()
    wavelet: WaveletSettings = WaveletSettings()
    fourier: FourierSettings = FourierSettings()
    sobel: SobelSettings = SobelSettings()
    cluster: ClusterSettings = ClusterSettings()
    neural: NeuralSettings = NeuralSettings()
    er: ErSettings = ErSettings()
    mser: MserSettings = MserSettings()
    edge_mser: EdgeMserSettings = EdgeMserSettings()
    fastext: FastextSettings = FastextSettings()
    canny: CannySettings = CannySettings()
    adaboost: AdaboostSettings = AdaboostSettings()
    track: TrackSettings = TrackSettings()

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a TOML file that sets only what differs from the defaults."""
        try:
            settings = converted(tomllib.loads(Path(path).read_text("utf-8-sig")), cls)
        except OSError as error:
            raise SettingsError(f"{path}: {str(error.strerror).lower()}") from None
        except UnicodeDecodeError:
            raise SettingsError(f"{path}: not UTF-8 text; save it as UTF-8") from None
        except (tomllib.TOMLDecodeError, SettingsError) as error:
            raise SettingsError(f"{path}: {error}") from None
        files = {"models": settings.models, "reader_model": settings.reader_model}
        return settings.updated(**{name: Path(path).parent / file for name, file in files.items() if file})

    def updated(self, **changes: Any) -> Self:
        """A checked copy with some fields replaced; a stage's own settings may be given as a dict of changes."""
        values = msgspec.to_builtins(self, enc_hook=os.fspath)
        try:
            return converted(_merged(values, msgspec.to_builtins(changes, enc_hook=_builtin)), type(self))
        except TypeError as error:
            raise SettingsError(str(error)) from None


def _builtin(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError(f"a setting is a number, a string, a path, a list or a dict, not {type(value).__name__}")


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {name: _merged(old.get(name), value) for name, value in new.items()}
    return new
