"""Sources, targets, beams, blades and debris in geometry nodes, in renders and on a farm."""

from pathlib import Path

import bpy
import numpy as np
import pytest
from bl_ext.user_default.emberline.render import pool, staging
from deformers import KINDS, armature, deforming, distances, shape_key, surfaces
from object_shots import FRAME, SHOTS, from_object, shot
from rendering import camera, matrices, on_farm, painted, render, saved, set_up, staged
from replays import assert_agree
from scenery import primitive
from support import STREAM, api, collection, configure, extent, image, in_new_process, key_layer, layer_of, make

ON_FARM = """
import numpy as np
bpy.ops.wm.open_mainfile(filepath=sys.argv[1], use_scripts=False)
obj = next(each for each in bpy.context.scene.objects if each.modifiers and each.modifiers[0].name.count("Emberline"))
obj.hide_viewport = False
bpy.context.scene.frame_set(40)
np.save(sys.argv[2], [each.center for each in obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.polygons])
"""


@pytest.mark.parametrize("name", SHOTS)
def test_it_agrees_with_numpy(scene, name):
    emitter = shot(name)
    camera()
    with staged(30, 50) as faces:
        found, expected = faces(FRAME), api.quads(emitter, FRAME, *matrices(scene))
    assert_agree(found["position"], expected.corners)
    np.testing.assert_allclose(found["color"][:, 0], expected.color, atol=1e-3)


@pytest.mark.parametrize("kind", KINDS)
def test_each_deformation_is_left_where_it_was_on_a_farm(scene, kind, tmp_path):
    from_object(obj := deforming(kind, tmp_path), count=200, delay=0.5, size=0.01)
    scene.frame_end = 48
    camera()
    in_new_process(ON_FARM, saved(tmp_path), tmp_path / "found.npy", extension=False)
    found = np.load(tmp_path / "found.npy")
    assert len(found) == 200 and distances(surfaces(obj, 13)[13], found).max() < 1e-3


def test_a_file_grows_with_the_births_and_not_with_the_mesh(scene, tmp_path):
    def growth(subdivisions):
        bpy.data.batch_remove(list(scene.objects))
        emitter = from_object(armature(primitive("ico_sphere", subdivisions=subdivisions)), **STREAM, life=1)
        sizes = []
        for scene.frame_end in (32, 96):
            bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"), compress=False)
            sizes.append(Path(tmp_path / "shot.blend").stat().st_size)
        assert emitter.name in scene.objects
        return sizes[1] - sizes[0]

    assert growth(6) == pytest.approx(growth(2), rel=0.1) == pytest.approx(64 * 512 * 24, rel=0.2)


def _debris(**settings):
    """Each member is one colour, and a texture gives the ball's."""
    cube, ball = primitive("cube", size=5), primitive("uv_sphere", radius=0.1)
    painted(cube, "ShaderNodeEmission", Color=(1, 0, 0, 1))
    tree = painted(ball, "ShaderNodeEmission").node_tree
    (picture := tree.nodes.new("ShaderNodeTexImage")).image = image([[[0, 0, 1, 1]]] * 4 + [[[0, 1, 0, 1]]] * 4)
    picture.image.pack()
    tree.links.new(picture.outputs[0], tree.nodes["Emission"].inputs[0])
    (members := collection("Rocks", cube, ball)).hide_render = True
    emitter = make(orientation="MESH", mesh_collection=members, shading="OBJECT", **settings)
    camera(width=4)
    return emitter, cube, ball


@pytest.mark.parametrize("use_cycle", [False, True])
def test_debris_is_instanced_by_weight_with_its_own_materials(scene, use_cycle):
    emitter, cube, _ = _debris(count=4000, volume=(4, 4, 4), size=0.1, use_cycle=use_cycle, cycle_frames=2)
    cube.emberline.weight = 3
    (obj,) = staging.Staging(scene).stage(scene, (1, 1)).render_objects
    obj.hide_viewport = False
    depsgraph = bpy.context.evaluated_depsgraph_get()
    found = [
        (each.matrix_world.translation[:], len(each.object.data.loop_triangles), each.object.data.as_pointer())
        for each in depsgraph.object_instances
        if each.is_instance and each.parent.original == obj
    ]
    pool.release()
    places, triangles, meshes = zip(*found, strict=True)
    np.testing.assert_allclose(places, api.particles(emitter, 1).position, atol=1e-4)
    assert np.mean(np.array(triangles) == 12) == pytest.approx(0.75, abs=0.02) and len(set(meshes)) == 2 + 2 * use_cycle


@pytest.mark.parametrize("use_cycle", [False, True])
def test_a_farm_renders_each_member_with_its_material_and_uvs(use_cycle, tmp_path):
    _, cube, ball = _debris(size=2, use_cycle=use_cycle, cycle_frames=2)
    set_up("cycles")
    ball.emberline.weight = 0
    np.testing.assert_allclose(render(1)[[20, 44], 32, :3], [(1, 0, 0), (1, 0, 0)], atol=0.02)
    ball.emberline.weight, cube.emberline.weight = 1, 0
    (picture,) = on_farm(saved(tmp_path), 1)
    np.testing.assert_allclose(picture[[22, 42], 32, :3], [(0, 0, 1), (0, 1, 0)], atol=0.02)
    np.testing.assert_allclose(extent(picture), (-1, 1, -1, 1), atol=0.07)


def test_each_particle_has_its_own_phase(scene):
    bird = shape_key(primitive("plane", size=1), (1, 9), (0, 0, 8))
    bird.hide_render = True
    emitter = make(orientation="MESH", mesh=bird, use_cycle=True, cycle_frames=8, count=400, sort=False)
    made = api.convert(emitter)

    def heights(frame):
        scene.frame_set(frame)
        mesh = made.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        return np.rint([each.center.z for each in mesh.polygons][::2]).astype(int)

    first = heights(1)
    assert np.abs(np.bincount(first) - 50).max() < 25 and first.max() == 7
    np.testing.assert_array_equal(heights(4), (first + 3) % 8)

    emitter.hide_render = emitter.hide_viewport = False
    key_layer(layer_of(emitter), "cycle_speed", {1: (2, 2), 2: (1, 1)})
    key_layer(layer_of(emitter), "cycle_phase", {1: 0, 2: 1})
    made = api.convert(emitter)
    assert set(heights(4)) == {6}  # both are read at birth


def test_a_texture_tiles_along_a_ribbon_in_a_render():
    texture = image([[[1, 1, 1, 1]]] * 8 + [[[0, 0, 0, 1]]] * 8)
    own = {"appearance": "TEXTURE", "texture": texture, "uv_mode": "TILE", "tile_length": 0.5}
    emitter = make((0, 0, -1.5), **STREAM | {"rate": 24}, orientation="RIBBON", speed=3, direction=(0, 0, 1), **own)
    configure(layer_of(emitter), life=2)
    set_up("cycles", 128, 2)
    camera(width=4)
    is_lit = render(25)[:, 64, 0] > 0.5
    assert np.diff(is_lit.astype(int)).clip(0).sum() == 6 and is_lit.sum() == pytest.approx(48, abs=4)


def test_debris_is_blurred_along_its_own_path_while_others_are_born_and_die(scene):
    """12 m/s along X with a shutter of 0.5 gives streaks of 0.25 m."""
    own = {"rate": 48, "life": 0.085, "size": 0.1, "speed": 12, "direction": (1, 0, 0), "volume": (0, 0, 3.5)}
    emitter, cube, _ = _debris(**STREAM | own)
    cube.emberline.weight = 10_000
    set_up("cycles", 128, 16).render.use_motion_blur = True
    is_lit, found = render(20)[..., 0] > 0.02, api.particles(emitter, 20).position
    z, x = np.nonzero(is_lit)
    offsets = np.abs(np.column_stack([(x + 0.5) / 32 - 2, 2 - (z + 0.5) / 32])[:, None] - found[:, ::2])
    assert (offsets < (0.2, 0.075)).all(axis=2).any(axis=1).all()
    assert is_lit.sum(axis=1).max() / 32 > 0.27
