"""What operators tell the user."""

import bpy
import ui
from guides import export


def an_export_with_differences():
    """They are listed in one pop-up, which one Esc closes."""
    with ui.in_viewport():
        bpy.ops.emberline.add_emitter(preset="Portal")
    yield from ui.settle()
    before = ui.viewport()
    yield from export("three.quarks effect")
    assert ui.changed(ui.viewport("export_differences"), before) > 2000
    yield from ui.press("ESC")
    assert ui.changed(ui.viewport("export_differences_closed"), before) == 0
