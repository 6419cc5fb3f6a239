"""The sidebar tab and the menu entries."""

import bpy

from . import emitter, layers, menus

_register, _unregister = bpy.utils.register_classes_factory((*menus.CLASSES, *emitter.CLASSES, *layers.CLASSES))


def register() -> None:
    _register()
    for menu, entry in menus.ENTRIES:
        menu.append(entry)


def unregister() -> None:
    for menu, entry in menus.ENTRIES:
        menu.remove(entry)
    _unregister()
