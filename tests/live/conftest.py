import pytest
from footage import Text, write_clip


@pytest.fixture(scope="session")
def channel(tmp_path_factory):
    """Three seconds, with a logo, a clock and two subtitles."""
    texts = [Text("TV9", x=560, y=40), Text("Are you sure?", 5, 30), Text("Tom & Co <b>left</b>.", 40, 65)]
    texts += [Text(f"21:14:0{second}", 25 * second, 25 * second + 25, x=30, y=40) for second in range(3)]
    return write_clip(tmp_path_factory.mktemp("channel") / "channel.mp4", texts, 75)
