"""Replays in geometry nodes: against numpy, on a farm, and beside other effects."""

from pathlib import Path

import bpy
import numpy as np
import pytest
from bl_ext.user_default.emberline.render import staging
from rendering import camera, matrices, on_farm, render, saved, set_up, staged
from replays import FRAME, SHOTS, assert_agree, shot
from scenery import box, colliding, dropped, plane, primitive
from support import STREAM, add_layer, api, collection, configure, key, layer_of


@pytest.mark.parametrize("name", SHOTS)
def test_it_agrees_with_numpy(scene, name):
    emitter = shot(name)
    camera()
    with staged(50, 60) as faces:
        found, expected = faces(FRAME), api.quads(emitter, FRAME, *matrices(scene))
    assert_agree(found["position"], expected.corners)


def test_emitters_in_one_render_object_meet_their_own_colliders():
    first = dropped(**STREAM, life=2, size=0.1, sort=False, volume=(1, 1, 0))
    second = api.add_emitter(first.emberline.effect, (0, 0, 2))
    plane(1000)
    second.emberline.colliders = collection("Own", primitive("plane", location=(0, 0, 1)))
    camera()
    expected = [api.particles(each, 60) for each in (first, second)]
    with staged(60, 60) as faces:
        found = faces(60)
    assert_agree(found["position"].mean(axis=1), np.concatenate([each.position for each in expected]))
    assert_agree(found["velocity"][:, 0], np.concatenate([each.velocity for each in expected]))


def test_a_farm_renders_any_frame_from_a_file_that_does_not_grow_with_the_particles(scene, tmp_path):
    floor = plane()
    floor.hide_render = True
    key(floor, "location", {1: (0, 0, -1), 250: (0, 0, 1)})
    emitter = dropped(**STREAM | {"rate": 40}, life=2, size=0.15, volume=(3, 0, 0))
    add_layer(emitter, emission="BOUNCE", parent=layer_of(emitter), life=0.2, size=0.2, colors=[(1, 0, 0)])
    set_up("cycles")
    camera(width=6)
    here, path = [render(frame) for frame in (200, 40)], saved(tmp_path)
    for ours, theirs in zip(here, on_farm(path, 200, 40), strict=True):
        assert ours[..., 0].sum() > 30 and ours[44:, :, :3].max() == 0
        np.testing.assert_allclose(theirs, ours, atol=1e-3)
    configure(layer_of(emitter), rate=40_000)
    assert Path(saved(tmp_path, "large.blend")).stat().st_size < 1.02 * Path(path).stat().st_size


def test_a_converted_object_keeps_its_hits(scene):
    box(4, location=(0, 0, -2))
    emitter = dropped(**STREAM, life=2, size=0.1, sort=False)
    camera()
    expected, made = api.particles(emitter, 60).position, api.convert(emitter)
    scene.frame_set(60)
    mesh = made.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    assert_agree(np.array([each.center for each in mesh.polygons]), expected)


@pytest.mark.parametrize("cause", ["steps", "mesh"])
def test_a_refused_layer_is_named_and_the_others_are_rendered(scene, cause):
    floor = colliding(primitive("grid"))
    emitter = dropped(life=600 if cause == "steps" else 1)
    if cause == "mesh":
        floor.modifiers.new("Build", "BUILD")
    add_layer(emitter)
    camera()
    (failure,) = staging.Staging(scene).stage(scene, (1, 2)).failures
    assert failure.startswith('A layer of "Effect" is missing from renders. "Layer" ')
    with staged(1, 2) as faces:
        assert len(faces(1)["position"]) == 1
