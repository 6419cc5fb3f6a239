"""Generated node groups and materials, which are slow to build and quick to copy.

Each is built once, outside the file, where no undo can take it away. The file gets copies, and finds them by a key.
"""

import atexit
import hashlib
from collections.abc import Callable
from contextlib import ExitStack
from itertools import count
from typing import Any

import bpy

_KEY = "emberline_key"
_REVISION = 2  # raise it when the same key would now be built differently, so that saved copies are replaced
_MAX_TEMPLATES = 4000


class _Templates:
    data: Any = None  # Blender data that is no part of the open file
    built: dict[str, Any] = {}  # noqa: RUF012
    exits = ExitStack()


def digest(*parts: object) -> str:
    return hashlib.sha256(repr((_REVISION, *parts)).encode()).hexdigest()[:16]


def template_data() -> Any:
    """What templates are made in, in place of `bpy.data`. They must refer to nothing in the open file."""
    if _Templates.data is None:
        _Templates.data = _Templates.exits.enter_context(bpy.data.temp_data())
    return _Templates.data


def template(key: str, build: Callable[[], Any]) -> Any:
    if key not in _Templates.built:
        _Templates.built[key] = made = build()
        made[_KEY] = key
    return _Templates.built[key]


@atexit.register  # Blender 4.5 as a Python module hangs at exit while anything holds its data
def free_templates() -> None:
    _Templates.built.clear()
    _Templates.data = None
    _Templates.exits.close()


def own() -> list[Any]:
    """The generated datablocks of the open file."""
    return [each for each in (*bpy.data.node_groups, *bpy.data.materials) if each.library is None and _KEY in each]


class Copies:
    """Finds or makes the file's copies of templates. It is for one job, since it holds datablocks."""

    def __init__(self) -> None:
        if len(_Templates.built) > _MAX_TEMPLATES:
            free_templates()
        self._found = {each[_KEY]: each for each in own()}

    def get(self, key: str, build: Callable[[], Any], user: object = "") -> Any:
        """Each `user` has a copy of its own, to set values on."""
        name = f"{key}{user}"
        if name not in self._found:
            copy = template(key, build).copy()
            for node in getattr(copy, "node_tree", copy).nodes:
                if node.type == "GROUP":
                    node.node_tree = self.get(node.node_tree[_KEY], build)  # its template is built
            copy[_KEY], self._found[name] = name, copy
        return self._found[name]

    def unused(self, key: str, build: Callable[[], Any]) -> Any:
        return next(copy for user in count() if not (copy := self.get(key, build, f" {user}")).users)


def is_generated(datablock: bpy.types.ID | None) -> bool:
    return datablock is not None and _KEY in datablock


def made_ordinary(datablock: Any) -> Any:
    del datablock[_KEY]
    return datablock


def remove_unused() -> None:
    while unused := [each for each in own() if not each.users]:
        bpy.data.batch_remove(unused)
