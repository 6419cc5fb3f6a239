"""Finds a scene's colliders and force fields, each in every collection instance that holds it."""

from collections.abc import Callable, Iterable, Iterator

import bpy
from bpy.types import Collection, LayerCollection, Object, Scene

from .. import state
from ..properties import physics
from ..state import Until
from .placements import CONVERTED, Chain, set_layer, with_sets


def _is_enabled(owner: Object | Collection) -> bool:
    """Viewports and renders must meet the same objects, so one that either has is enough."""
    return not (owner.hide_viewport and owner.hide_render)


def _members(collection: Collection) -> Iterator[Object]:
    if _is_enabled(collection):
        yield from collection.objects
        for child in collection.children:
            yield from _members(child)


def _chains(objects: Iterable[Object], is_wanted: Callable[[Object], bool]) -> list[Chain]:
    inside: dict[Collection, list[Chain]] = {}

    def among(objects: Iterable[Object]) -> Iterator[Chain]:
        for obj in objects:
            if is_wanted(obj):
                yield (obj,)
            if obj.instance_type == "COLLECTION" and (collection := obj.instance_collection):
                if collection not in inside:
                    inside[collection] = []  # ends a collection that instances itself
                    inside[collection] = list(among(dict.fromkeys(_members(collection))))
                yield from ((obj, *chain) for chain in inside[collection])

    return list(among(objects))


def _in_scene(scene: Scene, is_wanted: Callable[[Object], bool]) -> list[Chain]:
    """Less those that are disabled, or that every view layer excludes."""
    found: dict[Chain, None] = {}
    for each in with_sets(scene):
        if chains := [chain for chain in _chains(each.objects, is_wanted) if all(map(_is_enabled, chain))]:
            layers = each.view_layers if each == scene else [set_layer(each)]
            included = set(_members(each.collection)) & {
                obj for layer in layers for obj in _included(layer.layer_collection)
            }
            found |= dict.fromkeys(chain for chain in chains if chain[0] in included)
    return list(found)


def _included(layer: LayerCollection) -> Iterator[Object]:
    if not layer.exclude:
        yield from layer.collection.objects
    for child in layer.children:
        yield from _included(child)


def _is_solid(obj: Object) -> bool:
    return obj.type in physics.SOLID_TYPES and CONVERTED not in obj


def colliders(scene: Scene, collection: Collection | None) -> list[Chain]:
    """A collection's objects collide even if they are hidden, or in no scene."""
    if collection is None:
        return _in_scene(scene, lambda obj: obj.type == "MESH" and physics.has_collision(obj))
    own = _chains(collection.all_objects, _is_solid)
    elsewhere = set(collection.all_objects).difference(*(each.objects for each in with_sets(scene)))
    instanced = _in_scene(scene, lambda obj: obj in elsewhere and _is_solid(obj)) if elsewhere else []
    placed = {chain[-1:] for chain in instanced}
    return [*(chain for chain in own if chain not in placed), *instanced]


def fields(scene: Scene) -> list[Chain]:
    """With those that are not felt."""
    return _in_scene(scene, physics.is_field)


_listed: dict[tuple[Scene, Collection | None], tuple[int, tuple[list[Chain], list[Chain]]]] = state.container(
    Until.EDIT, {}
)


def listed(scene: Scene, collection: Collection | None) -> tuple[list[Chain], list[Chain]]:
    """The colliders and the fields, until the next edit. Blender reports no object that a frame handler deletes."""
    key, count = (scene, collection), len(bpy.data.objects)
    if key not in _listed or _listed[key][0] != count:
        _listed[key] = count, (colliders(scene, collection), fields(scene))
    return _listed[key][1]
