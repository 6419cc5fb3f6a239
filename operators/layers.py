"""Editing an effect's list of layers, and a layer's palettes."""

from typing import Any

from bpy import props

from ..core.settings import MAX_COLORS
from ..properties import effects
from .common import OnEmitter


def _tree(context: Any) -> Any:
    return context.object.emberline.effect


class OnEffect(OnEmitter):
    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and cls.unless(
            _tree(context).library or _tree(context).override_library, "The effect is linked; make a copy to edit it"
        )


class OnLayer(OnEffect):
    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and cls.unless(effects.active_layer(_tree(context)) is None, "No layer is active")


class EMBERLINE_OT_add_layer(OnEffect):
    """Add a layer to the effect"""

    bl_idname = "emberline.add_layer"
    bl_label = "Add Layer"

    def run(self, context: Any) -> None:
        tree = _tree(context)
        effects.add_layer(tree)
        tree.emberline.active_index = len(tree.emberline.layers) - 1


class EMBERLINE_OT_duplicate_layer(OnLayer):
    """Copy the active layer, with a new random pattern"""

    bl_idname = "emberline.duplicate_layer"
    bl_label = "Duplicate Layer"

    def run(self, context: Any) -> None:
        tree = _tree(context)
        effects.add_layer(tree, effects.active_layer(tree))
        effects.move_layer(tree, len(tree.emberline.layers) - 1, tree.emberline.active_index + 1)


class EMBERLINE_OT_remove_layer(OnLayer):
    """Delete the active layer"""

    bl_idname = "emberline.remove_layer"
    bl_label = "Remove Layer"

    def run(self, context: Any) -> None:
        effects.remove_layer(_tree(context), _tree(context).emberline.active_index)


class EMBERLINE_OT_move_layer(OnLayer):
    """Move the active layer in the list. Later layers are drawn over earlier ones"""

    bl_idname = "emberline.move_layer"
    bl_label = "Move Layer"

    direction: props.EnumProperty(name="Direction", items=(("UP", "Up", ""), ("DOWN", "Down", "")))

    def run(self, context: Any) -> None:
        index = _tree(context).emberline.active_index
        effects.move_layer(_tree(context), index, index + (-1 if self.direction == "UP" else 1))


_PALETTE = props.EnumProperty(name="Palette", items=[(name, name, "") for name in effects.PALETTES], options={"HIDDEN"})


class EMBERLINE_OT_add_color(OnLayer):
    """Add a color for particles to pick"""

    bl_idname = "emberline.add_color"
    bl_label = "Add Color"

    palette: _PALETTE

    def run(self, context: Any) -> None:
        colors = getattr(effects.active_layer(_tree(context)), self.palette)
        if len(colors) >= MAX_COLORS:
            raise ValueError(f"A palette holds at most {MAX_COLORS} colors")
        last = colors[-1].color[:] if colors else (1, 1, 1)
        colors.add().color = last


class EMBERLINE_OT_remove_color(OnLayer):
    """Take this color out of the palette"""

    bl_idname = "emberline.remove_color"
    bl_label = "Remove Color"

    palette: _PALETTE
    index: props.IntProperty(name="Index", min=0, options={"HIDDEN"})

    def run(self, context: Any) -> None:
        colors = getattr(effects.active_layer(_tree(context)), self.palette)
        if self.index >= len(colors):
            raise ValueError(f"The palette has no color number {self.index}")
        colors.remove(self.index)
        _tree(context).update_tag()


CLASSES = (
    EMBERLINE_OT_add_layer,
    EMBERLINE_OT_duplicate_layer,
    EMBERLINE_OT_remove_layer,
    EMBERLINE_OT_move_layer,
    EMBERLINE_OT_add_color,
    EMBERLINE_OT_remove_color,
)
