"""Material Preview and Rendered viewports, which show the particles' geometry."""

import math
import shutil
from pathlib import Path

import bpy
import numpy as np
import renders
import ui
from bl_ext.user_default.emberline import api, state
from bl_ext.user_default.emberline.render import viewport
from mathutils import Matrix
from scenarios import red_sprite

COMPILING = 120  # seconds


def has_geometry(space=None):
    return (space or ui.space()).as_pointer() in state.rendered_viewports


def geometry(space=None):
    yield from ui.wait_for(lambda: has_geometry(space), "The viewport never gets the geometry")
    yield from ui.settle()


def shows(test, point, failure, main=None):
    yield from ui.wait_for(lambda: test(ui.color_at(point, main)), failure, COMPILING)


def is_green(color):
    return ui.is_red(color[[1, 0, 2]])


def green_sprite(location=(0, 0, 1)):
    """Only its material is green, so the preview, which cannot show that, is red."""
    material = bpy.data.materials.new("Green")
    glow = material.node_tree.nodes.new("ShaderNodeEmission")
    glow.inputs[0].default_value = (0, 1, 0, 1)
    material.node_tree.links.new(glow.outputs[0], material.node_tree.nodes["Material Output"].inputs[0])
    return red_sprite(location, size=(2, 2), shading="MATERIAL", material=material, intensity=20)


def start(shading="RENDERED"):
    scene = bpy.context.scene
    scene.eevee.taa_samples = scene.cycles.preview_samples = 2
    scene.view_settings.view_transform, ui.space().shading.type = "Standard", shading
    bpy.data.objects["Light"].location = (0, -4, 2)
    yield from ui.look((0, -8, 1), (0, 0, 1))
    return scene


def clutter(scene):
    return sorted(obj.name for obj in scene.objects), len(scene.collection.children), sorted(scene.keys())


def is_clean(scene):
    return scene.background_set is None and len(bpy.data.scenes) == 1


def handing_over():
    """Between the geometry and the preview, with a cube before the sprite's left half."""
    layer = green_sprite().emberline.effect.emberline.layers[0]
    with ui.in_viewport():
        bpy.ops.mesh.primitive_cube_add(size=1, location=(-0.7, -1, 1))
    left, right, before = (-0.6, 0, 1.1), (0.6, 0, 1.1), clutter(bpy.context.scene)
    scene = yield from start("MATERIAL")
    ui.space().overlay.show_overlays = False
    yield from shows(is_green, right, "Material Preview lacks the material")
    assert not is_green(ui.color_at(left))
    assert clutter(scene) == before
    ui.space().overlay.show_overlays, ui.space().shading.type = True, "RENDERED"
    yield from ui.look((8, 0, 1), (0, 0, 1))
    yield from shows(is_green, (0, 0.8, 1.1), "The sprite does not turn to the view")
    ui.screen("rendered_geometry")
    yield from ui.rest()

    for step in range(100):  # as a slider does
        layer.size = (2.6 + step / 1000,) * 2
        yield 0.01
        if not has_geometry():
            break
    assert not has_geometry()
    yield from shows(is_green, (0, 1.2, 1.1), "The geometry does not follow an edit")

    layer.count, layer.size, layer.volume = viewport.MOST_PLAYED + 1, (0.01, 0.01), (1, 1, 1)
    yield 0.2
    yield from geometry()
    with ui.in_viewport():
        bpy.ops.screen.animation_play()
    yield from ui.wait_for(lambda: not has_geometry(), "Heavy geometry is played")
    with ui.in_viewport():
        bpy.ops.screen.animation_cancel()
    yield from geometry()

    layer.count, layer.size, layer.volume, scene.emberline.use_geometry = 1, (2, 2), (0, 0, 0), False
    yield from shows(ui.is_red, (0, 0.8, 1.1), "The preview does not come back")
    assert is_clean(scene)
    scene.emberline.use_geometry = True
    yield from geometry()
    ui.space().shading.type = "SOLID"
    yield from ui.wait_for(lambda: is_clean(scene), "Solid shading leaves the geometry in the scene")
    yield from ui.rest()
    assert not bpy.app.timers.is_registered(viewport._poll)


def lamps_cycles_and_a_solid_view_beside():
    emitter = green_sprite()
    lamp = api.add_layer(emitter.emberline.effect, like=emitter.emberline.effect.emberline.layers[0])
    lamp.orientation, lamp.size, lamp.offset, lamp.intensity, lamp.light_power = "LIGHT", (0.1, 0.1), (2, 0, 0), 1, 200
    with ui.in_viewport():
        bpy.ops.mesh.primitive_plane_add(size=20, location=(0, 1, 0), rotation=(math.pi / 2, 0, 0))
    bpy.data.objects["Light"].data.energy = 0
    scene = yield from start()
    for scene.render.engine in ("BLENDER_EEVEE", "CYCLES"):
        yield 1
        yield from shows(is_green, (0.5, 0, 1.2), f"{scene.render.engine} shows no sprite")
        yield from shows(ui.is_red, (2.2, 1, 1.3), f"{scene.render.engine} shows no light")
        ui.screen(f"rendered_lamp_{scene.render.engine}")
    scene.render.engine, lamp.offset = "BLENDER_EEVEE", (0, -3, 0.5)
    with ui.in_viewport():
        bpy.ops.screen.area_split(direction="VERTICAL", factor=0.5)
    yield from ui.settle()
    areas = [each for each in ui.window().screen.areas if each.type == "VIEW_3D"]
    mains = [next(each for each in area.regions if each.type == "WINDOW") for area in areas]
    areas[1].spaces.active.shading.type, sprite = "SOLID", emitter.emberline.effect.emberline.layers[0]
    sprite.appearance, sprite.material.diffuse_color = "DISC", (0, 1, 0, 1)  # the geometry is still a square
    yield 1
    yield from shows(is_green, (0.5, 0, 1.2), "The Rendered view shows no geometry", mains[0])
    yield from shows(ui.is_red, (0.5, 0, 1.2), "The Solid view shows no preview", mains[1])
    red, green, _ = ui.color_at((0.9, 0, 1.9), mains[1])
    assert green < red + 30, "The Solid view shows the geometry too"
    ui.screen("rendered_beside_solid")


def through_the_camera():
    """A sprite that did not turn with it would be seen edge on."""
    green_sprite()
    scene = yield from start()
    renders.aim_camera((0, -10, 1), (0, 0, 1))
    ui.space().region_3d.view_perspective = "CAMERA"
    yield 1
    yield from shows(is_green, (0.5, 0, 1.2), "No geometry")
    renders.aim_camera((10, 0, 1), (0, 0, 1))
    yield 1
    yield from ui.wait_for(lambda: is_green(ui.color_at((0, 0.5, 1.2))), "The sprite does not turn with the camera")
    scene.timeline_markers.new("First", frame=1).camera = scene.camera
    scene.timeline_markers.new("Second", frame=10).camera = second = scene.camera.copy()
    scene.collection.objects.link(second)
    yield 1
    yield from geometry()
    scene.frame_set(10)
    yield from ui.settle()
    renders.aim_camera((0, -10, 1), (0, 0, 1))
    yield 1
    assert scene.camera == second and has_geometry()
    yield from ui.wait_for(lambda: is_green(ui.color_at((0.5, 0, 1.2))), "The sprite does not turn after a cut")


def viewport_render_of_a_heavy_shot():
    """Its motion is too long to sample while editing, and then its mesh changes."""
    emitter, leader = green_sprite(), bpy.data.objects["Light"]
    emitter.constraints.new("COPY_LOCATION").target = leader
    layer = emitter.emberline.effect.emberline.layers[0]
    layer.space, layer.size = "LOCAL", (1, 1)
    scene = yield from start()
    for frame, leader.location in ((1, (-2, 0, 1)), (25, (2, 0, 1))):
        leader.keyframe_insert("location", frame=frame)
    renders.set_up("BLENDER_EEVEE")
    renders.aim_camera((0, -10, 1), (0, 0, 1))
    scene.render.filepath, scene.frame_end, ui.space().region_3d.view_perspective = (
        f"{Path.cwd()}/heavy_",
        6000,
        "CAMERA",
    )
    scene.use_preview_range, scene.frame_preview_start, scene.frame_preview_end, scene.frame_step = True, 1, 25, 12

    def columns():
        """That of each green pixel, in each frame."""
        yield 1
        if not bpy.context.window_manager.emberline_repeat:
            yield from geometry()
        with ui.in_viewport():
            bpy.ops.render.opengl("INVOKE_DEFAULT", animation=True)
        yield from ui.wait_for(lambda: not bpy.app.is_job_running("RENDER"), "It never ends", COMPILING)
        yield from ui.move(400, 400)  # the operator ends at the next event
        return [np.nonzero(renders.load(f"heavy_{frame:04}.png") @ (-1, 1, 0) > 100)[1] for frame in (1, 13, 25)]

    ui.space().overlay.show_overlays = False
    bpy.context.preferences.view.render_display_type, pixels = "NONE", 160 * 50 / 36 / 10  # for each metre
    middles = [each.mean() + 0.5 for each in (yield from columns())]
    assert np.allclose(middles, 80 + np.array((-2, 0, 2)) * pixels, atol=1.5), middles

    with ui.in_viewport():
        bpy.ops.mesh.primitive_plane_add(size=1, location=(0, 0, 50))
    layer.orientation, layer.mesh = "MESH", bpy.context.view_layer.objects.active
    layer.mesh.data.transform(Matrix.Rotation(math.pi / 2, 4, "X"))
    wide = [layer.mesh.shape_key_add() for _ in range(2)][1]
    for point in wide.data:
        point.co.x *= 2
    for frame, wide.value in ((1, 0), (25, 1)):
        wide.keyframe_insert("value", frame=frame)
    areas = list(map(len, (yield from columns())))
    assert np.allclose(areas, pixels**2 / np.array((1, 1.5, 2)), rtol=0.15), areas  # its size is its longest side

    bpy.context.view_layer.objects.active, bpy.context.window_manager.emberline_repeat = emitter, True
    yield from ui.wait_for(lambda: not has_geometry(), "The preview does not take over")
    assert list(map(len, (yield from columns()))) == areas


def within_a_shot():
    """Saves, renders, undo and exports, beside a played simulation, an unkeyed edit and the user's own set."""
    emitter = green_sprite()
    for frame, emitter.location.x in ((1, 0), (20, 2)):
        emitter.keyframe_insert("location", frame=frame)
    emitter.emberline.effect.emberline.layers[0].space = "LOCAL"
    scene, light = bpy.context.scene, bpy.data.objects["Light"]
    scene.background_set = backdrop = bpy.data.scenes.new("Backdrop")
    with ui.in_viewport():
        bpy.ops.mesh.primitive_cube_add(size=0.2, location=(-3, 0, 4))
        bpy.ops.rigidbody.object_add()
    cube = bpy.context.view_layer.objects.active
    light.keyframe_insert("scale")
    renders.set_up("BLENDER_EEVEE")
    renders.aim_camera((0, -10, 1), (0, 0, 1))
    for frame in range(1, 26):
        scene.frame_set(frame)
    fallen, light.scale.x = cube.matrix_world.translation.z, 3
    yield from start()
    yield from shows(is_green, (2, 0, 1.2), "No geometry")
    assert light.scale.x == 3
    scene.frame_set(1)
    yield from shows(is_green, (-0.5, 0, 1.2), "The geometry does not follow the frame")
    scene.frame_set(25)
    assert cube.matrix_world.translation.z == fallen < 0

    scene.render.filepath, scene.frame_end, scene.frame_step = f"{Path.cwd()}/view_", 25, 24
    ui.space().region_3d.view_perspective = "CAMERA"
    yield 1
    yield from geometry()
    with ui.in_viewport():
        bpy.ops.render.opengl(animation=True)
    for frame, x in ((1, 70), (25, 134)):
        assert is_green(renders.load(f"view_{frame:04}.png")[45, x]), "Viewport Render lacks the particles"

    scene.frame_start = 25
    with ui.in_viewport():
        bpy.ops.emberline.playblast(format="PNG")
    assert ui.is_red(renders.load("view_playblast0025.png")[45, 134]) and scene.background_set == backdrop

    yield from geometry()
    picture = yield from renders.f12("rendered_f12")
    yield from geometry()
    path = renders.save("rendered")
    assert ui.changed(renders.on_farm(path, 25)[:, 80:], picture[:, 80:]) == 0 and is_green(picture[45, 124])
    with bpy.data.temp_data() as data, data.libraries.load(shutil.copy(path, "copy.blend")) as (saved, _):
        assert sorted(saved.scenes) == ["Backdrop", "Scene"]

    yield from geometry()
    with ui.in_viewport():
        bpy.ops.export_scene.gltf("INVOKE_DEFAULT")
    yield from ui.wait_for(lambda: scene.background_set == backdrop, "An exporter would find the geometry")
    browser = next(each for each in bpy.context.window_manager.windows if each != ui.window())
    with bpy.context.temp_override(window=browser, area=browser.screen.areas[0]):
        bpy.ops.file.cancel()

    for step in range(3):
        yield from geometry()
        with ui.in_viewport():
            bpy.data.objects[emitter.name].emberline.size = 1 + step
            bpy.ops.ed.undo_push()
        yield 0.2
    name = emitter.name
    for operator in (bpy.ops.ed.undo, bpy.ops.ed.undo, bpy.ops.ed.redo):
        yield from geometry()
        with ui.in_viewport():
            operator()
        yield 0.2
    yield from shows(is_green, (0.5, 0, 1.2), "No geometry after an undo")
    assert bpy.data.objects[name].emberline.size == 2
    bpy.ops.preferences.addon_disable(module="bl_ext.user_default.emberline")
    assert (bpy.context.scene.background_set.name, len(bpy.data.scenes)) == ("Backdrop", 2)
