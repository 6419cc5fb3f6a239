"""An effect's own controls: their sliders on an emitter, and the panel and the menu in which an author makes them."""

import bpy
from bpy.types import Context, Menu, Object, UILayout

from ..core.model.controls import CONTROLLED
from ..core.model.settings import Number
from ..operators.controls import setting_label
from ..properties import effects
from ..properties.groups import is_emitter
from ..properties.stubs import active_object, present
from ..properties.typed import ControlProps, EffectProps, LayerProps, LinkProps, effect_of, effect_props, emitter_props
from .common import ForEmitter


def draw_values(layout: UILayout, emitter: Object) -> None:
    own, names = emitter_props(emitter).controls, [each.name for each in effect_props(effect_of(emitter)).controls]
    for name in names:
        if name in own:
            layout.prop(own[name], "value", text=name, translate=False)
    if any(name not in own for name in names):
        layout.operator("emberline.complete_controls", icon="FILE_REFRESH")


def draw_setters(layout: UILayout, layer: LayerProps, setting: str) -> None:
    """Under a setting whose own value a control replaces."""
    for control in effect_props(layer.id_data).controls:
        if any((each.layer_key, each.setting, each.mode) == (layer.key, setting, "SET") for each in control.links):
            layout.label(text=f'Set by the control "{control.name}"', icon="LINKED", translate=False)


class EMBERLINE_UL_controls(bpy.types.UIList):
    def draw_item(
        self,
        context: Context | None,
        layout: UILayout,
        data: EffectProps | None,
        item: ControlProps | None,
        icon: int | None,
        active_data: EffectProps,
        active_property: str | None,
        index: int | None,
        flt_flag: int | None,
    ) -> None:
        layout.prop(item, "name", text="", emboss=False)
        layout.prop(item, "default", emboss=False)


def _draw_link(layout: UILayout, effect: EffectProps, link: LinkProps, index: int) -> None:
    layer = next((each.name for each in effect.layers if each.key == link.layer_key), None)
    setting, column = CONTROLLED.get(link.setting), layout.column(align=True)
    row = column.row()
    row.label(text=f"{layer}: {setting_label(link.setting)}" if layer and setting else "Missing", translate=False)
    present(row.operator("emberline.unlink_control", text="", icon="X", emboss=False)).index = index
    row = column.row(align=True)
    row.prop(link, "mode", text="")
    if isinstance(setting, Number) and setting.components:
        row.prop(link, "part", text="")
    row.prop(link, "amount", text="")


class EMBERLINE_PT_controls(ForEmitter):
    bl_label = "Edit Controls"
    bl_order = 1
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def draw(self, context: Context) -> None:
        layout, effect = present(self.layout), effect_props(effect_of(active_object(context)))
        row = layout.row()
        row.template_list("EMBERLINE_UL_controls", "", effect, "controls", effect, "active_control", rows=3)
        buttons = row.column(align=True)
        buttons.operator("emberline.add_control", text="", icon="ADD")
        buttons.operator("emberline.remove_control", text="", icon="REMOVE")
        if effect.active_control < len(effect.controls):
            for index, link in enumerate(effect.controls[effect.active_control].links):
                _draw_link(layout, effect, link, index)
            present(layout.operator("emberline.link_control", icon="LINKED")).control = effect.active_control


def draw_in_context_menu(menu: Menu, context: Context) -> None:
    """On a number of the active layer."""
    owner, field = getattr(context, "button_pointer", None), getattr(context, "button_prop", None)
    if not (field and field.identifier in CONTROLLED and is_emitter(context.object)):
        return
    if owner == effects.active_layer(tree := effect_of(context.object)):
        layout = present(menu.layout)
        layout.separator()
        layout.operator_context = "EXEC_DEFAULT"
        names = [f'Link to Control "{each.name}"' for each in effect_props(tree).controls]
        for number, text in (*enumerate(names), (-1, "Link to New Control")):
            link = present(layout.operator("emberline.link_control", text=text, translate=False))
            link.control, link.setting = number, field.identifier


CLASSES = (EMBERLINE_UL_controls, EMBERLINE_PT_controls)
