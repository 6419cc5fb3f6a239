"""Saving, rendering and sampling neither crash Blender nor change what is the user's."""

import bpy
import numpy as np
import pytest
import rigs
from bl_ext.user_default.emberline.properties import detached
from rendering import camera, load, on_farm, render, saved, set_up
from support import STREAM, activate, api, empty, extent, in_new_process, in_scenes, key, layer_of, make, seen

ACTIONS = {
    "save": lambda emitter, folder: saved(folder),
    "render": lambda emitter, folder: render(),
    "sample": lambda emitter, folder: api.particles(emitter, 28),
    "convert": lambda emitter, folder: api.convert(emitter),
}


def reads_the_scene(emitter):
    key(bpy.context.scene, "gravity", {1: (0, 0, -9.81), 9: (0, 0, -9.81)})
    rigs.drive(emitter, "location", "var", 0, bpy.context.scene, "gravity[2]")


def driven_layer(emitter):
    layer_of(emitter).driver_add("gravity", 0).driver.expression = "frame / 10"


def shaped(emitter):
    bpy.ops.mesh.primitive_cube_add()
    bpy.context.object.modifiers.new("Smooth", "SUBSURF")
    bpy.context.object.hide_viewport = True
    layer_of(emitter).shape, layer_of(emitter).shape_object = "MESH", bpy.context.object


@pytest.mark.parametrize("action", ACTIONS)
@pytest.mark.parametrize("rig", [rigs.keys, rigs.bone, reads_the_scene, driven_layer, shaped, "cube", "cloth"])
def test_played_simulations_keep_their_caches(scene, tmp_path, action, rig):
    set_up("cycles", 4, 1)
    camera()
    emitter = make(**STREAM, use_soft=True)
    bpy.ops.mesh.primitive_cube_add(location=(0, 0, 4))
    bpy.ops.rigidbody.object_add()
    cube = bpy.context.object
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=2, y_subdivisions=2, location=(9, 0, 0))
    cloth = bpy.context.object
    cloth.modifiers.new("Cloth", "CLOTH")
    if callable(rig):
        rig(emitter)
    else:
        emitter.parent, emitter.parent_type = {"cube": (cube, "OBJECT"), "cloth": (cloth, "VERTEX")}[rig]

    def heights(frame):
        scene.frame_set(frame)
        return cube.matrix_world.translation.z, cloth.evaluated_get(bpy.context.view_layer.depsgraph).data.vertices[
            0
        ].co.z

    played = [heights(frame) for frame in range(1, 31)]
    assert played[24][0] == pytest.approx(4 - 9.81 / 2, abs=0.1)  # a second of free fall
    scene.frame_set(12)
    for _ in range(2):
        ACTIONS[action](emitter, tmp_path)
    assert [heights(frame) for frame in (25, 7, 30)] == [played[24], played[6], played[29]]


@pytest.mark.parametrize("rig", [rigs.bone, rigs.rigid_body, reads_the_scene, shaped])
def test_other_handlers_see_only_the_users_scene_and_frame(scene, tmp_path, rig):
    rig(emitter := make(**STREAM))
    scene.frame_set(10)
    calls = []
    lists = [
        getattr(bpy.app.handlers, f"{name}_{when}")
        for name in ("frame_change", "depsgraph_update")
        for when in ("pre", "post")
    ]

    def slate(other, _depsgraph):
        calls.append((other.name, other.frame_current))

    for each in lists:
        each.append(slate)
    try:
        saved(tmp_path)
        api.particles(emitter, 30)
        assert all(slate in each for each in lists)
    finally:
        for each in lists:
            each.remove(slate)
    assert set(calls) <= {("Scene", 10)}


def test_deleting_a_moved_object_and_changing_frame():
    script = """
import pictures
installed.start_gpu()
emitter = api.add_emitter("Sparks")
emitter.keyframe_insert("location", frame=1)
spares = []
def delete_in_a_handler(*_):
    while spares:
        bpy.data.objects.remove(spares.pop())
bpy.app.handlers.depsgraph_update_post.insert(0, delete_in_a_handler)
for frame in range(2, 40):
    bpy.ops.mesh.primitive_cube_add()
    pictures.picture(api, pictures.look_at((0, 9, 0)), pictures.perspective(), (8, 8))
    bpy.context.object.location.x = frame
    if frame % 2:
        bpy.data.objects.remove(bpy.context.object)
    else:
        spares.append(bpy.context.object)
        bpy.context.view_layer.update()
    garbage = [bpy.data.texts.new("x" * 60).write("x" * size) for size in range(900, 2000, 50)]
    bpy.context.scene.frame_set(frame)
bpy.app.handlers.depsgraph_update_post.remove(delete_in_a_handler)
"""
    assert "Traceback" not in in_new_process(script)


def test_what_others_put_in_our_collection_survives(tmp_path):
    set_up("cycles", 8, 1)
    camera(width=4)
    make(intensity=0.5)
    path = saved(tmp_path)
    script = """
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
(ours,) = bpy.context.scene.collection.children
copy = ours.objects[0].copy()
copy.name = "Own Copy"
copy.modifiers.clear()
ours.objects.link(copy)
ours.objects.link(bpy.data.objects.new("Prop", None))
ours.children.link(props := bpy.data.collections.new("Props"))
props.objects.link(bpy.data.objects.new("Inner", None))
bpy.ops.wm.save_mainfile()
"""
    in_new_process(script, path, extension=False)
    for _ in range(3):
        bpy.ops.wm.open_mainfile(filepath=path)
        assert in_scenes()["Scene"][:2] == [["Camera", "Effect", "Inner", "Own Copy", "Prop"], ["Props"]]
        assert len(bpy.data.objects["Own Copy"].data.vertices) > 0
        assert render()[4, 4, 0] == 0.5
        bpy.ops.wm.save_mainfile()


def test_nothing_of_ours_holds_the_users_data_between_renders(tmp_path):
    bpy.ops.mesh.primitive_cube_add()
    cube, material, picture = bpy.context.object, bpy.data.materials.new("Own"), bpy.data.images.new("Own", 4, 4)
    make(orientation="MESH", mesh=cube, shading="MATERIAL", material=material)
    make(appearance="TEXTURE", texture=picture, use_soft=True)
    before = [each.users for each in (cube, material, picture)]
    saved(tmp_path)
    assert [each.users for each in (cube, material, picture)] == before


def test_render_animation_of_scene_strips(scene, tmp_path):
    """Each strip's render begins and ends within a frame of the edit's."""
    set_up("cycles", 16, 1)
    key(make(space="LOCAL"), "location", {1: (-1, 0, 0), 5: (1, 0, 0)})
    camera(width=4)
    scene.frame_end, edit = 5, scene.copy()
    edit.sequence_editor_create().strips.new_scene("Shot", scene, 1, 3)
    edit.frame_start, edit.frame_end, edit.render.filepath = 3, 7, f"{tmp_path}/"
    before = in_scenes()
    bpy.ops.render.render(animation=True, scene=edit.name)
    assert [extent(load(path))[0] for path in sorted(tmp_path.iterdir())] == pytest.approx([-1.5, -1, -0.5, 0, 0.5])
    assert in_scenes() == before


def test_a_render_that_could_not_start_leaves_the_next_one_right(scene, tmp_path):
    set_up("cycles", 8, 1)
    emitter = make()
    camera(width=4)
    (tmp_path / "file").touch()
    scene.frame_end, scene.render.filepath = 2, f"{tmp_path}/file/"
    with pytest.raises(RuntimeError):
        bpy.ops.render.render(animation=True)
    assert len(scene.objects) == 2
    emitter.location.x = 1
    assert extent(render(1)) == pytest.approx((0.5, 1.5, -0.5, 0.5))


@pytest.mark.parametrize("when", ["render_pre", "render_post", "render_write"])
def test_a_script_can_save_within_a_render(scene, tmp_path, when):
    set_up("cycles", 8, 1)
    make()
    camera(width=4)
    scene.frame_end, scene.render.filepath = 4, f"{tmp_path}/frames/"

    def save(*_):
        saved(tmp_path)

    getattr(bpy.app.handlers, when).append(save)
    try:
        bpy.ops.render.render(animation=True)
    finally:
        getattr(bpy.app.handlers, when).remove(save)
    assert [load(path)[4, 4, 0] for path in sorted((tmp_path / "frames").iterdir())] == [1] * 4
    assert on_farm(tmp_path / "shot.blend", 200)[0][4, 4, 0] == 1


def test_persistent_data_is_never_stale(scene):
    set_up("cycles", 16, 1).render.use_persistent_data = True
    emitter = make()
    camera(width=4)
    for emitter.location.x in (0, 1, -1):
        assert extent(render())[0] == emitter.location.x - 0.5


def test_an_undo_past_a_save_builds_no_nodes_again(tmp_path):
    name = api.add_emitter("Smoke").name
    for height in (1, 2):
        bpy.data.objects[name].location.z = height
        bpy.ops.ed.undo_push()
    saved(tmp_path)
    groups = len(bpy.data.node_groups)
    templates = len(detached.data().node_groups), len(detached.data().materials)
    bpy.ops.ed.undo()
    assert len(bpy.data.node_groups) == 1
    saved(tmp_path)
    assert len(bpy.data.node_groups) == groups
    assert (len(detached.data().node_groups), len(detached.data().materials)) == templates


def test_undo_steps_on_either_side_of_saves_and_renders(tmp_path):
    set_up("cycles", 8, 1)
    camera(width=4)
    name = activate(make()).name
    for size, appearance in ((1, "SQUARE"), (2, "DISC"), (3, "GLOW"), (4, "SQUARE")):
        layer_of(bpy.data.objects[name]).size, layer_of(bpy.data.objects[name]).appearance = (size, size), appearance
        empty()
        bpy.ops.ed.undo_push()
        saved(tmp_path)
    for operator in (*[bpy.ops.ed.undo] * 3, *[bpy.ops.ed.redo] * 3):
        operator()
        np.testing.assert_allclose(render()[..., 0], seen(size=8)[..., 0], atol=0.02)
