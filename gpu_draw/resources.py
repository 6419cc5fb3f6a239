"""GPU memory: textures from arrays, and the buffers that all layers share. Disabling the extension frees it."""

import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import gpu
import numpy as np
from numpy.typing import NDArray

from .. import state
from ..state import Until

ROW_SLOTS = 1024
ROW_SPANS = 256
PLANES = 5

cached = state.cached  # for functions that return GPU objects
_buffers: dict[str, Any] = state.container(Until.DISABLE, {})
# Textures that live for as long as their keys do.
attached: weakref.WeakKeyDictionary[Any, Any] = state.container(Until.DISABLE, weakref.WeakKeyDictionary())


@contextmanager
def restoring_blend_and_depth() -> Iterator[None]:
    blend, depth_test, depth_mask = gpu.state.blend_get(), gpu.state.depth_test_get(), gpu.state.depth_mask_get()
    try:
        yield
    finally:
        # The stubs have the getters return any string.
        gpu.state.blend_set(blend)  # pyright: ignore[reportArgumentType]
        gpu.state.depth_test_set(depth_test)  # pyright: ignore[reportArgumentType]
        gpu.state.depth_mask_set(depth_mask)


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
