"""The button that makes objects collide."""

from bpy.types import Context, Object

from ..properties import physics
from ..properties.groups import is_editable, is_emitter
from ..properties.stubs import FullContext
from ..properties.typed import emitter_props
from .common import Undoable


def _can_collide(obj: Object) -> bool:
    return obj.type in physics.SOLID_TYPES or (obj.instance_type == "COLLECTION" and not is_emitter(obj))


class EMBERLINE_OT_make_colliders(Undoable):
    """Make particles hit the selected objects. They get a Collision modifier, or join the active emitter's Colliders"""

    bl_idname = "emberline.make_colliders"
    bl_label = "Make Selected Collide"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return cls.unless(not any(map(_can_collide, context.selected_objects or ())), "No selected object has faces")

    def run(self, context: FullContext) -> None:
        chosen = list(filter(_can_collide, context.selected_objects or ()))
        collection = emitter_props(context.object).colliders if is_emitter(context.object) else None
        if collection:
            if not is_editable(collection):
                raise ValueError(f'The collection "{collection.name}" is linked from another file')
            for obj in set(chosen).difference(collection.all_objects):
                collection.objects.link(obj)
            return
        if unfit := [obj for obj in chosen if obj.type != "MESH" or obj.library]:
            raise ValueError(
                f'"{unfit[0].name}" cannot have a Collision modifier. Put it in a collection, and make that the '
                "emitter's Colliders"
            )
        for obj in chosen:
            if not physics.has_collision(obj):
                obj.modifiers.new("Collision", "COLLISION")
