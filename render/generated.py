"""Generated node groups and materials, which are slow to build and quick to copy.

Each is built once, outside the file, where no undo can take it away. The file gets copies, and finds them by a key.
"""

import atexit
import hashlib
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Protocol, TypeVar, cast

import bpy
from bpy.types import ID, Material, NodeTree

from .. import state
from ..properties import detached
from ..properties.stubs import present
from ..state import Until
from . import one_update

Generated = NodeTree | Material
G = TypeVar("G", bound=Generated)

_KEY = "emberline_key"
_REVISION = 5  # raise it when the same key would now be built differently, so that saved copies are replaced
_MAX_TEMPLATES = 4000

_templates: dict[str, Generated] = state.container(Until.DISABLE, {})


def digest(*parts: object) -> str:
    return hashlib.sha256(repr((_REVISION, *parts)).encode()).hexdigest()[:16]


def template(key: str, build: Callable[[], G]) -> G:
    """`build` makes it in `detached.data()`."""
    if key not in _templates:
        _templates[key] = made = build()
        made[_KEY] = key
    return cast(G, _templates[key])


def tree_of(datablock: Generated) -> NodeTree:
    return present(datablock.node_tree) if isinstance(datablock, Material) else datablock


class GroupNode(Protocol):
    """A geometry or a shader group node."""

    node_tree: NodeTree
    inputs: bpy.types.NodeInputs


def group_nodes(datablock: Generated) -> list[GroupNode]:
    return [cast(GroupNode, node) for node in tree_of(datablock).nodes if node.type == "GROUP"]


@atexit.register  # as for `detached.free`
def free_templates() -> None:
    _templates.clear()
    detached.free()


def own() -> list[Generated]:
    """The generated datablocks of the open file."""
    return [each for each in (*bpy.data.node_groups, *bpy.data.materials) if each.library is None and _KEY in each]


class Copies:
    """Finds or makes the file's copies of templates. It is for one job, since it holds datablocks."""

    def __init__(self) -> None:
        if len(_templates) > _MAX_TEMPLATES:
            free_templates()
        self._found = {each[_KEY]: each for each in own()}

    def has(self, key: str, user: object) -> bool:
        return f"{key}{user}" in self._found

    def get(self, key: str, build: Callable[[], G], user: object = "") -> G:
        """Each `user` has a copy of its own, to set values on."""
        name = f"{key}{user}"
        if name not in self._found:
            copy = present(template(key, build).copy())
            used = ((it, self.get(it.node_tree[_KEY], lambda it=it: it.node_tree)) for it in group_nodes(copy))
            one_update.apply(tree_of(copy), [partial(setattr, node, "node_tree", group) for node, group in used])
            copy[_KEY], self._found[name] = name, copy
        return cast(G, self._found[name])

    def unused(self, key: str, build: Callable[[], G]) -> G:
        return next(copy for user in count() if not (copy := self.get(key, build, f" {user}")).users)


def is_generated(datablock: ID | None) -> bool:
    return datablock is not None and _KEY in datablock


def made_ordinary(datablock: G) -> G:
    del datablock[_KEY]
    return datablock


def remove_unused() -> None:
    while unused := [each for each in own() if not each.users]:
        bpy.data.batch_remove(unused)
