"""Keeps our own evaluation of scenes from being reported, to any add-on, as an edit by the user."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
from bpy.types import Scene, ViewLayer

from .. import state
from ..properties import handlers
from ..properties.stubs import full_context
from ..state import Until
from . import render_job

# The scenes that have been drawn since the last sampling.
in_use: set[int] = state.container(Until.LOAD, set())
_changing_frame: list[Scene] = state.container(Until.DISABLE, [])


def flush_edits(*also: ViewLayer) -> None:
    """Has Blender evaluate pending edits, which tells the handlers what they touched. `also` are more view layers."""
    context = full_context()
    in_windows = (window.view_layer for window in context.window_manager.windows)
    for view_layer in filter(None, {context.view_layer, *in_windows, *also}):
        if view_layer.id_data not in _changing_frame:
            view_layer.update()


@contextmanager
def changing_frame(scene: Scene) -> Iterator[None]:
    """For a frame handler. Evaluating the scene within one reports the new frame as an edit, to every add-on.

    Blender itself evaluates whatever the handler tags, and reports none of it.
    """
    _changing_frame.append(scene)
    try:
        yield
    finally:
        _changing_frame.pop()


@contextmanager
def unobserved(scene: Scene) -> Iterator[None]:
    """For work that tags every scene's depsgraph. Those in use are evaluated here, or it would pass for an edit."""
    if render_job.is_reading():
        raise ValueError("Its motion or shape cannot be read until the render has ended")
    scenes = [each for each in bpy.data.scenes if each.session_uid in in_use]
    evaluated = [layer for each in scenes for layer in each.view_layers if layer.depsgraph]
    in_use.intersection_update({scene.session_uid})
    flush_edits(*evaluated)
    with handlers.muted():
        try:
            yield
        finally:
            flush_edits(*evaluated)
