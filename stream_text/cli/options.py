"""What the commands that search have in common."""

import gc
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

from typer import Option

from stream_text.choices import Method, ReaderName, Role, Script

if TYPE_CHECKING:
    from stream_text.pipeline.engine import Pipeline
    from stream_text.pipeline.settings import Settings

Program = Annotated[
    int | None, Option(metavar="NUMBER", help="The program to read, of a transport stream with several.")
]
Threads = Annotated[int | None, Option(metavar="COUNT", help="Worker threads.  [default: one for each core, up to 8]")]
Config = Annotated[Path | None, Option(metavar="FILE", help="Settings in TOML; options override them.")]
Models = Annotated[Path | None, Option(metavar="FOLDER", help="Use the models that `stream-text train` put here.")]
Reader = Annotated[
    ReaderName | None, Option(help="glyph matches Latin letters to fonts, with no neural model.  [default: neural]")
]
ReaderModel = Annotated[Path | None, Option(metavar="FILE", help="Read with this PP-OCR recognition model (ONNX).")]
ScriptName = Annotated[
    Script | None, Option(help="Read a script other than Latin, Chinese or Japanese. Fetches its model once.")
]
Roles = Annotated[
    list[str] | None,
    Option("--role", metavar="ROLE", help=f"{', '.join(get_args(Role))} or all. May be repeated.  [default: subtitle]"),
]
Port = Annotated[
    int | None,
    Option(metavar="NUMBER", min=1, max=65535, help="Serve the page here, at an address that survives a restart."),
]
NoBrowser = Annotated[bool, Option("--no-browser", help="Serve the page, but do not open it.")]
Database = Annotated[Path, Option("--db", metavar="FILE", help="The index.")]
MethodName = Annotated[
    Method | None,
    Option(metavar="NAME", help="Run one method alone; `stream-text methods` lists them.  [default: auto]"),
]
Quiet = Annotated[bool, Option("-q", "--quiet", help="Show errors only.")]


def limit_library_threads() -> None:
    """Before numpy loads. The workers already fill the cores."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    import cv2

    cv2.setNumThreads(0)


def make_settings(config: Path | None, **given: object) -> "Settings":
    """The options that were given override the file."""
    from stream_text.pipeline.settings import Settings

    changes = {name: value for name, value in given.items() if value is not None}
    return (Settings.load(config) if config else Settings()).updated(**changes)


def make_pipeline(config: Path | None, is_quiet: bool, **given: object) -> "Pipeline":
    from numba.core.event import register

    from stream_text.cli.compiling import FirstRun
    from stream_text.pipeline.engine import Pipeline

    register("numba:compile", FirstRun(is_quiet))  # type: ignore[no-untyped-call]
    pipeline = Pipeline(make_settings(config, **given))
    gc.freeze()  # the libraries' objects stay for good, and every collection would go through them
    return pipeline
