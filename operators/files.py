"""Importing and exporting presets."""

from typing import Any

import bpy
from bpy import props
from bpy_extras.io_utils import ExportHelper, ImportHelper

from .. import api
from .common import OnEmitter, Undoable, select_only


class EMBERLINE_OT_import_preset(Undoable, ImportHelper):
    """Add an emitter from an Emberline preset or from wawa-vfx settings"""

    bl_idname = "emberline.import_preset"
    bl_label = "Import Effect"

    filter_glob: props.StringProperty(default="*.json", options={"HIDDEN"})

    def invoke(self, context: Any, event: Any) -> Any:
        return ImportHelper.invoke(self, context, event)

    def run(self, context: Any) -> None:
        notes: list[str] = []
        select_only(context, api.import_preset(self.properties.filepath, notes.append))
        for note in notes:
            self.report({"WARNING"}, note)
        if len(notes) > 1:
            self.report({"WARNING"}, f"Imported with {len(notes)} notes on what was ignored; see the Info editor")


class EMBERLINE_OT_export_preset(OnEmitter, ExportHelper):
    """Save the active emitter's effect, with its textures and meshes, as one file"""

    bl_idname = "emberline.export_preset"
    bl_label = "Export Effect"
    bl_options = {"REGISTER"}  # noqa: RUF012

    filename_ext = ".json"
    filter_glob: props.StringProperty(default="*.json", options={"HIDDEN"})

    def invoke(self, context: Any, event: Any) -> Any:
        self.filepath = bpy.path.display_name_to_filepath(context.object.emberline.effect.name) + self.filename_ext
        return ExportHelper.invoke(self, context, event)

    def check(self, context: Any) -> bool:
        return ExportHelper.check(self, context)

    def run(self, context: Any) -> None:
        api.export_preset(context.object, self.filepath)
        self.report({"INFO"}, f"Saved {bpy.path.basename(self.filepath)}")


CLASSES = (EMBERLINE_OT_import_preset, EMBERLINE_OT_export_preset)
