"""Blender data that is no part of the open file, and so outlasts undo and loading."""

import atexit
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

import bpy
from bpy.types import BlendData

from .. import state
from ..state import Until
from .stubs import temporary_data


@dataclass
class _Held:
    data: BlendData | None = None
    exits: ExitStack = field(default_factory=ExitStack)


_held = _Held()


def data() -> BlendData:
    """Use it in place of `bpy.data`. What is made in it must refer to nothing in the open file."""
    if _held.data is None:
        _held.data = _held.exits.enter_context(temporary_data())
        _held.data.scenes.new("Elsewhere")
    return _held.data


@atexit.register  # Blender 4.5 as a Python module hangs at exit while anything holds its data
def free() -> None:
    _held.data = None
    _held.exits.close()


state.on_reset(Until.DISABLE, free)


@contextmanager
def editing_drivers() -> Iterator[None]:
    """Each edit to a driver makes windows evaluate the context's scene anew, which discards its unkeyed edits."""
    with bpy.context.temp_override(scene=data().scenes[0]):
        yield


@contextmanager
def editing(temporary: BlendData) -> Iterator[None]:
    """For edits to temporary data alone. Otherwise Blender rebuilds the relations of every scene in the open file.

    It has no window manager, so an edit that needs one crashes. Setting a scene's camera is such an edit.
    """
    # The inner override cannot find the window again in that data, so the outer one puts it back.
    with bpy.context.temp_override(window=None), bpy.context.temp_override(blend_data=temporary):
        yield
