"""The fitted weights, and where to find them."""

import dataclasses
import zipfile
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from stream_text.errors import InputError

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Model = TypeVar("Model", bound="DataclassInstance")

SHIPPED = Path(__file__).parent
GATE = "gate.npz"
QUICK_GATE = "quick_gate.npz"
MAP = "map.onnx"
QUICK_READER = "quick_reader.onnx"
GLYPHS = "glyphs.npz"
ER_FIRST_STAGE = "er_first_stage.npz"
ER_SECOND_STAGE = "er_second_stage.npz"
LINE_JUDGE = "line_judge.npz"
LBP_MAP = "lbp_map.npz"
WENG_COMPONENTS = "weng_components.npz"


def names() -> list[str]:
    return sorted(path.name for path in SHIPPED.iterdir() if path.suffix in (".npz", ".onnx"))


def holds_any(folder: Path) -> bool:
    return any((folder / name).is_file() for name in names())


def find(name: str, folder: Path | None) -> Path:
    """The model in the user's folder if it is there, so that one model can be refitted alone."""
    if folder is not None and not holds_any(folder):
        raise InputError(str(folder), "holds no models; `stream-text train` makes them")
    return folder / name if folder is not None and (folder / name).is_file() else SHIPPED / name


def load(kind: type[Model], name: str, folder: Path | None = None) -> Model:
    """A dataclass of arrays, from the file that `save` wrote."""
    path = find(name, folder)
    try:
        with np.load(path) as arrays:
            return kind(**{field.name: arrays[field.name] for field in dataclasses.fields(kind)})
    except (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile):
        raise InputError(str(path), "not a model that `stream-text train` made") from None


def save(model: "DataclassInstance", path: Path) -> None:
    np.savez_compressed(path, **dataclasses.asdict(model))
