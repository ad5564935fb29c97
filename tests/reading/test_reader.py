import functools
import hashlib
import http.server
import threading

import numpy as np
import pytest
from footage import Text, pictures
from support import lettering

import stream_text as st
from stream_text.reading import download, recogniser
from stream_text.reading.readings import Glyph, Reading, vote


def reading(text, chance):
    return Reading(tuple(Glyph(char, chance, place) for place, char in enumerate(text)))


def on_grey(texts, size):
    return next(pictures(texts, 1, lambda _: np.full((size[1], size[0], 3), 70, np.uint8)))


@pytest.mark.parametrize("degrees", [0, 30, -45, 90, -90])
def test_a_line_at_any_angle(degrees):
    assert st.detect(lettering(size=(480, 480), font_size=40, degrees=degrees)[0]).texts.tolist() == ["Harbour closed"]


@pytest.mark.parametrize(("text", "pitch"), [("中山王田正日", 38), ("HOTEL", 33)])
def test_a_column_of_upright_glyphs(text, pitch):
    glyphs = [Text(char, y=80 + pitch * n, size=34, outline=0) for n, char in enumerate(text)]
    assert st.detect(on_grey(glyphs, (360, 360))).texts.tolist() == [text]


@pytest.mark.parametrize(
    "text",
    ["Não há nada a fazer.", "Die Straße ist für Lkw gesperrt.", "山上田中王", "一日上山", "Tom & Co --> <b>"],
)
def test_accents_punctuation_and_scripts(text):
    assert st.detect(on_grey([Text(text, y=100)], (640, 180))).texts.tolist() == [text]


def test_a_line_longer_than_the_recogniser_takes_at_once():
    text = (
        "The council will meet on Friday to decide whether the old bridge can be opened again before the winter comes"
    )
    assert st.detect(on_grey([Text(text, y=50, size=20)], (1100, 90))).texts.tolist() == [text]


@pytest.mark.parametrize("text", ["Спасибо за внимание", "Хорошо, мы уходим"])
def test_another_script_keeps_its_box_and_has_no_text(text):
    assert st.detect(on_grey([Text(text, y=100)], (640, 180))).texts.tolist() == [None]


def test_the_vote():
    assert vote([reading("8:45", 0.9), reading("8:15", 0.85), reading("8:15", 0.85)]).text == "8:15"
    assert vote([reading("8:45", 0.99), reading("8:15", 0.81), reading("8:15", 0.81)]).text == "8:45"
    assert not vote([reading("Xoo", 0.82), reading("Xo", 0.6), reading("X", 0.5)]).is_legible


def test_right_to_left_text_is_stored_in_reading_order():
    assert reading("שלום עולם"[::-1], 1).text == "שלום עולם"


@pytest.fixture(scope="module")
def model_of_capitals():
    """The default model, told that its small letters are capitals."""
    return recogniser.bundled_model().read_bytes().replace(b"\na\nb\nc\nd\ne\n", b"\nA\nB\nC\nD\nE\n")


def test_a_model_of_the_user_s_own(tmp_path, model_of_capitals):
    (path := tmp_path / "own.onnx").write_bytes(model_of_capitals)
    assert st.detect(lettering()[0], reader_model=path).texts.tolist() == ["HArBour ClosED"]


@pytest.mark.parametrize(
    ("name", "cause"), [("missing.onnx", "no such file"), ("notes.onnx", "not a PP-OCR"), ("map.onnx", "no list")]
)
def test_a_bad_model_is_explained(tmp_path, name, cause):
    (tmp_path / "notes.onnx").write_text("notes")
    (tmp_path / "map.onnx").write_bytes((st.models.SHIPPED / "map.onnx").read_bytes())
    with pytest.raises(st.InputError, match=cause):
        st.Pipeline(reader_model=tmp_path / name)


def test_a_script_s_model_is_fetched_once_and_checked(tmp_path, monkeypatch, model_of_capitals):
    from rapidocr.inference_engine.base import InferSession

    class Quiet(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    (served := tmp_path / "own.onnx").write_bytes(model_of_capitals[:-1])
    server = http.server.HTTPServer(("127.0.0.1", 0), functools.partial(Quiet, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    listed, look_up = [], InferSession.get_model_url

    def from_our_server(wanted):
        listed.append(look_up(wanted)["model_dir"])
        digest = hashlib.sha256(model_of_capitals).hexdigest()
        return {"model_dir": f"http://127.0.0.1:{server.server_port}/own.onnx", "SHA256": digest}

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(InferSession, "get_model_url", from_our_server)
    monkeypatch.setattr(download, "user_cache_path", lambda name: tmp_path / name)
    with server:
        with pytest.raises(st.InputError, match="arrived damaged"):
            st.Pipeline(script="cyrillic")
        served.unlink()
        with pytest.raises(st.InputError, match=r"cannot be fetched.*--reader-model"):
            st.Pipeline(script="cyrillic")
        served.write_bytes(model_of_capitals)
        st.Pipeline(script="cyrillic")
        server.shutdown()
    assert st.detect(lettering()[0], script="cyrillic").texts.tolist() == ["HArBour ClosED"]
    for script in st.choices.Script.__args__:
        download.model_for(script)
        assert f"/{download.LANGUAGES.get(script, script)}_PP-OCR" in listed[-1]
