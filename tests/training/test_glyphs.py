"""`stream-text train --only glyphs`. It needs the train extra: pytest -m training"""

import pytest
from support import lettering, run

import stream_text as st

pytestmark = pytest.mark.training


def test_a_short_fit_with_no_labelled_words_already_reads(tmp_path):
    (tmp_path / "data").mkdir()
    done = run("train", tmp_path / "data", "--only", "glyphs", "-o", tmp_path / "models", "--effort", "0.05")
    assert done.returncode == 0, done.stderr
    assert [path.name for path in (tmp_path / "models").iterdir()] == ["glyphs.npz"]
    found = st.detect(lettering("Harbour gate 24", (640, 360))[0], reader="glyph", models=tmp_path / "models")
    assert found.texts.tolist() == ["Harbour gate 24"]
