"""Operators and the command line: thin shells over `api` and the packages below it."""

import bpy

from . import (
    asset_library,
    colliders,
    command_line,
    controls,
    disintegrate,
    emitters,
    files,
    gust,
    layers,
    library,
    picker,
    playblast,
    selecting,
    sheets,
    show_keys,
    targets,
    textures,
    triggers,
)

_register, _unregister = bpy.utils.register_classes_factory(
    (
        *emitters.CLASSES,
        *disintegrate.CLASSES,
        *layers.CLASSES,
        *controls.CLASSES,
        *triggers.CLASSES,
        *files.CLASSES,
        *library.CLASSES,
        *selecting.CLASSES,
        colliders.EMBERLINE_OT_make_colliders,
        gust.EMBERLINE_OT_add_gust,
        targets.EMBERLINE_OT_target_bone,
        sheets.EMBERLINE_OT_export_sheet,
        show_keys.EMBERLINE_OT_show_keys,
        textures.EMBERLINE_OT_use_texture,
        playblast.EMBERLINE_OT_playblast,
    )
)


def register() -> None:
    _register()
    picker.register()
    selecting.register()
    command_line.register()
    asset_library.register()


def unregister() -> None:
    asset_library.unregister()
    command_line.unregister()
    selecting.unregister()
    picker.unregister()
    _unregister()
