import pytest
from footage import Text, write_clip

from stream_text.captioning.choosing import Captions
from stream_text.captioning.cues import Cue
from stream_text.tracks import Appearance


@pytest.fixture(scope="session")
def film(tmp_path_factory):
    """Two subtitles, one in a script that the reader lacks, and a logo."""
    spoken = [Text("Are you sure?", 5, 20), Text("Tom & Co --> <b>", 25, 40), Text("Спасибо за внимание", 45, 60)]
    return write_clip(tmp_path_factory.mktemp("film") / "film.mp4", [*spoken, Text("TV9", x=560, y=40)], 65)


@pytest.fixture
def captions_saying():
    def make(*texts):
        quad = (100, 300), (500, 300), (500, 330), (100, 330)
        lines = [Appearance(n, n + 1, text, 1.0, "subtitle", quad, n) for n, text in enumerate(texts)]
        return Captions(tuple(Cue("a.mp4", "subtitle", s.start, s.end, (640, 360), ((s,),)) for s in lines))

    return make
