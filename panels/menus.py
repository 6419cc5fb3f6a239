"""Entries in Blender's own menus."""

import bpy
from bpy.types import Context, Menu

from ..formats.presets import FORMATS
from ..operators import picker
from ..properties import library
from ..properties.stubs import present
from . import controls

ICON = "PARTICLES"


def _presets(context: Context | None, category: str) -> list[picker.Item]:
    listed = picker.items(present(bpy.context.window_manager), context)
    return [item for item in listed if item[0] != library.BLANK and library.category(item[0]) == category]


class _Category(bpy.types.Menu):
    def draw(self, context: Context | None) -> None:
        layout = present(self.layout)
        layout.operator_context = "EXEC_REGION_WIN"
        for name, _, _, icon, _ in _presets(context, self.bl_label):
            value = icon if isinstance(icon, int) else 0
            present(layout.operator("emberline.add_emitter", text=name, icon_value=value)).preset = name


_CATEGORIES = [
    type(f"EMBERLINE_MT_category_{number}", (_Category,), {"bl_label": name})
    for number, name in enumerate((*library.CATEGORIES, library.SAVED))
]


class EMBERLINE_MT_add(bpy.types.Menu):
    bl_label = "Emberline"
    bl_options = {"SEARCH_ON_KEY_PRESS"}  # noqa: RUF012

    def draw(self, context: Context | None) -> None:
        layout = present(self.layout)
        layout.operator_context = "EXEC_REGION_WIN"
        for menu in _CATEGORIES:
            if _presets(context, menu.bl_label):
                layout.menu(menu.__name__)
        layout.separator()
        present(layout.operator("emberline.add_emitter", text=library.BLANK, icon="FILE_BLANK")).preset = library.BLANK
        layout.operator("emberline.emit_from_object", icon="OUTLINER_OB_MESH")
        layout.operator("emberline.disintegrate", icon="MOD_EXPLODE")
        layout.operator("emberline.add_gust", text="Gust", icon="FORCE_WIND")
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
    for key, (label, suffix) in FORMATS.items():
        present(layout.operator("emberline.export_preset", text=f"{label} ({suffix})")).format = key
    layout.operator("emberline.export_sheet", text="Emberline Sprite Sheet (.png, .exr)")


def _view(menu: Menu, _context: Context) -> None:
    present(menu.layout).operator("emberline.frame_selected")
    present(menu.layout).operator_context = "INVOKE_DEFAULT"
    present(menu.layout).operator("emberline.playblast", icon=ICON)


CLASSES = (*_CATEGORIES, EMBERLINE_MT_add, EMBERLINE_MT_effect, EMBERLINE_MT_triggers)
ENTRIES = (
    (bpy.types.VIEW3D_MT_add, _add),
    (bpy.types.VIEW3D_MT_pose, _add),
    (bpy.types.UI_MT_button_context_menu, controls.draw_in_context_menu),
    (bpy.types.VIEW3D_MT_view, _view),
    (bpy.types.TOPBAR_MT_file_import, _import),
    (bpy.types.TOPBAR_MT_file_export, _export),
)
