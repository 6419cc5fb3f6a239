"""What follows an edit that is made by hand in a panel. A script's edit changes only what it sets."""

import sys
from collections.abc import Callable
from typing import cast

from bpy.types import Context, NodeTree, bpy_struct

from .. import state
from ..state import Until
from . import effects
from .typed import LayerProps, layers_of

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


def after_edit(name: str) -> Callable[[bpy_struct, Context], None]:
    """The `update` callback of a layer's setting."""

    def update(owner: bpy_struct, _context: Context) -> None:
        if not _is_by_hand():
            return
        layer, names = cast(LayerProps, owner), [name]
        effects.add_missing_widgets(layer, name)
        is_mesh = name in ("mesh", "mesh_collection") and getattr(layer, name)
        if is_mesh and (layer.appearance, layer.blend) == ("GLOW", "ADDITIVE"):
            names += effects.make_solid(layer)
        if name == "orientation" and layer.orientation in ("BEAM", "BLADE"):
            names += effects.make_band(layer)
        if layer == effects.active_layer(layer.id_data):
            copy_to_selected(layer.id_data, *names)

    return update


def after_item_edit(item: bpy_struct, _context: Context) -> None:
    """The `update` callback of a colour in a palette, or of a burst."""
    if _is_by_hand() and (layer := effects.active_layer(cast(NodeTree, item.id_data))):
        copy_to_selected(layer.id_data, *(name for name in effects.LISTS if item in getattr(layer, name).values()))
