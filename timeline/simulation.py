"""Runs the simulations that emitters depend on, in a private copy of the scene."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import bpy

from ..properties.versions import sync_view_layer
from .placements import with_sets
from .scratch import ScratchScene, take_cuts


def _caches(obj: Any) -> list[Any]:
    return [each.point_cache for each in obj.modifiers if each.type in ("CLOTH", "SOFT_BODY")]


def _objects(scratch: ScratchScene) -> list[Any]:
    return [each for each in scratch.used if isinstance(each, bpy.types.Object)]


def has_bakes(scratch: ScratchScene) -> bool:
    """Whether it reads a bake that a copy of the scene would lack."""
    return any(cache.is_baked for obj in _objects(scratch) for cache in _caches(obj))


def is_needed(scratch: ScratchScene) -> bool:
    worlds = any(each.rigidbody_world and each.rigidbody_world.enabled for each in with_sets(scratch.users_scene))
    return any(
        (obj.rigid_body and worlds)
        or any(each.type == "NODES" and each.bakes for each in obj.modifiers)
        or not all(cache.is_baked for cache in _caches(obj))
        for obj in _objects(scratch)
    )


def _first_frame(data: Any, scene: Any) -> int:
    """A simulation may begin before the shot, to settle."""
    caches = [each.rigidbody_world.point_cache for each in data.scenes if each.rigidbody_world]
    caches += [cache for obj in data.objects for cache in _caches(obj)]
    bakes = [bake for obj in data.objects for each in obj.modifiers if each.type == "NODES" for bake in each.bakes]
    starts = [each.frame_start for each in (*caches, *(b for b in bakes if b.use_custom_simulation_frame_range))]
    return min(scene.simulation_frame_start if scene.use_custom_simulation_range else 1, scene.frame_start, *starts)


@contextmanager
def simulated(scene: Any, objects: Sequence[Any], last_frame: int) -> Iterator[ScratchScene]:
    """Simulated up to a frame. Use it within `unobserved`.

    Only an active depsgraph runs simulations, and it writes its results back into the data that it evaluates. So the
    copy must share nothing with the user's data, which a round trip through a file ensures.
    """
    with bpy.data.temp_data() as data:
        try:
            with tempfile.TemporaryDirectory() as folder:
                path = f"{folder}/simulation.blend"
                bpy.data.libraries.write(path, {scene}, path_remap="ABSOLUTE")
                with data.libraries.load(path) as (_, wanted):  # pyright: ignore[reportGeneralTypeIssues, reportOptionalContextManager]
                    wanted.scenes = [scene.name]
        except (OSError, RuntimeError) as error:
            raise ValueError(
                f"A simulation that moves it needs room in the temporary folder: {str(error).strip()}"
            ) from None
        copy = wanted.scenes[0]
        try:
            twins = {(obj.name, obj.library is None): obj for obj in data.objects}
            chosen = [twins[obj.name, obj.library is None] for obj in objects]
            for obj in data.objects:
                is_physical = obj.rigid_body or obj.rigid_body_constraint or (obj.field and obj.field.type != "NONE")
                is_obstacle = any(each.type == "COLLISION" for each in obj.modifiers)
                if obj.library is None and not (is_physical or is_obstacle):
                    obj.hide_viewport = True
            for obj in chosen:
                obj.hide_viewport = False
                if obj not in copy.collection.objects.values():
                    copy.collection.objects.link(obj)
            sync_view_layer(copy)
            copy.render.frame_map_old = copy.render.frame_map_new
            copy.frame_current, cuts = (first := _first_frame(data, copy)), take_cuts(copy)
            view_layer = copy.view_layers[0]
            view_layer.update()
            scratch = ScratchScene(scene, copy, [obj.evaluated_get(view_layer.depsgraph) for obj in chosen], cuts=cuts)
            for frame in range(first, last_frame + 1):
                scratch.set_frame(frame)
            yield scratch
        finally:
            for each in data.scenes:
                if each.rigidbody_world:
                    # Bodies that are freed without their world are taken out of the user's, which breaks it.
                    with bpy.context.temp_override(scene=each):
                        bpy.ops.rigidbody.world_remove()
