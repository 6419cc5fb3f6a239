"""Entries in Blender's own menus."""

from typing import Any

import bpy

ICON = "PARTICLES"


class EMBERLINE_MT_add(bpy.types.Menu):
    bl_label = "Emberline"
    bl_options = {"SEARCH_ON_KEY_PRESS"}  # noqa: RUF012

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.operator_context = "EXEC_REGION_WIN"
        layout.operator_enum("emberline.add_emitter", "preset")


class EMBERLINE_MT_triggers(bpy.types.Menu):
    bl_label = "More Trigger Tools"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        layout.operator("emberline.trigger_on_markers", icon="MARKER_HLT")
        layout.operator("emberline.trigger_at_interval", text="Key at Interval...", icon="TIME")
        layout.separator()
        layout.operator("emberline.reseed_shot", icon="FILE_REFRESH")


def _add(menu: Any, _context: Any) -> None:
    menu.layout.separator()
    menu.layout.menu("EMBERLINE_MT_add", icon=ICON)


def _import(menu: Any, _context: Any) -> None:
    menu.layout.operator("emberline.import_preset", text="Emberline or wawa-vfx Effect (.json)")


def _export(menu: Any, _context: Any) -> None:
    menu.layout.operator("emberline.export_preset", text="Emberline Effect (.json)")


def _playblast(menu: Any, _context: Any) -> None:
    menu.layout.operator_context = "INVOKE_DEFAULT"
    menu.layout.operator("emberline.playblast", icon=ICON)


CLASSES = (EMBERLINE_MT_add, EMBERLINE_MT_triggers)
ENTRIES: tuple[tuple[Any, Any], ...] = (
    (bpy.types.VIEW3D_MT_add, _add),
    (bpy.types.VIEW3D_MT_pose, _add),
    (bpy.types.VIEW3D_MT_view, _playblast),
    (bpy.types.TOPBAR_MT_file_import, _import),
    (bpy.types.TOPBAR_MT_file_export, _export),
)
