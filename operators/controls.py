"""Editing an effect's own controls."""

from bpy import props
from bpy.types import Context, Event

from ..core.model.controls import CONTROLLED, Link
from ..core.model.sections import SECTIONS
from ..properties import controls, effects
from ..properties.stubs import FullContext, OperatorResult, active_object, full_context, present
from ..properties.typed import ControlProps, EffectProps, effect_of, effect_props
from .common import OnEmitter
from .layers import OnEffect, OnLayer


def _effect(context: Context) -> EffectProps:
    return effect_props(effect_of(active_object(context)))


def _control(context: Context, index: int) -> ControlProps:
    if index >= len(own := _effect(context).controls):
        raise ValueError(f"The effect has no control number {index}")
    return own[index]


def setting_label(name: str) -> str:
    """With its section's, since many share a label."""
    section, label = SECTIONS[CONTROLLED[name].section].label, CONTROLLED[name].label
    return label if label == section else f"{section} > {label}"


class EMBERLINE_OT_add_control(OnEffect):
    """Add a named value that each emitter of this effect can set and key"""

    bl_idname = "emberline.add_control"
    bl_label = "Add Control"

    def run(self, context: FullContext) -> None:
        controls.add(effect_of(active_object(context)), "Control")
        _effect(context).active_control = len(_effect(context).controls) - 1


class EMBERLINE_OT_remove_control(OnEffect):
    """Delete the active control. The layers go back to their own values"""

    bl_idname = "emberline.remove_control"
    bl_label = "Remove Control"

    def run(self, context: FullContext) -> None:
        effect = _effect(context)
        _control(context, effect.active_control)
        effect.controls.remove(effect.active_control)
        effect.active_control = max(min(effect.active_control, len(effect.controls) - 1), 0)
        effect_of(active_object(context)).update_tag()


class EMBERLINE_OT_link_control(OnLayer):
    """Let a control scale one of the active layer's settings"""

    bl_idname = "emberline.link_control"
    bl_label = "Link a Setting"
    bl_property = "setting"

    control: props.IntProperty(
        name="Control", description="Its place in the list, or -1 for a new one", min=-1, options={"HIDDEN"}
    )
    setting: props.EnumProperty(
        name="Setting", items=[(name, setting_label(name), each.description) for name, each in CONTROLLED.items()]
    )

    def invoke(self, context: Context, event: Event) -> OperatorResult:
        full_context(context).window_manager.invoke_search_popup(self)
        return {"RUNNING_MODAL"}

    def run(self, context: FullContext) -> None:
        tree = effect_of(active_object(context))
        is_new = self.control < 0
        control = controls.add(tree, CONTROLLED[self.setting].label) if is_new else _control(context, self.control)
        controls.link(control, present(effects.active_layer(tree)), Link(setting=self.setting))
        _effect(context).active_control = len(_effect(context).controls) - 1 if is_new else self.control


class EMBERLINE_OT_unlink_control(OnEffect):
    """Stop the control from changing this setting"""

    bl_idname = "emberline.unlink_control"
    bl_label = "Remove Link"

    index: props.IntProperty(name="Link", min=0, options={"HIDDEN"})

    def run(self, context: FullContext) -> None:
        links = _control(context, _effect(context).active_control).links
        if self.index >= len(links):
            raise ValueError(f"The control has no link number {self.index}")
        links.remove(self.index)
        effect_of(active_object(context)).update_tag()


class EMBERLINE_OT_complete_controls(OnEmitter):
    """Give this emitter its own values for the controls that its effect has gained"""

    bl_idname = "emberline.complete_controls"
    bl_label = "Show New Controls"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and cls.unless(active_object(context).library, "The emitter is linked")

    def run(self, context: FullContext) -> None:
        controls.complete(active_object(context))


CLASSES = (
    EMBERLINE_OT_add_control,
    EMBERLINE_OT_remove_control,
    EMBERLINE_OT_link_control,
    EMBERLINE_OT_unlink_control,
    EMBERLINE_OT_complete_controls,
)
