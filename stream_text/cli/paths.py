"""What a Unix shell does to paths, for PowerShell and cmd, and for names in quotes."""

import glob
import os
from pathlib import Path
from typing import Any

from typer.core import TyperCommand

from stream_text.video.sources import Source

ONE_PATH = ("FILE", "FOLDER", "PATH", "TRUTH", "DATA", "[SOURCE]")
MANY_PATHS = ("INPUT...", "VIDEO...", "PATH...")


class PathCommand(TyperCommand):
    """Expands `~` in every path and wildcards in lists of inputs. It knows them by their names in the help."""

    def invoke(self, ctx: Any) -> Any:
        for parameter in self.params:
            given = ctx.params.get(parameter.name)
            if given and parameter.metavar in (*ONE_PATH, *MANY_PATHS):
                paths = [_from_home(path) for path in (given if isinstance(given, tuple | list) else [given])]
                if parameter.metavar in MANY_PATHS:
                    paths = [match for path in paths for match in _matches(path)]
                ctx.params[parameter.name] = paths if isinstance(given, tuple | list) else paths[0]
        return super().invoke(ctx)


def _from_home(path: Any) -> Any:
    """A string or a Path, as it came."""
    return type(path)(os.path.expanduser(path)) if Path(path).parts[:1] == ("~",) else path


def _matches(pattern: str) -> list[str]:
    """Only `*` and `?` are wild, since brackets are common in names. A file of that very name comes first."""
    if os.path.lexists(pattern) or not Source(pattern).path:
        return [pattern]
    return sorted(glob.glob(pattern.replace("[", "[[]"))) or [pattern]
