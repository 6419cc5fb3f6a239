"""Narrows Blender's type stubs where they are wrong or too loose. Nothing here checks a value."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Literal, Protocol, TypeVar, cast

import bpy
import numpy as np
from mathutils import Matrix, Vector
from numpy.typing import NDArray

T = TypeVar("T")
_Owner = TypeVar("_Owner", bpy.types.Menu, bpy.types.Header)

OperatorResult = set[Literal["RUNNING_MODAL", "CANCELLED", "FINISHED", "PASS_THROUGH", "INTERFACE"]]
MatrixLike = Matrix | NDArray[np.floating] | Sequence[Sequence[float]]

if TYPE_CHECKING:

    class FullContext(bpy.types.Context):
        """The stubs make these optional, which they are only while Blender starts."""

        @property
        def scene(self) -> bpy.types.Scene: ...
        @property
        def view_layer(self) -> bpy.types.ViewLayer: ...
        @property
        def window_manager(self) -> bpy.types.WindowManager: ...
        @property
        def preferences(self) -> bpy.types.Preferences: ...

    class ViewportContext(FullContext):
        """Within a 3D viewport."""

        @property
        def area(self) -> bpy.types.Area: ...
        @property
        def region(self) -> bpy.types.Region: ...
        @property
        def region_data(self) -> bpy.types.RegionView3D: ...
        @property
        def space_data(self) -> bpy.types.SpaceView3D: ...

else:
    FullContext = ViewportContext = bpy.types.Context


def full_context(context: bpy.types.Context | None = None) -> FullContext:
    """This context, or else the current one."""
    return cast(FullContext, bpy.context if context is None else context)


def viewport_context(context: bpy.types.Context | None = None) -> ViewportContext:
    return cast(ViewportContext, bpy.context if context is None else context)


def present(value: T | None) -> T:
    """For a pointer that the stubs make optional, and that is always set here, such as a new driver's."""
    return value  # pyright: ignore[reportReturnType]


def active_object(context: bpy.types.Context) -> bpy.types.Object:
    """Where a `poll` has made sure of one."""
    return present(context.object)


def mesh_of(obj: bpy.types.Object) -> bpy.types.Mesh:
    """The data of an object that is known to be a mesh."""
    return cast(bpy.types.Mesh, obj.data)


def as_floats(values: "Vector | Matrix | NDArray[np.floating] | bpy.types.bpy_prop_array") -> Sequence[float]:
    """Blender takes all of these as sequences, and the stubs none."""
    return cast("Sequence[float]", values)


def set_enum(owner: bpy.types.bpy_struct, name: str, choice: str) -> None:
    """For a menu whose choices the stubs cannot know, such as a color space. Raises TypeError for an unknown one."""
    setattr(owner, name, choice)


def image_size(image: bpy.types.Image) -> tuple[int, int]:
    """The stubs' arrays cannot be indexed."""
    return cast(tuple[int, int], image.size)


def resolved(owner: bpy.types.bpy_struct, path: str) -> object:
    """The value at a data path. Raises ValueError if there is none."""
    return owner.path_resolve(path)


def add_driver(owner: bpy.types.bpy_struct, path: str, index: int = -1) -> bpy.types.FCurve:
    """On one value. Only a whole array gives a list."""
    return cast(bpy.types.FCurve, owner.driver_add(path, index))


class _Extensible(Protocol):
    def append(self, draw: Callable[[_Owner, bpy.types.Context], None], /) -> None: ...
    def remove(self, draw: Callable[[_Owner, bpy.types.Context], None], /) -> None: ...


def extensible(kind: object) -> _Extensible:
    """A menu or a header of Blender's. The stubs leave out the first parameter of the functions that it takes."""
    return cast(_Extensible, kind)


def temporary_data() -> AbstractContextManager[bpy.types.BlendData]:
    return cast(AbstractContextManager[bpy.types.BlendData], bpy.data.temp_data())
