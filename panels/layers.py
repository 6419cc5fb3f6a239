"""The list of layers, and a panel for each section of the active layer's settings."""

import bpy
from bpy.types import Context, UILayout

from ..core.model import settings as kinds
from ..core.model.layer import Burst, Layer
from ..core.model.menus import EVENTS
from ..core.model.sections import SECTIONS
from ..properties import effects, widgets
from ..properties.stubs import active_object, full_context, present
from ..properties.typed import EffectProps, LayerProps, effect_of, effect_props, layers_of
from .common import ForEmitter


def _active_layer(context: Context) -> LayerProps | None:
    return effects.active_layer(effect_of(active_object(context)))


class EMBERLINE_UL_layers(bpy.types.UIList):
    def draw_item(
        self,
        context: Context | None,
        layout: UILayout,
        data: EffectProps | None,
        item: LayerProps | None,
        icon: int | None,
        active_data: EffectProps,
        active_property: str | None,
        index: int | None,
        flt_flag: int | None,
    ) -> None:
        data, item = present(data), present(item)
        name = layout.row()
        name.active = item.solo if any(layer.solo for layer in data.layers) else not item.mute
        name.prop(item, "name", text="", emboss=False, icon="CON_CHILDOF" if item.emission in EVENTS else "PARTICLES")
        row = layout.row(align=True)
        row.prop(item, "solo", text="", emboss=False, icon="SOLO_ON" if item.solo else "SOLO_OFF")
        row.prop(item, "mute", text="", emboss=False, icon="HIDE_ON" if item.mute else "HIDE_OFF")


class EMBERLINE_MT_parents(bpy.types.Menu):
    bl_label = "Parent Layer"

    def draw(self, context: Context | None) -> None:
        layout = present(self.layout)
        effect = effect_props(effect_of(active_object(full_context(context))))
        for index, layer in enumerate(effect.layers):
            if index != effect.active_index:
                present(layout.operator("emberline.set_parent", text=layer.name, translate=False)).index = index
        present(layout.operator("emberline.set_parent", text="None", icon="X")).index = -1


class EMBERLINE_PT_layers(ForEmitter):
    bl_label = "Layers"

    def draw(self, context: Context) -> None:
        layout, effect = self.split_layout(), effect_props(effect_of(active_object(context)))
        row = layout.row()
        row.template_list("EMBERLINE_UL_layers", "", effect, "layers", effect, "active_index", rows=4)
        column = row.column(align=True)
        column.operator("emberline.add_layer", text="", icon="ADD")
        column.operator("emberline.remove_layer", text="", icon="REMOVE")
        column.operator("emberline.duplicate_layer", text="", icon="DUPLICATE")
        column.separator()
        present(column.operator("emberline.move_layer", text="", icon="TRIA_UP")).direction = "UP"
        present(column.operator("emberline.move_layer", text="", icon="TRIA_DOWN")).direction = "DOWN"
        row = layout.row(heading="Exact Loop")
        row.prop(effect, "use_loop", text="")
        length = row.row()
        length.active = effect.use_loop
        length.prop(effect, "loop_frames", text="")


def _draw_palette(layout: UILayout, layer: LayerProps, name: str) -> None:
    colors = getattr(layer, name)
    grid = layout.grid_flow(row_major=True, columns=3, even_columns=True)
    grid.use_property_split = False
    for index, item in enumerate(colors):
        row = grid.row(align=True)
        row.prop(item, "color", text="")
        if len(colors) > 1:
            remove = present(row.operator("emberline.remove_item", text="", icon="X"))
            remove.list, remove.index = name, index
    present(grid.operator("emberline.add_item", text="Add", icon="ADD")).list = name


def _draw_setting(layout: UILayout, layer: LayerProps, name: str, setting: kinds.Setting) -> None:
    match setting:
        case kinds.Number() if setting.components and setting.components != kinds.XYZ:
            column = layout.column(align=True)
            for index, component in enumerate(setting.components):
                text = (
                    f"{setting.label} {component}" if index == 0 and setting.components == kinds.MIN_MAX else component
                )
                column.prop(layer, name, index=index, text=text, slider=setting.unit == "FACTOR")
        case kinds.Palette():
            _draw_palette(layout, layer, name)
        case kinds.CurveSetting() | kinds.RampSetting():
            node, column = widgets.find(layer, name), layout.column()
            column.use_property_split = False
            if node and isinstance(setting, kinds.CurveSetting):
                column.template_curve_mapping(node, "mapping")
            elif node:
                column.template_color_ramp(node, "color_ramp", expand=True)
        case kinds.LayerSetting():
            index, row = effects.parent_index(layer), layout.split(factor=0.4)
            row.alignment, row.alert = "RIGHT", index < 0
            row.label(text=setting.label)
            row.menu("EMBERLINE_MT_parents", text=layers_of(layer.id_data)[index].name if index >= 0 else "Choose")
        case kinds.ListSetting():
            for index, burst in enumerate(layer.bursts):
                row = layout.row()
                column = row.column(align=True)
                for each in kinds.declared(Burst):
                    if each != "interval" or burst.repeats > 1:
                        column.prop(burst, each)
                remove = present(row.operator("emberline.remove_item", text="", icon="X", emboss=False))
                remove.list, remove.index = name, index
            present(layout.operator("emberline.add_item", text="Add Burst", icon="ADD")).list = name
        case kinds.ImageSetting():
            layout.template_ID(layer, name, open="image.open")
        case _:
            layout.prop(layer, name)


class _SectionPanel(ForEmitter):
    section = ""

    @classmethod
    def poll(cls, context: Context) -> bool:
        layer, toggle = _active_layer(context) if super().poll(context) else None, SECTIONS[cls.section].toggle
        return layer is not None and (not toggle or kinds.declared(Layer)[toggle][0].when(layer))

    def draw_header(self, context: Context) -> None:
        if toggle := SECTIONS[self.section].toggle:
            present(self.layout).prop(_active_layer(context), toggle, text="")

    def draw(self, context: Context) -> None:
        layout, layer, toggle = self.split_layout(), present(_active_layer(context)), SECTIONS[self.section].toggle
        layout.active = not toggle or getattr(layer, toggle)
        for name, (setting, _) in kinds.declared(Layer).items():
            if setting.section == self.section and setting.when(layer):
                _draw_setting(layout, layer, name, setting)


def _section_panel(key: str) -> type:
    section = SECTIONS[key]
    attributes = {
        "section": key,
        "bl_label": section.label,
        "bl_parent_id": f"EMBERLINE_PT_{section.parent or 'layers'}",
        "bl_options": set() if key == "emission" else {"DEFAULT_CLOSED"},
    }
    return type(f"EMBERLINE_PT_{key}", (_SectionPanel,), attributes)


PANELS = (EMBERLINE_PT_layers, *map(_section_panel, SECTIONS))
CLASSES = (EMBERLINE_UL_layers, EMBERLINE_MT_parents, *PANELS)
