"""What the operators share."""

from typing import Any

import bpy

from ..properties.groups import is_emitter


class Undoable(bpy.types.Operator):
    """Runs `run`, and shows a ValueError, which is how bad input is refused, as a one-line message."""

    bl_options = {"REGISTER", "UNDO"}  # noqa: RUF012

    def run(self, context: Any) -> None:
        raise NotImplementedError

    def execute(self, context: Any) -> Any:
        try:
            self.run(context)
        except ValueError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}

    @classmethod
    def unless(cls, fault: object, message: str) -> bool:
        """For `poll`: false, with the reason as the tooltip, if there is a fault."""
        if fault:
            cls.poll_message_set(message)
        return not fault


class OnEmitter(Undoable):
    @classmethod
    def poll(cls, context: Any) -> bool:
        return cls.unless(not is_emitter(context.object), "The active object is not an emitter")


def select_only(context: Any, obj: Any) -> None:
    if context.mode != "OBJECT":  # another object is being edited or posed
        return
    for other in context.selected_objects:
        other.select_set(False)
    if obj.visible_get():
        obj.select_set(True)
        context.view_layer.objects.active = obj
