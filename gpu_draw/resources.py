"""GPU memory: textures from arrays, and the buffers that all layers share. Disabling the extension frees it."""

import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Literal, cast

import gpu
import numpy as np
from gpu.types import GPUOffScreen, GPUTexture, GPUUniformBuf, GPUVertBuf
from numpy.typing import ArrayLike, NDArray

from .. import state
from ..properties.stubs import as_floats
from ..state import Until
from .record import DETAILED_TEXELS, RECORD

TextureFormat = Literal["RGBA32F", "RGBA16F", "RG32F", "R32F", "DEPTH_COMPONENT32F"]


ROW_SLOTS = 1024
ROW_SPANS = 255

cached = state.cached  # for functions that return GPU objects
_buffers: dict[str, GPUTexture] = state.container(Until.DISABLE, {})
# Textures that live for as long as their keys do.
attached: weakref.WeakKeyDictionary[object, GPUTexture] = state.container(Until.DISABLE, weakref.WeakKeyDictionary())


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


def bound(target: GPUOffScreen | gpu.types.GPUFrameBuffer) -> AbstractContextManager[object]:
    """The stubs do not know that binding gives a context manager."""
    return cast("AbstractContextManager[object]", target.bind())


def shared_buffer(values: NDArray[np.float32]) -> gpu.types.Buffer:
    """It uses a contiguous array's own memory."""
    return gpu.types.Buffer("FLOAT", values.size, as_floats(values.ravel()))


def upload(texels: NDArray[np.float32], format: TextureFormat = "RGBA32F") -> GPUTexture:
    """A texture from an array of rows, or of slices of rows, with a last axis for the channels."""
    return GPUTexture(texels.shape[-2::-1], format=format, data=shared_buffer(texels))


def in_rows(per_row: int, *columns: NDArray[np.floating]) -> GPUTexture:
    """A texture of items that are whole texels each, with zeros after the last. Each column is (items, floats).

    Its sides are odd where they can be: Mesa compiles a shader again when one becomes a power of two.
    """
    count, floats = len(columns[0]), sum(each.shape[1] for each in columns)
    rows = np.zeros(
        (max(-(-count // per_row), 2) | 1, min(max(count, 2) | 1, per_row), -(-floats // 4) * 4), np.float32
    )
    np.concatenate(columns, axis=1, out=rows.reshape(-1, rows.shape[2])[:count, :floats])
    return upload(rows.reshape(len(rows), -1, 4))


def _buffer(name: str, format: TextureFormat, planes: int, slots: int) -> GPUTexture:
    rows = 1 << ((slots - 1) // ROW_SLOTS).bit_length()
    size = (old.width, old.height) if (old := _buffers.get(name)) else (0, 0)
    if size[0] < ROW_SLOTS * planes or size[1] < rows:
        _buffers[name] = gpu.types.GPUTexture((max(size[0], ROW_SLOTS * planes), max(size[1], rows)), format=format)
    return _buffers[name]


def sprite_buffer(slots: int, has_tools: bool = False) -> GPUTexture:
    """The one buffer that every layer's particles pass through; see `shaders/sprites_lib.glsl`."""
    return _buffer("sprites", "RGBA32F", RECORD.rows if has_tools else DETAILED_TEXELS, slots)


def later_buffer(slots: int, has_tools: bool) -> GPUTexture:
    """A second one, for the same particles a moment later."""
    return _buffer("later", "RGBA32F", RECORD.rows if has_tools else DETAILED_TEXELS, slots)


def order_buffers(slots: int) -> tuple[gpu.types.GPUTexture, gpu.types.GPUTexture]:
    """Two, because Metal cannot both read and write an RG32F texture in one shader."""
    return _buffer("order", "RG32F", 1, slots), _buffer("spare order", "RG32F", 1, slots)


def uniforms(values: ArrayLike) -> GPUUniformBuf:
    return gpu.types.GPUUniformBuf(np.ascontiguousarray(values, np.float32))  # pyright: ignore[reportArgumentType]


def vertex_buffer(**attributes: NDArray[np.number]) -> GPUVertBuf:
    """From an array of rows for each attribute."""
    layout = gpu.types.GPUVertFormat()
    for name, rows in attributes.items():
        layout.attr_add(id=name, comp_type="F32", len=rows.shape[1], fetch_mode="FLOAT")
    vertices = gpu.types.GPUVertBuf(layout, len(next(iter(attributes.values()))))
    for name, rows in attributes.items():
        vertices.attr_fill(name, as_floats(np.ascontiguousarray(rows, np.float32)))
    return vertices
