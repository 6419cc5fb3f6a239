"""Keeping effects for later: as the user's own presets, and as assets."""

from typing import Any

from bpy import props

from .. import api
from ..properties import library
from .common import OnEmitter, Undoable


class EMBERLINE_OT_save_preset(OnEmitter):
    """Save the active emitter's effect in the library, with a thumbnail"""

    bl_idname = "emberline.save_preset"
    bl_label = "Save to Library"
    bl_options = {"REGISTER"}  # noqa: RUF012

    name: props.StringProperty(name="Name", maxlen=library.MAX_NAME)
    overwrite: props.BoolProperty(name="Replace", description="Replace your preset of this name", options={"SKIP_SAVE"})

    def invoke(self, context: Any, event: Any) -> Any:
        name = context.object.emberline.effect.name
        self.name = f"My {name}" if name in library.bundled() else name
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Any) -> None:
        self.report_lines(api.save_preset(context.object, self.name, self.overwrite), "Saved")
        context.window_manager.emberline_preset = library.find_name(self.name)


class EMBERLINE_OT_remove_preset(Undoable):
    """Delete this preset of yours from the disk"""

    bl_idname = "emberline.remove_preset"
    bl_label = "Delete Preset"
    bl_options = {"REGISTER"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: Any) -> bool:
        return cls.unless(
            context.window_manager.emberline_preset not in library.users(), "This is not a preset that you saved"
        )

    def invoke(self, context: Any, event: Any) -> Any:
        return context.window_manager.invoke_confirm(self, event)

    def run(self, context: Any) -> None:
        path = library.users()[context.window_manager.emberline_preset]
        context.window_manager.property_unset("emberline_preset")
        for suffix in (".json", ".png"):
            path.with_suffix(suffix).unlink(missing_ok=True)


class EMBERLINE_OT_mark_asset(OnEmitter):
    """Mark the effect as an asset, with a thumbnail, so that other files can append or link it"""

    bl_idname = "emberline.mark_asset"
    bl_label = "Mark Effect as Asset"

    def run(self, context: Any) -> None:
        api.mark_asset(context.object)


CLASSES = (EMBERLINE_OT_save_preset, EMBERLINE_OT_remove_preset, EMBERLINE_OT_mark_asset)
