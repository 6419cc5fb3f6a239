"""Directing and editing an effect by mouse and keyboard, with the sidebar as it first opens at 1280x800."""

import bpy
import numpy as np
import ui
from bl_ext.user_default.emberline import api
from bl_ext.user_default.emberline.panels import gizmos
from guides import active, add
from scenarios import RATE_FIELD, red_sprite

# In the sidebar.
REPEAT, TIME_SCALE, RECOLOR, RECOLOR_ALPHA = (243, 73), (170, 138), (120, 200), (200, 200)
DISPLAY_TAB, FIRST_TICK, MESH_FIELD = (223, 514), (34, 388), (170, 578)


def enter(place, text):
    yield from ui.click(*ui.sidebar(*place))
    yield from ui.write(text)
    yield from ui.press("RET")


def key(place):
    yield from ui.move(*ui.sidebar(place[0] - 1, place[1]))
    yield from ui.move(*ui.sidebar(*place))
    yield from ui.press("I")


def select(obj):
    bpy.context.view_layer.objects.active = obj
    obj.select_set(True)
    return obj.emberline.effect.emberline.layers


def a_campfire_turns_blue_at_half_speed():
    """In two clicks."""
    yield from ui.open_sidebar()
    yield from add("campfire")
    yield from ui.look((0, -3, 1), (0, 0, 0.6))
    yield from enter(TIME_SCALE, "0.5")
    yield from key(RECOLOR)
    orange = ui.color_at((0.12, 0, 0.2))
    yield from ui.scrub(25)
    yield from enter(RECOLOR_ALPHA, "1")
    assert ui.color_at((0.12, 0, 0.2))[2] > orange[2] + 40, "An edit does not show until it is keyed"
    yield from key(RECOLOR)
    ui.screen("directing_blue")
    blue = ui.color_at((0.12, 0, 0.2))
    assert orange[0] > orange[2] + 40 and blue[2] > blue[0] + 40, (orange, blue)
    yield from ui.scrub(13)
    ui.screen("directing_half_blue")
    assert abs(active().emberline.recolor[3] - 0.5) < 0.01 and active().emberline.time_scale == 0.5


def an_explosion_freezes_while_the_view_orbits():
    scene = bpy.context.scene
    yield from ui.open_sidebar()
    yield from ui.scrub(120)
    yield from add("explosion")
    assert (active().emberline.start_frame, scene.frame_current) == (120, 120)
    yield from ui.press("NUMPAD_PERIOD")
    ui.space().overlay.show_floor = False
    yield from ui.settle()
    held = ui.viewport("directing_added")
    yield from ui.scrub(119)
    assert ui.changed(ui.viewport(), held) > 3000

    nothing, seen = ui.viewport(), []
    yield from ui.click(*ui.sidebar(*REPEAT))
    for _ in range(12):
        yield 0.2
        seen.append(ui.changed(ui.viewport(), nothing))
    assert len(set(seen)) > 6 and max(seen) > 3000 and scene.frame_current == 119, seen
    yield from ui.click(*ui.sidebar(*REPEAT))
    yield from ui.rest()

    yield from ui.scrub(128)
    yield from key(TIME_SCALE)
    yield from ui.scrub(134)
    yield from enter(TIME_SCALE, "0")
    yield from key(TIME_SCALE)
    yield from ui.move(400, 400)
    frozen = ui.viewport("directing_frozen")
    yield from ui.scrub(200)
    assert ui.changed(ui.viewport()[:-60], frozen[:-60]) == 0 and ui.changed(frozen, nothing) > 3000
    yield from ui.move(400, 400)
    for _ in range(4):
        yield from ui.press("NUMPAD_4")
    assert ui.changed(ui.viewport("directing_frozen_orbited"), frozen) > 3000


def clicking_particles():
    """A cube stands before the sprite's left half, and a wall behind it."""
    emitter = red_sprite((0, 0, 1), size=(3, 3))
    with ui.in_viewport():
        bpy.ops.mesh.primitive_cube_add(size=1, location=(-0.7, -1, 1))
        cube = active()
        bpy.ops.mesh.primitive_cube_add(size=6, location=(0, 5, 1))
        wall = active()
    yield from ui.look((0, -9, 1), (0, 0, 1))
    for point, expected in (
        ((1.2, 0, 0), emitter),
        ((-0.7, -1.5, 1), cube),
        ((1.2, 0, 0), emitter),
        ((1.1, 0, 0), wall),
    ):
        yield from ui.click(*ui.place(point))
        assert bpy.context.selected_objects == [expected] == [active()], (point, active())
        yield 0.5  # or it is a double click
    yield from ui.click(*ui.place((1.2, 0, 0)), shift=True)
    assert set(bpy.context.selected_objects) == {wall, emitter}
    emitter.emberline.opacity = 0.1
    yield 0.5
    yield from ui.click(*ui.place((1.2, 0, 0)))
    assert bpy.context.selected_objects == [wall]


def framing():
    """The particles are far from their emitter."""
    select(red_sprite(count=200, offset=(30, 0, 20), volume=(4, 4, 4), size=(0.3, 0.3)))
    yield from ui.press("NUMPAD_PERIOD")
    main, places = ui.region(), np.array([ui.place(each) for each in (*api.particles(active(), 1).position, (0, 0, 0))])
    assert ((main.x, main.y) < places).all() and (places < (main.x + main.width, main.y + main.height)).all()
    assert np.ptp(places, axis=0).max() > main.height / 3


def launch_handles():
    layer = select(red_sprite(count=100, size=(0.02, 0.02), speed=(1, 3), shape="POINT"))[0]
    yield from ui.look((0, -4, 0.6), (0, 0, 0.6), "ORTHO")
    offset, direction, spread, speed = gizmos._POINTS

    def drag(point, to):
        yield from ui.drag(ui.place(point.place(layer)), ui.place(to))

    yield from drag(speed, (0, 0, 0.65 + 0.8))
    assert np.allclose(layer.speed, (2, 6), atol=0.1), layer.speed[:]
    yield from drag(spread, (0.3, 0, 0.3))
    assert np.allclose([layer.direction_min, layer.direction_max], [(-1, -1, 1), (1, 1, 1)], atol=0.06)
    yield from drag(direction, (-0.5, 0, 0))
    assert np.allclose(np.add(layer.direction_min, layer.direction_max) / 2, (-1, 0, 0), atol=0.03)
    yield from drag(offset, (0.5, 0, 0.25))
    assert np.allclose(layer.offset, (0.5, 0, 0.25), atol=0.02), layer.offset[:]
    ui.screen("directing_handles")
    yield from ui.press("Z", ctrl=True)
    assert active().emberline.effect.emberline.layers[0].offset[:] == (0, 0, 0)


def editing_several_layers():
    emitter = red_sprite(emission="RATE", orientation="MESH", appearance="GLOW", blend="ADDITIVE")
    layers = select(emitter)
    for _ in range(2):
        api.add_layer(emitter.emberline.effect)
    with ui.in_viewport():
        bpy.ops.mesh.primitive_monkey_add(location=(0, 0, 50))
    select(emitter)
    bpy.context.window_manager.emberline_ticks = True
    yield from ui.open_sidebar()
    yield from ui.click(*ui.sidebar(FIRST_TICK[0], FIRST_TICK[1] + 42))
    yield from enter(RATE_FIELD, "7")
    assert [each.rate for each in layers] == [7, 50, 7]
    layers[0].rate = 3
    assert layers[2].rate == 7

    yield from ui.click(*ui.sidebar(*DISPLAY_TAB))
    yield from ui.click(*ui.sidebar(*MESH_FIELD))
    yield from ui.write("suz")
    yield from ui.press("RET")
    ui.screen("directing_several")
    assert (layers[0].mesh.name, layers[0].appearance, layers[0].blend, layers[0].shading) == (
        "Suzanne",
        "SQUARE",
        "NORMAL",
        "LIT",
    )
