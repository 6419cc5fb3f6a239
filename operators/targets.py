"""Making a bone an emitter's target."""

import bpy
from bpy import props
from bpy.types import Context, Event, Object

from .. import state
from ..properties.groups import is_emitter
from ..properties.stubs import FullContext, OperatorResult, active_object, full_context, present
from ..properties.typed import emitter_props
from ..state import Until
from .common import Undoable

# Blender makes no copy of the strings that a callback returns.
_listed: list[tuple[str, str, str]] = state.container(Until.DISABLE, [])


def target_rig(emitter: Object | None) -> Object | None:
    """The armature that is the emitter's target, or that deforms it."""
    target = emitter_props(emitter).target if is_emitter(emitter) else None
    return target if target is None or target.type == "ARMATURE" else target.find_armature()


def _bones(_owner: bpy.types.bpy_struct, _context: Context | None) -> list[tuple[str, str, str]]:
    if rig := target_rig(bpy.context.object):
        _listed[:] = [(bone.name, bone.name, "") for bone in present(rig.pose).bones]
    return _listed


class EMBERLINE_OT_target_bone(Undoable):
    """Put an empty on the tip of one of the target's bones, and make that the target"""

    bl_idname = "emberline.target_bone"
    bl_label = "Aim at Bone"
    bl_property = "bone"

    bone: props.EnumProperty(name="Bone", description="The bone to follow", items=_bones)  # pyright: ignore[reportArgumentType]

    @classmethod
    def poll(cls, context: Context) -> bool:
        rig = target_rig(context.object)
        return cls.unless(not (rig and rig.pose and rig.pose.bones), "The emitter's target has no bones")

    def invoke(self, context: Context, event: Event) -> OperatorResult:
        present(full_context(context).window_manager).invoke_search_popup(self)
        return {"RUNNING_MODAL"}

    def run(self, context: FullContext) -> None:
        emitter, bone = active_object(context), self.bone
        tip, rig = bpy.data.objects.new(f"{bone} Target", None), present(target_rig(emitter))
        tip.parent, tip.parent_type, tip.parent_bone = rig, "BONE", bone
        tip.empty_display_size = 0.1 / (rig.matrix_world.median_scale or 1)
        emitter.users_collection[0].objects.link(tip)
        emitter_props(emitter).target = tip
