"""The GLSL back end against the numpy one."""

import bpy
import numpy as np
import pictures
import pytest
from bl_ext.user_default.emberline import state
from bl_ext.user_default.emberline.core.evaluation.compiled import compiled
from bl_ext.user_default.emberline.gpu_draw import law_pass, sources
from gpu_readback import records
from random_effects import CASES, assert_close, case, random_emitter
from support import FRONT, STREAM, api, configure, key, layer_of, layers_of, make

WIDE = pictures.perspective(179, near=1e-3, far=1e6)
FRAME = 17.3


@pytest.mark.parametrize("seed", range(6))
def test_position_size_and_color(seed):
    plain = dict.fromkeys(("use_trail", "use_proportions", "use_camera_fade"), False)
    emitter = random_emitter(seed, orientation="MESH", **plain)
    expected, drawn = api.particles(emitter, FRAME), records(FRAME)
    visible = expected.color[:, 3] > 0
    assert visible.sum() > 3
    assert_close(drawn["position"], expected.position[visible])
    assert_close(drawn["color"], expected.color[visible])
    assert_close(np.linalg.norm(drawn["axes"][:, 0], axis=1), expected.size[visible])


# Up to 0.5 mm on 8 of 193 particles. It is the same with its keys removed.
MAGNIFIED = pytest.mark.xfail(
    reason="a grandchild inherits its velocity from strong turbulence, which magnifies rounding"
)


@pytest.mark.parametrize("name", [pytest.param(each, marks=MAGNIFIED) if each == "keyed 5" else each for each in CASES])
def test_every_feature(name):
    emitter = case(name)
    compared = 0
    for index in range(len(layers_of(emitter))):
        for other, layer in enumerate(layers_of(emitter)):
            layer.solo = other == index
        # Sorted, a layer's trails and its particles are in the buffer together.
        configure(layer_of(emitter, index), blend="NORMAL", sort=True)
        expected, drawn = api.quads(emitter, FRAME, FRONT, WIDE), records(FRAME, FRONT, WIDE)
        assert_close(drawn["position"], expected.corners.mean(axis=1))
        assert_close(drawn["axes"][:, 0], (expected.corners[:, 1:3] - expected.corners[:, [0, 3]]).mean(axis=1))
        assert_close(drawn["axes"][:, 1], (expected.corners[:, [3, 2]] - expected.corners[:, :2]).mean(axis=1))
        assert_close(drawn["color"], expected.color)
        compared += len(expected.color)
    assert compared > 3


@pytest.mark.parametrize("start", [1, 500_001])
def test_a_crowds_births_are_found_in_their_tracks(start):
    """Each birth falls on a frame, and so on a jump of every other emitter. The last one's rate is keyed."""
    effect = make(**STREAM | {"rate": 24}, life=1.01, speed=1, inherit_velocity=0.5).emberline.effect
    emitters = [*bpy.context.scene.objects, *(api.add_emitter(effect) for _ in range(4))]
    for number, emitter in enumerate(emitters):
        emitter.emberline.start_frame = start
        places = {start + step: (step**2 / 10, number, step % 3) for step in range(0, 40, 2)}
        key(emitter, "location", places, "CONSTANT" if number % 2 else "BEZIER")
    key(emitters[-1], "emberline.rate", {start + 10: 1, start + 15: 3})
    expected = np.concatenate([api.particles(emitter, start + 30.5).position for emitter in emitters])
    assert len(expected) > 120
    assert_close(records(start + 30.5)["position"], expected)


@pytest.mark.parametrize("seed", [2, 5, 9])
def test_the_law_as_glsl_functions(seed, monkeypatch):
    random_emitter(seed, layers=1 + seed % 3, blend="NORMAL", sort=True)
    flat, compiles = records(FRAME, FRONT, WIDE), sources.compile_count()
    monkeypatch.setattr(law_pass, "compiled", lambda *given, has_calls, **named: compiled(*given, True, **named))
    monkeypatch.setattr(law_pass, "_program", law_pass._program.__wrapped__)
    state.reset(state.Until.LOAD)
    with_calls = records(FRAME, FRONT, WIDE)
    assert sources.compile_count() > compiles and len(flat["color"]) > 3
    for name, values in with_calls.items():
        assert_close(values, flat[name])
