"""Draws the sprite buffer. One draw call can hold many parts, each with its own look."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import gpu
import numpy as np
from mathutils import Matrix

from ..core.evaluation.drawables import Drawable
from ..core.expressions import glsl_backend
from ..core.expressions.expr import Expr, Kind, variable
from ..core.law import surface
from ..properties.assets import is_premultiplied
from ..properties.versions import without_anisotropy
from . import resources, sources
from .items import Item
from .shapes import Shape
from .view import View

MAX_PICTURES = 12  # with the three other textures, within the 16 that every GPU has
MAX_LOOKS = 128

_MASKS = ("SQUARE", "TEXTURE", "DISC", "GLOW", "BAND", "TAIL")
_HIDDEN_SIDE = {"BOTH": 0, "BACK": 1, "FRONT": -1}


class Variant(NamedTuple):
    masks: tuple[str, ...]
    pictures: int
    detailed: bool
    sorted: bool
    flipbook: bool
    soft: bool
    lit: bool
    discards: bool
    points: bool  # it can draw them, as well as triangles, so that a change of view or size compiles nothing


def _statements(**outputs: Expr) -> str:
    return glsl_backend.statements(outputs, lambda each: each.detail[1])


def _from_the_law(masks: Sequence[str]) -> dict[str, str]:
    def given(glsl: str, kind: Kind = Kind.FLOAT) -> Expr:
        return variable("surface", glsl, kind)

    point = given("point", Kind.VECTOR)
    covering = (
        f"if ({'true' if len(masks) == 1 else f'int(kind.x) == {_MASKS.index(mask)}'}) {{\n"
        f"{_statements(coverage=surface.coverage(mask, point))}\n}}"
        for mask in masks
    )
    inside = surface.inset(point, given("margin", Kind.VECTOR))
    first, second, share = surface.flipbook(inside, given("tile"), given("sheet.xyz", Kind.VECTOR))
    return {
        "COVERAGE": "\n".join(covering),
        "TILES": _statements(first=first, second=second, second_share=share),
        "SOFTNESS": _statements(softness=surface.softness(given("gap"), given("extra.x"))),
    }


def _picture_functions(count: int) -> str:
    """GLSL cannot index samplers by a value that varies, so these functions branch."""

    def function(head: str, body: str) -> str:
        branches = "".join(f"  if (number == {n}) {{ return {body.format(n)}; }}\n" for n in range(1, count))
        return f"{head}\n{{\n{branches}  return {body.format(0)};\n}}\n"

    return function("vec2 picture_size(int number)", "vec2(textureSize(picture{}, 0))") + function(
        "vec4 picture_at(int number, vec2 place, float level)", "textureLod(picture{}, place, level)"
    )


@sources.compiled_once
def _shader(variant: Variant) -> Any:
    flags = {name.upper(): value for name, value in variant._asdict().items() if isinstance(value, bool)}
    constants = {
        "to_clip": "MAT4",
        **({"point_area": "VEC4"} if variant.points else {}),
        "count": "INT",
        "copies": "INT",
    }
    is_round = variant.masks in (("DISC",), ("GLOW",))
    info = sources.new_info(constants, TEXTURED=variant.pictures > 0, ROUND=is_round, **flags)
    info.typedef_source(f"struct Looks {{ mat4 to_view; vec4 depth; vec4 table[{3 * MAX_LOOKS}]; }};")
    info.uniform_buf(0, "Looks", "looks")
    textures = ["sprites", *["order"] * variant.sorted, *["scene_depth"] * variant.soft]
    for slot, name in enumerate(textures + [f"picture{number}" for number in range(variant.pictures)]):
        info.sampler(slot, "FLOAT_2D", name)
    info.vertex_in(0, "VEC4", "corner")
    info.vertex_in(1, "VEC2", "corner_uv")
    passed = sources.interface()
    passed.smooth("VEC2", "uv")
    passed.flat("VEC4", "tint")
    if variant.detailed:
        passed.flat("VEC2", "look_and_tile")
    if variant.points:
        passed.flat("VEC4", "uv_per_pixel")
    if variant.soft or variant.lit:
        passed.smooth("VEC3", "in_view")
    info.vertex_out(passed)
    info.fragment_out(0, "VEC4", "result")
    info.vertex_source(sources.source("sprite_vert"))
    prelude = _picture_functions(variant.pictures) if variant.pictures else ""
    info.fragment_source(sources.source("sprite_frag", prelude, **_from_the_law(variant.masks)))
    return info


def _can_hide_a_side(drawable: Drawable) -> bool:
    always_faces = drawable.is_billboard and not drawable.layer.use_rotation
    return drawable.sides == "BACK" or (drawable.sides == "FRONT" and not always_faces)


def _look(item: Item, pictures: list[Any], has_depth: bool) -> list[float]:
    """See `shaders/sprite_frag.glsl`."""
    drawable, layer, image = item.drawable, item.drawable.layer, item.image
    mode = layer.use_texture_color * (1 + is_premultiplied(image)) if image else 0
    soft = layer.soft_distance * item.scale if layer.use_soft and has_depth else 0
    light = 0 if drawable.shading == "EMISSIVE" else 2 if drawable.is_solid else 1
    return [
        *(
            _MASKS.index(drawable.mask),
            pictures.index(image) if image else -1,
            drawable.is_alpha_blended,
            _HIDDEN_SIDE[drawable.sides],
        ),
        *(*drawable.grid, mode),
        *(soft, bool(drawable.mesh or drawable.is_strip), light, bool(drawable.mesh and not drawable.is_flipbook)),
    ]


class SpritePass:
    def __init__(self, items: Sequence[Item], view: View, scene_depth: Any, is_sorted: bool, is_mixed: bool) -> None:
        """A mixed pass has every feature in its shader, so that parts can come and go without a compile."""
        images = list(dict.fromkeys(image for item in items if (image := item.image)))
        drawables = [item.drawable for item in items]
        is_flipbook = is_mixed or any(drawable.is_flipbook for drawable in drawables)
        self.variant = Variant(
            masks=_MASKS if is_mixed else (drawables[0].mask,),
            pictures=(4 if len(images) <= 4 else MAX_PICTURES) if is_mixed else len(images),
            detailed=is_flipbook or drawables[0].is_strip,
            sorted=is_sorted,
            flipbook=is_flipbook,
            soft=scene_depth is not None and (is_mixed or drawables[0].layer.use_soft),
            lit=is_mixed or drawables[0].shading != "EMISSIVE",
            discards=is_mixed
            or _can_hide_a_side(drawables[0])
            or (drawables[0].mask == "DISC" and bool(drawables[0].mesh)),
            points=is_mixed or drawables[0].is_billboard,
        )
        self._shader = _shader(self.variant)
        self._to_clip, self._scene_depth = Matrix(view.to_clip.tolist()), scene_depth
        self._pictures = [gpu.texture.from_image(image) for image in images]
        rows = [value for item in items for value in _look(item, images, self.variant.soft)]
        values = np.zeros(20 + 12 * MAX_LOOKS, np.float32)
        values[: 20 + len(rows)] = [*view.matrix.T.ravel(), *view.projection[2:, 2:].ravel(), *rows]
        self._looks = resources.uniforms(values)

    def draw(self, shape: Shape, sprites: Any, order: Any, count: int) -> None:
        shader = self._shader
        shader.bind()
        shader.uniform_block("looks", self._looks)
        shader.uniform_sampler("sprites", sprites)
        shader.uniform_float("to_clip", self._to_clip)
        shader.uniform_int("count", count)
        shader.uniform_int("copies", shape.copies)
        if self.variant.points:
            shader.uniform_float("point_area", gpu.state.viewport_get() if shape.is_point else (0, 0, 0, 0))
        if self.variant.sorted:
            shader.uniform_sampler("order", order)
        if self.variant.soft:
            shader.uniform_sampler("scene_depth", self._scene_depth)
        with without_anisotropy(self._pictures):  # the shader picks its own mipmap level
            for number in range(self.variant.pictures):
                shader.uniform_sampler(
                    f"picture{number}", self._pictures[number] if number < len(self._pictures) else sprites
                )
            shape.batch.draw_instanced(shader, instance_start=0, instance_count=-(-count // shape.copies))
