"""The 3D viewport's draw handler. It only reads Blender's data."""

from typing import Any

import bpy

from ..timeline import placements, tracks, watch
from ..timeline.clock import current_frame
from ..timeline.playback import Moment
from . import renderer, resources

_handles: list[Any] = []


def _draw() -> None:
    context: Any = bpy.context
    scene = context.scene
    shown = placements.visible(scene, context.view_layer, context.space_data)
    if not shown:
        return
    playing, lacking = Moment(scene, shown, current_frame(scene), tracks.shown).playing()
    watch.sample_soon(scene, lacking)
    view = context.region_data
    renderer.draw(playing, view.view_matrix, view.window_matrix, context.view_layer.depsgraph)


def register() -> None:
    _handles.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW"))


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
    resources.free_all()
