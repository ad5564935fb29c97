"""`stream-text detect`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from stream_text.choices import Gate, Level, Method, RowFormat
from stream_text.errors import SettingsError

ROW_FORMATS: dict[str, RowFormat] = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".csv": "csv",
    "": "jsonl",
}


def detect(
    inputs: Annotated[
        list[str], Argument(metavar="INPUT...", help="Videos, images, folders, URLs, or - for standard input.")
    ],
    output: Annotated[
        Path | None,
        Option("-o", "--output", metavar="FILE", help="Write the boxes here: .jsonl, .csv, or - for standard output."),
    ] = None,
    overlay: Annotated[
        Path | None,
        Option(metavar="PATH", help="Draw the boxes on a copy: a video, an image, or a folder for several."),
    ] = None,
    level: Annotated[Level | None, Option(help="What a box holds.  [default: line]")] = None,
    method: Annotated[
        Method | None, Option(help="A named method runs alone on the whole frame.  [default: auto]")
    ] = None,
    gate: Annotated[
        Gate | None, Option(help="What decides if a frame is searched.  [default: map for auto, else none]")
    ] = None,
    program: Annotated[
        int | None, Option(metavar="NUMBER", help="The program to read, of a transport stream with several.")
    ] = None,
    row_format: Annotated[
        RowFormat | None, Option("--format", help="The format of the rows.  [default: by suffix, else jsonl]")
    ] = None,
    threads: Annotated[
        int | None, Option(metavar="COUNT", help="Worker threads.  [default: one for each core, up to 8]")
    ] = None,
    config: Annotated[Path | None, Option(metavar="FILE", help="Settings in TOML; options override them.")] = None,
    models: Annotated[
        Path | None, Option(metavar="FOLDER", help="Use the models that `stream-text train` put here.")
    ] = None,
    quiet: Annotated[bool, Option("-q", "--quiet", help="Show errors only.")] = False,
) -> None:
    """Find the text in every frame.

    Without -o, a terminal shows a summary and a pipe gets the rows.
    """
    if output and not row_format and output.suffix.lower() not in ROW_FORMATS:
        raise SettingsError(f"{output}: -o takes a .jsonl or .csv file, or needs --format; pictures go to --overlay")
    if output or not sys.stdout.isatty():
        row_format = row_format or ROW_FORMATS[output.suffix.lower() if output else ""]
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the workers already fill the cores

    import cv2

    from stream_text.cli.report import Report
    from stream_text.detection.job import DetectJob
    from stream_text.pipeline.engine import Pipeline
    from stream_text.pipeline.settings import Settings

    cv2.setNumThreads(0)
    given = {"level": level, "method": method, "gate": gate, "threads": threads, "models": models}
    pipeline = Pipeline(
        Settings.load(config) if config else None, **{name: value for name, value in given.items() if value is not None}
    )
    to_screen = str(output) in ("-", "/dev/stdout") or not output
    job = DetectJob(inputs, None if to_screen else output, row_format, overlay)
    with Report(job, quiet, has_bar=not (to_screen and row_format and sys.stdout.isatty())) as report:
        job.run(pipeline, program, report.watch)
    raise typer.Exit(1 if job.tally.failures else 0)
