"""`stream-text live`."""

import re
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from stream_text.choices import STANDARD_OUTPUT
from stream_text.cli import options
from stream_text.errors import SettingsError
from stream_text.machine import on_cores, stay_on_one_core
from stream_text.naming import roles_named


def live(
    sources: Annotated[
        list[str] | None,
        Argument(metavar="[SOURCE]", help="A camera's number or name, a URL or a file.  [default: the first camera]"),
    ] = None,
    list_cameras: Annotated[bool, Option("--list", help="List the cameras.")] = False,
    size: Annotated[str | None, Option(metavar="WxH", help="Ask the camera for this size.")] = None,
    fps: Annotated[float | None, Option(metavar="RATE", min=0.1, help="Ask the camera for this rate.")] = None,
    events: Annotated[
        str | None, Option(metavar="FILE", help="Add a JSON line as text appears, changes or leaves; - prints it.")
    ] = None,
    match: Annotated[str | None, Option(metavar="REGEX", help="Tell only of text that matches.")] = None,
    text_file: Annotated[str | None, Option(metavar="FILE", help="Keep this file equal to the text on screen.")] = None,
    record: Annotated[str | None, Option(metavar="FILE", help="Record the overlay: .mp4, .mkv or .mov.")] = None,
    captions: Annotated[
        str | None, Option(metavar="FILE", help="Add each cue as it ends: .srt, .vtt, .ass or .txt.")
    ] = None,
    roles: options.Roles = None,
    db: Annotated[Path | None, Option(metavar="FILE", help="Add the text to this index, with UTC times.")] = None,
    name: Annotated[str | None, Option(metavar="TEXT", help="What to call the source in outputs.")] = None,
    duration: Annotated[float | None, Option(metavar="SECONDS", min=0.001, help="Stop after so long.")] = None,
    port: options.Port = None,
    no_browser: options.NoBrowser = False,
    method: options.MethodName = None,
    reader: options.Reader = None,
    script: options.ScriptName = None,
    reader_model: options.ReaderModel = None,
    program: options.Program = None,
    threads: Annotated[
        int | None, Option(metavar="COUNT", help="Worker threads; 1 keeps the whole run on one core.")
    ] = None,
    config: options.Config = None,
    models: options.Models = None,
    quiet: options.Quiet = False,
) -> None:
    """Box and read the text of a camera or a stream, in the browser.

    Output names may hold %Y, %m, %d, %H and %M, to start a new file as the UTC time moves on.

    \b
    Example:
      stream-text live rtsp://camera.local/main --events 'gate-%Y-%m-%d.jsonl' --match '[A-Z]{2}[0-9]+'
    """
    if sources and len(sources) > 1:  # not named, since one may hold a password
        raise SettingsError("live takes one source; put a URL or a name with spaces in quotes")
    try:
        pattern = re.compile(match) if match is not None else None
    except re.error as error:
        raise SettingsError(f"--match: {error}") from None
    cores = stay_on_one_core() if threads == 1 else None
    options.limit_library_threads()
    sys.setswitchinterval(0.001)  # the picture's thread must not queue for the interpreter behind the others

    from stream_text.cli.panel import Panel
    from stream_text.cli.terminal import console, plain
    from stream_text.live.cameras import cameras, live_source, sample_advice
    from stream_text.live.job import LiveJob
    from stream_text.live.targets import Targets

    if list_cameras:
        for number, camera in enumerate(found := cameras()):
            print(number, plain(camera.name).plain, sep="\t")
        if not found:
            console.print(plain(f"No camera is connected. {sample_advice()}"))
        raise typer.Exit(0 if found else 1)

    targets = Targets(events, pattern, text_file, record, captions, roles_named(roles or ["subtitle"]), db)
    job = LiveJob(live_source(sources[0] if sources else None, size, fps, name), program, duration, port)
    given = {"reader": reader, "script": script, "reader_model": reader_model, "threads": threads, "models": models}
    prints_data = sys.stdout.isatty() and bool({events, captions} & set(STANDARD_OUTPUT))

    def on_picture() -> None:
        if not quiet:
            console.print(plain(f"Watch at {job.server.address}"))
            console.print(plain(f"For OBS: {job.server.address}overlay", "dim"))
        if not no_browser:
            with on_cores(cores):
                job.server.open_in_browser()

    with Panel(job.vitals, is_shown=not quiet and not prints_data, is_quiet=quiet) as panel:
        job.run(lambda: options.make_pipeline(config, quiet, method=method, **given), targets, on_picture, panel.notice)
