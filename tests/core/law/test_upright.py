"""Billboards stay upright when the camera rolls."""

import json
import math

import numpy as np
import pictures
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mathutils import Matrix
from rendering import camera, staged
from support import api, layer_of, make, reset


def corners(emitter, eye, roll, frame=40):
    view = Matrix.Rotation(roll, 4, "Z") @ pictures.look_at(eye)
    return api.quads(emitter, frame, view, pictures.perspective()).corners


@pytest.mark.parametrize("preset", ["Campfire", "Torch", "Smoke"])
def test_rolling_the_camera_moves_no_corner_of_a_flame_or_a_puff(preset):
    emitter = api.add_emitter(preset)
    level, rolled = (corners(emitter, (1, -4, 2), math.radians(degrees)) for degrees in (0, 35))
    assert len(level) > 20
    np.testing.assert_allclose(rolled, level, atol=1e-3)


@given(st.floats(-math.pi, math.pi), st.floats(-1.3, 1.3), st.floats(-math.pi, math.pi))
def test_the_bottom_edge_of_a_sprite_in_the_middle_of_the_view_is_level(heading, pitch, roll):
    reset()
    eye = 5 * np.array((math.cos(heading) * math.cos(pitch), math.sin(heading) * math.cos(pitch), math.sin(pitch)))
    left, right, _, top = corners(make(), eye, roll)[0]
    assert right - left == pytest.approx((-math.sin(heading), math.cos(heading), 0), abs=1e-4)
    assert top[2] - left[2] == pytest.approx(math.cos(pitch), abs=1e-4)


def test_sprites_do_not_spin_as_a_camera_passes_over_them():
    emitter, found = make(), []
    for tilt in np.linspace(-0.05, 0.05, 11):
        view = (Matrix.Rotation(tilt, 4, "X") @ Matrix.Translation((0, 0, 5))).inverted()
        found.append(api.quads(emitter, 1, view, pictures.perspective()).corners)
    assert np.abs(np.diff(found, axis=0)).max() < 0.01


def test_a_render_keeps_them_upright_unless_they_roll_with_the_camera():
    emitter = make()
    camera(rotation=(math.pi / 2, math.radians(35), 0))
    for layer_of(emitter).use_camera_roll, height in ((False, 1), (True, math.cos(0.6109) + math.sin(0.6109))):
        with staged(1, 1) as faces:
            assert np.ptp(faces(1)["position"][..., 2]) == pytest.approx(height, abs=1e-3)


def test_a_wawa_billboard_rolls_with_the_camera():
    emitter = api.from_text(json.dumps({"nbParticles": 1, "spawnMode": "burst", "particlesLifetime": [9, 9]}))
    left, right, *_ = corners(emitter, (0, -5000, 0), math.radians(35), frame=40)[0]
    assert abs(right[2] - left[2]) / np.linalg.norm(right - left) == pytest.approx(math.sin(0.6109), abs=0.01)
