"""What differs between shells, locales and installations."""

import os
import shutil
import subprocess
import sys

import pytest
from footage import Text, write_clip
from support import COMMAND, ROOT, parse_rows, run
from typer.testing import CliRunner

import stream_text as st
from stream_text.cli.app import app

NAME = "Müller 中山.mp4"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("*.mp4", ["a1.mp4", "a[1].mp4", "b?.mp4", "b1.mp4"]),
        ("a?.mp4", ["a1.mp4"]),
        ("a[1]*", ["a[1].mp4"]),
        ("b?.mp4", ["b?.mp4"]),
        ("b[1].mp4", ["b[1].mp4"]),
        ("*.avi", ["*.avi"]),
        ("~/a1.*", ["a1.mp4"]),
        ("rtsp://camera.invalid/a?b=*", ["rtsp://camera.invalid/a?b=*"]),
    ],
)
def test_wildcards_that_no_shell_expanded(home, monkeypatch, pattern, expected):
    calls = []

    def add(index, *paths, **_):
        calls.append((index.path, sorted(path.removeprefix(f"{home}{os.sep}") for path in paths)))
        raise SystemExit

    monkeypatch.setattr(st.Index, "add", add)
    monkeypatch.setenv("HOME", str(home))
    for name in "a1.mp4", "a[1].mp4", "b?.mp4", "b1.mp4", ".hidden.mp4":
        (home / name).touch()
    CliRunner().invoke(app, ["index", pattern, "--db", "~/a.db"])
    assert calls == [(home / "a.db", sorted(expected))]


@pytest.mark.slow
def test_text_comes_out_as_utf_8_under_any_locale():
    write_clip(NAME, [Text("中山王田", 2, 20)], 22)
    windows = {"env": os.environ | {"PYTHONIOENCODING": "cp1252"}, "encoding": "utf-8"}
    captioned = run("captions", "*.mp4", "--role", "all", "--tracks", "{name}.jsonl", **windows)
    assert "中山王田" in captioned.stdout
    assert "Müller 中山.jsonl" in captioned.stderr
    assert st.Index("a.db").add(NAME, jobs=1).indexed == 1
    assert NAME in run("search", "中山王田", "--db", "a.db", **windows).stdout
    assert NAME in run("status", "--db", "a.db", **windows).stdout


@pytest.mark.parametrize(
    ("missing", "arguments", "extra"),
    [
        ("PIL", ["train", "data"], "train"),
        ("distributed", ["index", "a.jpg", "--db", "a.db", "--scheduler", "x"], "cluster"),
    ],
)
def test_a_missing_extra_names_the_command_that_installs_it(missing, arguments, extra):
    shutil.copy(ROOT / "samples/signs.jpg", "a.jpg")
    done = run_after(f"sys.modules[{missing!r}] = None", *arguments)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert done.stderr.endswith(f' -m pip install "stream-text[{extra}]"\n')


def run_after(prelude, *arguments):
    program = f"import sys\n{prelude}\nfrom stream_text.cli import main\nmain()"
    return subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)


@pytest.mark.parametrize("module", ["typer", "numpy", "datetime", "cv2"])
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM"])
def test_a_stop_during_the_imports_is_quiet(module, stop):
    prelude = f"""
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(lambda event, what: event == "import" and what[0] == {module!r} and signal.raise_signal(signal.{stop}))
"""
    done = run_after(prelude, "detect", "a.jpg")
    assert (done.returncode, done.stderr.strip()) == (130, "")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
def test_standard_error_may_be_closed():
    shutil.copy(ROOT / "tests/index/version-1.db", "a.db")
    done = subprocess.run(
        ["sh", "-c", '"$@" 2>&-', "sh", *COMMAND, "status", "--db", "a.db", "--json"], capture_output=True
    )
    assert (done.returncode, bool(parse_rows(done.stdout))) == (0, True)


def test_opencv_loads_before_ffmpeg():
    """Otherwise the caller's own `cv2.imshow` hangs: both wheels hold X11 libraries of one name."""
    program = """
import sys, stream_text as st
sys.addaudithook(lambda event, what: event == "import" and what[0] == "av" and print("cv2" in sys.modules))
st.captions("missing.mp4")
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout.split() == ["True"]
