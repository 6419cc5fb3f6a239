"""Sets, strips, collections, links and appends: each renders its particles once and rightly, here and on a farm."""

import math
import shutil

import bpy
import numpy as np
import pytest
import rigs
from rendering import camera, on_farm, render, saved, set_up
from support import FIXTURES, STREAM, api, collection, empty, extent, in_new_process, in_scenes, key, link, make, reset


def shot(size=16):
    scene = set_up("cycles", size, 1)
    camera(width=4)
    return scene


def here_and_on_farm(folder, frame=1):
    return render(frame), *on_farm(saved(folder), frame)


@pytest.mark.parametrize("is_linked", [False, True])
def test_a_background_set_plays_by_the_shots_clock(scene, tmp_path, is_linked):
    scene.name, scene.render.fps = "Set", 60
    still, moving = (
        make(speed=1, direction=(0, 0, 1), intensity=0.5),
        make(**STREAM, life=0.01, space="LOCAL", size=0.5),
    )
    moving.emberline.start_frame, still.emberline.start_frame = 990, 981
    key(moving, "location", {1001: (1, 0, -1), 1009: (-1, 0, -1)})
    if is_linked:
        path = saved(tmp_path, "set.blend")
        reset()
        scene = link(path, "scenes", "Set")
    else:
        bpy.context.window.scene = bpy.data.scenes.new("Shot")
    main = shot()
    main.background_set, main.frame_start, main.frame_end = scene, 1001, 1010
    for picture in here_and_on_farm(tmp_path, 1005):
        assert extent(picture) == pytest.approx((-0.5, 0.5, -1.25, 1.5))
        assert picture[4, 8, 0] == pytest.approx(0.5)  # once, a second after its birth


def test_a_set_also_renders_by_itself(scene, tmp_path):
    shot()
    make(intensity=0.5)
    bpy.data.scenes.new("Shot").background_set = scene
    assert [each[8, 8, 0] for each in here_and_on_farm(tmp_path)] == [0.5, 0.5]


@pytest.mark.parametrize("flag", ["holdout", "indirect_only"])
def test_a_parent_collections_holdout_and_indirect_only_are_not_inherited(scene, flag):
    shot().render.film_transparent = True
    bpy.ops.mesh.primitive_plane_add(size=1, location=(1, 0, 0), rotation=(math.pi / 2, 0, 0))
    collection("Child", make((-1, 0, 0), blend="NORMAL"), bpy.context.object, parent=collection("Parent"))
    setattr(scene.view_layers[0].layer_collection.children["Parent"], flag, True)
    assert render()[8, [4, 12], 3] == pytest.approx([1, 1])  # the particle, and Blender's own mesh


def edit_with_cameras(scene):
    """Frames 1 to 4 show the scene from the side, the front, the top, and by a multicam strip the side again."""
    side, top = camera((10, 0, 0), (math.pi / 2, 0, math.pi / 2), width=4), camera((0, 0, 10), (0, 0, 0), width=4)
    shot()
    make(size=2)
    edit = bpy.data.scenes.new("Edit")
    strips = edit.sequence_editor_create().strips
    for channel, (frame, lens) in enumerate(((1, side), (2, None), (3, top)), 1):
        strips.new_scene("Shot", scene, channel, frame).scene_camera = lens
    length = {"length": 1} if bpy.app.version >= (5, 0) else {"frame_end": 5}
    strips.new_effect("Cut", "MULTICAM", 4, 4, **length).multicam_source = 1
    bpy.context.window.scene = edit
    return set_up("cycles", 16, 1)


def test_sprites_face_a_strips_own_camera(scene, tmp_path):
    edit_with_cameras(scene)
    frames = (1, 2, 3, 4)
    for picture in (*map(render, frames), *on_farm(saved(tmp_path), *frames)):
        assert extent(picture) == pytest.approx((-1, 1, -1, 1))
    bpy.context.scene.frame_set(1)
    bpy.context.window.scene = scene
    for picture in here_and_on_farm(tmp_path):
        assert extent(picture) == pytest.approx((-1, 1, -1, 1))


def test_another_scene_in_the_compositor_is_ready_for_the_shots_frames(scene, tmp_path):
    shot()
    rigs.keys(emitter := make(**STREAM, life=0.01, size=9, space="LOCAL"))
    emitter.emberline.start_frame = 400
    bpy.context.window.scene = bpy.data.scenes.new("Comp")
    main = shot()
    main.frame_start, main.frame_end = 500, 510
    if bpy.app.version < (5, 0):
        main.use_nodes = True
        tree = main.node_tree
    else:
        tree = bpy.data.node_groups.new("Comp", "CompositorNodeTree")
        tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
        tree.links.new(tree.nodes.new("CompositorNodeRLayers").outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0])
        if bpy.app.version < (5, 3):
            main.compositing_node_group = tree
        else:
            main.compositor_effects.new("Comp").node_group = tree
    next(node for node in tree.nodes if node.type == "R_LAYERS").scene = scene
    for picture in (*on_farm(saved(tmp_path), 505), render(505)):
        assert picture[..., 0].max() >= 1


APPEND = """
with bpy.data.libraries.load(sys.argv[2]) as (found, wanted):
    wanted.objects = [name for name in found.objects if name != "Camera"]
for obj in wanted.objects:
    bpy.context.scene.collection.objects.link(obj)
"""


@pytest.mark.parametrize("route", ["operator", "script", "without the extension"])
def test_appending_every_object_brings_no_ghost(tmp_path, route):
    shot()
    make((-1, 0, 0))
    source = saved(tmp_path, "source.blend")
    reset()
    shot()
    if route == "without the extension":
        path = saved(tmp_path)
        in_new_process(
            f"bpy.ops.wm.open_mainfile(filepath=sys.argv[1]){APPEND}bpy.ops.wm.save_mainfile()",
            path,
            source,
            extension=False,
        )
        assert not on_farm(path, 1)[0][..., :3].any()
        bpy.ops.wm.open_mainfile(filepath=path)
    elif route == "script":
        exec(APPEND.replace("sys.argv[2]", "source"))
    else:
        bpy.ops.wm.append(directory=f"{source}/Object/", files=[{"name": name} for name in ("Effect", ".Emberline")])
        assert in_scenes()["Scene"][0] == ["Camera", "Effect"]
    bpy.data.objects["Effect"].location.x = 1
    for picture in here_and_on_farm(tmp_path):
        assert extent(picture) == pytest.approx((0.5, 1.5, -0.5, 0.5))
    assert in_scenes()["Scene"][0] == ["Camera", "Effect"]


def test_a_converted_emitter_keeps_its_keyed_and_ray_visibility(tmp_path):
    shot()
    emitter = make(intensity=0.5, blend="NORMAL", alpha=0.5)
    emitter.visible_glossy = emitter.visible_shadow = False
    key(emitter, "hide_render", {1: False, 5: True, 9: False}, "CONSTANT")
    owned = api.convert(emitter)
    emitter.location.y = 1  # Cycles would see only one of two squares that coincide
    assert (owned.visible_glossy, owned.visible_shadow, owned.visible_diffuse) == (False, False, True)
    for pictures in (map(render, (2, 6, 10)), on_farm(saved(tmp_path), 2, 6, 10)):
        assert [each[8, 8, 0] for each in pictures] == pytest.approx([0.25, 0, 0.25])
    bpy.data.objects.remove(owned)
    assert render(2)[8, 8, 0] == pytest.approx(0.25)


@pytest.mark.parametrize("how", ["collection", "instance", "moving instance", "override", "nested instance"])
@pytest.mark.parametrize("space", ["WORLD", "LOCAL"])
def test_a_farm_follows_a_republished_emitter(tmp_path, how, space):
    emitter = make(
        (0.2, 0, 0), **STREAM, life=0.5, size=0.3, speed=2, direction=(0, 0, 1), gravity=(0, 0, -5), space=space
    )
    kit = collection("Kit", emitter)
    if how == "nested instance":
        kit.name, kit.instance_offset = "Inner", (0, 0, 0.5)
        collection("Kit", empty(instance_type="COLLECTION", instance_collection=kit, location=(-0.5, 0, 0)))
    library = saved(tmp_path, "library.blend")
    reset()
    scene, kit = shot(48), link(library, "collections", "Kit")
    if "instance" in how:
        instancer = empty(instance_type="COLLECTION", instance_collection=kit, rotation_euler=(0, 0.5, 0))
        if how == "moving instance":
            key(instancer, "location", {1: (-1, 0, 0), 30: (0, 0, -1)})
    else:
        scene.collection.children.link(kit)
        if how == "override":
            kit.override_hierarchy_create(scene, bpy.context.view_layer)
    make((-1.5, 0, 1.5), size=0.2)
    before, path = render(20), saved(tmp_path)
    bpy.ops.wm.open_mainfile(filepath=library)
    emitter = bpy.data.objects["Effect"]
    emitter.location, emitter.rotation_euler, emitter.scale = (1, 0, 0.3), (0, -1, 0), (1.2,) * 3
    saved(tmp_path, "library.blend")
    (farmed,) = on_farm(path, 20)
    bpy.ops.wm.open_mainfile(filepath=path)
    expected = render(20)
    assert np.abs(expected - before).mean() > 0.5 * expected[..., :3].mean()
    np.testing.assert_allclose(farmed, expected, atol=1e-3)


def first_release(folder):
    """One emissive square of 0.5 that is 1 m wide, in a scene with a camera, as the first release saved it."""
    return shutil.copy(FIXTURES / "version_1_shot.blend", folder / "old.blend")


def test_a_file_of_the_first_release_renders_once(tmp_path):
    path = first_release(tmp_path)
    assert on_farm(path, 1)[0][8, 8, 0] == 0.5
    bpy.ops.wm.open_mainfile(filepath=str(path))
    assert in_scenes() == {"Scene": [["Camera", "Effect", "Floor"], [], []]}
    bpy.data.objects["Effect"].location.y = 1  # Cycles would see only one of two squares that coincide
    assert [each[8, 8, 0] for each in here_and_on_farm(tmp_path)] == [0.5, 0.5]
    assert not [tree for tree in bpy.data.node_groups if tree.name.startswith(".Emberline Law")]


def test_a_linked_set_of_the_first_release_renders_once(tmp_path):
    scene = set_up("eevee", 16, 1)  # Cycles would see only one of two squares that coincide
    scene.background_set = link(first_release(tmp_path), "scenes", "Scene")
    scene.camera = scene.background_set.camera  # Blender has a set's nodes wait for that one alone
    assert [each[8, 8, 0] for each in (*here_and_on_farm(tmp_path), render())] == pytest.approx([0.5] * 3, abs=0.01)
