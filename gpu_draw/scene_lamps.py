"""Finds a scene's visible lamps. Its objects are looked through once after an edit, and not on each redraw."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import (
    ID,
    Collection,
    Depsgraph,
    GeometryNodeTree,
    Object,
    ParticleSettings,
    Scene,
    SpaceView3D,
    ViewLayer,
)

from .. import state
from ..core.evaluation import lamp_table
from ..core.history.track import Floats
from ..properties.channels import animated_paths
from ..properties.stubs import present
from ..state import Until
from ..timeline import instancing, placements
from ..timeline.clock import current_frame
from ..timeline.placements import Chain
from ..timeline.transforms import can_move
from . import lamp_settings

OURS = "emberline_render"  # on the lamp objects that stand for Light layers, whose particles are counted instead

# Up to this many lamps are read on every draw, since Blender reports no edit that a frame handler makes.
_ALWAYS_READ = 16


class Receivers(NamedTuple):
    """A lamp's light linking, by `session_uid`."""

    included: frozenset[int] | None  # None for all
    excluded: frozenset[int]

    def has(self, chain: Chain) -> bool:
        own = {obj.session_uid for obj in chain}
        return own.isdisjoint(self.excluded) and (self.included is None or not own.isdisjoint(self.included))


class SceneLamp(NamedTuple):
    row: Floats  # a table of one lamp; see `lamp_table`
    receivers: Receivers | None


_receivers_of: dict[int, Receivers] = state.container(Until.EDIT, {})


def _receivers(lamp: Object) -> Receivers | None:
    collection = present(lamp.light_linking).receiver_collection
    if collection is None:
        return None
    if collection.session_uid not in _receivers_of:
        members = [([obj], link) for obj, link in zip(collection.objects, collection.collection_objects, strict=True)]
        children = zip(collection.children, collection.collection_children, strict=True)
        by_state: dict[str, frozenset[int]] = {}
        for objects, link in (*members, *((child.all_objects, link) for child, link in children)):
            name = present(link.light_linking).link_state
            by_state[name] = by_state.get(name, frozenset()) | {obj.session_uid for obj in objects}
        _receivers_of[collection.session_uid] = Receivers(by_state.get("INCLUDE"), by_state.get("EXCLUDE", frozenset()))
    return _receivers_of[collection.session_uid]


def _is_animated(owner: ID | None) -> bool:
    return getattr(owner, "animation_data", None) is not None


class _Placed:
    """A lamp object in one place: itself, or seen through a chain of collection instances."""

    def __init__(self, chain: Chain, layer: ViewLayer | None) -> None:
        self.chain, self._layer = chain, layer  # the layer is a background set's
        self._last: tuple[object, SceneLamp] | None = None

    @cached_property
    def blinks(self) -> bool:
        return any("hide_viewport" in animated_paths(obj) for obj in self.chain)

    @cached_property
    def _is_still(self) -> bool:
        light = self.chain[-1].data
        owners = (*self.chain, light, getattr(light, "node_tree", None))
        return not (any(map(can_move, self.chain)) or any(map(_is_animated, owners)))

    def is_visible(self, view_layer: ViewLayer, space: SpaceView3D | None) -> bool:
        is_shown = self.chain[0].visible_get(view_layer=self._layer or view_layer, viewport=space)
        return is_shown and not any(obj.hide_viewport for obj in self.chain[1:])

    def read(self, depsgraph: Depsgraph, is_cycles: bool, frame: float | None) -> SceneLamp:
        """With a `frame`, the last reading is given again if nothing can have changed."""
        key = None if frame is None else (is_cycles, self._is_still or (frame,))
        if key is None or self._last is None or self._last[0] != key:
            evaluated = [obj.evaluated_get(depsgraph) for obj in self.chain]
            matrix = placements.compose(self.chain[:-1], [np.array(obj.matrix_world)[None] for obj in evaluated])[0]
            self._last = key, SceneLamp(lamp_settings.row(evaluated[-1], matrix, is_cycles), _receivers(self.chain[-1]))
        return self._last[1]


def _members(collection: Collection) -> Iterator[Object]:
    if not collection.hide_viewport:
        yield from collection.objects
        for child in collection.children:
            yield from _members(child)


def _chains(objects: Iterable[Object], inside: dict[Collection, list[Chain]]) -> Iterator[Chain]:
    """`inside` caches each instanced collection's chains."""
    for obj in objects:
        if obj.type == "LIGHT":
            if OURS not in obj:
                yield (obj,)
        elif obj.instance_type == "COLLECTION" and (collection := obj.instance_collection):
            if collection not in inside:
                inside[collection] = []  # ends a collection that instances itself
                inside[collection] = list(_chains(dict.fromkeys(_members(collection)), inside))
            yield from ((obj, *chain) for chain in inside[collection])


def _scatters(user: ID) -> bool:
    if isinstance(user, Object):
        return any(each.type == "NODES" for each in user.modifiers)
    return isinstance(user, GeometryNodeTree | ParticleSettings)


def _holds_lamps(user: ID) -> bool:
    if isinstance(user, Object):
        return user.type == "LIGHT" or user.instance_type == "COLLECTION"
    return isinstance(user, Collection)


def _may_be_scattered(depsgraph: Depsgraph) -> bool:
    """Whether geometry nodes or a particle system refer to a lamp, or to something that holds one."""
    if not (bpy.data.particles or any(tree.type == "GEOMETRY" for tree in bpy.data.node_groups)):
        return False
    holders: set[ID] = set(bpy.data.lights)
    seen = set(holders)
    while holders:
        by_holder = bpy.data.user_map(
            subset=list(holders), value_types={"OBJECT", "COLLECTION", "NODETREE", "PARTICLE"}
        )
        users = {user for each in by_holder.values() for user in each if OURS not in user}
        if any(_scatters(user) and user.evaluated_get(depsgraph).is_evaluated for user in users):
            return True
        holders = set(filter(_holds_lamps, users - seen))
        seen |= holders
    return False


@dataclass
class _Found:
    placed: list[_Placed]
    is_scattered: bool  # whether only the depsgraph can list the instances
    object_count: int  # Blender reports none that a frame handler adds or deletes
    # The frame and the engine that they were listed for, and each instance with its instancer.
    instances: tuple[object, list[tuple[Object, SceneLamp]]] = field(default=(None, []))


_found: dict[tuple[int, str], _Found] = state.container(Until.EDIT, {})  # by scene and view layer


def _find(scene: Scene, depsgraph: Depsgraph) -> _Found:
    layers: dict[Chain, ViewLayer | None] = {}
    for each in placements.with_sets(scene):
        for chain in _chains(each.objects, {}):
            layers.setdefault(chain, None if each == scene else placements.set_layer(each))
    on_meshes = {chain for chain in layers if any(map(instancing.instancer_of, chain))}
    is_scattered = bool(on_meshes) or _may_be_scattered(depsgraph)
    kept = [chain for chain in layers if not is_scattered or (len(chain) == 1 and chain not in on_meshes)]
    return _Found([_Placed(chain, layers[chain]) for chain in kept], is_scattered, len(bpy.data.objects))


def _instances(depsgraph: Depsgraph, is_cycles: bool) -> Iterator[tuple[Object, SceneLamp]]:
    for each in depsgraph.object_instances:
        if each.is_instance and (obj := present(each.object)).type == "LIGHT":
            lamp, instancer = present(obj.original), present(present(each.parent).original)
            if OURS not in lamp and OURS not in instancer:
                row = lamp_settings.row(obj, np.array(each.matrix_world), is_cycles)
                yield instancer, SceneLamp(row, _receivers(lamp))


def visible(scene: Scene, depsgraph: Depsgraph, space: SpaceView3D | None, is_cycles: bool) -> list[SceneLamp]:
    """A lamp that only its keys hide is listed, with no power."""
    if not bpy.data.lights or (space and not space.show_object_viewport_light):
        return []
    view_layer, frame = present(depsgraph.view_layer), current_frame(scene)
    key = scene.session_uid, view_layer.name
    if key not in _found or _found[key].object_count != len(bpy.data.objects):
        _found[key] = _find(scene, depsgraph)
    found, lamps = _found[key], []
    for each in found.placed:
        if each.is_visible(view_layer, space):
            lamps.append(each.read(depsgraph, is_cycles, frame if len(found.placed) > _ALWAYS_READ else None))
        elif each.blinks:
            lamps.append(SceneLamp(lamp_table.rows(1, "POINT"), None))
    if found.is_scattered:
        if found.instances[0] != (frame, is_cycles):
            found.instances = (frame, is_cycles), list(_instances(depsgraph, is_cycles))
        local = space if space and space.local_view else None
        lamps += [lamp for obj, lamp in found.instances[1] if not local or obj.local_view_get(local)]
    return lamps
