"""Particles follow whatever moves their emitter or shapes their births in the user's own scene."""

import itertools

import bpy
import numpy as np
import pytest
import rigs
from hypothesis import given
from hypothesis import strategies as st
from mathutils import Euler, Vector
from rendering import camera, on_farm, render, saved, set_up
from support import STREAM, activate, api, collection, empty, extent, in_new_process, key, layer_of, make, reset, seen


def read_scene(obj, index, path, how):
    variable = rigs.drive(obj, "location", "var", index, bpy.context.scene, path).variables[0]
    if how == "active scene":
        variable.type, variable.targets[0].data_path = "CONTEXT_PROP", path


def follows_blender(emitter, frames, tolerance=1e-4):
    """Where its particle is on each frame, having checked that against playing the scene."""
    found = {frame: api.particles(emitter, frame).position[0] for frame in frames}
    scene = bpy.context.scene
    for frame in range(scene.frame_start, max(frames) + 1):
        scene.frame_set(frame)
        if frame in found:
            assert found[frame] == pytest.approx(emitter.matrix_world.translation, abs=tolerance), frame
    return np.array(list(found.values()))


@pytest.mark.parametrize("how", ["id", "active scene"])
def test_drivers_that_read_the_scene(scene, how):
    scene["pace"] = 0.0
    for frame, scene["pace"] in ((1, 0.0), (21, 4.0)):
        scene.keyframe_insert('["pace"]', frame=frame)
    key(scene, "gravity", {1: (0, 0, 0), 41: (0, 8, 0)})
    scene.unit_settings.scale_length = 3
    emitter = make(space="LOCAL")
    emitter.parent = empty()
    for index, path in enumerate(('["pace"]', "gravity[1]", "unit_settings.scale_length")):
        read_scene(emitter.parent, index, path, how)
    scene.frame_set(3)
    before = scene["pace"], len(bpy.data.actions), scene.animation_data.action.users, scene.users
    assert api.particles(emitter, 21).position[0] == pytest.approx((4, 4, 3), abs=1e-4)
    assert (scene["pace"], len(bpy.data.actions), scene.animation_data.action.users, scene.users) == before
    follows_blender(emitter, (7, 30))


def test_a_driver_that_reads_the_markers_camera(scene):
    for frame, x in ((1, 2), (10, 5)):
        scene.timeline_markers.new("Cut", frame=frame).camera = camera((x, 0, 0))
    scene.frame_set(1)
    read_scene(emitter := make(space="LOCAL"), 0, "camera.location[0]", "active scene")
    spaces = [area.spaces.active for screen in bpy.data.screens for area in screen.areas if area.type == "VIEW_3D"]
    before = [space.camera for space in spaces]
    assert [api.particles(emitter, frame).position[0, 0] for frame in (5, 15)] == pytest.approx([2, 5])
    assert [space.camera for space in spaces] == before


def test_a_python_driver_that_reads_the_context(tmp_path):
    script = """
bpy.context.preferences.filepaths.use_scripts_auto_execute = True
emitter = api.add_emitter()
layer = emitter.emberline.effect.emberline.layers[0]
layer.space, layer.speed = "LOCAL", (0, 0)
emitter.driver_add("location", 0).driver.expression = "bpy.context.scene.frame_current / 4"
bpy.ops.wm.save_as_mainfile(filepath=sys.argv[1])
bpy.ops.wm.open_mainfile(filepath=sys.argv[1], use_scripts=True)
print("found", api.particles(bpy.data.objects["Effect"], 16).position[0, 0], bpy.context.scene.frame_current)
bpy.app.driver_namespace.clear()  # Blender 4.5 as a Python module hangs at exit while this holds `bpy`
"""
    assert "found 4.0 1" in in_new_process(script, tmp_path / "a.blend")


def falling_cloth(first_frame):
    rigs.cloth(emitter := make(space="LOCAL"))
    cache = emitter.parent.modifiers[0].point_cache
    cache.frame_start, cache.frame_end = first_frame, 30
    return emitter, cache


def test_a_cloth_starts_with_its_pre_roll(scene):
    emitter, _ = falling_cloth(-10)
    found = api.particles(emitter, 5).position[0]
    for frame in range(-10, 6):
        scene.frame_set(frame)
    assert found[2] < -0.5
    assert found == pytest.approx(emitter.matrix_world.translation, abs=1e-4)


@pytest.mark.parametrize("beside", [None, rigs.rigid_body])
def test_a_bake_in_memory_is_read_and_not_simulated_again(scene, tmp_path, beside):
    set_up("cycles", 64, 1)
    camera((0, -10, -2), width=8)
    emitter, cache = falling_cloth(-10)
    with bpy.context.temp_override(point_cache=cache):
        bpy.ops.ptcache.bake(bake=True)
    emitter.parent.hide_render = True
    if beside:
        beside(make(**STREAM, size=0))
        for obj in scene.objects:
            obj.hide_render |= obj.type == "MESH"
    scene.gravity = (0, 0, 9)  # which a bake ignores
    scene.frame_end = 30
    (height,) = follows_blender(emitter, [12])[:, 2]
    assert height < -1
    assert extent(on_farm(saved(tmp_path), 12)[0], 8)[2:].mean() - 2 == pytest.approx(height, abs=0.13)


def test_a_rigid_body_bake_is_read(scene):
    rigs.rigid_body(emitter := make(space="LOCAL"))
    scene.rigidbody_world.point_cache.frame_end = 30
    bpy.ops.ptcache.bake_all(bake=True)
    scene.gravity = (0, 0, 9)
    assert follows_blender(emitter, [15])[0, 2] < 3


def test_a_node_simulations_bake_is_read(scene, tmp_path):
    bpy.ops.mesh.primitive_plane_add()
    emitter, mover = make(space="LOCAL"), bpy.context.object
    # Blender itself puts a vertex's child at the origin when it reads a bake.
    emitter.constraints.new("SHRINKWRAP").target, scene.frame_end = mover, 12
    tree = bpy.data.node_groups.new("Rise", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    kinds = ("NodeGroupInput", "GeometryNodeSimulationInput", "GeometryNodeSetPosition", "GeometryNodeSimulationOutput")
    nodes = [tree.nodes.new(kind) for kind in (*kinds, "NodeGroupOutput")]
    nodes[1].pair_with_output(nodes[3])
    for before, after in itertools.pairwise(nodes):
        tree.links.new(before.outputs["Geometry"], after.inputs["Geometry"])
    nodes[2].inputs["Offset"].default_value = (0, 0, 0.25)
    mover.modifiers.new("Rise", "NODES").node_group = tree
    saved(tmp_path)
    bpy.ops.object.simulation_nodes_cache_bake()
    nodes[2].inputs["Offset"].default_value = (0, 0, -9)  # which a bake ignores
    assert follows_blender(emitter, [8])[0, 2] == pytest.approx(2)


def doubled_square():
    """A square 1 m wide, which an Array modifier repeats 2 m on in the viewport and a Displace lifts in renders."""
    bpy.ops.mesh.primitive_plane_add(size=1, location=(50, 0, 0))
    obj = bpy.context.object
    obj.modifiers.new("Array", "ARRAY").relative_offset_displace = (2, 0, 0)
    lift = obj.modifiers.new("Lift", "DISPLACE")
    lift.direction, lift.mid_level, lift.show_viewport = "Z", 0, False
    return obj


def hide_shape(obj, how):
    if how == "excluded":
        bpy.context.view_layer.layer_collection.children[collection("Shapes", obj).name].exclude = True
    elif how == "in no scene":
        obj.users_collection[0].objects.unlink(obj)
    elif how == "other scene active":
        bpy.context.window.scene = bpy.data.scenes.new("Other")
    elif how != "shown":
        setattr(obj, how, True)


@pytest.mark.parametrize("how", ["shown", "hide_viewport", "hide_render", "excluded", "in no scene"])
def test_a_shape_object_keeps_its_modifiers(tmp_path, how):
    set_up("cycles", 32, 1)
    camera(width=8)
    emitter = make(count=400, size=0.5, shape="MESH", shape_object=doubled_square())
    hide_shape(layer_of(emitter).shape_object, how)
    assert api.particles(emitter, 1).position.max(axis=0) == pytest.approx((2.5, 0.5, 0), abs=0.05)
    assert extent(seen(1, 8, 32), 8) == pytest.approx((-0.75, 2.75, -0.25, 0.25))
    assert extent(render(), 8) == pytest.approx((-0.75, 2.75, 0.75, 1.25))
    api.export_preset(emitter, tmp_path / "a.json")
    assert len(layer_of(api.import_preset(tmp_path / "a.json")).shape_object.data.vertices) == 8


def test_a_shape_object_of_a_scene_that_is_not_active_at_the_save(scene, tmp_path):
    set_up("cycles", 32, 1)
    camera(width=8)
    hide_shape(
        layer_of(make(count=400, size=0.5, shape="MESH", shape_object=doubled_square())).shape_object,
        "other scene active",
    )
    path = saved(tmp_path)
    script = """
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
bpy.context.window.scene = bpy.data.scenes["Scene"]
bpy.ops.wm.save_mainfile()
"""
    in_new_process(script, path, extension=False)
    assert extent(on_farm(path, 1)[0], 8) == pytest.approx((-0.75, 2.75, 0.75, 1.25))


@pytest.mark.parametrize("kind", ["text", "curve"])
def test_a_hidden_text_or_curve_keeps_its_modifiers(kind):
    set_up("cycles", 32, 1)
    camera(width=8)
    bpy.ops.object.text_add() if kind == "text" else bpy.ops.curve.primitive_bezier_circle_add(radius=0.5)
    shape = bpy.context.object
    array = shape.modifiers.new("Array", "ARRAY")
    array.use_relative_offset, array.use_constant_offset, array.constant_offset_displace = False, True, (0, 0, 2)
    shape.hide_viewport = shape.hide_render = True
    make(count=99, size=0.5, shape="MESH" if kind == "text" else "CURVE", shape_object=shape)
    for picture in (seen(1, 8, 32), render()):
        assert extent(picture, 8)[2:] == pytest.approx((-0.25, 2.25))


def test_a_hidden_shape_follows_edits_and_keys():
    shape = doubled_square()
    make(count=400, size=0.5, shape="MESH", shape_object=shape, loop=True, duration=9 / 24)
    shape.hide_viewport = True
    assert extent(seen(1, 16), 16)[1] == 2.75
    shape.modifiers[0].count = 3
    assert extent(seen(1, 16), 16)[1] == 4.75
    key(shape, 'modifiers["Array"].count', {1: 1, 10: 4}, "CONSTANT")
    assert [extent(seen(frame, 16), 16)[1] for frame in (1, 10, 2)] == [0.75, 6.75, 0.75]


def test_a_hidden_shape_follows_time_stretching(scene):
    shape = doubled_square()
    emitter = make(count=400, shape="MESH", shape_object=shape)
    key(shape, 'modifiers["Array"].count', {1: 1, 10: 4}, "CONSTANT")
    scene.render.frame_map_new = 200
    scene.frame_set(12)  # the keys' frame 6
    for shape.hide_viewport in (False, True):
        assert api.particles(emitter, 12).position[:, 0].max() == pytest.approx(0.5, abs=0.05)


def instanced_by(emitter, kind):
    bpy.ops.mesh.primitive_cube_add()
    emitter.parent = bpy.context.object
    emitter.parent.instance_type, emitter.parent.show_instancer_for_render = kind, False
    return emitter.parent


def blenders_instances(emitter, point):
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    return np.array(
        [each.matrix_world @ point for each in instances if each.is_instance and each.object.original == emitter]
    )


triples = st.tuples(*[st.floats(0.25, 2, width=32)] * 3)


@given(
    kind=st.sampled_from(["VERTS", "FACES"]),
    options=st.booleans(),
    track=st.sampled_from(["POS_Y", "NEG_X", "POS_X"]),
    transforms=st.lists(triples, min_size=7, max_size=7),
)
def test_mesh_instances_are_where_blender_puts_them(kind, options, track, transforms):
    reset()
    emitter = make(offset=(0.3, 0.5, 0.7))
    mesh = instanced_by(emitter, kind)
    mesh.use_instance_vertices_rotation = mesh.use_instance_faces_scale = options
    mesh.instance_faces_scale, emitter.track_axis = 0.7, track
    mesh.location, mesh.rotation_euler, mesh.scale, emitter.location, emitter.rotation_euler, emitter.scale = (
        transforms[:6]
    )
    emitter.matrix_parent_inverse = Euler(transforms[6]).to_matrix().to_4x4()
    expected = blenders_instances(emitter, Vector((0.3, 0.5, 0.7)))
    assert len(expected) == {"VERTS": 8, "FACES": 6}[kind]
    np.testing.assert_allclose(api.particles(emitter, 1).position, expected, atol=2e-4)


def test_instances_follow_a_deforming_mesh_with_patterns_of_their_own(scene):
    emitter = make(space="LOCAL", size=(0.1, 1))
    mesh = activate(instanced_by(emitter, "VERTS"))
    mesh.modifiers.new("Array", "ARRAY")
    mesh.modifiers.new("Wave", "WAVE")
    key(mesh, "location", {1: (0, 0, 0), 20: (3, 0, 0)})
    found = api.particles(emitter, 9)
    scene.frame_set(9)
    np.testing.assert_allclose(found.position, blenders_instances(emitter, 0 * mesh.location), atol=1e-4)
    assert len(set(found.size)) == 16


def test_instances_are_drawn_and_rendered(tmp_path):
    set_up("cycles", 16, 1)
    camera(width=4)
    mesh = instanced_by(make(size=0.5, intensity=0.25), "VERTS")
    for picture in (seen(1, size=16), render(), *on_farm(saved(tmp_path), 1)):
        assert picture[[4, 4, 12, 12, 8], [4, 12, 4, 12, 8], 0] == pytest.approx([0.5] * 4 + [0], abs=1e-3)
    mesh.hide_render = mesh.hide_viewport = True
    assert not seen(1).any() and not render()[..., :3].any()


def test_too_many_instances_are_refused():
    emitter = make()
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=100, y_subdivisions=100)
    emitter.parent, bpy.context.object.instance_type = bpy.context.object, "VERTS"
    with pytest.raises(ValueError, match="10,201 instances; the limit is 10,000"):
        api.particles(emitter, 1)
