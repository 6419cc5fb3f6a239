"""Burning a mesh away, and undoing that."""

from bpy import props
from bpy.types import Context, Object

from .. import api
from ..core.model.limits import MAX_COUNT, MAX_SECONDS
from ..properties import dissolve
from ..properties.groups import is_emitter
from ..properties.stubs import FullContext, active_object, present
from ..properties.typed import effect_of, layers_of
from .common import Undoable, select_only


def dissolved(obj: Object | None) -> Object | None:
    """The mesh that disintegrates, from itself or from its emitter."""
    candidates = [obj]
    if is_emitter(obj):
        candidates = [layer.shape_object for layer in layers_of(effect_of(obj))] if obj.get(dissolve.GROUP) else []
    return next((each for each in candidates if each and dissolve.group_of(each)), None)


class EMBERLINE_OT_disintegrate(Undoable):
    """Burn the active mesh away into embers of its own colors, from the current frame"""

    bl_idname = "emberline.disintegrate"
    bl_label = "Disintegrate"

    seconds: props.FloatProperty(
        name="Duration", description="How long it takes", default=2, min=0.01, max=MAX_SECONDS, unit="TIME_ABSOLUTE"
    )
    direction: props.FloatVectorProperty(
        name="Direction", description="The way that the front goes", default=(0, 0, 1), min=-1, max=1, subtype="XYZ"
    )
    roughness: props.FloatProperty(
        name="Roughness", description="How ragged the front is", default=0.3, min=0, max=10, soft_max=2
    )
    count: props.IntProperty(name="Embers", description="How many there are", default=20_000, min=1, max=MAX_COUNT)

    @classmethod
    def poll(cls, context: Context) -> bool:
        is_mesh = context.mode == "OBJECT" and context.object and context.object.type == "MESH"
        return cls.unless(not is_mesh, "Select a mesh in Object mode")

    def run(self, context: FullContext) -> None:
        options = {name: getattr(self, name) for name in ("seconds", "direction", "roughness", "count")}
        emitter = api.disintegrate(active_object(context), **options)
        context.view_layer.update()
        select_only(context, emitter)
        self.report({"INFO"}, "The surface dissolves in Material Preview and in renders")


class EMBERLINE_OT_remove_disintegration(Undoable):
    """Give the mesh its own materials back, and delete its emitter"""

    bl_idname = "emberline.remove_disintegration"
    bl_label = "Remove Disintegration"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return cls.unless(context.mode != "OBJECT" or not dissolved(context.object), "Select a disintegrating mesh")

    def run(self, context: FullContext) -> None:
        api.remove_disintegration(obj := present(dissolved(context.object)))
        context.view_layer.update()
        select_only(context, obj)


CLASSES = (EMBERLINE_OT_disintegrate, EMBERLINE_OT_remove_disintegration)
