"""The step that keeps light in a transparent film leaves the user's compositor, passes and scene as they were."""

from contextlib import suppress

import bpy
import pytest
from film import assert_keeps_light, compositor, glow, on_black, picture, read, settings, transparent, use_tree
from rendering import saved
from support import empty, in_new_process, key, layer_of, link, reopen

needs_groups = pytest.mark.skipif(bpy.app.version < (5, 0), reason="the tree is part of the scene")


def file_output(scene, folder):
    tree, layers, output = compositor(scene)
    node = tree.nodes.new("CompositorNodeOutputFile")
    if bpy.app.version < (5, 0):
        node.base_path = str(folder)
    else:
        node.directory = str(folder)
        node.file_output_items.new("RGBA", "Image")
    tree.links.new(layers.outputs[0], node.inputs[0])
    return tree, output


def no_tree(scene, folder):
    if bpy.app.version < (5, 0):  # a tree that has been made cannot be removed
        scene.use_nodes = True
        scene.use_nodes = False


def own_tree(scene, folder):
    file_output(scene, folder)
    layer = scene.view_layers[0]
    layer.aovs.add(), layer.aovs.add()
    layer.active_aov_index, layer.eevee.use_pass_transparent = 0, True


def only_files(scene, emitter):
    tree, output = file_output(scene, bpy.app.tempdir)
    tree.nodes.remove(output.node)


def switched_off(scene, folder):
    tree, output = file_output(scene, folder)
    tree.links.remove(output.links[0])
    scene.render.use_compositing, scene.render.compositor_device = False, "GPU"


def shared(scene, folder):
    file_output(scene, folder)
    scene.copy().use_fake_user = True


SET_UPS = [no_tree, own_tree, switched_off, shared]


@pytest.mark.parametrize("set_up", SET_UPS)
def test_after_renders_saves_and_loads(tmp_path, set_up):
    set_up(transparent(size=16), tmp_path / "files")
    glow()
    before = settings()
    found = picture()
    assert settings() == before
    assert (tmp_path / "files").exists() == (set_up not in (no_tree, switched_off))
    assert_keeps_light(found, on_black())
    saved(tmp_path)
    assert settings() == before
    reopen(tmp_path)
    assert settings() == before


def test_after_undo(tmp_path):
    """A step that is made within a render holds ours."""
    own_tree(transparent(size=8), tmp_path)
    glow()
    before = settings()

    def push(*_):
        bpy.ops.ed.undo_push()

    push()
    bpy.app.handlers.render_post.append(push)
    try:
        picture()
    finally:
        bpy.app.handlers.render_post.remove(push)
    empty()
    push()
    for operator in (bpy.ops.ed.undo, bpy.ops.ed.undo, bpy.ops.ed.redo, bpy.ops.ed.redo):
        operator()
        assert settings() == before


@pytest.mark.parametrize("kind", ["PNG", "FFMPEG"])
def test_after_a_render_that_fails(tmp_path, kind):
    scene = transparent()
    no_tree(scene, tmp_path)
    glow()
    file = scene.render.image_settings
    if kind == "FFMPEG" and bpy.app.version >= (5, 0):
        file.media_type = "VIDEO"
    file.file_format, scene.render.ffmpeg.format, scene.render.ffmpeg.codec = kind, "QUICKTIME", "QTRLE"
    (tmp_path / "file").touch()
    file.color_mode, scene.frame_end, scene.render.filepath = "RGBA", 2, f"{tmp_path}/file/"
    before = settings()
    with suppress(RuntimeError):
        bpy.ops.render.render(animation=True)
    assert settings() == before


def test_after_disabling_within_a_save(tmp_path):
    own_tree(transparent(), tmp_path)
    glow()
    script = """
import addon_utils, os
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
def count():
    scene = bpy.context.scene
    return len(scene.view_layers[0].aovs), sum(each.type == "COMPOSITING" for each in bpy.data.node_groups)
def disable(*_):
    counts.append(count())
    addon_utils.disable(installed.MODULE)
counts = [count()]
bpy.app.handlers.save_pre.append(disable)
bpy.ops.wm.save_mainfile()
os._exit(int(not counts[0] == count() != counts[1]))
"""
    in_new_process(script, saved(tmp_path))


@pytest.mark.parametrize("when", ["render_pre", "render_write"])
def test_a_save_within_an_animation(tmp_path, when):
    scene = transparent(size=16)
    own_tree(scene, tmp_path / "files")
    glow()
    scene.frame_end, scene.render.filepath = 2, f"{tmp_path}/"
    before = settings()

    def save(*_):
        saved(tmp_path)

    getattr(bpy.app.handlers, when).append(save)
    try:
        bpy.ops.render.render(animation=True)
    finally:
        getattr(bpy.app.handlers, when).remove(save)
    assert settings() == before
    assert_keeps_light(read(tmp_path / "0002.png"), on_black())


@pytest.mark.parametrize("set_up", [no_tree, own_tree])
def test_a_node_that_is_added_without_the_extension_survives(tmp_path, set_up):
    set_up(transparent(size=16), tmp_path / "files")
    glow()
    script = """
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
scene = bpy.context.scene
tree = scene.node_tree if bpy.app.version < (5, 0) else scene.compositing_node_group
(link,) = (each for each in tree.links if each.to_node.type in ("COMPOSITE", "GROUP_OUTPUT"))
source, target, dimmer = link.from_socket, link.to_socket, tree.nodes.new("CompositorNodeExposure")
dimmer.inputs["Exposure"].default_value = -1
tree.links.new(source, dimmer.inputs[0])
tree.links.new(dimmer.outputs[0], target)
bpy.ops.wm.save_mainfile()
"""
    bpy.context.scene.view_settings.exposure = -1
    wanted = on_black()
    bpy.context.scene.view_settings.exposure = 0
    in_new_process(script, path := saved(tmp_path), extension=False)
    bpy.ops.wm.open_mainfile(filepath=path)
    assert_keeps_light(picture(), wanted)


@needs_groups
def test_a_linked_tree(tmp_path):
    scene = transparent(size=16)
    tree, _, _ = compositor(spare := bpy.data.scenes.new("Spare"))
    bpy.data.libraries.write(str(tmp_path / "library.blend"), {tree})
    bpy.data.batch_remove([tree, spare])
    linked = link(tmp_path / "library.blend", "node_groups", "Own")
    next(node for node in linked.nodes if node.type == "R_LAYERS").scene = scene
    use_tree(scene, linked)
    scene.render.compositor_device = "CPU"
    glow()
    before = settings()
    found = picture()
    assert settings() == before
    assert_keeps_light(found, on_black())


def laid_over_a_strip(scene, emitter):
    edit = bpy.data.scenes.new("Edit")
    edit.render.resolution_x = edit.render.resolution_y = 8
    strips = edit.sequence_editor_create().strips
    strips.new_image("Plate", "plate.png", 1, 1), strips.new_scene("Shot", scene, 2, 1)
    return edit


def movie_without_alpha(scene, emitter):
    if bpy.app.version >= (5, 0):
        scene.render.image_settings.media_type = "VIDEO"
    scene.render.image_settings.file_format, scene.render.ffmpeg.codec = "FFMPEG", "H264"


NEEDLESS = {
    "opaque film": lambda scene, emitter: setattr(scene.render, "film_transparent", False),
    "no alpha": lambda scene, emitter: setattr(scene.render.image_settings, "color_mode", "RGB"),
    "OpenEXR": lambda scene, emitter: setattr(scene.render.image_settings, "file_format", "OPEN_EXR"),
    "not additive": lambda scene, emitter: setattr(layer_of(emitter), "blend", "NORMAL"),
    "muted": lambda scene, emitter: setattr(layer_of(emitter), "mute", True),
    "H.264": movie_without_alpha,
    "only File Output": only_files,
    "over a strip": laid_over_a_strip,
}


@pytest.mark.parametrize("case", NEEDLESS)
def test_a_scene_that_needs_nothing_is_not_touched(case):
    scene = transparent(size=16)
    rendered = NEEDLESS[case](scene, glow()) or scene
    before, during = settings(), []

    def note(*_):
        during.append(settings())

    bpy.app.handlers.render_post.append(note)
    try:
        bpy.ops.render.render(scene=rendered.name)
    finally:
        bpy.app.handlers.render_post.remove(note)
    assert during[0] == before


def test_a_save_keeps_unkeyed_edits_and_simulation_caches(tmp_path):
    scene = transparent()
    glow()
    key(keyed := empty(), "location", {1: (0, 0, 0), 30: (1, 0, 0)})
    key(scene, "view_settings.exposure", {1: 0, 30: 0})
    bpy.ops.mesh.primitive_cube_add(location=(0, 0, 4))
    bpy.ops.rigidbody.object_add()
    cube = bpy.context.object
    for frame in range(1, 31):
        scene.frame_set(frame)
    keyed.location.x, scene.view_settings.exposure = 7, 3
    bpy.context.view_layer.update()
    saved(tmp_path)
    bpy.context.view_layer.update()
    assert (keyed.location.x, scene.view_settings.exposure) == (7, 3)
    picture()
    scene.frame_set(25)
    assert cube.matrix_world.translation.z == pytest.approx(4 - 9.81 / 2, abs=0.1)  # a second of free fall
