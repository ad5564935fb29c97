"""The live page in a real browser."""

import io

import numpy as np
import pytest
from footage import Text, write_clip
from PIL import Image
from streams import Live

pytestmark = pytest.mark.browser
MARKUP = "<b>Tom & Co</b>"


@pytest.fixture(scope="module")
def address(browser, tmp_path_factory):
    texts = [Text(MARKUP, x=30, y=120, size=28), Text("山中田王正", x=30, y=260, size=34)]
    clip = write_clip(
        tmp_path_factory.mktemp("page") / "a.mp4", texts, 50, lambda _: np.full((360, 640, 3), 70, np.uint8)
    )
    with Live(f"lavfi:movie={clip}:loop=0,setpts=N/25/TB") as live:
        live.wait_for("appeared", 2)
        yield live.address


def coloured(png):
    """The mean column of the boxes and labels, as a share of the width; the picture is grey."""
    pixels = np.array(Image.open(io.BytesIO(png)).convert("RGB"))
    columns = np.nonzero(np.ptp(pixels, axis=2) > 80)[1]
    return columns.mean() / pixels.shape[1] if len(columns) > 200 else None


@pytest.mark.parametrize("width", [1200, 375])
def test_the_page_shows_boxes_and_lists_text_as_text(browser, address, width):
    context = browser.new_context(
        viewport={"width": width, "height": 700}, permissions=["clipboard-read", "clipboard-write"]
    )
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.goto(address)
    page.wait_for_selector("canvas[data-frame]")
    page.locator("li", has_text=MARKUP).click()
    page.wait_for_selector("li.copied")
    assert page.evaluate("navigator.clipboard.readText()") == MARKUP
    assert (set(page.locator("li bdi").all_inner_texts()), page.locator("li b").count()) == ({MARKUP, "山中田王正"}, 0)
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert coloured(page.locator("canvas").screenshot()) < 0.4

    page.click("#pause")
    page.wait_for_selector("#state:text('paused')")
    frame = page.get_attribute("canvas", "data-frame")
    page.click("#mirror")
    with page.expect_download() as download:
        page.keyboard.press("s")
    assert coloured(download.value.path().read_bytes()) > 0.6
    assert page.get_attribute("canvas", "data-frame") == frame
    page.click("#pause")
    page.wait_for_selector(f"canvas:not([data-frame='{frame}'])")
    assert (page.inner_text("#state"), faults) == ("live", [])
    context.close()


def test_the_overlay_is_boxes_on_nothing(browser, address):
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.goto(f"{address}overlay")
    page.wait_for_selector("canvas[width='640']")
    shot = page.screenshot(omit_background=True)
    assert coloured(shot) < 0.4
    assert 0.005 < (np.array(Image.open(io.BytesIO(shot)))[..., 3] > 0).mean() < 0.1
