"""Shows what renders lack, in the Output panel and in the status bar, until it is mended."""

import bpy
from bpy.types import Context, Header, UILayout

from ..operators.common import paragraph
from ..properties.stubs import extensible, present
from ..render import failures

_POPOVER_UNITS = 18


def draw_failures(layout: UILayout, characters: int | None = None) -> None:
    if messages := failures.messages():
        for message in messages:
            paragraph(layout, message, "ERROR", characters)
        layout.operator("emberline.check_render", icon="FILE_REFRESH")


class EMBERLINE_PT_failures(bpy.types.Panel):
    """See why particles are missing from renders"""

    bl_label = "Render Errors"
    bl_space_type = "STATUSBAR"
    bl_region_type = "HEADER"
    bl_ui_units_x = _POPOVER_UNITS

    def draw(self, context: Context | None) -> None:
        draw_failures(present(self.layout), 3 * _POPOVER_UNITS)


def _draw_status(header: Header, _context: Context) -> None:
    if failures.messages():
        layout = present(header.layout)
        row = layout.row()
        row.alert = True
        row.label(text="Emberline has render errors", icon="ERROR")
        layout.popover(EMBERLINE_PT_failures.__name__, text="Details")


def register() -> None:
    bpy.utils.register_class(EMBERLINE_PT_failures)
    extensible(bpy.types.STATUSBAR_HT_header).append(_draw_status)


def unregister() -> None:
    extensible(bpy.types.STATUSBAR_HT_header).remove(_draw_status)
    bpy.utils.unregister_class(EMBERLINE_PT_failures)
