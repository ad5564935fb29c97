import os
import stat
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from starlette.responses import PlainTextResponse
from starlette.routing import Route, WebSocketRoute
from streams import until
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

import stream_text as st
from stream_text.web.server import LocalServer
from stream_text.web.tokens import kept_token


async def greet(socket):
    await socket.accept()
    await socket.send_text("hello")
    await socket.close()


@pytest.fixture(scope="module")
def server():
    server = LocalServer("test", [Route("/", PlainTextResponse("page")), WebSocketRoute("/feed", greet)], None)
    server.start()
    yield server
    server.stop()


def get(server, path=None, **headers):
    address = urlsplit(server.address)
    connection = HTTPConnection(address.netloc)
    connection.request("GET", path or address.path, headers=headers)
    with connection.getresponse() as response:
        response.read()
    connection.close()
    return response


def test_the_page_is_on_loopback_behind_its_token(server):
    assert server.address.startswith("http://127.0.0.1:")
    assert [get(server, path).status for path in (None, "/", "/guess/", "/base.css", "/%C3%A9/")] == [200, *[403] * 4]
    assert get(server).getheader("Referrer-Policy") == "no-referrer"
    assert "default-src 'none'" in get(server).getheader("Content-Security-Policy")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),  # through a tunnel
        ({"Host": "rebound.example"}, 403),
        ({"Host": "localhost.example"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_host_and_origin_are_checked(server, headers, status):
    assert get(server, **headers).status == status


def test_a_socket_is_guarded_like_a_page(server):
    address = server.address.replace("http", "ws") + "feed"
    with connect(address) as socket:
        assert socket.recv() == "hello"
    for wrong in {"uri": address, "origin": "http://other.example"}, {"uri": address.replace("/feed", "x/feed")}:
        with pytest.raises(InvalidStatus, match="403"), connect(**wrong):
            pass


@pytest.mark.filterwarnings("ignore::ResourceWarning")  # the opener is left to run
def test_the_browser_gets_an_address_that_works_once(server, tmp_path, monkeypatch):
    (opener := tmp_path / "browser").write_text(
        f'#!/bin/sh\necho "$1" > {tmp_path}/part && mv {tmp_path}/part {tmp_path}/got\n'
    )
    opener.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(opener))
    server.open_in_browser()
    until((tmp_path / "got").exists)
    ticket, page = urlsplit((tmp_path / "got").read_text().strip()).path, urlsplit(server.address).path
    assert page.strip("/") not in ticket
    assert get(server, ticket).getheader("Location") == page
    assert get(server, ticket).status == 403


def test_a_kept_token_is_private_and_replaced_if_it_is_not():
    token, path = kept_token("kept"), Path(os.environ["XDG_STATE_HOME"], "stream-text/kept.token")
    assert (kept_token("kept"), stat.S_IMODE(path.stat().st_mode)) == (token, 0o600)
    path.write_text(f"\ufeff{token}\r\n")
    assert kept_token("kept") == token
    path.chmod(0o644)
    assert (kept_token("kept") != token, stat.S_IMODE(path.stat().st_mode)) == (True, 0o600)


def test_a_port_in_use_is_named(server):
    with pytest.raises(st.OutputError, match=r"port \d+: address already in use"):
        LocalServer("test", [], urlsplit(server.address).port)
