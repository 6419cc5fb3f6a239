"""A scratch scene, in which objects are evaluated at other times while the user's scene stays as it is.

Nothing that it makes is an object or a collection of the open file: removing one of those empties rigid-body caches.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import bpy

from ..properties import detached, handlers
from ..properties.versions import sync_view_layer
from . import render_job
from .channels import curves

_USERS_SCENE = "emberline_scene"

# The scenes that have been drawn since the last sampling.
in_use: set[int] = set()
_changing_frame: list[bpy.types.Scene] = []


def flush_edits(*also: bpy.types.ViewLayer) -> None:
    """Has Blender evaluate pending edits, which tells the handlers what they touched. `also` are more view layers."""
    context: Any = bpy.context
    in_windows = (window.view_layer for window in context.window_manager.windows)
    for view_layer in {context.view_layer, *in_windows, *also} - {None}:
        if view_layer.id_data not in _changing_frame:
            view_layer.update()


@contextmanager
def changing_frame(scene: bpy.types.Scene) -> Iterator[None]:
    """For a frame handler. Evaluating the scene within one reports the new frame as an edit, to every add-on.

    Blender itself evaluates whatever the handler tags, and reports none of it.
    """
    _changing_frame.append(scene)
    try:
        yield
    finally:
        _changing_frame.pop()


@contextmanager
def unobserved(scene: bpy.types.Scene) -> Iterator[None]:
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


def _show_frame(scene: bpy.types.Scene, whole: int, subframe: float) -> None:
    """For drivers whose Python reads the user's scene. Unlike setting the property, this tags nothing."""
    scenes: Any = bpy.data.scenes
    for name, value in (("frame_current", whole), ("frame_subframe", subframe)):
        scenes.foreach_set(name, [value if each == scene else getattr(each, name) for each in scenes])


@dataclass(frozen=True)
class Stage:
    users_scene: Any
    scene: Any
    objects: Sequence[Any]  # evaluated: each shows its state at the frame last set
    used: Sequence[Any] = ()  # the originals of all that they depend on
    cuts: Sequence[tuple[int, Any]] = ()  # the frames and cameras of markers
    evaluated_scene: Any = None  # the user's, if a driver reads it
    has_python_drivers: bool = False

    def set_frame(self, frame: float) -> None:
        whole = math.floor(frame)
        if self.evaluated_scene:
            self.evaluated_scene.frame_float = frame
        if self.has_python_drivers:
            _show_frame(self.users_scene, whole, frame - whole)
        camera = next((camera for start, camera in reversed(self.cuts) if start <= whole), None)
        if self.cuts and self.scene.camera != (camera := camera or self.cuts[0][1]):
            self.scene.camera = camera
        self.scene.frame_set(whole, subframe=frame - whole)


def cuts_of(scene: bpy.types.Scene) -> list[tuple[int, Any]]:
    markers = [each for each in scene.timeline_markers if each.camera and not each.camera.hide_render]
    return sorted(((each.frame, each.camera) for each in markers), key=lambda cut: cut[0])


def take_cuts(scene: Any) -> list[tuple[int, Any]]:
    """From a scene of our own. If Blender made its cuts, it would switch the cameras of the user's viewports too."""
    cuts = cuts_of(scene)
    for marker in scene.timeline_markers:
        marker.camera = None
    return cuts


def _drivers(used: Sequence[Any]) -> list[Any]:
    animated = (each.animation_data for each in used if getattr(each, "animation_data", None))
    return [curve.driver for data in animated for curve in data.drivers]


def _reads_scene(stage: Stage) -> bool:
    variables = (each for driver in _drivers(stage.used) for each in driver.variables)
    return stage.users_scene in stage.used or any(each.type == "CONTEXT_PROP" for each in variables)


def _blank(data: bpy.types.BlendData, scene: bpy.types.Scene) -> Any:
    scratch = data.scenes.new(".Emberline")
    scratch.render.fps, scratch.render.fps_base = scene.render.fps, scene.render.fps_base
    scratch.camera = scene.camera
    return scratch


@contextmanager
def _emptied_copy(scene: Any) -> Iterator[Any]:
    """All of a scene's settings, properties and animation, with none of its objects."""
    scratch = scene.copy()
    try:
        scratch.name, scratch.background_set = ".Emberline", None
        scratch.render.frame_map_old = scratch.render.frame_map_new
        scratch.sequence_editor_clear()
        take_cuts(scratch)
        if world := scratch.rigidbody_world:
            world.enabled, world.collection, world.constraints = False, None, None
        for members in (scratch.collection.children, scratch.collection.objects):
            for each in list(members):
                members.unlink(each)
        # Blender animates only the scene that it evaluates, so the copy passes its values on to the user's.
        scratch[_USERS_SCENE] = scene
        for path, index in {(curve.data_path, curve.array_index) for curve in curves(scene)}:
            if not path.startswith("sequence_editor"):
                _pass_on(scratch, path, index)
        yield scratch
    finally:
        bpy.data.scenes.remove(scratch)


@detached.editing_drivers()
def _pass_on(scratch: Any, path: str, index: int) -> None:
    try:
        is_array = hasattr(scratch.path_resolve(path), "__len__") and not isinstance(scratch.path_resolve(path), str)
    except ValueError:  # a curve whose property is gone
        return
    through = f'["{_USERS_SCENE}"]{path if path.startswith("[") else "." + path}'
    driver = scratch.animation_data.drivers.new(through, index=index).driver
    driver.type = "SUM"
    target = driver.variables.new().targets[0]
    target.id_type, target.id, target.data_path = "SCENE", scratch, f"{path}[{index}]" if is_array else path


@detached.editing_drivers()
def pull_in(data: Any, collection: Any, objects: Sequence[Any], with_geometry: bool) -> None:
    """Has objects evaluated wherever a collection is. A hidden one is, only for the sake of a child that needs it."""
    for obj in objects:
        child = data.objects.new(".Emberline", None)
        child.parent = obj
        if with_geometry:  # which a driver on the dimensions needs, for every type of object
            driver = child.driver_add("location", 0).driver
            driver.type, target = "SUM", driver.variables.new().targets[0]
            target.id, target.data_path = obj, "dimensions[0]"
        collection.objects.link(child)


def _stage(data: Any, scene: Any, scratch: Any, objects: Sequence[Any], shapes: Sequence[Any]) -> Stage:
    pull_in(data, scratch.collection, objects, with_geometry=False)
    pull_in(data, scratch.collection, shapes, with_geometry=True)
    sync_view_layer(scratch)
    scratch.frame_set(scene.frame_current, subframe=scene.frame_subframe)
    depsgraph = scratch.view_layers[0].depsgraph
    used = [each.original for each in depsgraph.ids]
    return Stage(
        scene,
        scratch,
        [obj.evaluated_get(depsgraph) for obj in objects],
        used,
        cuts_of(scene),
        scene.evaluated_get(depsgraph) if scene in used else None,
        any(each.type == "SCRIPTED" and not each.is_simple_expression for each in _drivers(used)),
    )


@contextmanager
def scratch(
    scene: bpy.types.Scene, objects: Sequence[bpy.types.Object], shapes: Sequence[bpy.types.Object] = ()
) -> Iterator[Stage]:
    """Evaluates the geometry too of those objects that are `shapes`. It reads baked simulations, but cannot run any.

    Use it within `unobserved`.
    """
    with bpy.data.temp_data() as data, ExitStack() as exits:
        stage = _stage(data, scene, _blank(data, scene), objects, shapes)
        if _reads_scene(stage):
            stage = _stage(data, scene, exits.enter_context(_emptied_copy(scene)), objects, shapes)
        if stage.has_python_drivers:
            exits.callback(_show_frame, scene, scene.frame_current, scene.frame_subframe)
        yield stage
