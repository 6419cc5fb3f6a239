"""Keeping effects for later: as the user's own presets, and as assets."""

from bpy import props
from bpy.types import Context, Event

from .. import api
from ..properties import library
from ..properties.stubs import FullContext, OperatorResult, active_object, full_context
from ..properties.typed import effect_of
from . import asset_library, picker
from .common import OnEmitter, Undoable


class EMBERLINE_OT_save_preset(OnEmitter):
    """Save the active emitter's effect in the library, with a thumbnail"""

    bl_idname = "emberline.save_preset"
    bl_label = "Save to Library"
    bl_options = {"REGISTER"}  # noqa: RUF012

    name: props.StringProperty(name="Name", maxlen=library.MAX_NAME)
    overwrite: props.BoolProperty(name="Replace", description="Replace your preset of this name", options={"SKIP_SAVE"})

    def invoke(self, context: Context, event: Event) -> OperatorResult:
        name = effect_of(active_object(context)).name
        self.name = f"My {name}" if name in library.bundled() else name
        return full_context(context).window_manager.invoke_props_dialog(self)

    def run(self, context: FullContext) -> None:
        self.report_lines(api.save_preset(active_object(context), self.name, self.overwrite), "Saved")
        picker.pick(context, library.find_name(self.name))
        asset_library.update()


class EMBERLINE_OT_remove_preset(Undoable):
    """Delete this preset of yours from the disk"""

    bl_idname = "emberline.remove_preset"
    bl_label = "Delete Preset"
    bl_options = {"REGISTER"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: Context) -> bool:
        return cls.unless(picker.picked(context) not in library.users(), "This is not a preset that you saved")

    def invoke(self, context: Context, event: Event) -> OperatorResult:
        return full_context(context).window_manager.invoke_confirm(self, event)

    def run(self, context: FullContext) -> None:
        path = library.users()[picker.picked(context)]
        picker.pick(context, next(iter(library.bundled())))
        for suffix in (".json", ".png"):
            path.with_suffix(suffix).unlink(missing_ok=True)
        asset_library.update()


class EMBERLINE_OT_mark_asset(OnEmitter):
    """Mark the effect as an asset, with a thumbnail, so that other files can append or link it"""

    bl_idname = "emberline.mark_asset"
    bl_label = "Mark Effect as Asset"

    def run(self, context: FullContext) -> None:
        api.mark_asset(active_object(context))


CLASSES = (EMBERLINE_OT_save_preset, EMBERLINE_OT_remove_preset, EMBERLINE_OT_mark_asset)
