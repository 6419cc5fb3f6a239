"""Draws the sprite buffer."""

from typing import Any

import gpu

from ..core import glsl_backend
from ..core.effect import Layer
from ..core.expr import variable
from ..core.law.look import coverage
from . import resources, sources
from .shapes import Shape


@resources.cached(64)
def _shader(appearance: str, is_quad: bool, is_sorted: bool, is_one_sided: bool) -> Any:
    is_textured = appearance == "TEXTURE"
    constants = {"to_clip": "MAT4", "count": "INT", "copies": "INT", "hides": "FLOAT"}
    constants |= dict.fromkeys(("is_premultiplied", "use_picture_color") * is_textured, "BOOL")
    constants |= dict.fromkeys(("shows_front",) * is_one_sided, "BOOL")
    info = sources.new_info(constants, TEXTURED=is_textured, QUAD=is_quad, SORTED=is_sorted, ONE_SIDED=is_one_sided)
    for slot, name in enumerate(("sprites",) + ("order",) * is_sorted + ("picture",) * is_textured):
        info.sampler(slot, "FLOAT_2D", name)
    info.vertex_in(0, "VEC4", "corner")
    info.vertex_in(1, "VEC2", "corner_uv")
    passed: Any = gpu.types.GPUStageInterfaceInfo("emberline_sprite")  # pyright: ignore[reportCallIssue]
    passed.smooth("VEC2", "uv")
    passed.flat("VEC4", "tint")
    info.vertex_out(passed)
    info.fragment_out(0, "VEC4", "result")
    covered = coverage(appearance, variable("surface", "uv.x"), variable("surface", "uv.y"))
    statements = glsl_backend.statements({"coverage": covered}, lambda each: each.detail[1], {})
    info.vertex_source(sources.source("sprite_vert"))
    info.fragment_source(sources.source("sprite_frag", statements))
    return gpu.shader.create_from_info(info)


def _is_premultiplied(image: Any) -> bool:
    """Whether Blender's GPU copy of the image is."""
    return image.alpha_mode == "PREMUL" or (
        image.is_float and (image.alpha_mode != "STRAIGHT" or image.type == "UV_TEST")
    )


def draw(
    layer: Layer, image: Any, shape: Shape, is_quad: bool, sprites: Any, order: Any, count: int, to_clip: Any
) -> None:
    appearance = "SQUARE" if layer.appearance == "TEXTURE" and image is None else layer.appearance
    picture = gpu.texture.from_image(image) if appearance == "TEXTURE" else None
    shader = _shader(appearance, is_quad and picture is not None, order is not None, layer.sides != "BOTH")
    shader.bind()
    shader.uniform_sampler("sprites", sprites)
    shader.uniform_float("to_clip", to_clip)
    shader.uniform_int("count", count)
    shader.uniform_int("copies", shape.copies)
    shader.uniform_float("hides", layer.blend == "NORMAL")
    if order is not None:
        shader.uniform_sampler("order", order)
    if picture is not None:
        shader.uniform_sampler("picture", picture)
        shader.uniform_bool("is_premultiplied", [_is_premultiplied(image)])
        shader.uniform_bool("use_picture_color", [layer.use_texture_color])
    if layer.sides != "BOTH":
        shader.uniform_bool("shows_front", [layer.sides == "FRONT"])
    shape.batch.draw_instanced(shader, instance_start=0, instance_count=-(-count // shape.copies))
