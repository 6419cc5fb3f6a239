"""The sidebar tab and the menu entries."""

import bpy

from ..properties.stubs import extensible
from . import controls, emitter, environment, failures, gizmos, layers, menus, properties_editor, view_state

_PANELS = (*emitter.CLASSES, *layers.CLASSES, *controls.CLASSES)
_register, _unregister = bpy.utils.register_classes_factory(
    (
        *menus.CLASSES,
        *_PANELS,
        *properties_editor.copies(_PANELS),
        environment.EMBERLINE_PT_collider,
        gizmos.EMBERLINE_GGT_shape,
    )
)


def register() -> None:
    view_state.register()
    _register()
    failures.register()
    for menu, entry in menus.ENTRIES:
        extensible(menu).append(entry)


def unregister() -> None:
    for menu, entry in menus.ENTRIES:
        extensible(menu).remove(entry)
    failures.unregister()
    _unregister()
    view_state.unregister()
