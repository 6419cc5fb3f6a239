"""A user's hands and eyes in the real window."""

import struct
import subprocess
import time
from pathlib import Path

import bpy
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Vector

TYPED = {" ": "SPACE", ".": "PERIOD", "-": "MINUS", "/": "SLASH"} | dict(
    zip("0123456789", ["ZERO", "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE"], strict=True)
)
mouse = [400, 400]
redraws = [0]


def window():
    return bpy.context.window_manager.windows[0]


def area(kind="VIEW_3D"):
    return next(each for each in window().screen.areas if each.type == kind)


def region(kind="WINDOW", within="VIEW_3D"):
    return next(each for each in area(within).regions if each.type == kind)


def space():
    return area().spaces.active


def in_viewport():
    return bpy.context.temp_override(window=window(), area=area(), region=region())


def start():
    def count():
        redraws[0] += 1

    bpy.types.SpaceView3D.draw_handler_add(count, (), "WINDOW", "POST_PIXEL")
    bpy.data.batch_remove([bpy.data.objects["Cube"]])
    with in_viewport():
        bpy.ops.ed.undo_push(message="Start")
    yield from move(400, 400)


def settle():
    """Waits until the viewport stops redrawing, but not for an engine that never does."""
    for _ in range(30):
        before = redraws[0]
        for _ in range(3):
            yield 0.04
        if redraws[0] == before:
            return


def rest():
    """Waits for a whole second with no redraw, which must come."""
    for _ in range(30):
        before = redraws[0]
        yield from (0.1,) * 10
        if redraws[0] == before:
            return
    raise AssertionError("The viewport never stops redrawing")


def wait_for(condition, failure, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, failure
        yield


def event(kind, value, **options):
    window().event_simulate(kind, value, x=int(mouse[0]), y=int(mouse[1]), **options)


def move(x, y):
    mouse[:] = x, y
    event("MOUSEMOVE", "NOTHING")
    yield from settle()


def press(kind, **options):
    event(kind, "PRESS", **options)
    yield
    event(kind, "RELEASE", **options)
    yield from settle()


def click(x, y, **options):
    yield from move(x - 1, y)
    yield from move(x, y)
    yield from press("LEFTMOUSE", **options)


def drag(start, end, steps=4):
    yield from move(start[0] - 2, start[1])
    yield from move(*start)
    event("LEFTMOUSE", "PRESS")
    yield 0.2
    for step in np.linspace(start, end, steps + 1)[1:]:
        yield from move(*step)
    event("LEFTMOUSE", "RELEASE")
    yield from settle()


def write(text):
    for character in text:
        kind = TYPED.get(character, character.upper() if character.isalpha() else "MINUS")
        event(kind, "PRESS", unicode=character)
        event(kind, "RELEASE")
    yield from settle()


def search(text):
    """Runs a menu entry through F3."""
    yield from press("F3")
    yield from write(text)
    yield from press("RET")


def sidebar(x, y):
    """A point in the sidebar, from its top left corner."""
    panel = region("UI")
    return panel.x + x, panel.y + panel.height - y


def below_controls(x, y):
    """A point for `sidebar` that lies lower by a row for each of the active emitter's controls."""
    return x, y + 21 * len(bpy.context.view_layer.objects.active.emberline.controls)


def open_sidebar():
    space().show_region_ui = True
    yield from settle()
    region("UI").active_panel_category = "Emberline"
    area().tag_redraw()
    yield from settle()


def look(eye, target=(0, 0, 0), projection="PERSP"):
    view = space().region_3d
    offset = Vector(eye) - Vector(target)
    view.view_location, view.view_distance = target, offset.length
    view.view_rotation, view.view_perspective = offset.to_track_quat("Z", "Y"), projection
    yield from settle()


def screen(name=None):
    """The whole display as RGB, bottom row first as Blender counts. With a name, it is also saved as a picture."""
    dump = subprocess.run(["xwd", "-root", "-silent"], check=True, capture_output=True).stdout
    header = struct.unpack(">25I", dump[:100])
    width, height, row_bytes = header[4], header[5], header[12]
    pixels = np.frombuffer(dump[-height * row_bytes :], np.uint8).reshape(height, -1, 4)[:, :width, 2::-1]
    if name:
        Path(f"{name}.ppm").write_bytes(f"P6 {width} {height} 255\n".encode() + pixels.tobytes())
    return pixels[::-1].astype(int)


def viewport(name=None):
    """The 3D view without its toolbars and sidebar."""
    main = region()
    right = main.x + main.width - region("UI").width - 80
    return screen(name)[main.y + 30 : main.y + main.height - 130, main.x + 70 : right]


def place(point, main=None):
    """Where a point in the scene is on the screen."""
    main = main or region()
    x, y = location_3d_to_region_2d(main, main.data, point)
    return round(main.x + x), round(main.y + y)


def color_at(point, main=None):
    x, y = place(point, main)
    return screen()[y, x]


def is_red(color):
    return color[0] > 150 and color[0] > 2 * max(color[1:])


def changed(a, b):
    return int((np.abs(a - b).max(axis=2) > 24).sum())


def scrub(frame):
    """Clicks in the timeline's ruler."""
    timeline = region(within="DOPESHEET_EDITOR")
    x = timeline.view2d.view_to_region(frame, 0, clip=False)[0]
    yield from click(timeline.x + x, timeline.y + timeline.height - 10)
    assert bpy.context.scene.frame_current == frame, bpy.context.scene.frame_current
