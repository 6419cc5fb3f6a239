"""Installs the built zip into the `bpy` wheel. Tests import the installed copy, never the checkout."""

import os
import shutil
import sys

import browser
import installed
import pytest
from hypothesis import HealthCheck, settings

_SLOW_SCENARIOS = (
    "transparent_film.render_result_keeps_its_alpha",
    "directing.an_explosion_freezes_while_the_view_orbits",
    "colors.in_acescg",
    "scenarios.example_scenes",
    "scenarios.output",
    "shots.playback_samples_only_ahead",
    "objects.example_shots",
    "scenarios.panels",
    "rendered.viewport_render_of_a_heavy_shot",
    *(f"guides.{name}" for name in ("fireworks", "campfire", "rocket_trail", "spell")),
)
_TYPICAL_PRESETS = ("Campfire", "Explosion", "Shield", "Disintegration")
_STATUS = pytest.StashKey[int]()

pytest.register_assert_rewrite("players")
installed.install()
installed.start_gpu()

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def scene():
    """An empty file: 24 fps, at frame 1."""
    import bpy
    from support import reset

    if bpy.app.version < (5, 0):  # the preview cannot turn it off there, and Mesa's takes minutes over large flipbooks
        bpy.context.preferences.system.anisotropic_filter = "FILTER_0"
    return reset()


@pytest.fixture
def plain_filtering(scene):
    """Mesa's anisotropic filter blurs even a texture that faces the view. In Blender 4 it is already off."""
    if hasattr(scene.render, "anisotropic_filter"):  # not restored: a test may free this scene, and the next one does
        scene.render.anisotropic_filter = "FILTER_0"


def _needed(find):
    try:
        find()
    except browser.MissingProgram as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def npm():
    _needed(browser.npm)


@pytest.fixture(scope="session")
def chromium(npm):
    _needed(browser.chromium)


def _is_slow(item):
    """Most of what compiles EEVEE's shaders, the sweeps of every feature or preset, and the longest window tests."""
    if item.originalname == "test_in_a_window":
        return item.callspec.id in _SLOW_SCENARIOS
    if len(given := getattr(getattr(item, "callspec", None), "params", {})) == 1:
        from support import api

        name = next(iter(given.values()))
        if isinstance(name, str) and name in api.library() and name not in _TYPICAL_PRESETS:
            return True
    is_eevee = "eevee" in item.nodeid or item.originalname == "test_dithered_materials"
    is_basic = item.path.name in ("test_rendering.py", "test_pixels.py")
    return (is_eevee and not is_basic) or item.originalname == "test_every_feature"


def pytest_addoption(parser):
    parser.addoption("--exhaustive", action="store_true", help="also run the sweeps that are too long for CI")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--exhaustive"):
        items[:] = [each for each in items if not each.get_closest_marker("exhaustive")]


def pytest_itemcollected(item):
    if _is_slow(item):
        item.add_marker("slow")
    if item.path.parent.name == "gpu_draw":
        item.add_marker("viewport")
    if "npm" in item.fixturenames:  # so that only one process installs its packages
        item.add_marker(pytest.mark.xdist_group("npm"))


def pytest_sessionfinish(session, exitstatus):
    session.config.stash[_STATUS] = int(exitstatus)


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    """The 4.5 wheel never exits while anything, such as a stored traceback, still refers to its module."""
    if _STATUS in config.stash:
        shutil.rmtree(installed.SCRATCH, ignore_errors=True)
        sys.stdout.flush()
        os._exit(config.stash[_STATUS])
