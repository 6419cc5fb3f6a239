"""GPU memory: textures from arrays, scratch buffers, and caches that are emptied together."""

import functools
import weakref
from collections.abc import Callable
from typing import Any, TypeVar

import gpu
import numpy as np
from numpy.typing import NDArray

from .record import RECORD

ROW_SLOTS = 1024
ROW_SPANS = 256
PLANES = RECORD.rows

F = TypeVar("F", bound=Callable[..., Any])

_caches: list[Any] = []
_buffers: dict[str, Any] = {}
# What lives for as long as its key does.
attached: weakref.WeakKeyDictionary[Any, Any] = weakref.WeakKeyDictionary()


def cached(size: int) -> Callable[[F], F]:
    """`lru_cache` for functions that return GPU objects, which must be freed when the extension is disabled."""

    def decorate(function: F) -> F:
        _caches.append(functools.lru_cache(maxsize=size)(function))
        return _caches[-1]

    return decorate


def free_all() -> None:
    _buffers.clear()
    attached.clear()
    for cache in _caches:
        cache.cache_clear()


def upload(texels: NDArray[np.float32], format: Any = "RGBA32F") -> Any:
    """A texture from an array of rows, or of slices of rows, with a last axis for the channels."""
    data = gpu.types.Buffer("FLOAT", texels.size, texels.ravel())  # pyright: ignore[reportArgumentType]
    return gpu.types.GPUTexture(texels.shape[-2::-1], format=format, data=data)  # pyright: ignore[reportArgumentType]


def in_rows(per_row: int, *columns: Any) -> Any:
    """A texture of items that are whole texels each, with zeros after the last. Each column is (items, floats)."""
    count, floats = len(columns[0]), sum(each.shape[1] for each in columns)
    rows = np.zeros((-(-count // per_row), min(count, per_row), -(-floats // 4) * 4), np.float32)
    np.concatenate(columns, axis=1, out=rows.reshape(-1, rows.shape[2])[:count, :floats])
    return upload(rows.reshape(len(rows), -1, 4))


def _buffer(name: str, format: Any, planes: int, slots: int) -> Any:
    rows = 1 << ((slots - 1) // ROW_SLOTS).bit_length()
    if name not in _buffers or _buffers[name].height < rows:
        _buffers[name] = gpu.types.GPUTexture((ROW_SLOTS * planes, rows), format=format)
    return _buffers[name]


def sprite_buffer(slots: int) -> Any:
    """The one buffer that every layer's particles pass through; see `shaders/sprites_lib.glsl`."""
    return _buffer("sprites", "RGBA32F", PLANES, slots)


def order_buffers(slots: int) -> tuple[gpu.types.GPUTexture, gpu.types.GPUTexture]:
    """Two, because Metal cannot both read and write an RG32F texture in one shader."""
    return _buffer("order", "RG32F", 1, slots), _buffer("spare order", "RG32F", 1, slots)


def uniforms(values: Any) -> Any:
    return gpu.types.GPUUniformBuf(np.ascontiguousarray(values, np.float32))  # pyright: ignore[reportArgumentType]


def vertex_buffer(**attributes: Any) -> Any:
    """From an array of rows for each attribute."""
    layout: Any = gpu.types.GPUVertFormat()
    for name, rows in attributes.items():
        layout.attr_add(id=name, comp_type="F32", len=rows.shape[1], fetch_mode="FLOAT")
    vertices: Any = gpu.types.GPUVertBuf(layout, len(next(iter(attributes.values()))))
    for name, rows in attributes.items():
        vertices.attr_fill(name, np.ascontiguousarray(rows, np.float32))
    return vertices
