"""Blender data that is no part of the open file, and so outlasts undo and loading."""

import atexit
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy


class _Held:
    data: Any = None
    exits = ExitStack()


def data() -> Any:
    """Use it in place of `bpy.data`. What is made in it must refer to nothing in the open file."""
    if _Held.data is None:
        _Held.data = _Held.exits.enter_context(bpy.data.temp_data())
        _Held.data.scenes.new("Elsewhere")
    return _Held.data


@atexit.register  # Blender 4.5 as a Python module hangs at exit while anything holds its data
def free() -> None:
    _Held.data = None
    _Held.exits.close()


@contextmanager
def editing_drivers() -> Iterator[None]:
    """Each edit to a driver makes windows evaluate the context's scene anew, which discards its unkeyed edits."""
    with bpy.context.temp_override(scene=data().scenes[0]):  # pyright: ignore[reportCallIssue]
        yield
