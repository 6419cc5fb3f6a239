"""Runs the simulations that emitters depend on, in a private copy of the scene."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar, cast

import bpy
from bpy.types import (
    BlendData,
    ClothModifier,
    NodesModifier,
    NodesModifierBake,
    Object,
    PointCache,
    Scene,
    SoftBodyModifier,
)

from ..properties.stubs import present, temporary_data
from ..properties.versions import sync_view_layer
from .placements import with_sets
from .scratch import ScratchScene, scratch_scene, take_cuts
from .unreported import unobserved

T = TypeVar("T")


def _caches(obj: Object) -> list[PointCache]:
    return [each.point_cache for each in obj.modifiers if isinstance(each, ClothModifier | SoftBodyModifier)]


def _node_bakes(obj: Object) -> list[NodesModifierBake]:
    return [bake for each in obj.modifiers if isinstance(each, NodesModifier) for bake in each.bakes]


def _objects(scratch: ScratchScene) -> list[Object]:
    return [each for each in scratch.used if isinstance(each, Object)]


def _has_bakes(scratch: ScratchScene) -> bool:
    """Whether it reads a bake that a copy of the scene would lack."""
    return any(cache.is_baked for obj in _objects(scratch) for cache in _caches(obj))


def is_needed(scratch: ScratchScene) -> bool:
    worlds = any(each.rigidbody_world and each.rigidbody_world.enabled for each in with_sets(scratch.users_scene))
    return any(
        (obj.rigid_body and worlds) or _node_bakes(obj) or not all(cache.is_baked for cache in _caches(obj))
        for obj in _objects(scratch)
    )


def _first_frame(data: BlendData, scene: Scene) -> int:
    """A simulation may begin before the shot, to settle."""
    caches = [each.rigidbody_world.point_cache for each in data.scenes if each.rigidbody_world]
    caches += [cache for obj in data.objects for cache in _caches(obj)]
    bakes = [bake for obj in data.objects for bake in _node_bakes(obj)]
    starts = [each.frame_start for each in (*caches, *(b for b in bakes if b.use_custom_simulation_frame_range))]
    return min(scene.simulation_frame_start if scene.use_custom_simulation_range else 1, scene.frame_start, *starts)


def _copy_into(data: BlendData, scene: Scene) -> Scene:
    """With all that it uses, through a file."""
    try:
        with tempfile.TemporaryDirectory() as folder:
            path = f"{folder}/simulation.blend"
            bpy.data.libraries.write(path, {scene}, path_remap="ABSOLUTE")
            with present(data.libraries.load(path)) as (_, wanted):
                wanted.scenes = [scene.name]
    except (OSError, RuntimeError) as error:
        cause = str(error).strip()
        raise ValueError(f"A simulation that moves it needs room in the temporary folder: {cause}") from None
    return cast(Scene, wanted.scenes[0])  # loading replaces each name with its datablock


@contextmanager
def simulated(scene: Scene, objects: Sequence[Object], last_frame: int) -> Iterator[ScratchScene]:
    """Simulated up to a frame. Use it within `unobserved`.

    Only an active depsgraph runs simulations, and it writes its results back into the data that it evaluates. So the
    copy must share nothing with the user's data, which a round trip through a file ensures.
    """
    with temporary_data() as data:
        copy = _copy_into(data, scene)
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
            scratch = ScratchScene(
                scene, copy, [obj.evaluated_get(present(view_layer.depsgraph)) for obj in chosen], cuts=cuts
            )
            for frame in range(first, last_frame + 1):
                scratch.set_frame(frame)
            yield scratch
        finally:
            for each in data.scenes:
                if each.rigidbody_world:
                    # Bodies that are freed without their world are taken out of the user's, which breaks it.
                    with bpy.context.temp_override(scene=each):
                        bpy.ops.rigidbody.world_remove()


def evaluate(
    scene: Scene,
    items: Sequence[T],
    objects_of: Callable[[Sequence[T]], tuple[list[Object], list[Object]]],
    last_frame_of: Callable[[Sequence[T]], int],
    read: Callable[[ScratchScene, Sequence[T], bool], None],
) -> None:
    """Has `read` called for all the items, in scratch scenes or else in one simulation, which it is told.

    `objects_of` gives the objects that some items read, and those whose geometry they need.
    """
    used: set[str] = set()

    def without_simulating(some: Sequence[T]) -> list[T]:
        """Returns those that need a simulation, with any others that it would do no harm to simulate beside them."""
        with scratch_scene(scene, *objects_of(some)) as scratch:
            if not is_needed(scratch):
                read(scratch, some, False)
                return []
            if len(some) == 1 or not _has_bakes(scratch):
                used.update(scratch.names)
                return list(some)
        return without_simulating(some[: len(some) // 2]) + without_simulating(some[len(some) // 2 :])

    with unobserved(scene):
        if left := without_simulating(items):
            with simulated(scene, objects_of(left)[0], last_frame_of(left)) as scratch:
                read(replace(scratch, names=frozenset(used)), left, True)
