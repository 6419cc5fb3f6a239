"""What the sidebar's panels share."""

import textwrap
from typing import Literal

import bpy
from bpy.types import Context, UILayout

from ..properties.groups import is_emitter
from ..properties.stubs import present, viewport_context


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


def paragraph(layout: UILayout, text: str, icon: Literal["ERROR", "INFO"], characters: int | None = None) -> None:
    """A label that wraps, by default to the sidebar's width."""
    context = viewport_context()
    characters = characters or max(int(context.region.width / context.preferences.system.ui_scale / 7.5) - 4, 12)
    column = layout.column(align=True)
    for number, line in enumerate(textwrap.wrap(text, characters)):
        column.label(text=line, icon="BLANK1" if number else icon)


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
