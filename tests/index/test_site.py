"""`search --serve`."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from archives import index_of
from support import COMMAND

MARKUP = '<img src=x onerror="alert(1)"> bridge'


@pytest.fixture(scope="module")
def address(indexed, tmp_path_factory):
    db = shutil.copy(indexed.path, tmp_path_factory.mktemp("site"))
    index_of(Path(db), [MARKUP], "/archive/it's $here.ts")
    with subprocess.Popen(
        [*COMMAND, "search", "--serve", "--no-browser", "--db", db], stderr=subprocess.PIPE, text=True
    ) as server:
        yield next(found[1] for line in server.stderr if (found := re.match(r"Search at (\S+)", line)))
        server.terminate()
        assert server.wait() == 0


def fetch(address, **headers):
    try:
        with urlopen(Request(address, headers=headers)) as response:
            return response.status, response.read()
    except HTTPError as error:
        with error:
            return error.code, b""


def test_only_files_as_they_were_indexed_are_served(address, film):
    assert fetch(f"{address}files/1", Range="bytes=4-99") == (206, film.read_bytes()[4:100])
    others = "files/2", "files/99", f"files/{10**30}", f"files/{film}", "files/../../etc/passwd", "thumbnails/2/1"
    assert {fetch(address + path)[0] for path in others} == {404}
    assert fetch(address.rsplit("/", 2)[0] + "/files/1")[0] == 403
    before = film.stat()
    os.utime(film, (5, 5))
    status = fetch(f"{address}files/1")[0]
    os.utime(film, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert status == 404


def test_the_page_explains_no_hits_and_bad_filters(address):
    assert b"No hits. The index has 00:08 of footage" in fetch(f"{address}?q=zebra")[1]
    assert b"&lt;b&gt;: a time is seconds" in fetch(f"{address}?q=a&start=<b>")[1]


@pytest.mark.browser
@pytest.mark.parametrize("width", [1100, 375])
def test_a_hit_plays_from_its_moment_or_gives_a_command(browser, address, width):
    page, faults = browser.new_page(viewport={"width": width, "height": 900}), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.goto(address)
    page.fill("[name=q]", "GOOD NIGHT")
    page.keyboard.press("Enter")
    assert page.inner_text("mark") == "Good night"
    page.wait_for_load_state()
    assert (
        page.evaluate("document.querySelector('.frame img').decode().then(() => document.documentElement.scrollWidth)")
        == width
    )
    page.evaluate(
        "video = document.querySelector('video'); video.onplaying = () => (video.dataset.at = video.currentTime); 0"
    )
    page.click(".frame")
    assert float(page.get_attribute("video[data-at]", "data-at")) == pytest.approx(5.8, abs=0.4)

    page.goto(f"{address}?q=bridge&path=here")
    assert page.inner_text(".text") == MARKUP
    page.click(".frame")
    assert page.is_visible("#unplayable")
    assert (page.inner_text("dialog code"), faults) == ("""mpv --start=0 '/archive/it'"'"'s $here.ts'""", [])
