"""The open file's working space, and colour properties that follow it."""

from collections.abc import Callable, Sequence
from typing import TypedDict

import bpy
import numpy as np
from bpy.types import PropertyGroup
from mathutils import Color

from .. import state
from ..core.model.working_space import WorkingSpace

Channels = Sequence[float]


class _Accessors(TypedDict, total=False):
    get: Callable[[PropertyGroup], Channels]
    set: Callable[[PropertyGroup, Channels], None]
    get_transform: Callable[[object, Channels, bool], Channels]
    set_transform: Callable[[object, Channels, Channels, bool], Channels]


@state.cached(8)
def _space_with(_probe: Channels) -> WorkingSpace | None:
    return WorkingSpace.of([Color(primary).from_rec709_linear_to_scene_linear()[:] for primary in np.eye(3).tolist()])


def working_space() -> WorkingSpace | None:
    """None for Rec.709. The OpenColorIO config sets it, and from Blender 5 on a file can choose another."""
    return _space_with(Color((1, 0.5, 0)).from_rec709_linear_to_scene_linear()[:])


def from_rec709(color: Channels) -> Channels:
    """RGB or RGBA."""
    space = working_space()
    return [max(channel, 0.0) for channel in (space.color_from_rec709(color) if space else color)]


def to_rec709(color: Channels) -> Channels:
    """RGB or RGBA."""
    space = working_space()
    return space.color_to_rec709(color) if space else color


def stored_in_rec709(name: str, default: Channels) -> _Accessors:
    """Options for a colour property that shows and takes the working space, as a colour picker expects.

    Blender converts its own colours when a file's working space changes, and when data is linked or appended from a
    file with another. It leaves those of extensions alone, so they are stored in a form that needs no converting.
    """
    if bpy.app.version >= (5, 0):
        return {
            "get_transform": lambda _owner, stored, _is_set: from_rec709(stored),
            "set_transform": lambda _owner, color, _stored, _is_set: to_rec709(color),
        }

    def store(owner: PropertyGroup, color: Channels) -> None:
        owner[name] = np.array(to_rec709(color), np.float32)

    return {"get": lambda owner: from_rec709(owner.get(name, default)), "set": store}
