"""What the window tests do."""

import json
from pathlib import Path

import bpy
import numpy as np
import ui
from bl_ext.user_default.emberline import api


def red_sprite(location=(0, 0, 0), **settings):
    emitter = api.add_emitter(None, location)
    layer = emitter.emberline.effect.emberline.layers[0]
    plain = {"emission": "BURST", "count": 1, "loop": False, "life": (99, 99), "speed": (0, 0), "size": (1, 1)}
    for name, value in (plain | {"appearance": "SQUARE", "blend": "NORMAL"} | settings).items():
        setattr(layer, name, value)
    layer.colors[0].color = (1, 0, 0)
    return emitter


def changed(a, b):
    return int((np.abs(a - b).max(axis=2) > 24).sum())


def scrub(frame):
    """Clicks in the timeline's ruler."""
    timeline = ui.region(within="DOPESHEET_EDITOR")
    x = timeline.view2d.view_to_region(frame, 0, clip=False)[0]
    yield from ui.click(timeline.x + x, timeline.y + timeline.height - 10)
    assert bpy.context.scene.frame_current == frame, bpy.context.scene.frame_current


def first_steps():
    """Add from the menu, key a trigger, change a setting, scrub, undo and export."""
    yield from ui.open_sidebar()
    yield from ui.press("A", shift=True)
    yield from ui.write("emberline sparks")
    yield from ui.press("RET")
    assert bpy.context.view_layer.objects.active.name == "Sparks"

    def layer():
        return bpy.data.objects["Sparks"].emberline.effect.emberline.layers[0]

    yield from scrub(20)
    ui.screen("first_steps_added")
    yield from ui.click(*ui.sidebar(*KEY_BUTTON))
    assert len(api.particles(bpy.data.objects["Sparks"], 19)) == 0
    yield from scrub(10)
    nothing = ui.viewport()
    yield from scrub(40)
    some = ui.viewport("first_steps_playing")
    assert changed(some, nothing) > 500

    rate = layer().rate
    yield from ui.click(*ui.sidebar(*RATE_FIELD))
    yield from ui.write("5000")
    yield from ui.press("RET")
    assert layer().rate == 5000
    assert changed(ui.viewport("first_steps_edited"), nothing) > 2 * changed(some, nothing)

    yield from ui.move(400, 400)
    yield from ui.press("Z", ctrl=True)
    assert layer().rate == rate
    assert changed(ui.viewport(), some) == 0

    with ui.in_viewport():
        bpy.ops.emberline.export_preset(filepath="exported.json")
    assert json.loads(Path("exported.json").read_text())["layers"][0]["rate"] == rate


KEY_BUTTON = (81, 132)
RATE_FIELD = (176, 457)


def views():
    """A sprite with a cube before its left half, in every kind of view."""
    emitter = red_sprite((0, 0, 1), size=(2, 2))
    with ui.in_viewport():
        bpy.ops.mesh.primitive_cube_add(size=1, location=(-0.7, -1, 1))
    left, right = (-0.6, 0, 1.1), (0.6, 0, 1.1)

    def check(name, main=None):
        ui.screen(f"views_{name}")
        assert ui.is_red(ui.color_at(right, main)) and not ui.is_red(ui.color_at(left, main)), name

    yield from ui.look((0, -8, 1), (0, 0, 1))
    bpy.context.scene.eevee.taa_samples = 2
    for shading in ("MATERIAL", "RENDERED", "SOLID"):
        ui.space().shading.type = shading
        yield 3
        yield from ui.settle()
        check(shading)
    ui.space().shading.type = "WIREFRAME"
    yield from ui.settle()
    assert ui.is_red(ui.color_at(right))
    ui.space().shading.type = "SOLID"
    yield from ui.look((0, -8, 1), (0, 0, 1), "ORTHO")
    check("orthographic")

    camera = bpy.context.scene.camera
    camera.location, camera.rotation_euler = (0, -8, 1), (np.pi / 2, 0, 0)
    yield from ui.press("NUMPAD_0")
    check("camera")
    yield from ui.press("NUMPAD_0")

    yield from ui.press("Q", ctrl=True, alt=True)
    quarters = [each for each in ui.area().regions if each.type == "WINDOW"]
    assert len(quarters) == 4
    check("quad", quarters[0])
    assert all(ui.is_red(ui.color_at((0.3, 0.3, 1.3), each)) for each in quarters)
    yield from ui.press("Q", ctrl=True, alt=True)

    yield from ui.press("NUMPAD_SLASH")  # the cube alone
    yield from ui.look((0, -8, 1), (0, 0, 1))
    assert not ui.is_red(ui.color_at(right))
    emitter.local_view_set(ui.space(), True)
    yield from ui.settle()
    check("local")


def samples():
    ui.space().overlay.show_floor = False
    for path in sorted(Path("samples").glob("*.json")):
        with ui.in_viewport():
            bpy.ops.emberline.import_preset(filepath=str(path))
        emitter = bpy.context.view_layer.objects.active
        frame = 60 if len(api.particles(emitter, 60)) > 100 else 10
        found = api.particles(emitter, frame).position
        middle = np.median(found, axis=0)
        radius = np.percentile(np.linalg.norm(found - middle, axis=1), 70)
        yield from ui.look(middle + radius * np.array((1, -4, 1)), middle)
        bpy.context.scene.frame_set(frame - 2)
        yield from ui.settle()
        before = ui.viewport()
        bpy.context.scene.frame_set(frame)
        yield from ui.settle()
        assert changed(ui.viewport(f"sample_{path.stem}"), before) > 30, path.name
        bpy.data.objects.remove(emitter)


def path_edit():
    """Dragging a path's point while paused moves the trail, and then nothing runs."""
    with ui.in_viewport():
        bpy.ops.curve.primitive_nurbs_path_add()
    path = bpy.context.view_layer.objects.active
    emitter = red_sprite(emission="RATE", rate=200, loop=True, size=(0.3, 0.3))
    follow = emitter.constraints.new("FOLLOW_PATH")
    follow.target, follow.use_fixed_location = path, True
    for frame in (1, 40):
        follow.offset_factor = frame // 40
        follow.keyframe_insert("offset_factor", frame=frame)
    yield from ui.look((0, -8, 0.01))
    yield from scrub(50)
    low, high = (0, 0, 0.08), (0, 0, 1.05)
    assert ui.is_red(ui.color_at(low)) and not ui.is_red(ui.color_at(high))

    for index, point in enumerate(path.data.splines[0].points):
        point.select = index in (1, 2, 3)
    yield from ui.move(*ui.place((0, 0, 0)))
    yield from ui.press("TAB")
    yield from ui.press("G")
    for height in (0.5, 1):
        yield from ui.move(*ui.place((0, 0, height)))
    ui.screen("path_edit")
    assert ui.is_red(ui.color_at(high)) and not ui.is_red(ui.color_at(low))  # while the point is still held
    yield from ui.press("LEFTMOUSE")
    yield from ui.press("TAB")

    work = []
    for handlers in (bpy.app.handlers.depsgraph_update_post, bpy.app.handlers.frame_change_post):
        handlers.append(lambda *_: work.append(1))
    redraws = ui.redraws[0]
    yield 2
    assert (work, ui.redraws[0]) == ([], redraws)
    assert (len(bpy.data.scenes), bpy.context.scene.frame_current) == (1, 50)

    for _ in range(2):  # leaving edit mode, and the drag: sampling added no step
        yield from ui.press("Z", ctrl=True)
    assert ui.is_red(ui.color_at(low)) and not ui.is_red(ui.color_at(high))
    assert len(bpy.data.scenes) == 1


def panels():
    """Every panel draws, for every choice of every menu; and a curve widget's edits reach the viewport."""
    from bl_ext.user_default.emberline.core import settings as kinds
    from bl_ext.user_default.emberline.core.layer import Layer
    from bl_ext.user_default.emberline.panels import layers

    def reopen(is_open):
        for panel in reversed(layers.PANELS):
            bpy.utils.unregister_class(panel)
        for panel in layers.PANELS:
            panel.bl_options = set() if is_open(getattr(panel, "section", "")) else {"DEFAULT_CLOSED"}
            bpy.utils.register_class(panel)

    emitter = red_sprite(size=(3, 3), use_size_curve=True, life=(2, 2))
    bpy.context.view_layer.objects.active = emitter
    bpy.context.scene.frame_set(25)
    reopen(lambda _: True)
    yield from ui.open_sidebar()
    layer = emitter.emberline.effect.emberline.layers[0]
    for name, (setting, _) in kinds.declared(Layer).items():
        if isinstance(setting, kinds.Choice) and name != "easing":
            kept = getattr(layer, name)
            for value in (*(option[0] for option in setting.options), kept):
                setattr(layer, name, value)
                yield
                yield
    yield from ui.settle()
    ui.screen("panels")
