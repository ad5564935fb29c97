"""`stream-text train`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from stream_text.errors import SettingsError, needing_extra


def train(
    data: Annotated[Path, Argument(metavar="DATA", help="The data folder; docs/models.md describes it.")],
    output: Annotated[Path, Option("-o", "--output", metavar="FOLDER", help="Where the models go.")] = Path("models"),
    only: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Fit only gate, er, glyphs, lbp, adaboost, lines, reader or map. May be repeated."),
    ] = None,
    hold_out: Annotated[
        list[str] | None, Option(metavar="NAME", help="Leave this clip of no-text/ out. May be repeated.")
    ] = None,
    fonts: Annotated[
        list[Path] | None, Option(metavar="FOLDER", help="Fonts for made-up text.  [default: the system's]")
    ] = None,
    seed: Annotated[int, Option(min=0, help="Fixes every random choice.")] = 0,
    effort: Annotated[
        float, Option(min=0.0001, max=100, help="Scales the samples and the steps; 0.002 is a quick trial.")
    ] = 1.0,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace models that are already there.")] = False,
) -> None:
    """Fit the models on a data folder.

    A run that was stopped carries on where it was. Use the result with `detect --models`.

    \b
    Example:
      stream-text train data -o models --only er --only lines
    """
    with needing_extra("train"):
        from stream_text.training import job
    from rich.progress import Progress

    from stream_text.cli.terminal import console, plain

    if unknown := set(only or ()) - set(job.FILES):
        raise SettingsError(f"--only takes {', '.join(job.FILES)}, not {unknown.pop()}")
    plan = job.Plan(data, tuple(sorted(hold_out or ())), tuple(fonts or ()), seed, effort)
    with needing_extra("train"), Progress(console=console) as bar:

        def stage(name: str, total: int) -> Callable[[int], None]:
            task = bar.add_task(name, total=total)
            return lambda done: bar.update(task, completed=done)

        written = job.train(plan, output, only or list(job.FILES), overwrite, stage)
    console.print(plain(f"Wrote {', '.join(map(str, written))}"))
