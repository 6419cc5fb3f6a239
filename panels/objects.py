"""Rows for what a layer uses of other objects."""

from bpy.types import Context, Object, UILayout

from ..operators.disintegrate import dissolved
from ..operators.targets import target_rig
from ..properties import dissolve
from ..properties.stubs import present
from ..properties.typed import LayerProps, emitter_props
from ..timeline.object_needs import drawn_objects
from .common import Sidebar

_MOST_LISTED = 24


def draw_target(layout: UILayout, emitter: Object, label: str = "Emitter's Target") -> None:
    column = layout.column()
    column.use_property_decorate = False
    column.prop(emitter_props(emitter), "target", text=label)
    if target_rig(emitter):
        column.operator("emberline.target_bone", text="Aim at Bone...", icon="BONE_DATA")


def draw_weights(layout: UILayout, layer: LayerProps) -> None:
    members, column = drawn_objects(layer) if layer.mesh_collection else (), layout.column(align=True)
    for obj in members[:_MOST_LISTED]:
        column.prop(emitter_props(obj), "weight", text=obj.name, translate=False)
    if len(members) > _MOST_LISTED:
        column.label(text=f"And {len(members) - _MOST_LISTED} more")


class EMBERLINE_PT_disintegration(Sidebar):
    bl_label = "Disintegration"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return dissolved(context.object) is not None

    def draw(self, context: Context) -> None:
        layout, nodes = (
            self.split_layout(keyable=True),
            present(dissolve.group_of(present(dissolved(context.object)))).nodes,
        )
        for name, socket, label in (
            (dissolve.EDGE_WIDTH, 1, "Edge Width"),
            (dissolve.GLOW, 0, "Glow"),
            (dissolve.GLOW, 1, "Strength"),
        ):
            if node := nodes.get(name):
                layout.prop(present(node.inputs)[socket], "default_value", text=label)
        layout.operator("emberline.remove_disintegration", icon="X")
