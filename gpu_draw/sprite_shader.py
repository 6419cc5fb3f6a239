"""Makes the shader that draws sprites, from the pixel law and the sprite record."""

from dataclasses import replace
from typing import NamedTuple

from gpu.types import GPUShaderCreateInfo

from ..core.evaluation.compiled import ANY_STYLE, BASIC, DETAIL, FRAGMENT, PLACEMENT, STYLE_INPUTS, inputs_of
from ..core.expressions.expr import Expr, Input, Kind, lift, mix, to_int, variable
from ..core.expressions.glsl_backend import Writer
from ..core.expressions.packing import Layout
from ..core.law import lighting, pixel, sprites
from ..core.law.pixel import Mask
from ..core.law.sprites import SpriteOutput
from ..core.model.working_space import WorkingSpace
from . import light_block, sources
from .record import BASIC_TEXELS, MAX_STYLES, RECORD, STYLE_NUMBER, for_each, packed, unpacked

PICTURE = Input("picture", Kind.FLOAT)  # -1 for none
HAS_DEPTH = Input("has depth", Kind.FLOAT)  # whether its shape's Z is used
STYLE = Layout((*STYLE_INPUTS.values(), PICTURE, HAS_DEPTH))

_PLAIN: dict[Input, float] = {sprites.V_TOP: 1}  # a draw that is not detailed takes 0 for the rest of the detail


class Variant(NamedTuple):
    mask: Mask | None  # None for any
    pictures: int
    detailed: bool
    meshes: bool  # each sprite reads its own from a table
    sorted: bool
    flipbook: bool
    recolors: bool  # textures
    soft: bool
    lit: bool
    discards: bool
    points: bool  # it can draw them, as well as triangles, so that a change of view or size compiles nothing
    working_space: WorkingSpace | None


def _pixel_outputs(variant: Variant) -> dict[str, Expr]:
    """What the variant lacks is constant, and drops out of the law."""
    style = ANY_STYLE
    if variant.mask:
        style = replace(style, mask=lift(pixel.MASKS.index(variant.mask)))
    if not variant.lit:
        style = replace(style, emission=lift(1), diffuse=lift(0), translucent=lift(0))
    if not variant.soft:
        style = replace(style, soft_distance=lift(0))
    if not variant.discards:
        style = replace(style, hidden_side=lift(0))
    texture = variable("picture", Kind.TEXTURE) if variant.pictures else None
    shaded = pixel.shade(style, FRAGMENT, texture, variant.flipbook, variant.working_space, variant.recolors)
    rgb = lighting.lit(shaded, variable("white", Kind.VECTOR)) if variant.lit else shaded.emission
    return {"color.rgb": rgb, "color.a": shaded.opacity, "alpha": shaded.alpha}


def _picture_functions(count: int) -> str:
    """GLSL cannot index samplers by a value that varies, so these functions branch. No picture is a white one."""

    def function(head: str, body: str, otherwise: str) -> str:
        branches = "".join(f"  if (number == {n}) {{ return {body.format(n)}; }}\n" for n in range(count))
        return f"{head}\n{{\n{branches}  return {otherwise};\n}}\n"

    return function("vec2 picture_size(int number)", "vec2(textureSize(picture{}, 0))", "vec2(1.0)") + function(
        "vec4 picture_at(int number, vec2 place, float level)", "textureLod(picture{}, place, level)", "vec4(1.0)"
    )


def _blocks(variant: Variant, values: Layout, texel: str, **blocks: dict[str, Expr]) -> dict[str, str]:
    """The GLSL for a shader's markers, from blocks of assignments. A sprite's `values` are read from `texel`."""

    def read(expr: Expr) -> Expr:
        if not isinstance(given := expr.detail, Input):
            return expr
        if given in DETAIL and not variant.detailed:
            return lift(_PLAIN.get(given, 0), given.kind)
        if given in values:
            return unpacked(values, given, texel)
        if given in STYLE:
            return unpacked(STYLE, given, f"styles.table[int(style) * {STYLE.rows} + {{}}]")
        return light_block.read(given)

    blocks["STYLE"] = {"style": to_int(STYLE_NUMBER.expr)} if variant.detailed else {}
    writer = Writer(read)
    written = {marker: writer.statements(assignments) for marker, assignments in blocks.items()}
    return written | {"FUNCTIONS": _picture_functions(variant.pictures) + writer.definitions}


def _source(name: str, variant: Variant, blocks: dict[str, str]) -> str:
    return sources.source(name, LIGHT=light_block.functions() if variant.lit else "", **blocks)


def _passed_on(variant: Variant) -> list[Input]:
    """The values of a sprite that the fragment shader needs."""
    read = inputs_of(list(_pixel_outputs(variant).values()), SpriteOutput)
    basic: list[Input] = [each for each in BASIC if each in read]
    return [*basic, *(each for each in DETAIL if each in read), STYLE_NUMBER] if variant.detailed else basic


def _vertex_source(variant: Variant, passed: list[Input]) -> str:
    assignments = {each.name: each.expr for each in (*PLACEMENT, sprites.ALPHA)} | {
        "v": mix(sprites.V_BOTTOM.expr, sprites.V_TOP.expr, variable("corner_uv.y")),
        "has_depth": HAS_DEPTH.expr,
        "hidden_side": ANY_STYLE.hidden_side,
        **packed(Layout(passed), {each: each.expr for each in passed}, "passed{}"),
    }
    if variant.meshes:
        assignments["mesh"] = sprites.MESH.expr
    texels = range(RECORD.rows if variant.detailed else BASIC_TEXELS)
    fetches = for_each(texels, "vec4 record{0} = texelFetch(sprites, record_texel(slot, {0}), 0);")
    law = {"RECORD": assignments} | (light_block.VERTEX_STEPS if variant.lit else {})
    return _source("sprite_vert", variant, {"TEXELS": fetches, **_blocks(variant, RECORD, "record{}", **law)})


def _fragment_source(variant: Variant, passed: list[Input]) -> str:
    set_up = {
        "grid": ANY_STYLE.grid,
        "picture_number": PICTURE.expr,
        "has_depth": HAS_DEPTH.expr,
        "soft_distance": ANY_STYLE.soft_distance,
        "emission": ANY_STYLE.emission,
    }
    law = {"SET_UP": set_up, "LAW": _pixel_outputs(variant)} | (light_block.PIXEL_STEPS if variant.lit else {})
    return _source("sprite_frag", variant, _blocks(variant, Layout(passed), "passed{}", **law))


@sources.compiled_once
def shader(variant: Variant) -> GPUShaderCreateInfo:
    flags = {name.upper(): value for name, value in variant._asdict().items() if isinstance(value, bool)}
    constants = {
        "to_clip": "MAT4",
        **({"point_area": "VEC4"} if variant.points else {}),
        "count": "INT",
        "copies": "INT",
    }
    info = sources.new_info(
        constants,
        TEXTURED=variant.pictures > 0,
        ROUND=variant.mask in pixel.ROUND_MASKS,
        **flags,
    )
    styles = f"struct Styles {{ mat4 to_view; vec4 depth; vec4 table[{STYLE.rows * MAX_STYLES}]; }};"
    info.typedef_source(f"{styles}\n{light_block.struct()}" if variant.lit else styles)
    info.uniform_buf(0, "Styles", "styles")
    textures = {"sprites": True, "order": variant.sorted, "meshes": variant.meshes, "scene_depth": variant.soft}
    textures |= {f"picture{number}": True for number in range(variant.pictures)}
    for slot, name in enumerate(name for name, is_used in textures.items() if is_used):
        info.sampler(slot, "FLOAT_2D", name)
    info.vertex_in(0, "VEC4", "corner")
    info.vertex_in(1, "VEC2", "corner_uv")
    values = _passed_on(variant)
    passed = sources.interface()
    passed.smooth("VEC2", "uv")
    for number in range(Layout(values).rows):
        passed.flat("VEC4", f"passed{number}")
    if variant.meshes:
        passed.smooth("VEC3", "mesh_normal")
        passed.smooth("VEC3", "mesh_color")
    if variant.points:
        passed.flat("VEC4", "uv_per_pixel")
    if variant.soft:
        passed.smooth("VEC3", "in_view")
    if variant.lit:
        info.uniform_buf(1, "Lights", "lights")
        passed.smooth("VEC3", "from_eye")
        passed.smooth("VEC3", "corner_light")
        passed.flat("VEC4", "along_u")
        passed.flat("VEC3", "along_v")
    info.vertex_out(passed)
    info.fragment_out(0, "VEC4", "result")
    info.vertex_source(_vertex_source(variant, values))
    info.fragment_source(_fragment_source(variant, values))
    return info
