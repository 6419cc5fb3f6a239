"""Colliders and force fields in the window."""

from pathlib import Path

import bpy
import numpy as np
import renders
import ui
from bl_ext.user_default.emberline import api, state
from directing import select
from scenarios import open_sections

MAKE_COLLIDE = (130, 277)


def red_rain():
    """A dense red sheet, from Z = 2 to Z = -2, in the plane of a front view."""
    emitter = api.add_emitter(None, (0, 0, 2))
    layer = select(emitter)[0]
    layer.rate, layer.life, layer.volume, layer.size, layer.prewarm = 8000, (2, 2), (4, 0, 0), (0.1, 0.1), True
    layer.speed, layer.direction_min, layer.direction_max = (2, 2), (0, 0, -1), (0, 0, -1)
    layer.colors[0].color, layer.appearance, layer.blend = (1, 0, 0), "SQUARE", "NORMAL"
    layer.use_collision, layer.use_force_fields, layer.on_ground = True, True, "DIE"
    bpy.context.scene.view_settings.view_transform = "Standard"
    return emitter


def is_wet(x, z=-1):
    return ui.is_red(ui.color_at((x, 0, z)))


def add_roof():
    with ui.in_viewport():
        bpy.ops.mesh.primitive_cube_add(size=1, location=(-1, 0, 0.3), scale=(1, 1, 0.1))
    return bpy.context.view_layer.objects.active


def a_roof_by_the_button_that_is_dragged_while_paused():
    yield from ui.open_sidebar()
    red_rain()
    roof = add_roof()
    yield from ui.look((0, -9, 0))
    ui.screen("colliding_button")
    assert is_wet(-1) and is_wet(1)
    yield from ui.click(*ui.sidebar(*MAKE_COLLIDE))
    assert [each.type for each in roof.modifiers] == ["COLLISION"]
    ui.screen("colliding_roof")
    assert not is_wet(-1) and is_wet(1)

    yield from ui.move(400, 400)
    yield from ui.press("G")
    yield from ui.write("x2")
    assert is_wet(-1) and not is_wet(1), "The particles wait for the drag to end"
    yield from ui.press("RET")
    yield from ui.press("Z", ctrl=True)
    assert not is_wet(-1) and is_wet(1)
    yield from ui.press("X")
    yield from ui.press("RET")
    assert is_wet(-1) and is_wet(1) and "Cube" not in bpy.data.objects
    assert not state.drawing_failures


def a_driven_roof_and_a_keyed_gust_play():
    red_rain()
    roof, scene = add_roof(), bpy.context.scene
    roof.modifiers.new("Collision", "COLLISION")
    roof.driver_add("location", 0).driver.expression = "-1 if frame < 60 else 1"
    with ui.in_viewport():
        bpy.ops.object.effector_add(type="WIND", location=(0, 0, 9), rotation=(0, np.pi / 2, 0))
    wind = bpy.context.view_layer.objects.active.field
    wind.flow = 0
    for frame, wind.strength in ((150, 0), (151, 2)):
        wind.keyframe_insert("strength", frame=frame)
    yield from ui.look((0, -9, 0))
    assert not is_wet(-1) and is_wet(1)
    with ui.in_viewport():
        bpy.ops.screen.animation_play()
        yield
    yield from ui.wait_for(lambda: scene.frame_current > 90, "It does not play", 120)
    with ui.in_viewport():
        bpy.ops.screen.animation_cancel(restore_frame=False)
    yield from ui.settle()
    assert is_wet(-1) and not is_wet(1)
    yield from ui.scrub(200)
    ui.screen("colliding_gust")
    assert not is_wet(-1) and is_wet(0.7)
    yield from ui.rest()


def in_a_rendered_viewport():
    red_rain()
    roof = add_roof()
    roof.modifiers.new("Collision", "COLLISION")
    yield from ui.look((0, -9, 0))
    ui.space().shading.type = "MATERIAL"
    for roof.location.x in (-1, 1):
        yield 1
        yield from ui.wait_for(lambda: state.rendered_viewports, "The geometry never shows", 120)
        yield from ui.wait_for(lambda: is_wet(-roof.location.x) and not is_wet(roof.location.x), "It is stale", 120)
        assert state.rendered_viewports


def the_panels():
    yield from ui.open_sidebar()
    with ui.in_viewport():
        bpy.ops.object.effector_add(type="MAGNET")
        magnet = bpy.context.view_layer.objects.active
        bpy.ops.object.effector_add(type="WIND")
    add_roof().modifiers.new("Collision", "COLLISION")
    yield from ui.settle()
    ui.area("PROPERTIES").spaces.active.context = "PHYSICS"
    yield from ui.settle()
    ui.screen("colliding_physics")
    select(api.add_emitter("Sparks"))
    bpy.context.window_manager.emberline_section = "motion"
    yield from open_sections(lambda section: section == "force_fields")
    yield from ui.move(*ui.sidebar(20, 300))
    for _ in range(40):
        ui.event("WHEELDOWNMOUSE", "PRESS")
    yield from ui.settle()
    ui.screen("colliding_panels")
    before = ui.screen()
    magnet.field.type = "FORCE"
    yield from ui.settle()
    assert ui.changed(ui.screen()[:, 770:1020], before[:, 770:1020]) > 200, "The panel does not name the magnet"


def in_render_animation_and_on_a_farm():
    """A rigid body falls into the rain."""
    red_rain()
    scene, roof = bpy.context.scene, add_roof()
    roof.modifiers.new("Collision", "COLLISION")
    with ui.in_viewport():
        bpy.ops.rigidbody.object_add()
    roof.location.z, roof.hide_render = 1.5, True
    renders.set_up("CYCLES")
    renders.aim_camera((0, -12, 0), (0, 0, 0))
    scene.frame_start, scene.frame_end, scene.render.filepath = 10, 11, str(Path("frames_#").resolve())
    yield from renders.press_f12(ctrl=True)
    scene.frame_set(11)
    yield from renders.check_f12_and_farm("colliding", 1500)
    still, animated = renders.load("colliding.png"), renders.load("frames_11.png")
    assert ui.changed(still, animated) == 0
    is_red = still[..., 0] > 2 * still[..., 1]
    assert is_red[20:30, 98].all() and not is_red[20:30, 62].any()
