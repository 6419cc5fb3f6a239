"""The sidebar tab and the menu entries."""

import bpy

from ..properties.stubs import extensible
from . import emitter, failures, gizmos, layers, menus

_register, _unregister = bpy.utils.register_classes_factory(
    (*menus.CLASSES, *emitter.CLASSES, *layers.CLASSES, gizmos.EMBERLINE_GGT_shape)
)


def register() -> None:
    _register()
    failures.register()
    for menu, entry in menus.ENTRIES:
        extensible(menu).append(entry)


def unregister() -> None:
    for menu, entry in menus.ENTRIES:
        extensible(menu).remove(entry)
    failures.unregister()
    _unregister()
