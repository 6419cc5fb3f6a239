"""Five guides of the docs, by mouse and keyboard. Python only builds their props, and checks the results.

Each ends with F12, and with a farm's render of the saved file.
"""

import json
from pathlib import Path

import bpy
import numpy as np
import renders
import ui
from bl_ext.user_default.emberline import api
from bpy_extras.anim_utils import action_get_channelbag_for_slot

# In the sidebar.
EFFECT_MENU, TRIGGER_MENU, FIRST_STAR = (243, 46), (243, 291), (193, 388)
LAYERS_HEADER, LOOPING_HEADER, EXACT_LOOP = (50, 352), (50, 379), (123, 435)


def active():
    return bpy.context.view_layer.objects.active


def shots(emitter):
    data = emitter.animation_data
    (curve,) = action_get_channelbag_for_slot(data.action, data.action_slot).fcurves
    return [point.co[:] for point in curve.keyframe_points]


def add(preset):
    yield from ui.move(400, 400)
    yield from ui.search(f"emberline {preset}")


def choose(menu, down):
    """The entry that is so many pixels below a menu's button."""
    yield from ui.click(*ui.sidebar(*menu))
    yield from ui.click(ui.mouse[0] + 60, ui.mouse[1] - down)


def fill_in(row, *values):
    """Types into a dialog's fields from this one on, and confirms it."""
    yield from ui.click(ui.mouse[0] - 62, ui.mouse[1] - 9 - 26 * row)
    for number, value in enumerate(values, 1):
        yield from ui.write(str(value))
        yield from ui.press("TAB" if number < len(values) else "RET")
    yield from ui.press("RET")


def transform(key, text, **options):
    yield from ui.press(key, **options)
    yield from ui.write(text)
    yield from ui.press("RET")


def export(entry, **options):
    """Through the file browser, into the working folder."""
    yield from ui.move(400, 400)
    yield from ui.search(entry)
    yield 2
    browser = bpy.context.window_manager.windows[-1]
    area = next(each for each in browser.screen.areas if each.type == "FILE_BROWSER")
    space = area.spaces.active
    space.params.directory = bytes(Path.cwd())
    for name, value in options.items():
        setattr(space.active_operator, name, value)
    yield 0.5
    if browser == ui.window():  # a second window garbles the screenshot
        ui.screen(f"dialog_{entry.replace(' ', '_')}")
    with bpy.context.temp_override(window=browser, area=area):
        bpy.ops.file.execute()
    yield 1
    while ui.window().modal_operators:
        yield


def render(name, engine, eye, target):
    renders.set_up(engine)
    renders.aim_camera(eye, target)
    yield from renders.check_f12_and_farm(f"guide_{name}_render", least_pixels=100)


def muzzle_flash():
    yield from ui.open_sidebar()
    yield from ui.search("add armature")
    yield from ui.press("TAB", ctrl=True)
    yield from ui.click(*ui.place((0, 0, 0.3)))
    yield from add("muzzle")
    flash = active()
    assert (flash.parent_bone, flash.matrix_world.translation[:]) == ("Bone", (0, 0, 1))
    yield from choose(ui.below_controls(*TRIGGER_MENU), 46)
    yield from fill_in(0, 10, 19, 3)
    timeline = ui.region(within="DOPESHEET_EDITOR")
    yield from ui.move(timeline.x + 500, timeline.y + 2)
    yield from ui.press("A")
    yield from transform("G", "2")
    yield from ui.scrub(18)
    yield from ui.look((0, -4, 1.5), (0, 0, 1.5))  # from afar, the handles hide the flash
    before = ui.viewport()
    yield from choose(ui.below_controls(*TRIGGER_MENU), 74)
    assert shots(flash) == [(12, 0), (15, 0), (18, 1), (21, 0)]
    assert ui.changed(ui.viewport("guide_flash"), before) > 20
    yield from render("flash", "BLENDER_EEVEE", (0, -4, 1.5), (0, 0, 1.5))


def fireworks():
    yield from ui.open_sidebar()
    yield from add("fireworks")
    for _ in range(2):
        yield from transform("D", "x9", shift=True)
    for frame in (40, 50, 60):
        yield from ui.scrub(frame)
        yield from ui.press("M")
    for marker in bpy.context.scene.timeline_markers:
        marker.select = True
    yield from ui.move(400, 400)
    yield from ui.press("A")
    yield from choose(ui.below_controls(*TRIGGER_MENU), 25)
    corner = list(ui.mouse)
    yield from ui.click(corner[0] - 144, corner[1] - 9)
    ui.mouse[:] = corner
    yield from fill_in(1, 34)
    launchers = [obj for obj in bpy.data.objects if obj.type == "EMPTY"]
    assert [shots(each) for each in launchers] == [[(6, 0)], [(16, 0)], [(26, 0)]]
    stars = launchers[0].emberline.effect.emberline.layers.find("Stars")
    assert [stars in api.particles(launchers[0], frame).layer for frame in (37, 43)] == [False, True]
    yield from ui.look((9, -60, 5), (12, 0, 10))
    ui.screen("guide_fireworks")
    yield from render("fireworks", "CYCLES", (9, -45, 5), (9, 0, 14))


def campfire():
    yield from ui.open_sidebar()
    yield from add("campfire")
    yield from ui.look((1, -6, 2), (1, 0, 1))
    for place in (ui.below_controls(*each) for each in (LAYERS_HEADER, LOOPING_HEADER, EXACT_LOOP)):
        yield from ui.click(*ui.sidebar(*place))
    yield from ui.move(400, 400)
    yield from transform("D", "x1.5", shift=True)
    yield from transform("S", "0.3")
    first = ui.viewport("guide_campfire")
    yield from ui.scrub(50)
    assert ui.changed(ui.viewport(), first) > 1000
    yield from ui.scrub(97)
    assert ui.changed(ui.viewport(), first) < 20
    yield from export("emberline sprite sheet", frames=12, size=32)
    assert json.loads(Path("Campfire.sheet.json").read_text()).items() >= {"fps": 3, "loop": True}.items()
    yield from render("campfire", "CYCLES", (0.6, -5, 1.5), (0.6, 0, 0.8))


def rocket_trail():
    import examples

    with ui.in_viewport():
        examples.rocket_trail()
    bpy.data.objects.remove(active())
    missile, path = bpy.data.objects["Cylinder"], bpy.data.objects["NurbsPath"]
    bpy.context.scene.cursor.location = (0, 0, 0)
    yield from ui.open_sidebar()
    yield from add("rocket trail")
    exhaust = active()
    missile.select_set(True)
    bpy.context.view_layer.objects.active = missile
    yield from ui.search("make parent without inverse")
    assert exhaust.parent == missile
    yield from ui.look((15, -70, 20), (10, 0, 12))
    yield from ui.scrub(20)
    before, trail = ui.viewport(), api.particles(exhaust, 20).position
    assert np.ptp(trail[:, 0]) > 60
    bpy.context.view_layer.objects.active = path
    path.select_set(True)
    path.data.splines[0].points[2].select = True
    yield from ui.move(400, 400)
    yield from ui.press("TAB")
    yield from transform("G", "z9")
    assert ui.changed(ui.viewport("guide_rocket"), before) > 500
    yield from render("rocket", "CYCLES", (20, -30, 15), (15, 0, 15))


def spell():
    yield from ui.open_sidebar()
    yield from add("magic spell")
    emitter = active()
    yield from ui.look((1, -7, 3), (1, 0, 0.6))
    yield from ui.scrub(28)
    whole = ui.viewport("guide_spell")
    yield from ui.click(*ui.sidebar(*ui.below_controls(*FIRST_STAR)))
    assert set(api.particles(emitter, 28).layer) == {0}
    assert ui.changed(ui.viewport(), whole) > 200
    yield from ui.click(*ui.sidebar(*ui.below_controls(*FIRST_STAR)))
    yield from choose(EFFECT_MENU, 25)
    yield from ui.press("RET")
    assert api.user_library() == ["My Magic Spell"]
    yield from export("three.quarks effect")
    ui.screen("guide_spell_exported")
    assert json.loads(next(Path().glob("Magic*.json")).read_text())["textures"]
    for _ in range(2):  # Blender's list of the warnings, and the extension's own under it
        yield from ui.press("ESC")
    yield from render("spell", "BLENDER_EEVEE", (0, -7, 3), (0, 0, 0.6))
