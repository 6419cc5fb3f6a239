"""Finds the sidebar's fields and buttons by asking Blender what is under the pointer, and uses them."""

import bpy
import ui

ROW, FIELDS = 19, 150  # pixels between tries, and from the sidebar's left edge to its fields
_pages = [0]  # that it is scrolled by


def _under_pointer():
    """A field's data path and index, as in `emberline.recolor[3]`, or a button's Python command."""
    with bpy.context.temp_override(window=ui.window(), area=ui.area(), region=ui.region("UI")):
        if found := bpy.context.property:
            return found[1] + (f"[{found[2]}]" if found[2] > 0 else "")
        if bpy.ops.ui.copy_python_command_button.poll():
            bpy.ops.ui.copy_python_command_button()
            return bpy.context.window_manager.clipboard
    return ""


def _turn_page(key):
    yield from ui.move(*ui.sidebar(14, 300))
    yield from ui.press(key)
    _pages[0] += 1 if key == "PAGE_DOWN" else -1


def point_at(text, x=FIELDS, page=0):
    """Looks from the top of that page down."""
    seen = []
    while _pages[0] != page:
        yield from _turn_page("PAGE_UP" if _pages[0] > page else "PAGE_DOWN")
    for _ in range(3):
        for y in range(40, ui.region("UI").height, ROW):
            ui.mouse[:] = ui.sidebar(x, y)
            ui.event("MOUSEMOVE", "NOTHING")
            yield from (0.01, 0.01)  # the first can end before the event is handled
            seen.append(_under_pointer())
            if text in seen[-1]:
                return
        yield from _turn_page("PAGE_DOWN")
    raise AssertionError(f"The sidebar has no {text}, only {list(dict.fromkeys(seen))}")


def click(text, x=FIELDS):
    yield from point_at(text, x)
    yield from ui.click(*ui.mouse)


def pick_layer(number):
    yield from point_at("emberline.active_index", 70)
    yield from ui.click(ui.mouse[0], ui.mouse[1] - 21 * number)
    assert bpy.context.view_layer.objects.active.emberline.effect.emberline.active_index == number


def enter(value):
    """Into the field under the pointer. In one that takes a datablock, the value is its name."""
    yield from ui.click(*ui.mouse)
    yield from ui.write(str(value))
    yield from ui.press("RET")


def fill_in(text, value, x=FIELDS, page=0):
    yield from point_at(text, x, page)
    yield from enter(value)


def key(text, values, x=FIELDS):
    """`values` has one for each frame."""
    yield from point_at(text, x)
    field = list(ui.mouse)
    for frame, value in values.items():
        yield from ui.scrub(frame)
        yield from ui.move(*field)
        yield from enter(value)
        yield from ui.move(field[0] + 1, field[1])
        yield from ui.press("I")
