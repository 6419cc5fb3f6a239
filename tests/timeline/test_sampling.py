"""Sampling is invisible, happens only when needed, and is never stale."""

import bpy
import gpu
import numpy as np
import pictures
import pytest
import rigs
from bl_ext.user_default.emberline.timeline import tracks
from bl_ext.user_default.emberline.timeline.scratch import ScratchScene
from mathutils import Vector
from support import FRONT, STREAM, activate, api, curves_of, datablocks, empty, key, layer_of, make, seen


@pytest.fixture
def sampled(monkeypatch):
    """The frames that are evaluated away from the user's scene."""
    frames, set_frame = [], ScratchScene.set_frame

    def record(scratch, frame):
        frames.append(frame)
        set_frame(scratch, frame)

    monkeypatch.setattr(ScratchScene, "set_frame", record)
    return frames


def trail(**settings):
    return make(**STREAM | {"size": 0.2, "life": 1} | settings)


def fresh(frame):
    tracks.shown.clear()
    return seen(frame, 16)


@pytest.mark.parametrize("rig", [rigs.bone, rigs.rigid_body])
def test_sampling_leaves_no_trace(scene, rig):
    emitter, other = trail(), empty()
    rig(emitter)
    key(other, "location", {1: (0, 0, 0), 9: (1, 0, 0)})
    scene.frame_set(5, subframe=0.25)
    activate(other).location = (7, 7, 7)  # not keyed
    emitter.parent.location.y = 3
    before = datablocks(), emitter.users
    api.particles(emitter, 30)
    assert (datablocks(), emitter.users) == before
    assert (scene.frame_float, bpy.context.selected_objects, bpy.context.object) == (5.25, [other], other)
    assert other.matrix_world.translation[:] == (7, 7, 7)


def move_a_key(emitter):
    curves_of(emitter.constraints[0].target.parent)[0].keyframe_points[0].co.y = 3


def move_a_path_point(emitter):
    emitter.constraints[0].target.data.splines[0].bezier_points[1].co.z = 2


def reparent(emitter):
    emitter.constraints[0].target.parent = empty(location=(0, 0, 3))


def change_a_driver(emitter):
    emitter.animation_data.drivers[0].driver.expression = "var * 3"


def change_what_a_driver_reads(emitter):
    emitter.animation_data.drivers[0].driver.variables[0].targets[0].id.scale.x = 3


def key_a_factor(emitter):
    key(emitter, "emberline.rate", {1: 0, 30: 1})


def change_a_factor(emitter):
    emitter.emberline.life = 0.3


def change_the_frame_rate(_emitter):
    bpy.context.scene.render.fps = 12


def key_a_trigger(emitter):
    api.trigger(emitter, 20)


EDITS = (
    move_a_key,
    move_a_path_point,
    reparent,
    change_a_driver,
    change_what_a_driver_reads,
    key_a_factor,
    change_a_factor,
    change_the_frame_rate,
    key_a_trigger,
)


@pytest.mark.parametrize("edit", EDITS, ids=lambda edit: edit.__name__)
@pytest.mark.parametrize("then", ["update", "frame change"])
def test_an_edit_reaches_the_whole_trail(edit, then):
    emitter = trail()
    rigs.follow_path(emitter)
    emitter.constraints[0].target.parent = holder = empty()
    key(holder, "location", {10: (0, 0, 0), 40: (0, 0, 2)})
    rigs.drive(emitter, "emberline.size", "var", source=empty(), source_path="scale[0]")
    before = seen(30, 16)
    edit(emitter)
    if then == "update":
        bpy.context.view_layer.update()
    after = seen(30, 16)
    assert (after != before).any()
    np.testing.assert_array_equal(after, fresh(30))


def test_a_still_emitter_is_never_sampled(sampled):
    emitter = trail()
    emitter.parent = empty()
    api.trigger(emitter, 5)
    assert seen(20).any()
    assert sampled == []


@pytest.mark.parametrize("mode", ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"])
def test_plain_keys_give_blenders_matrices_with_no_depsgraph(scene, sampled, mode):
    emitter = make(space="LOCAL", offset=(1, 2, 3))
    emitter.parent = empty(location=(1, 0, 0), rotation_mode="QUATERNION", rotation_quaternion=(1, 2, 3, 4))
    emitter.parent.parent = root = empty(rotation_mode=mode)
    emitter.matrix_parent_inverse.translation, emitter.rotation_mode = (0, 1, 0), mode
    rigs.keys(emitter)
    rigs.modifiers(root)
    key(root, "scale", {1: (1, 1, 1), 40: (2, -1, 0.5)}, "ELASTIC")
    curves_of(emitter)[1].mute = True
    for frame in (3, 12, 27):
        found = api.particles(emitter, frame).position[0]
        scene.frame_set(frame)
        assert found == pytest.approx(emitter.matrix_world @ Vector((1, 2, 3)), abs=1e-5)
    assert sampled == []


@pytest.mark.parametrize(
    ("setting", "value"), [("delta_location", (0, 1, 0)), ("delta_scale", (1, 2, 1)), ("rotation_mode", "QUATERNION")]
)
def test_keys_are_combined_with_other_transform_settings(scene, setting, value):
    emitter = make(space="LOCAL", offset=(1, 2, 3))
    rigs.keys(emitter)
    setattr(emitter, setting, value)
    scene.frame_set(20)
    expected = emitter.matrix_world @ Vector((1, 2, 3))
    assert api.particles(emitter, 20).position[0] == pytest.approx(expected, abs=1e-5)


def test_only_what_is_touched_and_needed_is_sampled(scene, sampled):
    early, late, unrelated = trail(), trail(life=0.25), empty()
    for emitter in (early, late):
        key(emitter, "location", {1: (0, 0, 0), 2000: (5, 0, 0)})
        emitter.constraints.new("LIMIT_LOCATION")
    seen(1000)
    assert (min(sampled), max(sampled)) == (976, 1001)
    sampled.clear()
    unrelated.location.x = 1
    layer_of(early).size = (0.3, 0.4)
    empty()
    activate(early)
    seen(1000)
    assert sampled == []
    curves_of(late)[0].keyframe_points[1].co.y = 4
    bpy.context.view_layer.update()
    seen(1000)
    assert (min(sampled), max(sampled)) == (994, 1001)


def test_two_scenes_do_not_make_each_other_sample_again(scene, sampled):
    others = [bpy.data.scenes.new(name) for name in "AB"]
    for other in others:
        rigs.driver(emitter := trail())
        other.collection.objects.link(emitter)
        scene.collection.objects.unlink(emitter)
    with gpu.types.GPUOffScreen(8, 8).bind():
        for frame in (30, 31, 32, 33, 34):
            sampled.clear()
            for other in others:
                other.frame_set(frame)
                api.draw(other, FRONT, pictures.orthographic(4))
    assert sampled == []


def test_a_finished_effect_is_not_sampled(sampled):
    rigs.driver(make(life=1))
    assert not seen(500).any()
    assert sampled == []


def test_playing_scrubbing_and_jumping_draw_the_same():
    emitter = trail(speed=1)
    rigs.modifiers(emitter)
    key(emitter, "emberline.rate", {1: 0.2, 100: 1.3})
    rigs.parent(trail())
    expected = fresh(90.8)
    for route in (range(1, 90), range(200, 90, -7), (700, 3)):
        tracks.shown.clear()
        for frame in route:
            seen(frame, size=2)
        np.testing.assert_allclose(seen(90.8, 16), expected, atol=1e-6)


def test_a_hidden_emitter_is_right_when_asked_and_when_shown_again():
    emitter = trail()
    rigs.parent(emitter)
    before, particles = seen(20, 16), api.particles(emitter, 20)
    emitter.hide_viewport = True
    assert not seen(20).any()
    emitter.parent.location.z = 2
    np.testing.assert_allclose(api.particles(emitter, 20).position, particles.position + np.array((0, 0, 2)), atol=1e-5)
    emitter.hide_viewport = False
    np.testing.assert_array_equal(seen(20, 16), np.roll(before, -8, axis=0))
