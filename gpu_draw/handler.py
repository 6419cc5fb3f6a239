"""The 3D viewport's draw handlers. They only read Blender's data."""

from dataclasses import replace

import blf
import bpy
from bpy.types import Scene, SpaceView3D, View3DShading

from .. import state
from ..properties import reading
from ..properties.groups import read_scene
from ..properties.stubs import full_context, present, viewport_context
from ..state import Until
from ..timeline import placements, replay, watch
from . import depth_stamp, outline, renderer, sources, view_transform
from .accumulator import lacks_depth
from .display import Display
from .lights import Stage
from .view_transform import Transform

_handles: list[object] = []
_strides: dict[int, int] = state.container(Until.LOAD, {})  # for each region that last drew a subset


def _prepare_transforms() -> None:
    for window in full_context().window_manager.windows:
        view_transform.prepare(Transform.of(window.scene))
    watch.redraw_viewports()


def _display(scene: Scene, shading: View3DShading) -> Display | None:
    if read_scene(scene).preview == "DIRECT":
        return None
    wanted = Transform.of(scene)
    ready = view_transform.stand_in(wanted)
    if ready != wanted and not bpy.app.timers.is_registered(_prepare_transforms):
        bpy.app.timers.register(_prepare_transforms)
    shows_world = {"MATERIAL": shading.use_scene_world, "RENDERED": shading.use_scene_world_render}.get(shading.type)
    return Display.of(scene, ready, bool(shows_world), is_overlay=True)


def _draw() -> None:
    context = viewport_context()
    scene, space = context.scene, context.space_data
    _strides.pop(context.region.as_pointer(), None)
    shown = placements.visible(scene, context.view_layer, space)
    if not shown:
        return
    depsgraph = present(context.view_layer.depsgraph)
    with reading.sparingly():
        playing = replay.playing(scene, shown, context.object, depsgraph)
    view = context.region_data
    display = _display(scene, space.shading)
    if lacks_depth(scene, space):
        display = replace(display or Display(), has_depth=False)
    if space.as_pointer() in state.rendered_viewports:
        playing = []
    stage, stamp = Stage(scene, depsgraph, space), depth_stamp.of(context)
    with sources.one_layer_at_a_time() as turns:
        stride = renderer.draw(playing, view.view_matrix, view.window_matrix, display, stage=stage, stamp=stamp)
    if turns.is_any_waiting and not bpy.app.timers.is_registered(watch.redraw_viewports):
        bpy.app.timers.register(watch.redraw_viewports)
    if stride > 1:
        _strides[context.region.as_pointer()] = stride
    if space.overlay.show_overlays and space.overlay.show_extras:
        outline.draw(context.object, space, depsgraph)


def _draw_notice() -> None:
    context = viewport_context()
    lines = []
    if stride := _strides.get(context.region.as_pointer()):
        lines.append(f"Emberline shows 1 in {stride:,} of the heaviest layer's particles. Renders are not thinned.")
    if replayed := replay.current(context.scene, context.object):
        how = "repeating" if replay.is_repeating() else f"{replayed[1]:.2g} s into its play, until the frame changes"
        lines.append(f"{replayed[0].name} is shown {how}")
    for number, line in enumerate(lines):
        scale = context.preferences.system.ui_scale
        blf.size(0, 11 * scale)
        blf.color(0, 1, 0.7, 0.2, 1)
        blf.position(0, 70 * scale, (40 + 16 * number) * scale, 0)
        blf.draw(0, line)


def register() -> None:
    depth_stamp.register()
    _handles.append(SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW"))
    _handles.append(SpaceView3D.draw_handler_add(_draw_notice, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    replay.unregister()
    depth_stamp.unregister()
    while _handles:
        bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
    for timer in filter(bpy.app.timers.is_registered, (_prepare_transforms, watch.redraw_viewports)):
        bpy.app.timers.unregister(timer)
