"""Installs the built zip into the `bpy` wheel. Tests import the installed copy, never the checkout."""

import installed
import pytest
from hypothesis import HealthCheck, settings

installed.install()
installed.start_gpu()

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def scene():
    """An empty file: 24 fps, at frame 1."""
    from support import reset

    return reset()
