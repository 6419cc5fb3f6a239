"""Orders the sprite buffer from far to near, on the GPU."""

from typing import Any

from . import resources, sources

_BITS = 4  # of a pair's number that one pass sorts; see `shaders/sort_comp.glsl`


@sources.compiled_once
def _shader(variant: str) -> Any:
    constants = ({"depth_row": "VEC4"} if variant == "START" else {}) | {"count": "INT", "shift": "INT"}
    info = sources.new_info(constants, **{variant: True})
    info.image(0, "RG32F", "FLOAT_2D", "order", qualifiers={"READ", "WRITE"})
    if variant == "START":
        info.sampler(1, "FLOAT_2D", "sprites")
    return sources.with_compute(info, sources.source("sort_comp"))


def _run(shader: Any, order: Any, count: int, shift: int) -> None:
    shader.bind()
    shader.image("order", order)
    shader.uniform_int("count", count)
    shader.uniform_int("shift", shift)
    sources.dispatch(shader, -(-count >> (shift + _BITS)) << shift)


def sort(sprites: Any, count: int, depth_row: Any) -> Any:
    """A buffer that lists the slots in drawing order. `depth_row` is the view matrix's Z row."""
    order = resources.order_buffer(count)
    start = _shader("START")
    start.bind()
    start.uniform_sampler("sprites", sprites)
    start.uniform_float("depth_row", depth_row)
    _run(start, order, count, 0)
    mirror, merge = _shader("MIRROR"), _shader("MERGE")
    for bits in range(_BITS + 1, (count - 1).bit_length() + 1):
        _run(mirror, order, count, bits - _BITS)
        for shift in range(bits - 2 * _BITS, -_BITS, -_BITS):
            _run(merge, order, count, max(shift, 0))
    return order
