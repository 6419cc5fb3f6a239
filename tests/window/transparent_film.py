"""Additive light in a transparent film, from the real window."""

from pathlib import Path

import bpy
import numpy as np
import renders
import shots
import ui
from scenarios import red_sprite


def centre(path=None):
    """Red over black, in linear light, of a file or of what Image > Save As would write."""
    if path is None:
        bpy.data.images["Render Result"].save_render(str(path := Path("result.png").resolve()))
    image = bpy.data.images.load(str(path))
    red, _, _, alpha = np.reshape(image.pixels[:], (shots.SIZE, shots.SIZE, 4))[shots.SIZE // 2, shots.SIZE // 2]
    bpy.data.images.remove(image)
    return ((red + 0.055) / 1.055) ** 2.4 * alpha


def is_kept(path=None):
    return abs(centre(path) - 0.5) < 0.02


def settings():
    scene = bpy.context.scene
    trees = [each.name for each in bpy.data.node_groups if each.type == "COMPOSITING"]
    return scene.compositing_node_group, trees, scene.view_layers[0].aovs.keys(), scene.render.compositor_device


def set_up():
    scene = bpy.context.scene
    renders.set_up("CYCLES", (shots.SIZE, shots.SIZE), 1)
    renders.aim_camera((0, -3, 0), (0, 0, 0))
    scene.render.film_transparent, scene.view_settings.view_transform = True, "Standard"
    scene.render.filepath = f"{Path.cwd()}/frames/"
    red_sprite(blend="ADDITIVE", intensity=0.5)
    return scene


def own_tree(scene):
    tree = scene.compositing_node_group = bpy.data.node_groups.new("Own", "CompositorNodeTree")
    tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
    layers = tree.nodes.new("CompositorNodeRLayers")
    for kind in ("NodeGroupOutput", "CompositorNodeViewer"):
        tree.links.new(layers.outputs[0], tree.nodes.new(kind).inputs[0])


def f12():
    """Leaves the render's window open, as someone who is about to save does."""
    before = settings()
    completed = []
    bpy.app.handlers.render_complete.append(lambda *_: completed.append(True))
    yield from ui.move(400, 400)
    shots.tap("F12")
    yield from ui.wait_for(lambda: completed and not shots.is_rendering(), "F12 never ends", 120)
    yield from (0.5, 0.5, 0.5)
    yield from ui.wait_for(lambda: not bpy.app.is_job_running("COMPOSITE"), "The compositor never ends")
    assert settings() == before
    assert is_kept(), f"Render Result has {centre()}"


def render_result_keeps_its_alpha():
    scene = set_up()
    scene.render.engine = "BLENDER_EEVEE"
    yield from f12()
    light = bpy.data.objects["Light"]
    light.keyframe_insert("location")
    yield from ui.settle()
    light.location.x = 7
    yield from ui.settle()
    renders.save("shot")
    yield from ui.settle()
    assert light.location.x == 7, "The save discarded an unkeyed edit"
    assert is_kept()

    scene.render.engine = "CYCLES"
    own_tree(scene)
    yield from f12()
    renders.save("shot")
    yield from (0.5, 0.5, 0.5)
    assert is_kept(), "The save composited Render Result again"
    areas = [area for window in bpy.context.window_manager.windows for area in window.screen.areas]
    assert [area.spaces.active.image.name for area in areas if area.type == "IMAGE_EDITOR"] == ["Render Result"]

    scene.cycles.preview_samples, ui.space().shading.type = 1, "RENDERED"  # whose geometry returns after the render
    yield from f12()
    assert scene.background_set
    ui.space().shading.type = "SOLID"

    scene.render.use_lock_interface = True
    yield from f12()
    scene.render.use_lock_interface = False
    editor = ui.area("DOPESHEET_EDITOR")
    editor.ui_type = "CompositorNodeTree"
    editor.spaces.active.show_backdrop = True
    yield from ui.settle()
    yield from f12()
    assert editor.spaces.active.node_tree == scene.compositing_node_group


def an_animation_that_is_saved_and_cancelled():
    scene = set_up()
    bpy.context.preferences.view.render_display_type = "NONE"
    own_tree(scene)
    path, before = renders.save("shot"), settings()
    Path("frames/0005.png").mkdir(parents=True)  # a simulated Esc stops no render, but a failure to write does
    cancelled = []
    bpy.app.handlers.render_cancel.append(lambda *_: cancelled.append(True))
    bpy.app.handlers.render_write.append(lambda *_: bpy.ops.wm.save_mainfile() if scene.frame_current == 1 else None)
    shots.tap("F12", ctrl=True)
    yield from ui.wait_for(lambda: cancelled and not shots.is_rendering(), "The render is never cancelled")
    yield from ui.settle()
    yield 0.3
    assert settings() == before
    assert is_kept(Path("frames/0002.png").resolve())
    renders.on_farm(path, 1)
    assert is_kept(path.with_name("shot_farm_1.png"))
