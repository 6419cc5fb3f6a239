"""The sidebar's panels again, in the Physics tab of the Properties editor."""

from collections.abc import Iterator, Sequence

import bpy
from bpy.types import Context

from ..properties.groups import is_emitter
from .common import Sidebar

_PLACE = {"bl_space_type": "PROPERTIES", "bl_region_type": "WINDOW", "bl_context": "physics", "bl_category": ""}


class EMBERLINE_PT_properties(bpy.types.Panel):
    bl_label = "Emberline"
    bl_space_type, bl_region_type, bl_context = "PROPERTIES", "WINDOW", "physics"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_emitter(context.object)

    def draw(self, context: Context) -> None:
        pass


def copies(panels: Sequence[type]) -> Iterator[type]:
    """Blender cannot register a subclass of a class that is registered."""
    yield EMBERLINE_PT_properties
    for panel in panels:
        if issubclass(panel, Sidebar):
            parent = getattr(panel, "bl_parent_id", "")
            parent = f"{parent}_properties" if parent else EMBERLINE_PT_properties.__name__
            yield type(
                f"{panel.__name__}_properties", panel.__bases__, {**vars(panel), **_PLACE, "bl_parent_id": parent}
            )
