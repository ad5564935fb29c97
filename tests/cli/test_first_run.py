import os
import subprocess
import sys

import pytest
from support import SAMPLES

from stream_text.cli.compiling import HELPER


@pytest.mark.slow
def test_the_helper_compiles_what_a_run_then_finds_in_the_cache(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", HELPER], stdin=subprocess.PIPE, env=environment) as helper:
        assert helper.wait(120) == 0
    compiled = {path.name for path in tmp_path.rglob("*.nbc")}
    assert {name.split("-")[0] for name in compiled} >= {"shapes._measure", "pattern.compare", "measures._count"}

    subprocess.run(
        [sys.executable, "-m", "stream_text", "detect", SAMPLES / "news.mp4"],
        env=environment,
        capture_output=True,
        check=True,
    )
    again = {path.name for path in tmp_path.rglob("*.nbc")} - compiled
    assert again
    assert not {name.split("-")[0] for name in again} & {name.split("-")[0] for name in compiled}
