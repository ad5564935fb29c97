"""`stream-text index`."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer
from typer import Argument, Option

from stream_text.choices import Redo
from stream_text.cli import options
from stream_text.errors import InputError
from stream_text.index import USUAL_TIMEOUT
from stream_text.naming import clock, counted

if TYPE_CHECKING:
    from stream_text.index.inventory import Summary
    from stream_text.index.progress import Progress


def index(
    paths: Annotated[list[str], Argument(metavar="PATH...", help="Folders, videos and images.")],
    db: options.Database,
    redo: Annotated[
        list[str] | None, Option(metavar="unread|failed|outdated", help="Go back over such files. May be repeated.")
    ] = None,
    prune: Annotated[bool, Option("--prune", help="Drop the rows of files that are gone from these folders.")] = False,
    jobs: Annotated[
        int | None, Option("-j", "--jobs", metavar="COUNT", help="Worker processes.  [default: one for each core]")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster, whose workers see the same paths.")
    ] = None,
    timeout: Annotated[
        float, Option(metavar="SECONDS", help="A worker that stands still so long has hung.")
    ] = USUAL_TIMEOUT,
    reader: options.Reader = None,
    script: options.ScriptName = None,
    reader_model: options.ReaderModel = None,
    config: options.Config = None,
    models: options.Models = None,
    quiet: options.Quiet = False,
) -> None:
    """Index the text in a video archive, to search it later.

    Run again, it carries on where it stopped, and decodes only what is new or changed.

    \b
    Example:
      stream-text index ~/archive --db archive.db
    """
    from stream_text.cli.progress import progress_bar, running
    from stream_text.cli.terminal import complain, plain
    from stream_text.index.archive import Index

    given: dict[str, Any] = {"reader": reader, "script": script, "reader_model": reader_model, "models": models}
    if config:
        from stream_text.pipeline.settings import Settings

        given["settings"] = Settings.load(config)
    bar, started = progress_bar(not quiet), time.perf_counter()
    task = bar.add_task("Starting", total=None, status="the first run compiles")

    def watch(event: "Progress | InputError") -> None:
        if isinstance(event, InputError):
            complain(event)
        elif not event.workers:
            bar.update(task, status="waiting for a worker to join the cluster")
        else:
            name = plain(f"{event.files_done:,}/{event.files:,} {Path(event.path).name}").plain
            done = event.summary.seconds
            bar.update(task, description=name, total=event.seconds or None, completed=done)
            if done and event.seconds:
                pace = done / (time.perf_counter() - started)
                bar.update(task, status=f"{clock(done)} / {clock(event.seconds)}  {pace:.1f}x")

    with running(bar), hint_on_interrupt():
        summary = Index(db).add(
            *paths,
            redo=cast(list[Redo], [name.strip() for names in redo or () for name in names.split(",")]),
            prune=prune,
            jobs=jobs,
            scheduler=scheduler,
            timeout=timeout,
            watch=watch,
            **{name: value for name, value in given.items() if value},
        )
    if not quiet:
        summarise(summary, db, time.perf_counter() - started)
    raise typer.Exit(1 if summary.errors else 0)


@contextmanager
def hint_on_interrupt() -> Iterator[None]:
    from stream_text.cli.terminal import console

    try:
        yield
    except KeyboardInterrupt:
        console.print("[yellow]Stopped.[/] The same command carries on from here.")
        raise


def summarise(summary: "Summary", db: Path, seconds: float) -> None:
    from stream_text.cli.terminal import console, plain

    pace = f": {clock(summary.seconds)} of footage, {summary.seconds / seconds:.1f}x real time" * bool(summary.seconds)
    console.print(f"[green]Indexed[/] {counted(summary.indexed, 'file')} in {clock(seconds)}{pace}")
    for count, what in (
        (summary.unchanged, "unchanged"),
        (summary.moved, "moved"),
        (summary.pruned, "pruned"),
        (summary.skipped, f"skipped; `stream-text status --db {db}` says why"),
        (summary.missing, "no longer there; --prune drops the rows"),
        (summary.failed_before, "failed before; --redo failed tries again"),
        (len(summary.errors), "could not be read in full"),
    ):
        if count:
            console.print(plain(f"  {count:,} {what}"))
