"""`stream-text evaluate`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from stream_text import __version__
from stream_text.choices import Gate, Level, Method, Protocol, Split
from stream_text.cli import options
from stream_text.errors import SettingsError
from stream_text.naming import counted

if TYPE_CHECKING:
    from stream_text.evaluation.job import Evaluation


def evaluate(
    truth: Annotated[
        Path, Argument(metavar="TRUTH", help="A folder of ICDAR 2013, ICDAR 2015 or MSRA-TD500, or a .jsonl file.")
    ],
    method: Annotated[Method | None, Option(help="The method to run.  [default: auto]")] = None,
    found: Annotated[
        Path | None,
        Option(metavar="PATH", help="Score these saved boxes instead: a .jsonl file, or a folder of res_NAME.txt."),
    ] = None,
    protocol: Annotated[
        Protocol | None,
        Option(
            help="chars scores character candidates, and read a reader on the true boxes.  [default: the set's own]"
        ),
    ] = None,
    images: Annotated[
        Path | None, Option(metavar="FOLDER", help="Where the pictures are.  [default: with the truth]")
    ] = None,
    split: Annotated[Split | None, Option(help="Take only the rows of this split.")] = None,
    every: Annotated[int, Option(metavar="N", min=1, help="Score one picture in N.")] = 1,
    output: Annotated[
        Path | None,
        Option("-o", "--output", metavar="FILE", help="Save each picture's result, and the settings (.json)."),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the figures as JSON, as in a pipe.")] = False,
    level: Annotated[Level | None, Option(help="What a box holds.  [default: line]")] = None,
    gate: Annotated[Gate | None, Option(help="As for detect.")] = None,
    reader: options.Reader = None,
    threads: options.Threads = None,
    config: options.Config = None,
    models: options.Models = None,
    quiet: options.Quiet = False,
) -> None:
    """Score a method, or saved boxes, against labelled pictures.

    The detector runs alone, with no tracking or reading.

    \b
    Examples:
      stream-text evaluate samples/truth.jsonl --method er
      stream-text evaluate icdar2015/ --found submission/ -o scores.json
    """
    given = {"method": method, "level": level, "gate": gate, "reader": reader, "models": models}
    if found and (unused := [name for name, value in (given | {"config": config}).items() if value]):
        raise SettingsError(f"--found scores boxes that are already made, so --{unused[0]} has no use")
    if output and output.suffix.lower() != ".json":
        raise SettingsError(f"{output}: -o takes a .json file")
    options.limit_library_threads()

    from stream_text.cli.progress import progress_bar, running
    from stream_text.cli.terminal import console, plain
    from stream_text.evaluation.job import EvaluateJob
    from stream_text.output.files import Claims, OutputFile
    from stream_text.output.table import TextSink
    from stream_text.video.sources import Source

    def claim() -> OutputFile | None:
        return Claims(Source(str(path)) for path in job.inputs).claim(output) if output else None

    settings = options.make_settings(config, threads=threads, **given)
    job = EvaluateJob(truth, protocol, split, every)
    if found:
        evaluation, file = job.of_saved(found), claim()
    else:
        paths, file = job.find_pictures(images), claim()
        with running(bar := progress_bar(not quiet)):
            task = bar.add_task(settings.method, total=len(job.rows), status=counted(len(job.rows), "picture"))
            evaluation = job.of_method(settings, paths, lambda: bar.advance(task))

    if (left_out := evaluation.given.get("left_out")) and not quiet:
        console.print(f"[yellow]{left_out:,} of {len(job.rows):,} pictures have no saved result, and count as empty.")
    if file:
        written = file.write(json.dumps({"version": __version__, **evaluation.record()}) + "\n", is_whole=True)
        if not quiet:
            console.print(plain(f"Wrote {written}"))
    TextSink(None).write(
        json.dumps(evaluation.summary()) + "\n" if as_json or not sys.stdout.isatty() else table(evaluation)
    )


def table(evaluation: "Evaluation") -> str:
    summary = {name.replace("_", " "): value for name, value in evaluation.summary().items()}
    width = max(map(len, summary))
    return "".join(f"{name:{width}}  {value}\n" for name, value in summary.items())
