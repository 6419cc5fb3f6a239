"""wawa-vfx settings, against the library's formulas in its own Y-up axes."""

import json

import numpy as np
import pytest
from bl_ext.user_default.emberline.formats.wawa.css_colors import NAMES, to_linear
from gpu_readback import records
from mathutils import Matrix
from PIL import ImageColor
from references import EASINGS, TO_THREE, penner, wawa_fade
from support import SAMPLES, api, at_seconds, count, layer_of, needs_samples, seen, write

ONE = {
    "spawnMode": "burst",
    "nbParticles": 1,
    "particlesLifetime": [2, 2],
    "speed": [0, 0],
    "size": [1, 1],
    "startPositionMin": [0, 0, 0],
    "startPositionMax": [0, 0, 0],
    "colorStart": ["white"],
}


@pytest.fixture
def load(tmp_path):
    def load(pool=(), emitter=(), notes=None, **outer):
        document = {
            "particles": [{"name": "p", "settings": dict(pool)}],
            "emitters": [{"emitter": "p", "settings": ONE | dict(emitter), **outer}],
        }
        return api.import_preset(
            write(tmp_path / "w.json", json.dumps(document)), ([] if notes is None else notes).append
        )

    return load


def fixed(name, value):
    return {f"{name}Min": value, f"{name}Max": value}


@pytest.mark.parametrize("easing", EASINGS)
@pytest.mark.parametrize("speed", [3, -3])
def test_a_particle_follows_the_librarys_formula(load, easing, speed):
    gravity, start, direction = np.array([1, -9, 2]), np.array([1, 2, 3]), np.array([2, 3, 6]) / 7
    pool = {"easeFunction": easing, "gravity": [1, -9, 2], "intensity": 2, "fadeSize": [0.2, 0.7], "fadeAlpha": [0, 0]}
    settings = {"speed": [speed] * 2, "size": [3, 3], "colorStart": ["red"], "colorEnd": ["blue"]}
    emitter = load(
        pool, settings | fixed("direction", [2, 3, 6]) | fixed("startPosition", [1, 2, 0]), position=[0, 0, 3]
    )
    for t in (0.1, 0.45, 0.9, 1.3, 1.93):
        a = t if speed >= 0 else 2 - t
        e = penner(easing, a / 2)
        found = api.particles(emitter, at_seconds(t))
        expected = start + direction * speed * 2 * e + gravity * a * a / 2
        np.testing.assert_allclose(TO_THREE @ found.position[0], expected, atol=1e-4)
        e = min(max(e, 0), 1)
        assert found.size[0] == pytest.approx(1.5 * wawa_fade(e, 0.2, 0.7), abs=1e-4)
        assert found.color[0] == pytest.approx((2 - 2 * e, 0, 2 * e, wawa_fade(e, 0, 0)), abs=1e-4)
    assert count(emitter, at_seconds(2)) == 0


def turn(axis, angle):
    return np.array(Matrix.Rotation(angle, 3, axis))


@pytest.mark.parametrize("mode", ["mesh", "billboard"])
def test_rotation_and_spin(load, mode):
    (x, y, z), (wx, wy, wz), age = (0.3, 0.7, 1.1), (0.5, -0.9, 1.7), 0.75
    pool = {"renderMode": mode, "fadeSize": [0, 1]}
    load(pool, {"size": [2, 2]} | fixed("startRotation", [x, y, z]) | fixed("rotationSpeed", [wx, wy, wz]))
    spin = turn("Z", -wz * age) @ turn("Y", -wy * age) @ turn("X", -wx * age)
    expected = (
        turn("X", x) @ turn("Y", y) @ turn("Z", z) @ spin if mode == "mesh" else turn("Z", -z) @ spin * [[1], [1], [0]]
    )
    axes = records(at_seconds(age))["axes"][0]
    np.testing.assert_allclose((TO_THREE @ axes.T)[:, :2], expected[:, :2], atol=1e-4)


def test_stretch_uses_the_uneased_speed_and_is_not_foreshortened(load):
    pool = {"renderMode": "stretchBillboard", "stretchScale": 0.5, "fadeSize": [0, 1], "easeFunction": "easeInQuint"}
    load(pool, {"speed": [4, 4]} | fixed("direction", [1, 0, 1]))
    across, along, _ = records(at_seconds(0.1))["axes"][0]
    np.testing.assert_allclose(along, (0.5 * (1 + 4 * 0.5), 0, 0), atol=1e-5)
    assert np.linalg.norm(across) == pytest.approx(0.5)


def test_missing_and_null_keys_take_the_librarys_real_defaults(tmp_path):
    document = {"particles": [{"name": "p"}], "emitters": [{"emitter": "p", "settings": {"speed": None}}]}
    layer = layer_of(api.import_preset(write(tmp_path / "w.json", json.dumps(document))))
    assert (layer.count, layer.loop, layer.speed[:], layer.volume[:]) == (1000, False, (5, 20), (2, 2, 2))
    assert (layer.orientation, layer.blend, layer.sides, len(layer.colors)) == ("MESH", "ADDITIVE", "FRONT", 2)


def test_an_imported_burst_fires_once_and_no_pool_overflows(load):
    notes = []
    emitter = load({"nbParticles": 10}, {"loop": True, "nbParticles": 499.5, "duration": 0.5}, notes)
    assert (count(emitter, at_seconds(1.9)), count(emitter, at_seconds(2.1))) == (500, 0)
    assert notes == ["emitters[0].settings.loop: ignored: a burst fires once in wawa-vfx"]


def test_all_that_is_ignored_is_reported(load):
    notes = []
    pool = {
        "fadeOpacity": [0, 0],
        "blendingMode": 4,
        "depthTest": False,
        "easeFunction": "easeWobble",
        "fadeSize": [-1, 2],
    }
    load(pool | {"shadingHooks": {"vertexBeforeMain": "x"}}, {"colorEnd": ["#gold"], "delay": -1}, notes, debug=True)
    for word in (*pool, "shadingHooks", "#gold", "delay", "debug"):
        assert any(word in note for note in notes), word


def test_time_mode_with_no_duration_is_refused(load):
    with pytest.raises(api.PresetError, match=r"w.json: emitters\[0\].settings.duration: expected a time above 0"):
        load({}, {"spawnMode": "time", "duration": 0})


@pytest.mark.parametrize(
    "spelling",
    [
        "#808080",
        "GRAY",
        "rgb(128, 128,128)",
        "rgba(128,128,128,0.2)",
        "rgb(50.2%,50.2%,50.2%)",
        "hsl(77, 0%, 50.2%)",
        0x808080,
    ],
)
def test_colors_become_linear(spelling):
    assert to_linear(spelling) == pytest.approx([0.2159] * 3, abs=1e-4)


def test_color_names_and_short_forms_match_pillows():
    assert len(NAMES) == 148
    for spelling in (*NAMES, "#f80", "hsl(200, 100%, 50%)"):
        assert to_linear(spelling) == pytest.approx(
            to_linear("rgb({},{},{})".format(*ImageColor.getrgb(spelling))), abs=4e-3
        )


@pytest.mark.parametrize("spelling", ["#80808080", "808080", "#gold", "transparent", "rgb(1 2 3)", None, True, -1, []])
def test_colors_that_three_rejects(spelling):
    assert to_linear(spelling) is None


@needs_samples
@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_samples_import_and_play(path):
    emitter = api.import_preset(path, lambda note: None)
    assert len(emitter.emberline.effect.emberline.layers) == len(
        json.loads(path.read_text(encoding="utf-8"))["emitters"]
    )
    width = 2 * float(np.abs(api.particles(emitter, 12).position[:, ::2]).max())
    early, later = (seen(frame, width, 512) for frame in (8, 12))
    assert early.any() and later.any() and (early != later).any()
