"""Timing a process, and writing a table into a page of the manual. For Linux."""

import os
import re
import shlex
import subprocess
import sys
import time
from typing import NamedTuple

COMMAND = [sys.executable, "-m", "stream_text"]


class Run(NamedTuple):
    seconds: float
    megabytes: float
    printed: str


def measure(*command, env=None):
    """The whole process, start-up included."""
    command, started = [str(word) for word in command], time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | (env or {})) as process:
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {shlex.join(command)}")
    return Run(time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6, printed)


def write_table(page, name, header, rows):
    """Between `<!-- name -->` and `<!-- /name -->`."""
    table = "\n".join(f"| {' | '.join(map(str, row))} |" for row in [header, ["---"] * len(header), *rows])
    marked = f"<!-- {name} -->\n\n{table}\n\n<!-- /{name} -->"
    text = re.sub(f"<!-- {name} -->.*<!-- /{name} -->", lambda _: marked, page.read_text("utf-8"), flags=re.DOTALL)
    page.write_text(text, "utf-8")
