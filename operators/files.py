"""Importing and exporting: files and the clipboard."""

from pathlib import Path
from typing import cast

import bpy
from bpy import props
from bpy.types import Context, Event, OperatorProperties
from bpy_extras.io_utils import ExportHelper

from .. import api
from ..formats.importing import SUFFIXES
from ..formats.presets import FORMATS
from ..properties.stubs import FullContext, OperatorResult, active_object, full_context, present
from ..properties.typed import effect_of
from .common import OnEmitter, Undoable, paragraph, select_only

_USES = {
    "EMBERLINE": "One file with the effect and its textures, to import in another Blender",
    "WAWA": "An approximate copy for the wawa-vfx library, with code and images beside it. A player is exact",
    "QUARKS": "An approximate copy for the three.quarks library. A player is exact",
    "THREE": "The same particles in three.js: a module, a React Three Fiber component, and their types",
    "GODOT": "The same particles in Godot 4: one scene with everything inside, which needs no plug-in",
    "HTML": "One page that plays the effect in a browser, offline, with orbit and a scrub bar",
}


class EMBERLINE_OT_import_preset(Undoable):
    """Add an emitter from an Emberline preset or from wawa-vfx settings"""

    bl_idname = "emberline.import_preset"
    bl_label = "Import Effect"

    filepath: props.StringProperty(name="File", subtype="FILE_PATH", options={"SKIP_SAVE"})
    filter_glob: props.StringProperty(default=";".join(f"*{each}" for each in SUFFIXES), options={"HIDDEN"})

    def invoke(self, context: Context, event: Event) -> OperatorResult:
        if self.filepath:  # a file was dropped
            return self.execute(context)
        self.used_file_browser = True
        full_context(context).window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: FullContext) -> None:
        notes: list[str] = []
        select_only(context, api.import_preset(self.filepath, notes.append))
        self.report_lines(notes, "Imported")


class EMBERLINE_FH_preset(bpy.types.FileHandler):
    bl_label = "Emberline or wawa-vfx Effect"
    bl_import_operator = "emberline.import_preset"
    bl_file_extensions = ";".join(SUFFIXES)

    @classmethod
    def poll_drop(cls, context: Context | None) -> bool:
        area = full_context(context).area
        return area is not None and area.type == "VIEW_3D"


class Exporter(OnEmitter, ExportHelper):
    filename_ext = ".json"
    bl_options = {"REGISTER"}  # noqa: RUF012

    def invoke(self, context: Context, event: Event) -> OperatorResult:  # pyright: ignore[reportIncompatibleMethodOverride]
        self.filepath = bpy.path.clean_name(effect_of(active_object(context)).name) + self.filename_ext
        self.used_file_browser = True
        return cast(OperatorResult, ExportHelper.invoke(self, context, event))

    def check(self, context: Context) -> bool:
        return ExportHelper.check(self, context)


class EMBERLINE_OT_export_preset(Exporter):
    """Save the active emitter's effect, for Emberline, three.js, Godot or a browser"""

    bl_idname = "emberline.export_preset"
    bl_label = "Export Effect"

    filter_glob: props.StringProperty(default="*.json;*.js;*.tscn;*.html", options={"HIDDEN"})
    format: props.EnumProperty(name="Format", items=[(key, label, _USES[key]) for key, (label, _) in FORMATS.items()])

    @classmethod
    def description(cls, context: Context | None, properties: OperatorProperties | None) -> str:
        return _USES[getattr(properties, "format", "EMBERLINE")]

    @property
    def filename_ext(self) -> str:
        return FORMATS[self.properties.format][1]

    def draw(self, context: Context) -> None:
        layout = present(self.layout)
        layout.prop(self.properties, "format", text="")
        paragraph(layout, f"{_USES[self.format]}.", "INFO")

    def run(self, context: FullContext) -> None:
        lost = api.export_preset(active_object(context), self.filepath, self.format)
        self.report_lines(lost, f"Saved {Path(self.filepath).name}")


class EMBERLINE_OT_copy(OnEmitter):
    """Copy the effect to the clipboard as text"""

    bl_idname = "emberline.copy"
    bl_label = "Copy Effect"
    bl_options = {"REGISTER"}  # noqa: RUF012

    format: props.EnumProperty(
        name="Format",
        items=(
            ("EMBERLINE", "Emberline", "Everything, for another Blender"),
            ("WAWA", "wawa-vfx", "Pools and emitters"),
            ("WAWA_FLAT", "wawa-vfx Emitter Settings", "The active layer, as the library's debug panel copies it"),
        ),
    )

    def run(self, context: FullContext) -> None:
        context.window_manager.clipboard, lost = api.to_text(active_object(context), self.format)
        self.report_lines(lost, "Copied")


class EMBERLINE_OT_paste(Undoable):
    """Add an emitter from an Emberline preset or from wawa-vfx settings on the clipboard"""

    bl_idname = "emberline.paste"
    bl_label = "Paste Effect"

    def run(self, context: FullContext) -> None:
        notes: list[str] = []
        emitter = api.from_text(context.window_manager.clipboard, notes.append)
        emitter.location = context.scene.cursor.location
        select_only(context, emitter)
        self.report_lines(notes, "Pasted")


CLASSES = (
    EMBERLINE_OT_import_preset,
    EMBERLINE_FH_preset,
    EMBERLINE_OT_export_preset,
    EMBERLINE_OT_copy,
    EMBERLINE_OT_paste,
)
