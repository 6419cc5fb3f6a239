"""Selecting an emitter by its particles, and framing them. An event that is not about effects is left to Blender."""

import math
from contextlib import suppress
from typing import cast

import bpy
import numpy as np
from bpy import props
from bpy.types import Context, Event, KeyMap, KeyMapItem, Object
from bpy_extras import view3d_utils
from mathutils import Vector

from ..core.evaluation import particles, picking
from ..core.history.track import Floats
from ..core.schedule.spans import ScheduleError
from ..gpu_draw.capture import Capture
from ..gpu_draw.view import View
from ..properties.stubs import OperatorResult, ViewportContext, present, viewport_context
from ..timeline import placements, replay
from ..timeline.playback import Playing
from .common import select_only

_LEAST_SHOWN = 0.25  # the opacity under the pointer that takes a click. Haze and rain leave it to what is behind
_REACH, _ICON_REACH = 4, 12  # pixels around a small sprite, and around an object that has no surface
_MEASURED = 2000  # particles of each layer that framing looks at
_MARGIN = 1.15

_keys: list[tuple[KeyMap, KeyMapItem]] = []


def _playing(context: ViewportContext, shown: list[placements.Placement]) -> list[Playing]:
    return replay.playing(context.scene, shown, context.object, context.evaluated_depsgraph_get())


def _shown(context: ViewportContext) -> list[placements.Placement]:
    return placements.visible(context.scene, context.view_layer, context.space_data)


def _is_on_icon(context: ViewportContext, pixel: Vector) -> bool:
    icons = (obj for obj in context.selectable_objects if obj.type in ("EMPTY", "LIGHT", "CAMERA", "ARMATURE"))
    places = (obj.matrix_world.translation for obj in icons)
    pixels = (view3d_utils.location_3d_to_region_2d(context.region, context.region_data, each) for each in places)
    return any(each and (each - pixel).length < _ICON_REACH for each in pixels)


def _picked(context: ViewportContext, pixel: Vector) -> Object | None:
    region, data = context.region, context.region_data
    start = view3d_utils.region_2d_to_origin_3d(region, data, pixel[:])
    way = view3d_utils.region_2d_to_vector_3d(region, data, pixel[:])
    is_hit, place, *_ = context.scene.ray_cast(context.evaluated_depsgraph_get(), start, way)
    view = View(data.view_matrix, data.window_matrix, region.width, region.height)
    least = _REACH / view.per_unit
    line = {"start": start, "way": way, "far": (place - start).length if is_hit else 1e30}
    line["slack"] = (0, least, 0) if view.is_perspective else (least, 0, 0)
    around = view.cropped((round(pixel.x) - _REACH, round(pixel.y) - _REACH, 2 * _REACH, 2 * _REACH))
    shown: dict[Object, float] = {}
    for each in _playing(context, _shown(context)):
        with suppress(ScheduleError):  # drawing reports it
            sums = picking.shown_along(each.drawables, each.query, view.inputs | line, around.sees)
            for placement, amount in zip(each.placements, sums.tolist(), strict=True):
                shown[placement.chain[0]] = shown.get(placement.chain[0], 0) + amount
    found = (obj for obj in context.selectable_objects if shown.get(obj, 0) >= _LEAST_SHOWN)
    best = max(found, key=shown.__getitem__, default=None)
    # A second click reaches what is behind.
    return None if is_hit and best and context.selected_objects == [best] else best


class EMBERLINE_OT_select(bpy.types.Operator):
    """Select the emitter whose particles are under the pointer"""

    bl_idname = "emberline.select"
    bl_label = "Select"
    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012

    toggle: props.BoolProperty(name="Toggle", options={"SKIP_SAVE"})

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(context.region_data and placements.in_scene(present(context.scene)))

    def invoke(self, context: Context, event: Event) -> OperatorResult:
        context = viewport_context(context)
        preferences = getattr(context.window_manager.keyconfigs.active, "preferences", None)
        pixel = Vector((event.mouse_region_x, event.mouse_region_y))
        if event.type != f"{getattr(preferences, 'select_mouse', 'LEFT')}MOUSE" or _is_on_icon(context, pixel):
            return {"PASS_THROUGH"}
        if (obj := _picked(context, pixel)) is None:
            return {"PASS_THROUGH"}
        if not self.toggle:
            select_only(context, obj)
        else:
            obj.select_set(not (obj.select_get() and obj == context.object))
            context.view_layer.objects.active = obj
        return {"FINISHED"}


def _corners(playing: list[Playing], view: View) -> Floats:
    """Of a box around all but the strays."""
    found = [particles.quads(each.drawables, each.query, view.inputs, _MEASURED) for each in playing]
    points = [each.corners[each.color[:, 3] > 0.02].reshape(-1, 3) for each in found]
    return np.concatenate([np.empty((0, 3)), *(np.percentile(each, (1, 99), axis=0) for each in points if len(each))])


class EMBERLINE_OT_frame_selected(bpy.types.Operator):
    """Move the view to the selection, with the particles of its emitters"""

    bl_idname = "emberline.frame_selected"
    bl_label = "Frame Selected Effects"

    @classmethod
    def poll(cls, context: Context) -> bool:
        own = viewport_context(context)
        if not own.region_data or own.mode != "OBJECT" or own.space_data.lock_object:
            return False
        is_locked = own.space_data.lock_camera and own.region_data.view_perspective == "CAMERA"
        return not is_locked and any(each.chain[0].select_get() for each in _shown(own))

    def execute(self, context: Context) -> OperatorResult:
        context = viewport_context(context)
        data, own = context.region_data, [each for each in _shown(context) if each.chain[0].select_get()]
        view = View(data.view_matrix, data.window_matrix)
        try:
            points = _corners(_playing(context, own), view)
            if not len(points) and len(own) == len(own[0].chain) == 1:  # it does not play on this frame
                capture = Capture(own[0].emitter, context.scene)
                points = _corners(capture.playing(capture.fullest_frame()), view)
        except ValueError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        boxes = [obj.matrix_world @ Vector(corner) for obj in context.selected_objects for corner in obj.bound_box]
        points = np.concatenate([points, np.array(boxes)])
        low, high = points.min(axis=0), points.max(axis=0)
        if data.view_perspective == "CAMERA":
            data.view_perspective = "PERSP"
        # Blender's viewport has a sensor of 72 mm along its longer side.
        narrow = min(context.region.width, context.region.height) / max(context.region.width, context.region.height)
        radius = max(math.hypot(*(high - low)) / 2, 0.25)
        data.view_location = cast(Vector, (low + high) / 2)
        data.view_distance = _MARGIN * radius * context.space_data.lens / (36 * narrow)
        return {"FINISHED"}


CLASSES = (EMBERLINE_OT_select, EMBERLINE_OT_frame_selected)


def register() -> None:
    """Object Mode's keymap comes before the one that holds Blender's own operators."""
    if config := present(bpy.context.window_manager).keyconfigs.addon:
        keymap = present(config.keymaps.new("Object Mode"))
        _keys.append((keymap, keymap.keymap_items.new("emberline.frame_selected", "NUMPAD_PERIOD", "PRESS")))
        for button, value in (("LEFTMOUSE", "CLICK"), ("RIGHTMOUSE", "PRESS")):
            for toggle in (False, True):
                _keys.append((keymap, item := keymap.keymap_items.new("emberline.select", button, value, shift=toggle)))
                present(item.properties).toggle = toggle


def unregister() -> None:
    while _keys:
        keymap, item = _keys.pop()
        keymap.keymap_items.remove(item)
