import numpy as np
import pytest


@pytest.fixture(params=range(12), ids="seed{}".format)
def rng(request):
    """A test that takes this runs on twelve seeded random inputs."""
    return np.random.default_rng(request.param)
