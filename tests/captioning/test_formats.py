import html
import json
import re
import unicodedata

import av
import pysubs2
import pytest

import stream_text as st

MARKUP = ["a --> b", "<b>bold</b>", "R&D &amp; more", r"{\an8}up", r"C:\New\home", "00:00:09,000 --> 00:00:10,000", "7"]


def as_ffmpeg_shows(path):
    """FFmpeg turns every format into ASS, whose renderer obeys what is in braces and after a backslash."""
    with av.open(path) as file:
        events = [rect.ass.decode() for packet in file.demux() if packet.size for rect in packet.decode()]
    texts = (event.split(",", 8)[8].replace("\\{{}", "\0").replace("\\{", "\0") for event in events)
    shown = (re.sub(r"\{.*?\}", "", text).replace("\0", "{").replace("\\N", "\n") for text in texts)
    return [unicodedata.normalize("NFKC", text.replace("\u2060", "")) for text in shown]


@pytest.mark.parametrize("suffix", ["srt", "vtt", "ass"])
def test_markup_stays_text_in_a_player(tmp_path, captions_saying, suffix):
    captions_saying(*MARKUP).save(path := tmp_path / f"a.{suffix}")
    assert as_ffmpeg_shows(path) == MARKUP
    assert [event.start for event in pysubs2.load(path)] == [1000 * n for n in range(len(MARKUP))]


def test_formats_that_can_hold_any_text_hold_it_exactly(tmp_path, captions_saying):
    for suffix in "vtt", "txt", "json":
        captions_saying(*MARKUP).save(tmp_path / f"a.{suffix}")
    assert [html.unescape(line) for line in (tmp_path / "a.vtt").read_text().split("\n")[3::3]] == MARKUP
    assert (tmp_path / "a.txt").read_text().strip().split("\n\n") == MARKUP
    assert [cue["text"] for cue in json.loads((tmp_path / "a.json").read_text())] == MARKUP


def test_ordinary_text_is_left_alone_in_srt(tmp_path, captions_saying):
    captions_saying("AT&T: 3 < 4 - really?", ">> Good evening.", None).save(path := tmp_path / "a.srt")
    assert [event.text for event in pysubs2.load(path)] == ["AT&T: 3 < 4 - really?", ">> Good evening.", "[unread]"]


def test_ass_keeps_the_place_and_the_size(tmp_path, captions_saying):
    captions_saying("Help").save(path := tmp_path / "a.ass")
    file = pysubs2.load(path)
    assert (file.info["PlayResX"], file.info["PlayResY"]) == ("640", "360")
    assert file[0].text == r"{\an5\pos(300,315)\fs30}Help"


def test_saving_keeps_an_existing_file(tmp_path, captions_saying):
    (path := tmp_path / "a.srt").write_text("proofread")
    with pytest.raises(st.OutputError, match="already exists"):
        captions_saying("Hello").save(path)
    assert path.read_text() == "proofread"
    captions_saying("Hello").save(path, overwrite=True)
    assert "Hello" in path.read_text()
