"""The examples of the README, of docs/ and of every `--help`."""

import re
import shlex
import shutil

import cv2
import pytest
import typer
from footage import Text, pictures, write_clip
from support import ROOT, SAMPLES, run
from typer.testing import CliRunner

import stream_text as st
from stream_text.cli.app import app

PAGES = {path.name: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
COMMANDS = typer.main.get_command(app).commands
# A camera, another machine, a data set, or a person to end it. These are parsed, and never run.
NEEDS_MORE = re.compile(r"://|^live( --|$)|--serve|^train|--models")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page].read_text("utf-8"), re.S | re.M)


def commands_in(text):
    """The arguments of each call of stream-text."""
    return [shlex.split(call, comments=True) for call in re.findall(r"(?:^|[ /\\])stream-text ([^&|\n]+)", text, re.M)]


def examples_of(page):
    if page in PAGES:
        return commands_in("".join(blocks(page, "sh")))
    shown = (CliRunner().invoke(app, [*name.split(), "--help"]).stdout for name in COMMANDS)
    return [example for text in shown for example in commands_in(text.partition("Example")[2].partition("\n\n")[0])]


def test_every_help_has_an_example():
    assert {example[0] for example in examples_of("--help")} == set(COMMANDS)
    assert commands_in(CliRunner().invoke(app, ["--help"]).stdout.partition("Example:")[2])


def test_every_example_is_a_valid_command():
    examples = [example for page in (*PAGES, "--help") for example in examples_of(page)]
    examples += commands_in("".join(blocks("install.md", "powershell")))
    for name, *arguments in examples:
        assert COMMANDS[name].make_context(name, arguments).args == []
    assert len(examples) > 30


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page].read_text("utf-8")):
        target = PAGES[page].parent / file if file else PAGES[page]
        assert target.exists()
        headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_example_of_settings_loads(tmp_path):
    (path := tmp_path / "a.toml").write_text(*blocks("settings.md", "toml"))
    assert st.Settings.load(path).er.regions.least_score == 0.5


@pytest.fixture(scope="module")
def stand_ins(tmp_path_factory):
    """A small file for each name that the examples use."""
    folder = tmp_path_factory.mktemp("examples")
    texts = [Text("ANNA MULLER", 3, 30, x=40, y=280, outline=0, plate=(20, 40, 120)), Text("Good evening.", 33, 48)]
    clip = write_clip(folder / "film.mp4", texts, 50)
    for name in "news.ts", "season-1/a.mp4", "archive/a.mp4", "samples/news.mp4":
        (folder / name).parent.mkdir(exist_ok=True)
        shutil.copy(clip, folder / name)
    shutil.copy(SAMPLES / "signs.jpg", folder / "samples")
    row = '{"source": "%s.jpg", "boxes": [{"quad": [[40, 260], [200, 260], [200, 282], [40, 282]]}]}'
    for name, text in {
        "samples/truth.jsonl": row % "signs",
        "other-tool.jsonl": row % "a",
        "icdar2013/gt_a.txt": '40, 260, 200, 282, "ANNA"',
        "icdar2015/gt_a.txt": "40,260,200,260,200,282,40,282,ANNA",
        "submission/res_a.txt": "40,260,200,260,200,282,40,282",
        "td500/test/a.gt": "0 0 40 260 160 22 0",
    }.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    for name in "icdar2013", "icdar2015":
        cv2.imwrite(str(folder / name / "a.jpg"), list(pictures(texts, 4))[-1])
    return folder


@pytest.fixture
def workplace(stand_ins, tmp_path, monkeypatch):
    shutil.copytree(stand_ins, tmp_path, dirs_exist_ok=True)
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("BROWSER", "true")


def runnable(page):
    return [example for example in examples_of(page) if not NEEDS_MORE.search(" ".join(example))]


@pytest.mark.slow
@pytest.mark.usefixtures("workplace")
@pytest.mark.parametrize("page", [page for page in (*PAGES, "--help") if runnable(page)])
def test_the_commands_run(page):
    if page == "README.md":
        shutil.copytree(SAMPLES, "samples", dirs_exist_ok=True)
    for example in runnable(page):
        done = run(*example)
        assert done.returncode == 0, f"{shlex.join(example)}: {done.stderr}"


@pytest.mark.usefixtures("workplace")
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_the_python_runs(page, capsys):
    exec("\n".join(blocks(page, "python")), {})
    assert capsys.readouterr().out
