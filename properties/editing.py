"""What follows an edit that is made by hand in a panel. A script's edit changes only what it sets."""

import sys
from collections.abc import Callable
from typing import cast

from bpy.types import Context, Menu, NodeTree, bpy_struct

from .. import state
from ..core.model.sections import SECTIONS
from ..core.model.tool_settings import SWITCHES
from ..state import Until
from . import effects, flipbooks, reading, widgets
from .stubs import present
from .typed import LayerProps, layers_of

_TOOL_SWITCHES = {"blend", "shading", *(SECTIONS[key].toggle for key in SWITCHES)}

# The layers that are edited along with the active one, by their effect's `session_uid` and their key.
_selected: set[tuple[int, str]] = state.container(Until.LOAD, set())


def is_selected(layer: LayerProps) -> bool:
    return (layer.id_data.session_uid, layer.key) in _selected


def set_selected(layer: LayerProps, value: bool) -> None:
    (_selected.add if value else _selected.discard)((layer.id_data.session_uid, layer.key))


def selected(tree: NodeTree) -> list[LayerProps]:
    """With the active layer."""
    active = effects.active_layer(tree)
    return [each for each in layers_of(tree) if is_selected(each) or each == active]


def copy_to_selected(tree: NodeTree, *names: str) -> None:
    """Some of the active layer's settings."""
    if active := effects.active_layer(tree):
        for layer in selected(tree):
            if layer != active:
                effects.copy_settings(active, layer, names)


def _is_by_hand() -> bool:
    """For an `update` callback, which no Python has called then."""
    return sys._getframe(1).f_back is None


def _tell(context: Context, title: str, text: str) -> None:
    """A callback has no operator to report through."""

    def draw(menu: Menu, _context: Context) -> None:
        present(menu.layout).label(text=text, translate=False)

    present(context.window_manager).popup_menu(draw, title=title, icon="ERROR")


def _has_materials(layer: LayerProps) -> bool:
    drawn = layer.mesh_collection.all_objects if layer.mesh_collection else [present(layer.mesh)]
    return any(slot.material for obj in drawn for slot in obj.material_slots)


def _show_materials(layer: LayerProps) -> list[str]:
    """A built-in mesh's colours would darken them in the preview. Returns the settings that it changes."""
    effects.assign(layer, shading="OBJECT")
    if layer.mesh_shape == "QUAD":
        return ["shading"]
    layer.colors.clear()
    layer.colors.add().color = (1, 1, 1)
    return ["shading", "colors"]


def after_edit(name: str) -> Callable[[bpy_struct, Context], None]:
    """The `update` callback of a layer's setting."""

    def update(owner: bpy_struct, context: Context) -> None:
        reading.note_edit()
        layer, names = cast(LayerProps, owner), [name]
        if name in _TOOL_SWITCHES:
            effects.add_missing_widgets(layer, sorted(widgets.OF_TOOLS))
        if not _is_by_hand():
            return
        effects.add_missing_widgets(layer, widgets.DEFAULTS)
        is_mesh = name in ("mesh", "mesh_collection") and getattr(layer, name)
        if is_mesh and (layer.appearance, layer.blend) == ("GLOW", "ADDITIVE"):
            names += effects.make_solid(layer)
        elif is_mesh and layer.shading == "LIT" and _has_materials(layer):
            names += _show_materials(layer)
        if name == "orientation" and layer.orientation in ("BEAM", "BLADE"):
            names += effects.make_band(layer)
        if name in flipbooks.SHEETS:
            try:
                names += flipbooks.adopt(layer, name)
            except ValueError as error:
                _tell(context, "The sequence is not a flipbook yet", str(error))
        if name in (*flipbooks.SHEETS, "texture_channels", "light_maps", "use_volume_light"):
            flipbooks.keep_channels_apart(layer)
        if layer == effects.active_layer(layer.id_data):
            copy_to_selected(layer.id_data, *names)

    return update


def after_item_edit(item: bpy_struct, _context: Context) -> None:
    """The `update` callback of a colour in a palette, or of a burst."""
    reading.note_edit()
    if _is_by_hand() and (layer := effects.active_layer(cast(NodeTree, item.id_data))):
        copy_to_selected(layer.id_data, *(name for name in effects.LISTS if item in getattr(layer, name).values()))
