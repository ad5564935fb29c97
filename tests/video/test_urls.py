import select
import socket
import ssl
from contextlib import contextmanager

import pytest
import streams
import trustme
from cryptography.hazmat.primitives.ciphers import Cipher
from cryptography.hazmat.primitives.ciphers.algorithms import AES
from cryptography.hazmat.primitives.ciphers.modes import CBC
from support import read_frames, write_video

import stream_text as st
from stream_text.video import opening
from stream_text.video.sources import Source

PLAYLIST = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:0.4,\n{}\n#EXT-X-ENDLIST\n"


@contextmanager
def serving(folder, authority=None):
    write_video(folder / "a.ts")
    (folder / "a.m3u8").write_text(PLAYLIST.format("a.ts"))
    context = authority and ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    if authority:
        authority.issue_cert("127.0.0.1").configure_cert(context)
    with streams.serving(folder, context=context) as address:
        yield address.partition("//")[2]


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.mark.parametrize("name", ["a.ts", "a.m3u8"])
def test_secrets_stay_out_of_results_and_errors(tmp_path, name):
    with serving(tmp_path) as host:
        frames = read_frames(f"http://me:hunter2@{host}/{name}?token=hunter2")
        with pytest.raises(st.InputError, match="404") as caught:
            read_frames(f"http://me:hunter2@{host}/no-{name}?token=hunter2")
    assert [frame.source for frame in frames] == [f"http://{host}/{name}"] * 10
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("name", ["a.ts", "a.m3u8"])
def test_https_needs_a_trusted_certificate(tmp_path, monkeypatch, name):
    authority = trustme.CA()
    with serving(tmp_path, authority) as host:
        with pytest.raises(st.InputError, match="certificate"):
            read_frames(f"https://{host}/{name}")
        authority.cert_pem.write_to_path(tmp_path / "authority.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
        assert len(read_frames(f"https://{host}/{name}")) == 10
        assert len(read_frames(f"https://me:hunter2@{host}/{name}")) == 10


def test_https_playlists_as_they_are_really_served(tmp_path, monkeypatch, capfd):
    authority, key = trustme.CA(), bytes(range(16))
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    (tmp_path / "moved").mkdir()  # asked for without its slash, it redirects
    with serving(tmp_path, authority) as host, streams.serving(tmp_path) as plain:
        data, encryptor = (tmp_path / "a.ts").read_bytes(), Cipher(AES(key), CBC(bytes(16))).encryptor()
        padding = 16 - len(data) % 16
        (tmp_path / "locked.ts").write_bytes(encryptor.update(data + bytes([padding] * padding)))
        (tmp_path / "key").write_bytes(key)
        (tmp_path / "moved/b.ts").write_bytes(data)
        (tmp_path / "thrice.ts").write_bytes(data * 3)
        playlists = {
            "moved/index.html": PLAYLIST.format("b.ts"),
            "locked.m3u8": PLAYLIST.format("locked.ts").replace(
                "#EXTINF", '#EXT-X-KEY:METHOD=AES-128,URI="key"\n#EXTINF'
            ),
            "ranged.m3u8": PLAYLIST.format(f"#EXT-X-BYTERANGE:{len(data)}@{len(data)}\nthrice.ts"),
            "mixed.m3u8": PLAYLIST.format(f"https://{host}/a.ts"),
        }
        for name, text in playlists.items():
            (tmp_path / name).write_text(text)
        for address in (
            *(f"https://{host}/{name}" for name in ("moved", "locked.m3u8", "ranged.m3u8")),
            f"{plain}/mixed.m3u8",
        ):
            assert len(read_frames(address)) == 10, address
    assert capfd.readouterr().err == ""


def write_playlist(path, seconds):
    """Four segments, at five frames a second."""
    lines = ["#EXTM3U", f"#EXT-X-TARGETDURATION:{seconds}"]
    for n in range(4):
        stamps = [*range(25 * seconds * n, 25 * seconds * (n + 1), 5)]
        write_video(path.with_name(f"{n}.ts"), count=len(stamps), stamps=stamps, options={"preset": "ultrafast"})
        lines += [f"#EXTINF:{seconds},", f"{n}.ts"]
    path.write_text("\n".join([*lines, "#EXT-X-ENDLIST"]))


@pytest.mark.parametrize(
    ("name", "seconds", "gone"), [("b.m3u8", 2, 0), ("b.m3u8", 2, 1), ("b.m3u8", 2, 3), ("b.m3u", 11, 2)]
)
def test_a_lost_segment_is_named_and_the_rest_keep_their_times(tmp_path, name, seconds, gone):
    write_playlist(tmp_path / name, seconds)
    errors = []
    with serving(tmp_path) as host:
        whole = [frame.time for frame in read_frames(f"http://{host}/{name}")]
        (tmp_path / f"{gone}.ts").unlink()
        frames = read_frames(f"http://{host}/{name}", on_error=errors.append)
    assert [f.time for f in frames] == pytest.approx([time for time in whole if (time + 0.01) // seconds != gone])
    assert [e.cause for e in errors] == [f"lacks segments from {gone * seconds}.0 to {(gone + 1) * seconds}.0 s"]


def test_a_playlist_whose_server_stalls_does_not_pass_for_a_short_one(tmp_path, monkeypatch):
    write_playlist(tmp_path / "b.m3u8", 6)
    monkeypatch.setattr(opening, "TIMEOUT_SECONDS", 1)
    errors = []
    with serving(tmp_path) as host, socket.create_server(("127.0.0.1", 0)) as silent:
        listed = (tmp_path / "b.m3u8").read_text()
        (tmp_path / "b.m3u8").write_text(listed.replace("2.ts", f"http://127.0.0.1:{silent.getsockname()[1]}/2.ts"))
        frames = read_frames(f"http://{host}/b.m3u8", on_error=errors.append)
    ((start, end),) = errors[0].lost
    assert start == pytest.approx(12, abs=0.5)
    assert len(frames) == pytest.approx(5 * (24 - end + start), abs=2)


@pytest.mark.parametrize("name", ["list.m3u8", "list.mp4", "list.jpg"])
@pytest.mark.parametrize(
    "text",
    [
        PLAYLIST.format("a.ts"),
        PLAYLIST.format("http://127.0.0.1:PORT/a.ts"),
        "ffconcat version 1.0\nfile a.ts\n",
        "v=0\nc=IN IP4 127.0.0.1\nm=video PORT RTP/AVP 33\n",
        '<MPD profiles="urn:mpeg:dash:profile:full:2011"><BaseURL>http://127.0.0.1:PORT/a.ts</BaseURL></MPD>',
    ],
    ids=["hls", "hls-web", "concat", "sdp", "dash"],
)
def test_a_local_playlist_opens_nothing(tmp_path, name, text):
    write_video(tmp_path / "a.ts", count=1)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        (tmp_path / name).write_text(text.replace("PORT", str(listener.getsockname()[1])))
        with pytest.raises(st.InputError, match="not a video or an image"):
            read_frames(tmp_path / name)
        with pytest.raises(st.InputError, match="no such file"):
            read_frames(f"concat:{tmp_path / 'a.ts'}")
        assert select.select([listener], [], [], 0)[0] == []


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_remote_playlist_cannot_open_a_local_file(tmp_path, monkeypatch, scheme):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    (tmp_path / "local.m3u8").write_text(PLAYLIST.format((tmp_path / "a.ts").as_uri()))
    with serving(tmp_path, authority if scheme == "https" else None) as host, pytest.raises(st.InputError):
        read_frames(f"{scheme}://{host}/local.m3u8")


@pytest.mark.parametrize(
    ("location", "name"),
    [
        ("rtsp://admin:p@ss/w#rd@camera:554/main", "rtsp://camera:554/main"),
        ("rtsp://admin:wh?y@camera/main", "rtsp://camera/main"),
        ("rtmp://host/live/stream-key", "rtmp://host/live"),
        ("https://host/@user/clip.mp4?mail=a@b#t=1", "https://host/@user/clip.mp4"),
        ("https://host:8443/clip@2x.mp4", "https://host:8443/clip@2x.mp4"),
        ("2024-01-01T12:30:00.mp4", "2024-01-01T12:30:00.mp4"),
    ],
)
def test_names(location, name):
    assert Source(location).name == name


def test_unknown_scheme():
    with pytest.raises(st.InputError, match="unsupported kind of URL"):
        read_frames("nonsense://127.0.0.1/a.ts")
