"""What the sidebar's panels share."""

from typing import Any

import bpy

from ..properties.groups import is_emitter


class Sidebar(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Emberline"

    def split_layout(self, keyable: bool = False) -> Any:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, keyable
        return layout


class ForEmitter(Sidebar):
    @classmethod
    def poll(cls, context: Any) -> bool:
        return is_emitter(context.object)
