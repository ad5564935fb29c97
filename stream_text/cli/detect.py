"""`stream-text detect`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from stream_text.choices import STANDARD_OUTPUT, Gate, Level, RowFormat
from stream_text.cli import options
from stream_text.errors import SettingsError
from stream_text.naming import counted

if TYPE_CHECKING:
    from stream_text.cli.progress import Bar
    from stream_text.detection.job import DetectJob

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
    tracks: Annotated[
        Path | None, Option(metavar="FILE", help="Write a record for each track here (.jsonl), with its role.")
    ] = None,
    explain: Annotated[
        Path | None, Option(metavar="FOLDER", help="Save a picture of every stage; in a video, where a line appears.")
    ] = None,
    level: Annotated[Level | None, Option(help="What a box holds.  [default: line]")] = None,
    method: options.MethodName = None,
    gate: Annotated[
        Gate | None, Option(help="What decides if a frame is searched.  [default: map for auto, else none]")
    ] = None,
    every: Annotated[
        int | None,
        Option(metavar="N", help="Search one frame in N; 1 searches each afresh.  [default: 2 to 4 a second]"),
    ] = None,
    no_read: Annotated[bool, Option("--no-read", help="Find and follow the text, but do not read it.")] = False,
    row_format: Annotated[
        RowFormat | None, Option("--format", help="The format of the rows.  [default: by suffix, else jsonl]")
    ] = None,
    reader: options.Reader = None,
    script: options.ScriptName = None,
    reader_model: options.ReaderModel = None,
    program: options.Program = None,
    threads: options.Threads = None,
    config: options.Config = None,
    models: options.Models = None,
    quiet: options.Quiet = False,
) -> None:
    """Find, follow and read the text, with a result for every frame.

    Without -o, a terminal shows a summary with the first lines, and a pipe gets the rows.

    \b
    Examples:
      stream-text detect samples/news.mp4 -o boxes.jsonl --overlay seen.mp4
      stream-text detect samples/signs.jpg --method canny --explain stages
    """
    if output and not row_format and output.suffix.lower() not in ROW_FORMATS:
        raise SettingsError(f"{output}: -o takes a .jsonl or .csv file, or needs --format; pictures go to --overlay")
    if output or not sys.stdout.isatty():
        row_format = row_format or ROW_FORMATS[output.suffix.lower() if output else ""]
    if tracks and tracks.suffix.lower() != ".jsonl":
        raise SettingsError(f"{tracks}: --tracks takes a .jsonl file")
    options.limit_library_threads()

    from stream_text.cli.progress import Bar
    from stream_text.detection.job import DetectJob

    to_screen = str(output) in STANDARD_OUTPUT or not output
    job = DetectJob(inputs, None if to_screen else output, row_format, overlay, tracks, explain)
    given = {"level": level, "method": method, "gate": gate, "every": every, "threads": threads, "models": models}
    pipeline = options.make_pipeline(
        config, quiet, read=False if no_read else None, reader=reader, script=script, reader_model=reader_model, **given
    )
    bar = Bar(job.sources, not quiet and not (to_screen and row_format and sys.stdout.isatty()))

    def summary(outcome: str) -> None:
        if not quiet:
            summarise(job, bar, pipeline.settings.read, outcome, shows_text=not row_format)

    try:
        with bar:
            job.run(pipeline, program, bar.watch)
    except KeyboardInterrupt:
        summary("[yellow]Stopped after")
        raise
    summary("[green]Searched")
    raise typer.Exit(1 if job.tally.failures else 0)


def summarise(job: "DetectJob", bar: "Bar", has_read: bool, outcome: str, shows_text: bool) -> None:
    from stream_text.cli.progress import UNREAD_ADVICE
    from stream_text.cli.terminal import console, plain

    tally, seconds = job.tally, bar.seconds
    if not tally.frames:
        return
    pace = f", {tally.footage_seconds / seconds:.1f}x real time" if tally.footage_seconds else ""
    console.print(
        f"{outcome}[/] {counted(tally.frames, 'frame')} in {seconds:.1f} s ({tally.frames / seconds:.0f} fps{pace})"
    )
    routes = ", ".join(f"{count:,} {route}" for route, count in tally.routes.most_common())
    frames, boxes = counted(tally.frames_with_text, "frame"), counted(tally.routes.total(), "box", "es")
    console.print(f"Text in {frames}: {boxes} ({routes})" if routes else "No text found")
    if tally.roles:
        roles = ", ".join(f"{count:,} {role}" for role, count in tally.roles.most_common())
        console.print(f"{counted(tally.roles.total(), 'track')}: {roles}")
    if shows_text and tally.texts:
        for text in tally.texts:
            console.print(plain(f"  {text}", "bold"))
        console.print("For all the text, with its boxes and times, add -o boxes.jsonl", style="dim")
    if has_read and tally.unread:
        console.print(f"[yellow]{counted(tally.unread, 'line')} could not be read.[/] {UNREAD_ADVICE}")
    if tally.failures:
        console.print(f"[red]{tally.failures:,} of {counted(len(job.sources), 'input')} could not be read in full")
    overlays = tally.overlays if len(tally.overlays) < 2 else [counted(len(tally.overlays), "overlay")]
    stages = [f"the stages of {counted(tally.explained, 'frame')}"] if tally.explained else []
    if written := [*tally.rows, *overlays, *stages]:
        console.print(plain(f"Wrote {' and '.join(map(str, written))}"))
