import shutil

import numpy as np
import pytest


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test whose programs are missing")


@pytest.fixture(params=range(12), ids="seed{}".format)
def rng(request):
    """A test that takes this runs on twelve seeded random inputs."""
    return np.random.default_rng(request.param)


@pytest.fixture(scope="session")
def without(pytestconfig):
    return pytest.fail if pytestconfig.getoption("--no-skips") else pytest.skip


@pytest.fixture(scope="module")
def browser(without):
    try:
        from playwright.sync_api import sync_playwright
    except ModuleNotFoundError:
        without("needs Playwright, from the browser extra")
    if not shutil.which("chromium"):
        without("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture(autouse=True, scope="session")
def own_state_folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield
