"""Makes the shader that draws sprites, from the pixel law and the sprite record."""

from dataclasses import replace
from typing import NamedTuple

from gpu.types import GPUShaderCreateInfo

from ..core.evaluation.compiled import ANY_STYLE, BASIC, DETAIL, FRAGMENT, PLACEMENT, STYLE_INPUTS, inputs_of
from ..core.expressions.expr import Expr, Input, Kind, lift, mix, normalize, select, to_int, variable
from ..core.expressions.glsl_backend import Writer
from ..core.expressions.packing import Layout
from ..core.law import colors, lighting, mapping, pixel, sprites
from ..core.law.sprites import TOOL_OUTPUTS, SpriteOutput
from ..core.law.styles import MASKS, PICTURES, ROUND_MASKS, TOOLS_OFF, Mask, Picture, Tools
from ..core.model.curves import CURVE_SAMPLES
from ..core.model.working_space import WorkingSpace
from . import light_block, sources, tool_block
from .passes import MOTION_STEP, Data
from .record import BASIC_TEXELS, DETAILED_TEXELS, MAX_STYLES, RECORD, STYLE_NUMBER, for_each, packed, unpacked
from .tool_block import PICTURE_NUMBERS, TOOLS, Shared

PICTURE = Input("picture", Kind.FLOAT)  # the texture's number, or -1 for none
HAS_DEPTH = Input("has depth", Kind.FLOAT)  # whether its shape's Z is used
TOOL_ROW = Input("tool row", Kind.FLOAT)  # in the block of tools, or -1 for none
STYLE = Layout((*STYLE_INPUTS.values(), PICTURE, HAS_DEPTH, TOOL_ROW))

_PLAIN: dict[Input, float] = {sprites.V_TOP: 1}  # a draw that is not detailed takes 0 for the rest of the detail


class Variant(NamedTuple):
    mask: Mask | None  # None for any
    pictures: tuple[int, ...]  # how many it has for each of PICTURES
    detailed: bool
    meshes: bool  # each sprite reads its own from a table
    smooth: bool  # its mesh has normals
    vertex_colors: bool
    sorted: bool
    flipbook: bool
    recolors: bool  # textures
    soft: bool
    lit: bool
    discards: bool
    points: bool  # it can draw them, as well as triangles, so that a change of view or size compiles nothing
    working_space: WorkingSpace | None
    tools: Shared | None  # of those of its drawables that have any
    plain: bool  # some have none
    data: Data | None = None  # what it draws in place of a colour

    def may_have(self, switch: str) -> bool:
        return self.tools is not None and getattr(self.tools, switch) is not False

    @property
    def reads_depth(self) -> bool:
        return self.soft or self.may_have("intersects")

    @property
    def samplers(self) -> list[tuple[Picture, int]]:
        return [(name, number) for name, count in zip(PICTURES, self.pictures, strict=True) for number in range(count)]


def _pixel_outputs(variant: Variant, tools: Tools[Expr]) -> dict[str, Expr]:
    """What the variant lacks is constant, and drops out of the law."""
    style = ANY_STYLE
    if variant.mask:
        style = replace(style, mask=lift(MASKS.index(variant.mask)))
    if not variant.lit:
        style = replace(style, emission=lift(1), diffuse=lift(0), translucent=lift(0))
    if not variant.soft:
        style = replace(style, soft_distance=lift(0))
    if not variant.discards:
        style = replace(style, hidden_side=lift(0))
    fragment = replace(
        FRAGMENT,
        facing=variable("facing"),
        intersection_gap=FRAGMENT.gap / pixel.NUMBERS.intersection_distance,
        mask_margin=variable("mask_margin", Kind.VECTOR),
    )
    options = variant.pictures[0] > 0, variant.flipbook, variant.working_space, variant.recolors
    shaded = pixel.Shader(style, fragment, *options, tools).shade()
    outputs = {"color.rgb": shaded.emission, "color.a": shaded.opacity, "alpha": shaded.alpha}
    if variant.lit:
        outputs["albedo"] = shaded.diffuse + shaded.translucent
    if tools is not TOOLS_OFF and variant.may_have("is_volume"):
        axes = {"x_way": normalize(sprites.X_AXIS.expr), "y_way": normalize(sprites.Y_AXIS.expr)}
        outputs |= {"positive": shaded.positive, "negative": shaded.negative, **axes}
    return outputs


def _laws(variant: Variant) -> dict[str, dict[str, Expr]]:
    """A sprite with no tools has a branch of its own, so that it does not pay for those of the sprites around it."""
    laws = {"LAW": _pixel_outputs(variant, TOOLS_OFF)} if variant.plain else {}
    return laws | ({"TOOL_LAW": _pixel_outputs(variant, tool_block.switches(variant.tools))} if variant.tools else {})


def _picture_functions(variant: Variant) -> str:
    """GLSL cannot index samplers by a value that varies, so these functions branch. No picture is a white one."""

    def function(head: str, count: int, body: str, otherwise: str) -> str:
        branches = "".join(f"  if (number == {n}) {{ return {body.format(n)}; }}\n" for n in range(count))
        return f"{head}\n{{\n{branches}  return {otherwise};\n}}\n"

    return "".join(
        function(f"vec2 {name}_size(int number)", count, f"vec2(textureSize({name}{{}}, 0))", "vec2(1.0)")
        + function(
            f"vec4 {name}_texel(int number, vec2 place, float level)",
            count,
            f"textureLod({name}{{}}, place, level)",
            "vec4(1.0)",
        )
        for name, count in zip(PICTURES, variant.pictures, strict=True)
    )


def _blocks(variant: Variant, values: Layout, texel: str, **blocks: dict[str, Expr]) -> dict[str, str]:
    """The GLSL for a shader's markers, from blocks of assignments. A sprite's `values` are read from `texel`."""
    tints: dict[Input, Expr] = {}
    if values is not RECORD and (variant.meshes or variant.vertex_colors):
        tint = variable("mesh_color.rgb", Kind.VECTOR)
        tint = colors.from_rec709(tint, variant.working_space if variant.vertex_colors else None)
        tints = {sprites.COLOR: tint, sprites.ALPHA: variable("mesh_color.a")}

    def read(expr: Expr) -> Expr:
        if not isinstance(given := expr.detail, Input):
            return expr
        if given in DETAIL and not variant.detailed:
            return lift(_PLAIN.get(given, 0), given.kind)
        if given in values:
            return unpacked(values, given, texel) * tints.get(given, 1)
        if given in STYLE:
            return unpacked(STYLE, given, f"styles.table[int(style) * {STYLE.rows} + {{}}]")
        if given in TOOLS:
            return unpacked(TOOLS, given, f"tools.table[max(int(tool_row), 0) * {TOOLS.rows} + {{}}]")
        return light_block.read(given)

    blocks["STYLE"] = {"style": to_int(STYLE_NUMBER.expr)} if variant.detailed else {}
    if variant.tools:
        blocks["TOOL_ROW"] = {"tool_row": TOOL_ROW.expr}
        is_volume = select(TOOL_ROW.expr > -0.5, tool_block.switches(variant.tools).is_volume, 0)
        blocks["IS_VOLUME"] = {"is_volume": is_volume}
    writer = Writer(read)
    written = {marker: writer.statements(assignments) for marker, assignments in blocks.items()}
    return written | {"FUNCTIONS": _picture_functions(variant) + writer.definitions}


def _source(name: str, variant: Variant, blocks: dict[str, str]) -> str:
    return sources.source(name, LIGHT=light_block.functions() if variant.lit else "", **blocks)


def _passed_on(variant: Variant) -> list[Input]:
    """The values of a sprite that the fragment shader needs."""
    read = inputs_of([each for law in _laws(variant).values() for each in law.values()], SpriteOutput)
    found: list[Input] = [each for each in BASIC if each in read]
    if variant.detailed:
        found += [*(each for each in (*DETAIL, *TOOL_OUTPUTS, *PLACEMENT) if each in read), STYLE_NUMBER]
    return found


def _vertex_source(variant: Variant, passed: list[Input]) -> str:
    assignments = {each.name: each.expr for each in (*PLACEMENT, sprites.ALPHA)} | {
        "v": mix(sprites.V_BOTTOM.expr, sprites.V_TOP.expr, variable("corner_uv.y")),
        "has_depth": HAS_DEPTH.expr,
        "hidden_side": ANY_STYLE.hidden_side,
        **packed(Layout(passed), {each: each.expr for each in passed}, "passed{}"),
    }
    if variant.meshes:
        assignments["mesh"] = sprites.MESH.expr
    texels = range(RECORD.rows if variant.tools else DETAILED_TEXELS if variant.detailed else BASIC_TEXELS)
    fetches = for_each(texels, "vec4 record{0} = texelFetch(sprites, record_texel(slot, {0}), 0);")
    law = {"RECORD": assignments} | (light_block.VERTEX_STEPS if variant.lit else {})
    if variant.data == "motion":
        fetches += for_each(range(BASIC_TEXELS), "\nvec4 later{0} = texelFetch(later, record_texel(slot, {0}), 0);")
        law["LATER"] = {each.name: unpacked(RECORD, each, "later{}") for each in (*PLACEMENT, sprites.ALPHA)}
    return _source("sprite_vert", variant, {"TEXELS": fetches, **_blocks(variant, RECORD, "record{}", **law)})


def _fragment_source(variant: Variant, passed: list[Input]) -> str:
    set_up = {
        "grid": ANY_STYLE.grid,
        "texture_number": PICTURE.expr,
        "has_depth": HAS_DEPTH.expr,
        "soft_distance": ANY_STYLE.soft_distance,
        "emission": ANY_STYLE.emission,
    }
    law = {"SET_UP": set_up, **_laws(variant)}
    if variant.tools:
        areas = mapping.areas(tool_block.switches(variant.tools), pixel.NUMBERS, FRAGMENT.uv)
        law["TOOL_SET_UP"] = {f"{name}_area": each for name, each in areas.items()}
        law["TOOL_SET_UP"] |= {f"{name}_number": each.expr for name, each in PICTURE_NUMBERS.items()}
    if variant.lit:
        emission, albedo, white = (variable(name, Kind.VECTOR) for name in ("color.rgb", "albedo", "white"))
        law |= light_block.PIXEL_STEPS | {"LIT_COLOR": {"color.rgb": lighting.lit(emission, albedo, white)}}
    return _source("sprite_frag", variant, _blocks(variant, Layout(passed), "passed{}", **law))


def _declare_resources(info: GPUShaderCreateInfo, variant: Variant) -> None:
    structs = [f"struct Styles {{ mat4 to_view; vec4 depth; vec4 table[{STYLE.rows * MAX_STYLES}]; }};"]
    structs += [light_block.struct()] if variant.lit else []
    structs += [tool_block.struct(variant.mask is None)] if variant.tools else []
    info.typedef_source("\n".join(structs))
    info.uniform_buf(0, "Styles", "styles")
    if variant.lit:
        info.uniform_buf(1, "Lights", "lights")
    if variant.tools:
        info.uniform_buf(2, "ToolTable", "tools")
    textures = {"sprites": True, "order": variant.sorted, "meshes": variant.meshes, "scene_depth": variant.reads_depth}
    textures |= {f"{name}{number}": True for name, number in variant.samplers}
    textures["gradients"] = variant.may_have("has_gradient")
    textures["later"] = variant.data == "motion"
    for slot, name in enumerate(name for name, is_used in textures.items() if is_used):
        info.sampler(slot, "FLOAT_2D", name)


def _declare_varyings(info: GPUShaderCreateInfo, variant: Variant, values: list[Input]) -> None:
    info.vertex_in(0, "VEC4", "corner")
    info.vertex_in(1, "VEC2", "corner_uv")
    passed = sources.interface()
    passed.smooth("VEC2", "uv")
    for number in range(Layout(values).rows):
        passed.flat("VEC4", f"passed{number}")
    if variant.smooth:
        passed.smooth("VEC3", "mesh_normal")
        if not variant.meshes:
            info.vertex_in(2, "VEC3", "corner_normal")
    if variant.meshes or variant.vertex_colors:
        passed.smooth("VEC4", "mesh_color")
        if not variant.meshes:
            info.vertex_in(3, "VEC4", "corner_color")
    if variant.points:
        passed.flat("VEC4", "uv_per_pixel")
    if variant.data == "motion":
        passed.smooth("VEC2", "velocity")
    if variant.data == "normal":
        passed.flat("VEC3", "view_right")
        passed.flat("VEC3", "view_up")
    if variant.reads_depth or variant.may_have("has_fresnel") or variant.data == "normal":
        passed.smooth("VEC3", "in_view")
    if variant.lit:
        passed.smooth("VEC3", "from_eye")
        passed.smooth("VEC3", "corner_light")
        passed.flat("VEC4", "along_u")
        passed.flat("VEC3", "along_v")
    info.vertex_out(passed)


@sources.compiled_once
def shader(variant: Variant) -> GPUShaderCreateInfo:
    sources.take_turn("sprites")
    flags = {name.upper(): value for name, value in variant._asdict().items() if isinstance(value, bool)}
    constants = {
        "to_clip": "MAT4",
        **({"point_area": "VEC4"} if variant.points else {}),
        "count": "INT",
        "copies": "INT",
    }
    info = sources.new_info(
        constants,
        TEXTURED=any(variant.pictures),
        ROUND=variant.mask in ROUND_MASKS and not (variant.may_have("maps_uv") or variant.may_have("distorts")),
        TOOLS=variant.tools is not None,
        READS_DEPTH=variant.reads_depth,
        INTERSECTS=variant.may_have("intersects"),
        FRESNEL=variant.may_have("has_fresnel"),
        VOLUMES=variant.may_have("is_volume"),
        GRADIENT_SAMPLES=variant.may_have("has_gradient") and CURVE_SAMPLES,
        NORMAL_PASS=variant.data == "normal",
        MOTION_STEP=variant.data == "motion" and MOTION_STEP,
        **flags,
    )
    values = _passed_on(variant)
    _declare_resources(info, variant)
    _declare_varyings(info, variant, values)
    info.fragment_out(0, "VEC4", "result")
    info.vertex_source(_vertex_source(variant, values))
    info.fragment_source(_fragment_source(variant, values))
    return info
