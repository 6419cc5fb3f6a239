"""What the sidebar's panels share."""

import bpy
from bpy.types import Context, UILayout

from ..properties.groups import is_emitter
from ..properties.stubs import present


class Sidebar(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Emberline"

    def split_layout(self, keyable: bool = False) -> UILayout:
        layout = present(self.layout)
        layout.use_property_split, layout.use_property_decorate = True, keyable
        return layout


class ForEmitter(Sidebar):
    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_emitter(context.object)


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
