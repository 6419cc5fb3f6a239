"""Keys on a layer, an effect's controls and the Asset Browser, by mouse and keyboard at 1280x800."""

import bpy
import numpy as np
import ui
from bl_ext.user_default.emberline import api, state
from directing import enter, key, select
from guides import active, add
from scenarios import RATE_FIELD, red_sprite

# In the sidebar.
FIRST_CONTROL, MOTION_TAB, GRAVITY_X, SHOW_KEYS = (170, 222), (223, 492), (170, 552), (115, 352)


def is_red_at(x):
    return ui.is_red(ui.color_at((x, 0, 0.2)))


def _keyed_gravity():
    """It rises evenly from 0 on frame 1 to 6 on frame 25, which takes the sprite 1 m by then and 7 m by frame 49."""
    select(red_sprite(size=(0.6, 0.6), life=(9, 9)))
    yield from ui.open_sidebar()
    yield from ui.look((3, -20, 1), (3, 0, 0))
    bpy.context.preferences.edit.keyframe_new_interpolation_type = "LINEAR"
    yield from ui.click(*ui.sidebar(*MOTION_TAB))
    yield from key(GRAVITY_X)
    yield from ui.scrub(25)
    yield from enter(GRAVITY_X, "6")
    assert is_red_at(3), "An edit does not show until it is keyed"
    yield from key(GRAVITY_X)
    ui.screen("keys_gravity")
    assert is_red_at(1) and not is_red_at(3)


def a_key_by_hand():
    yield from _keyed_gravity()
    yield from ui.move(400, 400)
    for _ in range(2):  # the key, and the edit
        yield from ui.press("Z", ctrl=True)
    assert not is_red_at(1)
    for _ in range(2):
        yield from ui.press("Z", ctrl=True, shift=True)
    yield from ui.scrub(49)
    assert is_red_at(7)


def moving_a_key_in_the_timeline():
    """Its two keys go a second later, so frame 49 shows what frame 25 did."""
    yield from _keyed_gravity()
    for _ in range(2):
        yield from ui.click(*ui.sidebar(*SHOW_KEYS))
    assert sorted(each.name for each in bpy.context.selected_objects) == ["Effect", "Effect Keys"]
    ui.area("PROPERTIES").ui_type = "FCURVES"
    yield from ui.settle()
    ui.screen("keys_shown")
    timeline = ui.region(within="DOPESHEET_EDITOR")
    yield from ui.move(timeline.x + 500, timeline.y + 5)
    yield from ui.press("A")
    yield from ui.press("G")
    yield from ui.write("24")
    yield from ui.press("RET")
    assert not is_red_at(1)
    yield from ui.scrub(49)
    assert is_red_at(1)


def in_a_rendered_viewport():
    yield from _keyed_gravity()
    bpy.context.scene.eevee.taa_samples, ui.space().shading.type = 2, "MATERIAL"

    def geometry_at(x):
        yield from ui.wait_for(lambda: state.rendered_viewports and is_red_at(x), f"No geometry at {x}", 90)

    yield from geometry_at(1)
    yield from ui.scrub(49)
    yield from geometry_at(7)
    yield from enter(GRAVITY_X, "1")
    yield 1.5
    assert is_red_at(2) and not state.rendered_viewports, "Geometry hides an edit that is not keyed yet"
    yield from ui.scrub(25)
    yield from geometry_at(1)
    yield from enter(GRAVITY_X, "18")
    yield from key(GRAVITY_X)
    yield from geometry_at(3)


def a_driver_during_playback():
    layer = select(red_sprite(size=(0.6, 0.6), life=(9, 9)))[0]
    light = bpy.data.objects["Light"]
    driver = layer.driver_add("gravity", 0).driver
    variable, light.location.x = driver.variables.new(), 8
    variable.type, variable.targets[0].id, driver.expression = "TRANSFORMS", light, "var * (frame >= 25)"
    yield from ui.look((3, -20, 1), (3, 0, 0))
    yield from ui.scrub(49)
    yield from ui.wait_for(lambda: is_red_at(4), "The driver is not read")
    light.location.x = 12
    yield from ui.wait_for(lambda: is_red_at(6), "The driver is not read again")
    yield from ui.move(400, 400)
    yield from ui.press("SPACE")
    yield from ui.wait_for(lambda: bpy.context.scene.frame_current > 140, "It does not play")
    yield from ui.press("ESC")
    yield from ui.wait_for(lambda: is_red_at(6), "It is not back where playback began")
    yield from ui.rest()


def an_unkeyed_life_that_needs_more_of_the_past():
    layer = select(red_sprite(emission="RATE", loop=True, prewarm=True, life=(1, 1), speed=(1, 1), size=(0.3, 0.3)))[0]
    layer.direction_min = layer.direction_max = (1, 0, 0)
    layer.keyframe_insert("life", frame=1)
    layer.driver_add("alpha").driver.expression = "1"
    yield from ui.look((3, -20, 1), (3, 0, 0))
    layer.life = 6, 6
    yield from ui.wait_for(lambda: ui.is_red(ui.color_at((5, 0, 0.08))), "The edit does not show")
    yield from ui.rest()


def a_taller_flame():
    yield from ui.open_sidebar()
    yield from add("campfire")
    yield from ui.look((0, -4, 1.2), (0, 0, 1))

    def fire_above():
        x, y = ui.place((0, 0, 1.25))
        red, _, blue = ui.screen()[y : y + 30, x - 50 : x + 50].T
        return int((red > blue + 80).sum())

    yield from key(FIRST_CONTROL)
    yield from ui.scrub(40)
    low = fire_above()
    yield from enter(FIRST_CONTROL, "2")
    yield from key(FIRST_CONTROL)
    ui.screen("keys_flame")
    assert fire_above() > 10 * (low + 10), (low, fire_above())


def linking_a_setting():
    select(red_sprite(emission="RATE", rate=24))
    yield from ui.open_sidebar()
    yield from ui.move(*ui.sidebar(RATE_FIELD[0] - 1, RATE_FIELD[1]))
    yield from ui.move(*ui.sidebar(*RATE_FIELD))
    yield from ui.press("RIGHTMOUSE")
    ui.screen("keys_menu")
    yield from ui.press("L")
    yield from enter(FIRST_CONTROL, "3")
    assert [each.name for each in active().emberline.controls] == ["Per Second"]
    assert len(api.particles(active(), 24.9)) == 72


def dragging_an_asset():
    with bpy.context.temp_override(window=ui.window(), area=ui.area()):
        bpy.ops.screen.area_split(direction="HORIZONTAL", factor=0.4)
    yield from ui.settle()
    browser = min((each for each in ui.window().screen.areas if each.type == "VIEW_3D"), key=lambda each: each.y)
    browser.ui_type = "ASSETS"
    yield from ui.wait_for(lambda: browser.spaces.active.params, "The browser does not open")
    params = browser.spaces.active.params
    params.asset_library_reference = "Emberline"
    yield 3
    ui.screen("keys_assets")
    params.filter_search = "explosion"
    yield from ui.scrub(50)
    yield 1
    tiles, before = ui.region(within="FILE_BROWSER"), ui.viewport()
    yield from ui.drag((tiles.x + 60, tiles.y + tiles.height - 70), ui.place((2, 0, 0)), steps=10)
    yield from ui.wait_for(lambda: active() and active().name == "Explosion", "Nothing is dropped")
    assert active().emberline.start_frame == 50 and np.allclose(active().location, (2, 0, 0), atol=0.5), (
        active().location
    )
    yield from ui.settle()
    assert ui.changed(ui.viewport("keys_dropped"), before) > 3000

    with ui.in_viewport():
        bpy.ops.mesh.primitive_monkey_add(location=(0, 0, 50))
        select(red_sprite(orientation="MESH", mesh=active()))
        bpy.ops.emberline.save_preset(name="Monkey")
        bpy.data.batch_remove(list(bpy.data.objects))
    params.filter_search, ui.space().show_gizmo, ui.space().overlay.show_overlays = "monkey", False, False
    yield 3
    yield from ui.drag((tiles.x + 60, tiles.y + tiles.height - 70), ui.place((-2, 0, 0)), steps=10)
    yield from ui.wait_for(lambda: ui.is_red(ui.color_at((-2, 0, 0.25))), "A saved preset with a mesh does not show")
    yield from ui.press("Z", ctrl=True)
    assert "Monkey" not in bpy.data.objects
    yield from ui.press("Z", ctrl=True, shift=True)
    assert len(api.particles(bpy.data.objects["Monkey"], 55)) == 1
    bpy.ops.preferences.addon_disable(module="bl_ext.user_default.emberline")
    yield from ui.settle()
    assert "Emberline" not in bpy.context.preferences.filepaths.asset_libraries
