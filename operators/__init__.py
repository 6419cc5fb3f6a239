"""Operators: thin shells over `api` and the packages below it."""

import bpy

from . import emitters, files, layers, playblast, triggers

register, unregister = bpy.utils.register_classes_factory(
    (*emitters.CLASSES, *layers.CLASSES, *triggers.CLASSES, *files.CLASSES, playblast.EMBERLINE_OT_playblast)
)
