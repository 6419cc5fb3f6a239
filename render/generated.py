"""Keeps track of the datablocks that rendering makes.

Node groups and materials are slow to build, so they are kept and found again by a key. Objects, meshes and collections
exist only while a render or a save needs them.
"""

import hashlib
from collections.abc import Callable
from typing import Any

import bpy

_KEY = "emberline_key"
_PASSING = "emberline_render"
_REVISION = 1  # raise it when the same key would now be built differently, so that saved copies are replaced


def digest(*parts: object) -> str:
    return hashlib.sha256(repr((_REVISION, *parts)).encode()).hexdigest()[:16]


def kept(datablocks: Any, key: str, build: Callable[[], Any]) -> Any:
    found = next((each for each in datablocks if each.library is None and each.get(_KEY) == key), None)
    if found is None:
        found = build()
        found[_KEY] = key
    return found


def passing(datablock: Any) -> Any:
    datablock[_PASSING] = True
    return datablock


def release(datablock: Any) -> Any:
    """Makes it an ordinary datablock."""
    for name in (_KEY, _PASSING):
        datablock.pop(name, None)
    return datablock


def is_kept(datablock: Any) -> bool:
    return _KEY in datablock


def _marked(mark: str, *kinds: Any) -> list[Any]:
    return [each for kind in kinds for each in kind if each.library is None and mark in each]


def remove_passing() -> None:
    # Every such object is in such a collection, and there are few collections to look through.
    if collections := _marked(_PASSING, bpy.data.collections):
        bpy.data.batch_remove(collections + _marked(_PASSING, bpy.data.objects, bpy.data.meshes))


def remove_unused() -> None:
    while unused := [each for each in _marked(_KEY, bpy.data.node_groups, bpy.data.materials) if not each.users]:
        bpy.data.batch_remove(unused)


def remove_all() -> None:
    remove_passing()
    bpy.data.batch_remove(_marked(_KEY, bpy.data.node_groups, bpy.data.materials))
