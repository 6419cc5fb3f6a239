"""Entries in Blender's own menus."""

import bpy
from bpy.types import Context, Menu

from ..formats.presets import FORMATS
from ..properties.stubs import present

ICON = "PARTICLES"


class EMBERLINE_MT_add(bpy.types.Menu):
    bl_label = "Emberline"
    bl_options = {"SEARCH_ON_KEY_PRESS"}  # noqa: RUF012

    def draw(self, context: Context | None) -> None:
        layout = present(self.layout)
        layout.operator_context = "EXEC_REGION_WIN"
        layout.operator_enum("emberline.add_emitter", "preset")
        layout.separator()
        layout.operator("emberline.paste", icon="PASTEDOWN")


class EMBERLINE_MT_effect(bpy.types.Menu):
    bl_label = "Effect Tools"

    def draw(self, context: Context | None) -> None:
        layout = present(self.layout)
        layout.operator_context = "INVOKE_DEFAULT"
        layout.operator("emberline.save_preset", text="Save to Library...", icon="PRESET_NEW")
        layout.operator("emberline.mark_asset", icon="ASSET_MANAGER")
        layout.separator()
        layout.operator_menu_enum("emberline.copy", "format", icon="COPYDOWN")
        layout.operator("emberline.paste", icon="PASTEDOWN")
        layout.separator()
        layout.label(text="Export", icon="EXPORT")
        _export(self, context)


class EMBERLINE_MT_triggers(bpy.types.Menu):
    bl_label = "More Trigger Tools"

    def draw(self, context: Context | None) -> None:
        layout = present(self.layout)
        layout.operator_context = "INVOKE_DEFAULT"
        layout.operator("emberline.trigger_on_markers", text="Key on Selected Markers...", icon="MARKER_HLT")
        layout.operator("emberline.trigger_at_interval", text="Key at Interval...", icon="TIME")
        layout.separator()
        layout.operator("emberline.reseed_shot", icon="FILE_REFRESH")


def _add(menu: Menu, _context: Context) -> None:
    present(menu.layout).separator()
    present(menu.layout).menu("EMBERLINE_MT_add", icon=ICON)


def _import(menu: Menu, _context: Context) -> None:
    present(menu.layout).operator("emberline.import_preset", text="Emberline or wawa-vfx Effect (.json)")


def _export(menu: Menu, _context: Context | None) -> None:
    layout = present(menu.layout)
    for key, label in FORMATS.items():
        present(layout.operator("emberline.export_preset", text=f"{label} Effect (.json)")).format = key
    layout.operator("emberline.export_sheet", text="Emberline Sprite Sheet (.png, .exr)")


def _playblast(menu: Menu, _context: Context) -> None:
    present(menu.layout).operator_context = "INVOKE_DEFAULT"
    present(menu.layout).operator("emberline.playblast", icon=ICON)


CLASSES = (EMBERLINE_MT_add, EMBERLINE_MT_effect, EMBERLINE_MT_triggers)
ENTRIES = (
    (bpy.types.VIEW3D_MT_add, _add),
    (bpy.types.VIEW3D_MT_pose, _add),
    (bpy.types.VIEW3D_MT_view, _playblast),
    (bpy.types.TOPBAR_MT_file_import, _import),
    (bpy.types.TOPBAR_MT_file_export, _export),
)
