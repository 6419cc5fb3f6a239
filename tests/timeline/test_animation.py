"""Particles are born where, when and how their emitter was."""

import math

import bpy
import numpy as np
import pytest
import rigs
from hypothesis import given
from hypothesis import strategies as st
from mathutils import Vector
from support import (
    STREAM,
    activate,
    add_layer,
    api,
    assert_same,
    at_seconds,
    count,
    curves_of,
    empty,
    key,
    layer_of,
    make,
    reset,
)


def positions(emitter, frame):
    return api.particles(emitter, frame).position


@pytest.mark.parametrize("rig", rigs.RIGS, ids=lambda rig: rig.__name__)
def test_births_match_plain_frame_set(scene, rig):
    emitter = make(**STREAM | {"rate": 171}, offset=(0.1, 0.2, 0.3))
    rig(emitter)
    found = api.particles(emitter, 38)
    assert scene.frame_current == 1
    for frame in range(1, 40):  # fills any simulation's cache
        scene.frame_set(frame)
    expected = []
    for birth in 1 + np.arange(len(found)) * 24 / 171:
        scene.frame_set(int(birth), subframe=birth % 1)
        expected.append(emitter.matrix_world @ Vector((0.1, 0.2, 0.3)))
    assert len(found) == 264 and np.ptp(expected, axis=0).max() > 0.1
    np.testing.assert_allclose(found.position, expected, atol=1.5e-3)


def test_sampling_leaves_a_running_simulation_alone(scene):
    emitter = make(**STREAM)
    rigs.rigid_body(emitter)
    for frame in range(1, 61):
        scene.frame_set(frame)
        if frame == 10:
            predicted = api.particles(emitter, 61).position[-1]
    scene.frame_set(61)
    assert emitter.matrix_world.translation[:] == pytest.approx(predicted, abs=1e-3)
    assert emitter.parent.matrix_world.translation.z > 0.9  # it did not fall through the floor


def test_a_fast_emitter_fills_its_path_evenly_and_a_jump_is_clean():
    emitter = make(emission="COUNT", count=1000, duration=1 / 24)
    key(emitter, "location", {1: (0, 0, 0), 2: (10, 0, 0)})
    assert np.histogram(positions(emitter, 3)[:, 0], 10, (0, 10))[0] == pytest.approx([100] * 10, abs=1)
    for jump in (1.5, 1.01, 1.99, 2):
        emitter = make(emission="COUNT", count=100_000, duration=2 / 24)
        key(emitter, "location", {0: (0, 0, 0), jump: (10, 0, 0)}, "CONSTANT")
        places, counts = np.unique(positions(emitter, 4)[:, 0], return_counts=True)
        assert places.tolist() == [0, 10]
        assert counts[0] == pytest.approx(50_000 * (jump - 1), abs=200)


def test_a_shot_keyed_with_a_jump_starts_after_it():
    emitter = make()
    key(emitter, "location", {1: (0, 0, 0), 5: (1, 0, 0), 10.3: (2, 0, 0)}, "CONSTANT")
    api.trigger(emitter, 5)
    api.trigger(emitter, 10.3)
    assert positions(emitter, 12)[:, 0] == pytest.approx([1, 2], abs=1e-5)


@pytest.mark.parametrize("turns_per_frame", [0.1, 1, 2])
def test_arcs_stay_round(turns_per_frame):
    emitter = make((2, 0, 0), **STREAM | {"rate": 5000})
    emitter.parent = empty()
    key(emitter.parent, "rotation_euler", {1: (0, 0, 0), 11: (0, 0, 10 * math.tau * turns_per_frame)})
    found = positions(emitter, 11)
    np.testing.assert_allclose(np.linalg.norm(found, axis=1), 2, atol=1e-3)
    assert np.ptp(found[:, 1]) > 3.99


def test_a_keyed_rate_is_integrated():
    emitter = make(**STREAM | {"rate": 200}, life=5)
    key(emitter, "emberline.rate", {at_seconds(2): 0, at_seconds(4): 1})
    key(emitter, "emberline.emitting", {1: True, at_seconds(4): False}, "CONSTANT")
    assert [count(emitter, at_seconds(t)) for t in (1.9, 3, 4, 6.9, 9.1)] == pytest.approx([0, 50, 200, 200, 0], abs=1)


def test_keys_touch_only_the_newborn():
    emitter = make(**STREAM, life=2)
    key(emitter, "emberline.size", {1: 1, at_seconds(1): 0.2}, "CONSTANT")
    key(emitter, "emberline.life", {1: 1, at_seconds(1): 0.25}, "CONSTANT")
    sizes, counts = np.unique(api.particles(emitter, at_seconds(1.75)).size, return_counts=True)
    assert sizes == pytest.approx([0.2, 1])
    assert counts == pytest.approx([50, 100], abs=1)


def test_speed_and_tint_are_read_at_birth():
    emitter = make(**STREAM, speed=2, direction=(1, 0, 0))
    key(emitter, "emberline.speed", {1: 0, 25: 3})
    key(emitter, "emberline.tint", {1: (1, 0, 0, 1), 25: (0, 1, 0, 0.5)})
    found = api.particles(emitter, 25)
    born = 1 - found.age
    np.testing.assert_allclose(found.velocity[:, 0], 6 * born, atol=1e-4)
    np.testing.assert_allclose(found.color, np.column_stack([1 - born, born, 0 * born, 1 - born / 2]), atol=1e-4)


def test_the_rate_factor_scales_a_burst_at_its_own_time():
    emitter = make(count=100)
    key(emitter, "emberline.rate", {1: 0, 21: 2})
    key(emitter, "emberline.emitting", {1: True, 20: False}, "CONSTANT")
    for frame in (6, 16, 20):
        api.trigger(emitter, frame)
    assert [count(emitter, frame) for frame in (6, 16, 30)] == [50, 200, 200]


def test_a_local_layer_follows_its_bone_and_a_world_layer_stays_behind(scene):
    rig = rigs.armature()
    key(rig, 'pose.bones["Bone"].location', {1: (0, 0, 0), 41: (20, 0, 0)})
    bpy.ops.object.mode_set(mode="POSE")
    rig.data.bones.active = rig.data.bones[0]
    bpy.ops.emberline.add_emitter(preset="Blank")
    emitter = bpy.context.object
    assert (emitter.parent, emitter.parent_bone) == (rig, "Bone")
    emitter.emberline.effect = make(space="LOCAL").emberline.effect
    add_layer(emitter, speed=1, direction=(0, 0, 1))
    api.trigger(emitter, 20)
    assert count(emitter, 19) == 0
    for frame in (20, 21, 22):
        found = api.particles(emitter, frame)
        assert found.position[0] == pytest.approx(((frame - 1) / 2, 0, 1), abs=1e-3)
        assert found.position[1] == pytest.approx((9.5, 0, 1 + (frame - 20) / 24), abs=1e-3)  # along the bone
        assert found.velocity[0] == pytest.approx((12, 0, 0), abs=1e-2)


def test_emission_by_distance_leaves_a_gap_while_it_is_off():
    emitter = make(emission="DISTANCE", density=10, loop=True)
    key(emitter, "location", {1: (0, 0, 0), 31: (30, 0, 0)})
    key(emitter, "emberline.emitting", {1: True, 6: False, 26: True}, "CONSTANT")
    x = positions(emitter, 40)[:, 0]
    assert len(x) == pytest.approx(100, abs=2)
    assert not ((x > 5.001) & (x < 24.999)).any()


@pytest.mark.parametrize("rate", [50, 50.1])
def test_an_exact_loop_is_full_from_its_first_frame_and_repeats(rate):
    emitter = make(**STREAM | {"rate": rate}, life=2, prewarm=True, volume=(1, 1, 1), speed=(1, 2))
    effect = emitter.emberline.effect.emberline
    effect.use_loop, effect.loop_frames = True, 96
    assert count(emitter, 1) == pytest.approx(100, abs=1)
    np.testing.assert_allclose(np.diff(api.particles(emitter, 20).age), -0.02, atol=1e-5)
    add_layer(emitter, count=5, delay=3.5, life=(1, 9), prewarm=True, volume=(1, 1, 1))
    add_layer(emitter, count=3, loop=True, duration=0.7, life=1, prewarm=True, volume=(1, 1, 1))
    for frame in (1, 30.5):
        for loops in (1, 100):
            assert_same(api.particles(emitter, frame + 96 * loops), api.particles(emitter, frame), 1e-5)
    assert count(emitter, 0) == 0


def test_prewarm_takes_the_emitters_real_past():
    emitter = make(**STREAM, life=1, prewarm=True)
    key(emitter, "location", {-47: (-2, 0, 0), 1: (0, 0, 0)})
    key(emitter, "emberline.life", {1: 2, 50: 1})
    found = api.particles(emitter, 1)
    assert len(found) == pytest.approx(200, abs=1)
    np.testing.assert_allclose(found.position[:, 0], -found.age, atol=1e-4)


def test_a_parents_scale_changes_every_length_and_no_timing():
    emitter = make(**STREAM, speed=(1, 3), volume=(1, 2, 3), offset=(1, 0, 0), gravity=(0, 0, -9), inherit_velocity=0.5)
    add_layer(
        emitter, emission="DISTANCE", loop=True, speed=2, local_direction=False, local_volume=False, volume=(1, 1, 1)
    )
    key(emitter, "location", {1: (0, 0, 0), 40: (3.05, 0, 0)})
    emitter.parent = empty()
    whole = api.particles(emitter, 30)
    emitter.parent.scale = (0.1,) * 3
    tenth = api.particles(emitter, 30)
    np.testing.assert_allclose(tenth.age, whole.age, atol=1e-5)
    np.testing.assert_allclose(tenth.position, whole.position / 10, atol=1e-4)
    np.testing.assert_allclose(tenth.size, whole.size / 10, rtol=1e-5)


def test_inherited_velocity_is_the_emitters_at_birth():
    emitter = make((2, 0, 0), **STREAM, inherit_velocity=0.5)
    emitter.parent = empty()
    key(emitter.parent, "rotation_euler", {1: (0, 0, 0), 49: (0, 0, 6)})
    found = api.particles(emitter, 25)
    angle = 3 * (1 - found.age)
    np.testing.assert_allclose(found.velocity[:, :2], 3 * np.column_stack([-np.sin(angle), np.cos(angle)]), atol=0.01)


def test_smoke_that_starts_only_above_a_height():
    """The example in docs/animation.md."""
    emitter = make(**STREAM)
    key(emitter, "location", {1: (0, 0, 0), 49: (0, 0, 10)})
    driver = emitter.driver_add("emberline.emitting").driver
    variable = driver.variables.new()
    variable.name, variable.type = "height", "TRANSFORMS"
    variable.targets[0].id, variable.targets[0].transform_type = emitter, "LOC_Z"
    driver.expression = "height > 3"
    z = positions(emitter, 49)[:, 2]
    assert len(z) == pytest.approx(140, abs=1)
    assert z.min() == pytest.approx(3, abs=0.01)


def test_time_stretching_slows_the_effect_with_the_keys(scene):
    emitter = make(**STREAM, speed=1)
    rigs.keys(emitter)
    api.trigger(emitter, 4)
    normal = api.particles(emitter, 20)
    scene.render.frame_map_new = 200
    assert_same(api.particles(emitter, 40), normal, 1e-6)
    late = make()
    api.trigger(late, 30)
    assert (count(late, 29), count(late, 30)) == (0, 1)


@given(shift=st.integers(-5000, 120_000))
def test_the_same_motion_at_any_frame_gives_the_same_particles(shift):
    reset()

    def shot(offset):
        emitter = make(**STREAM, life=0.5, speed=3, direction=(0, 0, 1))
        emitter.emberline.start_frame = offset
        key(emitter, "location", {offset: (0, 0, 0), offset + 20: (5, 0, 0)})
        return api.particles(emitter, offset + 17.25)

    assert_same(shot(shift), shot(1), 1e-5)


def test_motion_is_smooth_after_100000_frames():
    emitter = make(**STREAM | {"rate": 997}, life=1, speed=10, direction=(1, 0, 0))
    found = api.particles(emitter, 100_000.3)
    np.testing.assert_allclose(np.diff(found.position[:, 0]), -10 / 997, atol=5e-6)


def test_local_space_follows_rotation():
    emitter = activate(make(space="LOCAL", offset=(1, 0, 0)))
    key(emitter, "rotation_euler", {1: (0, 0, 0), 25: (0, 0, math.pi)})
    found = api.particles(emitter, 13)
    assert found.position[0] == pytest.approx((0, 1, 0), abs=1e-5)
    assert found.velocity[0] == pytest.approx((-math.pi, 0, 0), abs=0.1)
    layer_of(emitter).space = "WORLD"
    assert positions(emitter, 13)[0] == pytest.approx((1, 0, 0))


def test_an_exact_loop_counts_scene_frames_under_time_stretching(scene):
    scene.render.frame_map_new = 200
    emitter = make(**STREAM, life=0.5, prewarm=True, volume=(1, 1, 1))
    effect = emitter.emberline.effect.emberline
    effect.use_loop, effect.loop_frames = True, 48
    assert_same(api.particles(emitter, 10 + 48), api.particles(emitter, 10), 1e-5)


def test_a_pause_long_ago_delays_the_pattern_by_its_length():
    """Particles are numbered by all that was emitted before them, however long dead."""
    emitter = make(**STREAM, life=0.5, volume=(1, 1, 1))
    steady = api.particles(emitter, at_seconds(9.005))
    key(emitter, "emberline.emitting", {1: True, 25: False, 49: True}, "CONSTANT")
    assert_same(api.particles(emitter, at_seconds(10.005)), steady, 1e-5)


def test_the_life_factor_reaches_further_back_along_the_path():
    emitter = make(**STREAM, life=1)
    emitter.emberline.life = 3
    key(emitter, "location", {1: (0, 0, 0), 97: (0, 0, 0), 145: (2, 0, 0)})
    found = api.particles(emitter, 145)
    np.testing.assert_allclose(found.position[:, 0], np.maximum(2 - found.age, 0), atol=1e-4)


def test_a_muted_group_of_keys_moves_nothing():
    emitter = make(**STREAM)
    key(emitter, "location", {1: (0, 0, 0), 25: (4, 0, 0)})
    curves_of(emitter)[0].group.mute = True
    emitter.location = (1, 2, 3)
    np.testing.assert_allclose(positions(emitter, 20) - (1, 2, 3), 0, atol=1e-6)


def test_a_child_of_a_path_is_carried_along_it(scene):
    bpy.ops.curve.primitive_bezier_circle_add(radius=2)
    path, emitter = bpy.context.object, make(**STREAM | {"rate": 24})
    emitter.parent, path.data.use_path = path, True
    key(path.data, "eval_time", {1: 0, 25: 50})
    found = positions(emitter, 25)
    assert np.ptp(found, axis=0).max() > 3.9
    for frame, position in enumerate(found, 1):
        scene.frame_set(frame)
        assert position == pytest.approx(emitter.matrix_world.translation[:], abs=1e-3)
