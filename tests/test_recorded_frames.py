"""Frames that are recorded in one process, and played or compiled with no Blender. See `benchmarks/frames`."""

import subprocess
import sys

import browser
import environments
import glsl
import metal
import pytest
import recording
import translate
from installed import ROOT
from support import in_new_process

FOLDER = ROOT / "benchmarks" / "frames"
TYPICAL = ("mixed", "collider-deforming", "tools-colors-sorted-viewport")
EVERY = ("sheet", "rocks", "preset-*", "weather-*", "collider-*", "source-*", "tools-*", "feature-*")

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("frames")]


def output(*command):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def record(folder, *cases):
    output(sys.executable, FOLDER / "record.py", folder / "frames.xz", *cases)
    return folder / "frames.xz"


@pytest.fixture(scope="module")
def typical(tmp_path_factory):
    return record(tmp_path_factory.mktemp("frames"), *TYPICAL)


@pytest.fixture(scope="module", params=[None, *(pytest.param(each, marks=pytest.mark.exhaustive) for each in EVERY)])
def shaders(request, typical, tmp_path_factory):
    file = record(tmp_path_factory.mktemp("frames"), request.param) if request.param else typical
    found = translate.shaders(recording.load(file).values())
    assert found
    return found


@pytest.mark.skipif(sys.platform != "linux", reason="the player needs EGL")
def test_the_player_draws_what_blender_drew(typical, tmp_path):
    python = environments.player_python()
    table = output(python, FOLDER / "play.py", typical, "mixed", "collider*", "--repeats=1", f"--pictures={tmp_path}")
    rows = [line.strip("| ").split(" | ") for line in table.splitlines()[3:]]
    assert len(rows) == len(list(tmp_path.glob("*.png"))) == 2
    for _, pixels, mean, far, *_ in rows:
        assert int(pixels) > 200 and float(mean) < 0.2 and float(far.rstrip("%")) < 0.2, table


def test_an_unknown_call_is_refused():
    start = f"sys.path.append({str(FOLDER)!r}); import recorder, gpu; recorder.install()"
    found = in_new_process(f"{start}; gpu.state.line_width_set(2)", extension=False, status=1)
    assert "state.line_width_set cannot be played" in found


def test_shaders_compile_for_opengl_vulkan_and_metal(shaders):
    try:
        translate.install()
    except browser.MissingProgram as error:
        pytest.skip(str(error))
    assert not "".join(map(translate.complaints, shaders))


def test_shaders_suit_blenders_macros_for_metal(shaders):
    assert not {each for info in shaders for each in metal.hazards(info)}


@pytest.mark.parametrize(
    "text",
    [
        "float vertex = 1.0;",
        "float pair[2] = float[2](0.0, 1.0);",
        "float later(float x);",
        "void set(float a, out float b) { b = a; } void main() { set(v.x, v.y); }",
    ],
)
def test_hazards_for_metal_are_found(text):
    (info := glsl.CreateInfo()).compute_source(text)
    assert len(metal.hazards(info)) == 1
