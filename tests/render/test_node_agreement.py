"""The geometry nodes back end against the numpy one."""

import bpy
import numpy as np
import pytest
import rigs
from random_effects import CASES, assert_close, case, random_emitter
from rendering import camera, matrices, staged
from support import STREAM, api, key, layers_of, make


@pytest.mark.parametrize("name", CASES)
def test_every_feature(scene, name):
    emitter = case(name)
    for layer in layers_of(emitter):
        layer.sort = False
    camera(width=5 * (len(name) % 2))
    with staged(1, 250) as faces:
        for frame in (17.25, 131.5):
            found, expected = faces(frame), api.quads(emitter, frame, *matrices(scene))
            assert len(expected.color) > 3 or frame > 100
            assert_close(found["position"], expected.corners)
            assert_close(found["color"][:, 0], expected.color)


def assert_particles(found, expected):
    np.testing.assert_allclose(found["position"].mean(axis=1), expected.position, atol=1e-4, rtol=0)
    np.testing.assert_allclose(found["age"][:, 0, 0], expected.age, atol=1e-5)


@pytest.mark.parametrize("seed", range(6))
def test_random_effects_equal_api_particles(seed):
    plain = dict.fromkeys(("use_trail", "use_proportions", "use_camera_fade", "use_ground", "sort"), False)
    emitter = random_emitter(seed, orientation="BILLBOARD", space="WORLD", **plain)
    camera()
    with staged(1, 40) as faces:
        found, expected = faces(23.5), api.particles(emitter, 23.5)
    assert_particles(found, expected)
    np.testing.assert_allclose(found["velocity"][:, 0], expected.velocity, atol=2e-3)
    np.testing.assert_allclose(
        np.linalg.norm(np.diff(found["position"][:, :2], axis=1), axis=2)[:, 0].max(), expected.size.max(), rtol=0.2
    )


@pytest.mark.parametrize("rig", [rigs.bone, rigs.follow_path, rigs.rigid_body], ids=lambda rig: rig.__name__)
@pytest.mark.parametrize("space", ["WORLD", "LOCAL"])
def test_animated_emitters_on_every_frame(rig, space):
    emitter = make(**STREAM | {"rate": 48}, life=0.5, speed=2, space=space)
    rig(emitter)
    key(emitter, "emberline.emitting", {1: True, 10: False, 14: True}, "CONSTANT")
    camera()
    expected = {frame: api.particles(emitter, frame) for frame in range(1, 30)}
    with staged(1, 30) as faces:
        for frame, particles in expected.items():
            assert_particles(faces(frame), particles)


@pytest.mark.parametrize("settings", [STREAM, {"loop": True, "duration": 1 / 24, "count": 3}])
def test_late_frames_and_other_clocks(scene, settings):
    scene.render.fps_base = 1.001 if settings is STREAM else 1
    emitter = make(**settings, life=0.99, speed=10)
    camera()
    with staged(1, 100_000) as faces:
        assert_particles(faces(99_990), api.particles(emitter, 99_990))
    scene.render.frame_map_new = 400
    with staged(1, 200) as faces:
        assert_particles(faces(151), api.particles(emitter, 151))


def test_a_value_edit_builds_no_nodes(scene):
    emitter = random_emitter(1, layers=2, use_soft=True)
    camera()

    def built():
        with staged(1, 30):
            return {
                (each.session_uid, len(getattr(each, "node_tree", each).nodes))
                for each in (*bpy.data.node_groups, *bpy.data.materials)
            }

    before = built()
    for layer in layers_of(emitter):
        layer.rate, layer.drag, layer.columns, layer.soft_distance, layer.count = 3, 0, 9, 2, 0
        layer.colors.add()
    emitter.emberline.size = 3
    assert built() == before
