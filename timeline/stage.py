"""A place to evaluate objects at other times, away from the user's scene."""

import math
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import bpy


@dataclass(frozen=True)
class Stage:
    scene: Any
    objects: Sequence[Any]  # evaluated: each shows its state at the frame last set
    is_simulated: bool
    watched_scene: Any = None  # the user's scene as evaluated here, if a driver reads it

    def set_frame(self, frame: float) -> None:
        if self.watched_scene:
            self.watched_scene.frame_float = frame
        whole = math.floor(frame)
        self.scene.frame_set(whole, subframe=frame - whole)


def _is_simulated(obj: Any, scene: Any) -> bool:
    if obj.rigid_body and scene.rigidbody_world and scene.rigidbody_world.enabled:
        return True
    return any(each.type in ("CLOTH", "SOFT_BODY") or (each.type == "NODES" and each.bakes) for each in obj.modifiers)


@contextmanager
def _scratch(scene: Any, objects: Sequence[Any]) -> Iterator[Stage]:
    """An empty scene into which Blender pulls just what the objects depend on. It cannot run simulations."""
    scratch: Any = bpy.data.scenes.new(".Emberline")
    made = [scratch]
    try:
        scratch.render.fps, scratch.render.fps_base = scene.render.fps, scene.render.fps_base
        scratch.camera = scene.camera  # for drivers on the active scene, as are the custom properties
        for name, value in scene.items():
            if isinstance(value, int | float):
                scratch[name] = value
        for obj in objects:
            # A hidden object is evaluated only for the sake of a visible one that needs it.
            made.append(bpy.data.objects.new(".Emberline", None))
            made[-1].parent = obj
            scratch.collection.objects.link(made[-1])
        scratch.frame_set(scene.frame_current)
        depsgraph = scratch.view_layers[0].depsgraph
        used = [each.original for each in depsgraph.ids]
        yield Stage(
            scratch,
            [obj.evaluated_get(depsgraph) for obj in objects],
            any(isinstance(each, bpy.types.Object) and _is_simulated(each, scene) for each in used),
            scene.evaluated_get(depsgraph) if scene in used else None,
        )
    finally:
        bpy.data.batch_remove(made)


@contextmanager
def _simulation(scene: Any, objects: Sequence[Any], last_frame: int) -> Iterator[Stage]:
    """A private copy of the scene, simulated up to a frame.

    Only an active depsgraph runs simulations, and it writes its results back into the data that it evaluates. So the
    copy must share nothing with the user's data, which a round trip through a file ensures.
    """
    with tempfile.TemporaryDirectory() as folder, bpy.data.temp_data() as data:
        path = f"{folder}/simulation.blend"
        bpy.data.libraries.write(path, {scene}, path_remap="ABSOLUTE")
        with data.libraries.load(path) as (_, wanted):  # pyright: ignore[reportGeneralTypeIssues, reportOptionalContextManager]
            wanted.scenes = [scene.name]
        copy = wanted.scenes[0]
        twins = {(obj.name, obj.library is None): obj for obj in data.objects}
        chosen = [twins[obj.name, obj.library is None] for obj in objects]
        for obj in copy.objects:
            if obj.library is None:
                is_physical = obj.rigid_body or obj.rigid_body_constraint or (obj.field and obj.field.type != "NONE")
                is_obstacle = any(each.type == "COLLISION" for each in obj.modifiers)
                obj.hide_viewport = obj not in chosen and (obj.hide_viewport or not (is_physical or is_obstacle))
        copy.render.frame_map_old = copy.render.frame_map_new
        world = copy.rigidbody_world
        try:
            copy.frame_current = min(copy.frame_start, world.point_cache.frame_start if world else 1)
            copy.view_layers[0].update()
            for frame in range(copy.frame_current, last_frame + 1):
                copy.frame_set(frame)
            yield Stage(copy, [obj.evaluated_get(copy.view_layers[0].depsgraph) for obj in chosen], True)
        finally:
            if world:
                # Bodies that are freed without their world are taken out of the user's, which breaks it.
                with bpy.context.temp_override(scene=copy):
                    bpy.ops.rigidbody.world_remove()


@contextmanager
def staged(scene: Any, objects: Sequence[Any], last_frame: int) -> Iterator[Stage]:
    with _scratch(scene, objects) as stage:
        if not stage.is_simulated:
            yield stage
            return
    with _simulation(scene, objects, last_frame) as stage:
        yield stage
