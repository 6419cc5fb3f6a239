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
