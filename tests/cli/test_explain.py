import subprocess
import sys
from pathlib import Path
from typing import get_args

import cv2
import numpy as np
import pytest
from support import lettering, run, write_video

import stream_text as st
from stream_text.choices import Method
from stream_text.pipeline.engine import frame_of
from stream_text.pipeline.methods import METHODS

PICTURE = lettering(size=(480, 240), font_size=44)[0]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_every_method_has_a_recipe():
    assert {"auto", *METHODS} == set(get_args(Method))


def test_auto_loads_no_other_method():
    code = "import sys, stream_text as st; st.Pipeline(read=False); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    loaded = {name.rpartition(".")[2] for name in modules if name.startswith("stream_text.detectors.")}
    assert loaded == {"router", "settings", "tracer", "wavelet"}


@pytest.mark.parametrize("method", get_args(Method))
def test_every_method_shows_stages_of_its_own(method):
    stages = st.Pipeline(method=method, read=False).explain(frame_of(PICTURE, "rgb", is_still=True))
    names = [stage.name for stage in stages]
    assert (names[0], names[-2:]) == ("input", ["strokes", "lines"])
    assert len(set(names)) >= 5
    assert all(picture.dtype == np.uint8 for _, picture in stages)
    strokes, fill = stages[-2].picture > 127, PICTURE[..., 0] > 147
    assert (strokes & fill).sum() > 0.5 * (strokes | fill).sum()


def test_images_and_new_lines_of_a_video_each_get_a_folder():
    cv2.imwrite("sign.png", PICTURE)
    cv2.imwrite("sign.bmp", PICTURE)
    write_video("clip.mp4", [lettering("")[0]] * 30 + [lettering()[0]] * 40)
    done = run("detect", "sign.png", "sign.bmp", "clip.mp4", "--no-read", "--explain", "stages")

    assert done.returncode == 0, done.stderr
    assert "the stages of 4 frames" in done.stderr
    folders = sorted(path.parent.relative_to("stages").as_posix() for path in Path("stages").rglob("01-input.png"))
    assert folders == ["clip-auto/frame-000000", "clip-auto/frame-000030", "sign-auto", "sign-auto-2"]
    assert (cv2.imread("stages/sign-auto/01-input.png") == PICTURE).all()
    assert max(Path("stages/sign-auto").iterdir()).name.endswith("-lines.png")


def test_a_folder_that_cannot_be_made_fails_before_the_work():
    cv2.imwrite("sign.png", PICTURE)
    done = run("detect", "sign.png", "--explain", "sign.png")
    assert (done.returncode, done.stdout) == (1, "")
    assert "sign.png is not a folder" in done.stderr
