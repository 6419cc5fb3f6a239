"""Generated materials. One can hold several looks, since EEVEE keeps the order of faces only within a material."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ..core.evaluation.drawables import Drawable
from ..core.expressions.expr import Expr, Kind, absolute, dot, lift, maximum, mix, saturate, select, variable, vector
from ..core.expressions.functions import function, with_calls
from ..core.law import surface
from ..properties import detached
from ..properties.versions import new_material
from . import generated
from .builder import Builder
from .drawable_nodes import COLOR, OWN, UV

PLANE, PLANE_OFFSET = "ember_plane", "ember_plane_offset"
MAX_PICTURES = 8  # each is sampled twice, and a material has room for about twenty


class Look(NamedTuple):
    """All that a part's surface is built from. It holds none of the numbers that an artist drags."""

    mask: str
    image: Any
    use_texture_color: bool
    is_flipbook: bool
    is_mesh: bool
    sides: str
    is_soft: bool
    light: str  # NONE, FLAT or SOLID
    is_alpha_blended: bool
    is_opaque: bool

    @classmethod
    def of(cls, drawable: Drawable, image: Any, is_opaque: bool) -> "Look":
        layer, is_textured = drawable.layer, drawable.mask == "TEXTURE"
        light = "NONE" if drawable.shading == "EMISSIVE" else "SOLID" if drawable.is_solid else "FLAT"
        picture = (image if is_textured else None, is_textured and layer.use_texture_color, drawable.is_flipbook)
        return cls(
            drawable.mask,
            *picture,
            bool(drawable.mesh),
            drawable.sides,
            layer.use_soft,
            light,
            drawable.is_alpha_blended,
            is_opaque,
        )

    def describe(self) -> tuple[Any, ...]:
        """What its nodes depend on. The images are set on them afterwards."""
        return self._replace(image=self.image and (self.image.size[:] if self.is_flipbook else True))


def _given(name: str, kind: Kind = Kind.VECTOR) -> Expr:
    return variable("shader", name, kind)


@function
def _coloured(look: Look, color: Expr, alpha: Expr, uv: Expr, side: Expr, soft: tuple[Expr, ...]) -> tuple[Expr, Expr]:
    """Premultiplied colour and alpha, before any texture."""
    alpha *= surface.coverage(look.mask, uv)
    if look.sides != "BOTH":
        alpha *= side if look.sides == "BACK" else 1 - side
    if look.is_soft:
        alpha *= _softness(*soft)
    return color * alpha, alpha


@function
def _softness(position: Expr, incoming: Expr, normal: Expr, offset: Expr, look: Expr) -> Expr:
    gap = absolute(dot(position, normal) - offset.x) / maximum(absolute(dot(incoming, normal)), 0.05)
    return select(dot(normal, normal) > 0.5, surface.softness(gap, look.y), 1)


@function
def _tiles(uv: Expr, own: Expr, grid: Expr, half_texel: Expr) -> tuple[Expr, Expr, Expr]:
    return surface.flipbook(surface.inset(uv, grid * half_texel), own.x, grid)


@function
def _textured(rgb: Expr, alpha: Expr, texels: list[tuple[Expr, Expr]], share: Expr) -> tuple[Expr, Expr]:
    """Each texel is a straight colour and its alpha. With two, `share` is how much of the second shows."""
    premultiplied = [(color * saturate(cover), saturate(cover)) for color, cover in texels]
    color, cover = (mix(a, b, share) for a, b in zip(*premultiplied, strict=True)) if texels[1:] else premultiplied[0]
    return rgb * color, alpha * cover


class _Surface:
    def __init__(self, material: Any) -> None:
        self.b = Builder(material.node_tree)
        self._inputs: dict[str, Any] = {}

    def _supply(self, name: str) -> Any:
        if name not in self._inputs:
            if name in ("Position", "Incoming", "Backfacing"):
                self._inputs[name] = self.b.node("ShaderNodeNewGeometry").outputs[name]
            else:
                attribute = self.b.node("ShaderNodeAttribute", attribute_name=COLOR if name == "alpha" else name)
                self._inputs[name] = attribute.outputs["Alpha" if name == "alpha" else "Vector"]
        return self._inputs[name]

    def evaluate(self, *exprs: Expr) -> list[Any]:
        return self.b.evaluate(exprs, self._supply)

    def _texel(self, look: Look, place: Any) -> tuple[Expr, Expr]:
        extension = "REPEAT" if look.is_mesh and not look.is_flipbook else "EXTEND"
        outputs = self.b.node("ShaderNodeTexImage", place, extension=extension).outputs
        name = f"texel{len(self._inputs)}"
        self._inputs |= {name: outputs["Color"], f"{name}.alpha": outputs["Alpha"]}
        return _given(name) if look.use_texture_color else lift(1, Kind.VECTOR), _given(f"{name}.alpha", Kind.FLOAT)

    def _shade(self, look: Look) -> tuple[Expr, Expr]:
        uv, side = _given(UV), _given("Backfacing", Kind.FLOAT)
        soft = tuple(map(_given, ("Position", "Incoming", PLANE, PLANE_OFFSET, OWN["look"])))
        rgb, alpha = _coloured(look, _given(COLOR), _given("alpha", Kind.FLOAT), uv, side, soft)
        if look.image is None:
            return rgb, alpha
        if look.is_flipbook:
            width, height = (max(side, 1) for side in look.image.size)
            half_texel = vector(0.5 / width, 0.5 / height, 0)
            *places, self._inputs["share"] = self.evaluate(
                *_tiles(uv, _given(OWN["surface"]), _given(OWN["grid"]), half_texel)
            )
        else:
            places = self.evaluate(uv)
        return _textured(rgb, alpha, [self._texel(look, place) for place in places], _given("share", Kind.FLOAT))

    def closure(self, look: Look) -> Any:
        b = self.b
        with with_calls():
            rgb, alpha = self._shade(look)
        rgb, through = self.evaluate(
            rgb * (0.5 if look.light == "FLAT" else 1), vector(1, 1, 1) * (1 - alpha * look.is_alpha_blended)
        )
        own = b.out("ShaderNodeEmission" if look.light == "NONE" else "ShaderNodeBsdfDiffuse", rgb)
        if look.light == "FLAT":  # a thin thing, such as smoke or a leaf, is lit from behind as well
            own = b.out("ShaderNodeAddShader", own, b.out("ShaderNodeBsdfTranslucent", rgb))
        if look.is_opaque and look.mask == "SQUARE" and look.sides == "BOTH":
            return own
        return b.out(
            "ShaderNodeAddShader", own, b.out("ShaderNodeBsdfTransparent", through if look.is_alpha_blended else None)
        )


def _build(looks: Sequence[Look]) -> Any:
    material = new_material(detached.data(), ".Emberline")
    shader = _Surface(material)
    result = shader.closure(looks[0])
    for number, look in enumerate(looks[1:], 1):
        (is_reached,) = shader.evaluate(_given(OWN["look"]).x > number - 0.5)
        result = shader.b.out("ShaderNodeMixShader", is_reached, result, shader.closure(look))
    shader.b.finish(result, output="ShaderNodeOutputMaterial")
    material.surface_render_method = "DITHERED" if looks[0].is_opaque else "BLENDED"
    material.use_transparency_overlap = True
    if hasattr(material, "cycles") and all(look.is_alpha_blended for look in looks):
        material.cycles.emission_sampling = "NONE"  # or each puff of smoke would be a lamp
    return material


def material(copies: generated.Copies, looks: Sequence[Look]) -> Any:
    """A face shows the look whose place in the list is its `look` attribute."""
    key = generated.digest([look.describe() for look in looks])
    user = generated.digest([look.image.name_full for look in looks if look.image])
    found = copies.get(key, lambda: _build(looks), user)
    pictures = [node for node in found.node_tree.nodes if node.type == "TEX_IMAGE"]
    images = [look.image for look in looks if look.image for _ in range(1 + look.is_flipbook)]
    for node, image in zip(pictures, images, strict=True):
        if node.image != image:
            node.image = image
    return found


def shared_out(looks: Sequence[Look], together: bool) -> dict[Look, list[Look]]:
    """For each look, those that are in one material with it."""
    groups: list[list[Look]] = []
    for look in dict.fromkeys(looks):
        has_room = (
            each for each in groups if not each[0].is_opaque and sum(bool(it.image) for it in each) < MAX_PICTURES
        )
        group = next(has_room, None) if together and not look.is_opaque else None
        if group is None:
            groups.append(group := [])
        group.append(look)
    return {look: group for group in groups for look in group}
