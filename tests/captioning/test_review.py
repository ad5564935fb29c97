"""The review page in a real browser: pytest -m browser"""

import pytest
from support import run

from stream_text.captioning.review import review_page

pytestmark = pytest.mark.browser


@pytest.mark.parametrize("width", [1100, 375])
def test_cues_stand_beside_their_pictures_with_the_doubtful_first(browser, film, tmp_path, width):
    path = tmp_path / "review.html"
    assert run("captions", film, "--review", path).returncode == 0
    page, requests = browser.new_page(offline=True, viewport={"width": width, "height": 3000}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    texts = page.locator(".text").all_inner_texts()
    assert (texts[0], set(texts[1:3]), texts[3:]) == ("Unread", {"Are you sure?", "Tom & Co --> <b>"}, ["TV9"])
    assert page.locator("#doubtful .times").first.inner_text() == "00:00:01.800 → 00:00:02.400"
    assert page.locator("#left-out .tag").all_inner_texts() == ["logo"]
    page.wait_for_load_state("networkidle")
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 8
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]


def test_markup_stays_text(browser, captions_saying):
    texts = ["<b>bold</b> &amp; -->", r"{\an8}{{ 7 * 7 }}", "</p><img src=x><script>document.title = 'x'</script>"]
    page = browser.new_page(offline=True)
    page.set_content(review_page("<i>name", captions_saying(*texts)))
    assert page.locator(".text").all_inner_texts() == texts
    assert page.locator("h1").inner_text() == "<i>name"
    assert page.locator(".text *, h1 *, script, img").count() == 0
