"""Operators and the command line: thin shells over `api` and the packages below it."""

import bpy

from . import command_line, emitters, files, layers, library, picker, playblast, triggers

_register, _unregister = bpy.utils.register_classes_factory(
    (
        *emitters.CLASSES,
        *layers.CLASSES,
        *triggers.CLASSES,
        *files.CLASSES,
        *library.CLASSES,
        playblast.EMBERLINE_OT_playblast,
    )
)


def register() -> None:
    _register()
    picker.register()
    command_line.register()


def unregister() -> None:
    command_line.unregister()
    picker.unregister()
    _unregister()
