"""Replays on the GPU: against numpy, by any route to a frame, and after edits."""

import bpy
import numpy as np
import pictures
import pytest
from bl_ext.user_default.emberline import state
from bl_ext.user_default.emberline.core.environment import texels, trees
from bl_ext.user_default.emberline.gpu_draw import sources
from gpu_readback import each_layer, records
from mathutils import Matrix
from replays import FRAME, SHOTS, assert_agree, shot
from scenery import box, dropped, field, plane, primitive
from support import FRONT, STREAM, add_layer, api, configure, key, layer_of, seen

WIDE = pictures.perspective(179, near=1e-3, far=1e6)


@pytest.mark.parametrize("name", SHOTS)
def test_it_agrees_with_numpy_and_playing_gives_the_very_same_as_jumping(name):
    emitter = shot(name)
    for _ in each_layer(emitter):
        jumped = records(FRAME, FRONT, WIDE)["position"]
        assert_agree(jumped, api.quads(emitter, FRAME, FRONT, WIDE).corners.mean(axis=1))
        for frame in (70, 40, 41.5, 44, 50, 56, 57):
            records(frame, FRONT, WIDE)
        np.testing.assert_array_equal(records(FRAME, FRONT, WIDE)["position"], jumped)


def test_a_long_life_is_stepped_in_several_runs():
    plane(400, rotation=(0, 0.05, 0))
    emitter = dropped(**STREAM | {"rate": 10}, life=14, size=0.1)
    for frame in (330, 331, 500):
        assert_agree(records(frame)["position"], api.particles(emitter, frame).position)


def test_an_exact_loop_resumes_each_cycle_by_itself():
    key(plane(), "location", {1: (0, 0, -3), 120: (0, 0, 1)})
    emitter = dropped(**STREAM | {"rate": 30}, life=3, size=0.1, volume=(2, 2, 0))
    effect = emitter.emberline.effect.emberline
    effect.use_loop, effect.loop_frames = True, 24
    for frame in (70, 95, 110):
        assert_agree(records(frame)["position"], api.particles(emitter, frame).position)


def test_a_long_flow_in_local_space_follows_its_emitter():
    emitter = dropped(**STREAM | {"rate": 10}, life=7, size=0.1, gravity=(0, 0, 0), space="LOCAL", flow_speed=0.05)
    configure(layer_of(emitter), use_turbulence=True, turbulence_mode="FLOW")
    key(emitter, "location", {1: (0, 0, 0), 250: (5, 0, 0)})
    for frame in (200, 201, 202, 203):
        assert_agree(records(frame)["position"], api.particles(emitter, frame).position)


def test_an_edit_that_only_a_change_of_frame_evaluates_shows():
    floor, emitter = plane(), dropped(**STREAM, life=2, size=0.1)
    other = box(location=(9, 9, 9))
    records(60)
    other.location.x = 8
    bpy.context.view_layer.update()
    floor.data.transform(Matrix.Translation((0, 0, 0.5)))
    assert_agree(records(61)["position"], api.particles(emitter, 61).position)


def test_edits_while_paused_show_at_once_and_compile_nothing():
    floor, wind = plane(), field("WIND", rotation=(0, 1, 0))
    emitter = dropped(**STREAM, life=2, size=0.1, volume=(1, 1, 0), use_force_fields=True)
    before, compiled = records(60)["position"], sources.compile_count()
    edits = (
        lambda: setattr(floor.location, "z", 0.5),
        lambda: setattr(floor.data.vertices[0].co, "z", 0.6),
        lambda: setattr(floor.collision, "damping_factor", 0.5),
        lambda: setattr(wind.field, "strength", 3),
        lambda: setattr(wind.rotation_euler, "x", 1),
        lambda: configure(layer_of(emitter), restitution=0.8),
        lambda: box(location=(1, -1, 1)),
    )
    for edit in edits:
        edit()
        bpy.context.view_layer.update()
        after = records(60)["position"]
        assert_agree(after, api.particles(emitter, 60).position)
        assert np.abs(after - before).max() > 0.01, edits.index(edit)
        before = after
    assert sources.compile_count() == compiled


@pytest.mark.parametrize("is_hidden", [False, True])
def test_an_edit_to_a_colliders_keys_or_modifiers_shows(is_hidden):
    floor = plane()
    thick = floor.modifiers.new("Thick", "SOLIDIFY")
    floor.hide_viewport = is_hidden
    key(floor, "location", {1: (0, 0, 0), 60: (0, 0, 1)})
    emitter = dropped(**STREAM, life=2, size=0.1)
    for edit in (lambda: key(floor, "location", {60: (0, 0, -1)}), lambda: setattr(thick, "thickness", -0.5)):
        records(60)
        edit()
        bpy.context.view_layer.update()
        assert_agree(records(60)["position"], api.particles(emitter, 60).position)


def test_dragging_one_collider_builds_and_uploads_no_mesh(monkeypatch):
    crates = [box(0.5 + each / 10, location=(each, 0, 0)) for each in range(4)]
    dropped(**STREAM, life=2, size=0.1)
    before = records(60)["position"]
    monkeypatch.delattr(trees.Tree, "of")
    monkeypatch.delattr(texels, "of_trees")
    crates[0].location.z = 0.5
    bpy.context.view_layer.update()
    assert records(60)["position"][:, 2].min() == pytest.approx(before[:, 2].min() + 0.5, abs=1e-3)


def test_a_particle_that_is_blown_out_of_its_formulas_bounds_is_drawn():
    field("WIND", rotation=(0, np.pi / 2, 0), strength=100, flow=0)
    dropped((-50, 0, 0), gravity=(0, 0, 0), use_force_fields=True)
    assert seen(25)[..., 0].sum() == pytest.approx(16 * 16, rel=0.15)


def test_a_refused_layer_leaves_the_others_and_says_why():
    primitive("grid").modifiers.new("Build", "BUILD")
    bpy.context.object.modifiers.new("Collision", "COLLISION")
    emitter = dropped((0, 0, 0), gravity=(0, 0, 0))
    add_layer(emitter, size=0.5)
    assert seen(2)[..., 0].sum() == pytest.approx(8 * 8, rel=0.15)
    assert '"Layer" would meet "Grid"' in state.drawing_failures[emitter.emberline.effect.session_uid]
