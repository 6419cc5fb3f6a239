"""Orders the sprite buffer from far to near, on the GPU."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Literal

from gpu.types import GPUShaderCreateInfo, GPUTexture

from . import resources, sources

_Variant = Literal["START", "MIRROR", "MERGE"]

_BITS = 4  # of a pair's number that one pass sorts; see `shaders/sort_comp.glsl`


@sources.compiled_once
def _shader(variant: _Variant) -> GPUShaderCreateInfo:
    constants: dict[str, sources.ConstantType] = {"depth_row": "VEC4"} if variant == "START" else {}
    constants |= {"count": "INT", "shift": "INT"}
    info = sources.new_info(constants, **{variant: True})
    info.image(0, "RG32F", "FLOAT_2D", "order", qualifiers={"WRITE"})
    info.sampler(1, "FLOAT_2D", "source")
    return sources.with_compute(info, sources.source("sort_comp"))


def _passes(count: int) -> Iterator[tuple[_Variant, int]]:
    """Each pass's shader variant, and the lowest bit that it sorts."""
    yield "START", 0
    for bits in range(_BITS + 1, (count - 1).bit_length() + 1):
        yield "MIRROR", bits - _BITS
        for shift in range(bits - 2 * _BITS, -_BITS, -_BITS):
            yield "MERGE", max(shift, 0)


def sort(sprites: GPUTexture, count: int, depth_row: Sequence[float]) -> GPUTexture:
    """A buffer that lists the slots in drawing order. `depth_row` is the view matrix's Z row."""
    shaders = {variant: _shader(variant) for variant in ("START", "MIRROR", "MERGE")}
    source = sprites
    for (variant, shift), order in zip(_passes(count), cycle(resources.order_buffers(count))):
        shader = shaders[variant]
        shader.bind()
        shader.uniform_sampler("source", source)
        shader.image("order", order)
        shader.uniform_int("count", count)
        shader.uniform_int("shift", shift)
        if variant == "START":
            shader.uniform_float("depth_row", depth_row)
        sources.dispatch(shader, -(-count >> (shift + _BITS)) << shift)
        source = order
    return source
