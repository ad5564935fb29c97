"""`stream-text captions`."""

import math
from collections import Counter
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from stream_text.choices import CaptionFormat
from stream_text.cli import options
from stream_text.naming import counted, roles_named, seconds

if TYPE_CHECKING:
    from stream_text.captioning.job import Outcome


def captions(
    inputs: Annotated[
        list[str], Argument(metavar="VIDEO...", help="Videos, folders, URLs, - for standard input, or tracks files.")
    ],
    outputs: Annotated[
        list[str] | None,
        Option(
            "-o",
            "--output",
            metavar="FILE",
            help=".srt, .vtt, .ass, .txt or .json, or a folder/. May be repeated, and may hold {name} and {role}.",
        ),
    ] = None,
    roles: options.Roles = None,
    review: Annotated[
        str | None, Option(metavar="FILE", help="Write a page (.html) with every cue beside its picture.")
    ] = None,
    tracks: Annotated[
        str | None, Option(metavar="FILE", help="Save the tracks (.jsonl), to take other roles or formats from later.")
    ] = None,
    start: Annotated[str, Option(metavar="TIME", help="Begin here: seconds, MM:SS or HH:MM:SS.")] = "0",
    end: Annotated[str | None, Option(metavar="TIME", help="Stop here.")] = None,
    offset: Annotated[str, Option(metavar="TIME", help="Add this to every time. It may be negative.")] = "0",
    region: Annotated[
        str | None, Option(metavar="X,Y,W,H", help="Take only text here, in pixels or percent: 0,70%,100%,30%.")
    ] = None,
    ignore: Annotated[list[str] | None, Option(metavar="X,Y,W,H", help="Leave out text here. May be repeated.")] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace subtitle and tracks files that are already there.")
    ] = False,
    caption_format: Annotated[
        CaptionFormat | None, Option("--format", help="For a folder or standard output.  [default: srt]")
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
    """Turn burned-in captions into subtitle files.

    Without -o, the cues go to standard output.

    \b
    Example:
      stream-text captions film.mp4 -o film.srt
    """
    times = seconds(start), seconds(end) if end else math.inf
    options.limit_library_threads()

    from stream_text.captioning.areas import Area
    from stream_text.captioning.choosing import Choice
    from stream_text.captioning.job import CaptionsJob, Outcome, Plan, Targets
    from stream_text.captioning.videos import Finder
    from stream_text.cli.progress import UNREAD_ADVICE, Bar
    from stream_text.cli.terminal import console
    from stream_text.video.sources import Selection

    choice = Choice(
        roles_named(roles or ["subtitle"]),
        *times,
        seconds(offset),
        Area.of(region) if region else None,
        [*map(Area.of, ignore or ())],
    )
    job = CaptionsJob(inputs, choice, Targets(outputs or (), caption_format, review, tracks, overwrite))
    given = {"reader": reader, "script": script, "reader_model": reader_model, "threads": threads, "models": models}
    pipeline = partial(options.make_pipeline, config, quiet, read=True, **given)
    unread = 0

    def watch(event: object) -> None:
        nonlocal unread
        bar.watch(event)
        if isinstance(event, Outcome) and not quiet:
            summarise(event, has_review=bool(review))
            unread += sum(any(line.text is None for line in cue.lines) for cue in event.captions)

    with Bar([plan.video.source if isinstance(plan, Plan) else plan for plan in job.plans], not quiet, times) as bar:
        job.run(Finder(pipeline, Selection(program, *times), with_pictures=bool(review)), watch)
    if unread:
        console.print(f"[yellow]{counted(unread, 'cue')} could not be read, and kept the times.[/] {UNREAD_ADVICE}")
    raise typer.Exit(1 if job.failures else 0)


def summarise(outcome: "Outcome", has_review: bool) -> None:
    from stream_text.cli.terminal import console, plain

    video, cues = outcome.video, outcome.captions
    found = ", ".join(counted(count, f"{role} cue") for role, count in Counter(cue.role for cue in cues).items())
    nothing = "no cues of that role, or in that area or time" if outcome.has_text else "no text found"
    name = video.name if video.is_saved else video.source.name
    console.print(plain(f"{name}: {found or nothing}{'' if video.is_whole else ', from part of it'}", "bold"))
    if doubtful := sum(cue.is_doubtful for cue in cues):
        console.print(f"  {doubtful:,} to check{'' if has_review else '; see them with --review review.html'}")
    if left_out := Counter(cue.role for cue in cues.left_out).most_common():
        counts = ", ".join(f"{count:,} {role}" for role, count in left_out)
        console.print(f"  Left out: {counts}. Ask for a role with, say, --role {left_out[0][0]}")
    if cues.outside:
        console.print(f"  Left out by --region or --ignore: {len(cues.outside):,}")
    if video.subtitle_streams:
        console.print(
            f"  It already has {counted(video.subtitle_streams, 'subtitle stream')}, which was not used. "
            "FFmpeg can copy that out: ffmpeg -i VIDEO -map 0:s:0 OUT.srt"
        )
    if outcome.written:
        console.print(plain(f"  Wrote {', '.join(map(str, outcome.written))}"))
