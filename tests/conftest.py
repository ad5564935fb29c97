import os
import shutil

import hypothesis
import numpy as np
import pytest

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None)
hypothesis.settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test whose programs are missing")
    parser.addoption("--check-bounds", action="store_true", help="compile the kernels with numba's bounds checks")


def pytest_configure(config):
    if config.getoption("--check-bounds"):
        # A cache of their own, since numba's does not tell checked kernels from unchecked ones.
        os.environ.update(NUMBA_BOUNDSCHECK="1", NUMBA_CACHE_DIR=str(config.cache.mkdir("checked-kernels")))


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
