"""Sources, targets and debris inside a shot: beside simulations, links, exports and edits."""

import bpy
import numpy as np
import pytest
from deformers import armature, cloth, distances, shape_key, surfaces
from gpu_readback import records
from object_shots import DUST, SHOTS, aimed, from_object, shot, text
from rendering import camera, on_farm, painted, render, saved, set_up, staged
from scenery import primitive
from support import STREAM, add_layer, api, collection, empty, extent, layer_of, link, make, reset, seen


def test_a_rigid_body_is_a_source_and_a_target_and_keeps_its_cache(scene):
    body = primitive("cube", location=(0, 0, 5))
    bpy.ops.rigidbody.object_add()
    emitter = from_object(body, count=50, delay=0.5)
    add_layer(emitter, use_target=True, life=1)
    emitter.emberline.target, trees = body, surfaces(body, 25)
    fallen, found = body.matrix_world.translation.copy(), api.particles(emitter, 24.9999)
    assert distances(trees[13], found.position[:50]).max() < 1e-3 and fallen.z < 1
    np.testing.assert_allclose(found.position[50], fallen, atol=2e-3)
    scene.frame_set(25)
    assert body.matrix_world.translation == fallen


def test_a_baked_cloth_is_read_from_its_bake(scene):
    obj = cloth()
    cache = obj.modifiers[0].point_cache
    cache.frame_end = 20
    with bpy.context.temp_override(point_cache=cache):
        bpy.ops.ptcache.bake(bake=True)
    scene.gravity = 0, 0, 9  # which a new simulation would feel
    found = api.particles(from_object(obj, count=50, delay=0.5), 20).position
    assert distances(surfaces(obj, 13)[13], found).max() < 1e-3 and found[:, 2].min() < -0.5


def test_stretched_time_a_prewarm_and_a_late_start(scene):
    obj = shape_key(frames=(99_976, 100_024))
    emitter = from_object(obj, **STREAM, life=1, prewarm=True)
    emitter.emberline.start_frame, scene.render.frame_map_new = 100_000, 200
    found = api.particles(emitter, 200_000)
    assert len(found) > 98
    np.testing.assert_allclose(found.position[:, 2], 1 - found.age, atol=1e-3)
    camera()
    with staged(200_000, 200_002) as faces:
        np.testing.assert_allclose(
            np.sort(faces(200_000)["position"][..., 2].mean(axis=1)), found.position[:, 2], atol=1e-3
        )


def test_a_sub_emitter_leaves_the_pose_of_its_own_birth():
    emitter = make((0, 0, 10), life=1)
    own = {"shape": "MESH", "shape_object": shape_key(), "count": 20}
    add_layer(emitter, emission="DEATH", parent=layer_of(emitter), **own)
    np.testing.assert_allclose(api.particles(emitter, 100).position[:, 2], [11] * 20, atol=1e-3)


def test_emitters_that_share_an_effect_have_their_own_targets():
    first = aimed(empty(location=(1.5, 0, 0)), orientation="BEAM", size=0.01)
    api.add_emitter(first.emberline.effect).emberline.target = empty(location=(0, 0, -1))
    np.testing.assert_allclose(extent(seen(size=512)), (0, 1.5, -1, 0), atol=0.02)


def test_a_linked_shot_plays_on_a_farm(tmp_path):
    source = shape_key()
    source.hide_render = True
    collection("Rig", source, from_object(source, delay=0.5, count=300, size=0.25))
    library = saved(tmp_path, "library.blend")
    reset()
    empty(instance_type="COLLECTION", instance_collection=link(library, "collections", "Rig"), location=(0.5, 0, -1))
    set_up("cycles", samples=2)
    camera(width=4)
    np.testing.assert_allclose(extent(on_farm(saved(tmp_path), 40)[0]), (-0.625, 1.625, -0.625, -0.375), atol=0.07)


def test_deleting_and_editing_what_a_layer_uses():
    source, target, rock = armature(), text(), primitive("cube")
    emitter = from_object(source, **DUST, use_target=True, target_mode="SETTLE", orientation="MESH", shading="OBJECT")
    emitter.emberline.target, layer_of(emitter).mesh_collection = target, collection("Rocks", rock, primitive("circle"))
    count = len(records(30)["position"])
    bpy.context.view_layer.objects.active = source
    bpy.ops.object.mode_set(mode="EDIT")
    assert len(records(30)["position"]) == count > 100
    bpy.ops.object.mode_set(mode="OBJECT")
    for obj in (target, rock, source):
        bpy.data.objects.remove(obj)
        assert len(api.particles(emitter, 30)) > 100
        seen(31)


def test_instanced_debris_renders_in_eevee_with_motion_blur():
    painted(cube := primitive("cube"), "ShaderNodeEmission", Color=(1, 0, 0, 1))
    cube.hide_render = True
    make(orientation="MESH", mesh=cube, shading="OBJECT", speed=24, direction=(1, 0, 0), offset=(-1, 0, 0))
    set_up("eevee", samples=4).render.use_motion_blur = True
    camera(width=4)
    np.testing.assert_allclose(extent(render(2).round(1)), (-0.75, 0.75, -0.5, 0.5), atol=0.13)


@pytest.mark.parametrize("name", SHOTS)
def test_every_export_takes_it_or_says_what_it_leaves(name, tmp_path):
    emitter = shot(name)
    for kind in ("QUARKS", "WAWA"):
        lost = " ".join(api.export_preset(emitter, tmp_path / f"{kind}.json", kind))
        assert any(each in lost for each in ("In Place", "Emit From", "Stick", "Target", "Draw As", "Collection")), lost
    api.export_preset(emitter, tmp_path / "own.json")
    assert layer_of(api.import_preset(tmp_path / "own.json")).orientation == layer_of(emitter).orientation
    api.export_sheet(emitter, tmp_path / "sheet.png", start=30, size=16, frames=4)
    assert (tmp_path / "sheet.png").exists()


def test_meshes_with_no_cycle_show_the_current_frame_beside_a_source():
    from_object(shape_key(primitive("plane", size=0.01)), delay=0.5, size=0.25)
    for x in (-1.5, 1):
        bird = shape_key(primitive("cube", size=1), (1, 49), (2, 0, 0))
        make((x, 0, -1), orientation="MESH", mesh=bird, shading="OBJECT", size=0.5)
    for frame, shift in ((25, 0.5), (13, 0.25)):
        np.testing.assert_allclose(extent(seen(frame)), (shift - 1.75, shift + 1.25, -1.25, 0.625), atol=0.01)
