"""Editing an effect's list of layers, and a layer's own lists."""

import bpy
from bpy import props
from bpy.types import Context, NodeTree

from .. import api
from ..core.model import sections
from ..core.model.layer import Layer
from ..core.model.limits import MAX_BURSTS
from ..core.model.settings import MAX_COLORS, CurveSetting, declared
from ..properties import editing, effects, widgets
from ..properties.groups import is_editable, is_effect
from ..properties.stubs import FullContext, active_object, present
from ..properties.typed import LayerProps, effect_of, effect_props, layers_of
from .common import OnEmitter


def _tree(context: Context) -> NodeTree:
    return effect_of(active_object(context))


def _layer(context: Context) -> LayerProps:
    return present(effects.active_layer(_tree(context)))


class OnEffect(OnEmitter):
    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and cls.unless(
            _tree(context).library or _tree(context).override_library, "The effect is linked; make a copy to edit it"
        )


class OnLayer(OnEffect):
    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and cls.unless(effects.active_layer(_tree(context)) is None, "No layer is active")


class EMBERLINE_OT_add_layer(OnEffect):
    """Add a layer to the effect"""

    bl_idname = "emberline.add_layer"
    bl_label = "Add Layer"

    def run(self, context: FullContext) -> None:
        tree = _tree(context)
        effects.add_layer(tree)
        effect_props(tree).active_index = len(layers_of(tree)) - 1


class EMBERLINE_OT_duplicate_layer(OnLayer):
    """Copy the active layer"""

    bl_idname = "emberline.duplicate_layer"
    bl_label = "Duplicate Layer"

    keep_seed: props.BoolProperty(
        name="Same Seed",
        description="Give it the same random pattern, as a glow around each spark needs",
        options={"SKIP_SAVE"},
    )

    def run(self, context: FullContext) -> None:
        tree = _tree(context)
        effects.add_layer(tree, effects.active_layer(tree), self.keep_seed)
        effects.move_layer(tree, len(layers_of(tree)) - 1, effect_props(tree).active_index + 1)


def other_effects(context: Context) -> list[NodeTree]:
    return [each for each in bpy.data.node_groups if is_effect(each) and is_editable(each) and each != _tree(context)]


class EMBERLINE_OT_copy_layers(OnEmitter):
    """Copy the active layer, and those that are ticked, into this effect"""

    bl_idname = "emberline.copy_layers"
    bl_label = "Copy Layers to Effect"

    effect: props.StringProperty(name="Effect", options={"HIDDEN"})

    def run(self, context: FullContext) -> None:
        target = next((each for each in other_effects(context) if each.name == self.effect), None)
        if target is None:
            raise ValueError(f"This file has no other effect named {self.effect!r}")
        if not (layers := editing.selected(_tree(context))):
            raise ValueError("No layer is active")
        effects.copy_layers(layers, target)
        self.report({"INFO"}, f'Copied to "{target.name}"')


class EMBERLINE_OT_copy_section(OnLayer):
    """Give the ticked layers these settings of the active one, curves and ramps included"""

    bl_idname = "emberline.copy_section"
    bl_label = "Copy Section to Ticked Layers"

    section: props.EnumProperty(name="Section", items=[(key, each.label, "") for key, each in sections.MAIN.items()])

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and cls.unless(
            len(editing.selected(_tree(context))) < 2, "No other layer is ticked"
        )

    def run(self, context: FullContext) -> None:
        editing.copy_to_selected(_tree(context), *sections.settings_within(self.section))


class EMBERLINE_OT_remove_layer(OnLayer):
    """Delete the active layer"""

    bl_idname = "emberline.remove_layer"
    bl_label = "Remove Layer"

    def run(self, context: FullContext) -> None:
        effects.remove_layer(_tree(context), effect_props(_tree(context)).active_index)


class EMBERLINE_OT_move_layer(OnLayer):
    """Move the active layer in the list. Later layers are drawn over earlier ones"""

    bl_idname = "emberline.move_layer"
    bl_label = "Move Layer"

    direction: props.EnumProperty(name="Direction", items=(("UP", "Up", ""), ("DOWN", "Down", "")))

    def run(self, context: FullContext) -> None:
        index = effect_props(_tree(context)).active_index
        effects.move_layer(_tree(context), index, index + (-1 if self.direction == "UP" else 1))


class EMBERLINE_OT_set_parent(OnLayer):
    """Emit the active layer's particles from those of another layer"""

    bl_idname = "emberline.set_parent"
    bl_label = "Set Parent Layer"

    index: props.IntProperty(
        name="Layer", description="Its place in the list, or -1 for none", min=-1, options={"HIDDEN"}
    )

    def run(self, context: FullContext) -> None:
        layers = layers_of(_tree(context))
        if self.index >= len(layers):
            raise ValueError(f"The effect has no layer number {self.index}")
        api.set_parent(_layer(context), layers[self.index] if self.index >= 0 else None)


_MOST = dict.fromkeys(effects.PALETTES, MAX_COLORS) | {"bursts": MAX_BURSTS}
_CURVES = {name: each for name, (each, _) in declared(Layer).items() if isinstance(each, CurveSetting)}
_LIST = props.EnumProperty(name="List", items=[(name, name, "") for name in _MOST], options={"HIDDEN"})


class EMBERLINE_OT_add_item(OnLayer):
    """Add another, like the last"""

    bl_idname = "emberline.add_item"
    bl_label = "Add"

    list: _LIST

    def run(self, context: FullContext) -> None:
        items = getattr(_layer(context), self.list)
        if len(items) >= _MOST[self.list]:
            raise ValueError(f"This list holds at most {_MOST[self.list]}")
        items.add()
        if len(items) > 1:
            effects.copy_item(items[-2], items[-1])
        editing.copy_to_selected(_tree(context), self.list)
        _tree(context).update_tag()


class EMBERLINE_OT_remove_item(OnLayer):
    """Take this out of the list"""

    bl_idname = "emberline.remove_item"
    bl_label = "Remove"

    list: _LIST
    index: props.IntProperty(name="Index", min=0, options={"HIDDEN"})

    def run(self, context: FullContext) -> None:
        items = getattr(_layer(context), self.list)
        if self.index >= len(items):
            raise ValueError(f"The list has no item number {self.index}")
        effects.remove_item(_layer(context), self.list, self.index)
        editing.copy_to_selected(_tree(context), self.list)
        _tree(context).update_tag()


class EMBERLINE_OT_key_curve(OnLayer):
    bl_idname = "emberline.key_curve"
    bl_label = "Key Points"

    curve: props.EnumProperty(name="Curve", items=[(name, name, "") for name in _CURVES], options={"HIDDEN"})

    @classmethod
    def description(cls, context: Context | None, properties: bpy.types.OperatorProperties | None) -> str:
        return (
            f"Key every point of this curve on the current frame.\n{_CURVES[getattr(properties, 'curve')].about_keys}"  # noqa: B009
        )

    def run(self, context: FullContext) -> None:
        if widgets.find(_layer(context), self.curve) is None:
            raise ValueError("This layer has no such curve")
        widgets.key_points(_layer(context), self.curve)


CLASSES = (
    EMBERLINE_OT_key_curve,
    EMBERLINE_OT_add_layer,
    EMBERLINE_OT_duplicate_layer,
    EMBERLINE_OT_copy_layers,
    EMBERLINE_OT_copy_section,
    EMBERLINE_OT_remove_layer,
    EMBERLINE_OT_move_layer,
    EMBERLINE_OT_set_parent,
    EMBERLINE_OT_add_item,
    EMBERLINE_OT_remove_item,
)
