"""Materials made from the pixel law. One can hold several looks, since EEVEE orders faces only within a material."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import NamedTuple

from bpy.types import Image, Material, NodeSocket, NodeTree, ShaderNodeTexImage

from ..core.evaluation.drawables import Drawable
from ..core.expressions.expr import (
    Expr,
    Kind,
    absolute,
    dot,
    is_constant,
    lift,
    maximum,
    select,
    substitute,
    variable,
    vector,
)
from ..core.expressions.functions import closed, function, with_calls
from ..core.law import pixel, sprites
from ..core.law.pixel import Fragment, Pixel, Style
from ..core.model.settings import Vector
from ..properties import detached
from ..properties.stubs import image_size, present
from ..properties.versions import new_material
from . import generated, layout
from .builder import Builder, Value
from .drawable_nodes import COLOR, UV
from .layout import from_attributes
from .node_backend import Picture, evaluate

PLANE, PLANE_OFFSET = "ember_plane", "ember_plane_offset"
MAX_PICTURES = 8  # each is sampled twice, and a material has room for about twenty

_GEOMETRY = ("Position", "Incoming", "Backfacing")


def _size(image: Image) -> list[int]:
    return [max(side, 1) for side in image_size(image)]


class Look(NamedTuple):
    """All that a drawable's surface is built from. It holds none of the numbers that an artist drags."""

    style: Style[float, Vector]
    image: Image | None
    is_mesh: bool
    is_opaque: bool

    @classmethod
    def of(cls, drawable: Drawable, image: Image | None, is_opaque: bool) -> "Look":
        style = replace(drawable.style, grid=(1, 1, 1), soft_distance=float(drawable.layer.use_soft))
        return cls(style, image if drawable.mask == "TEXTURE" else None, bool(drawable.mesh), is_opaque)

    def describe(self) -> tuple[object, ...]:
        """What its nodes depend on. The images are set on them afterwards."""
        size = self.image and (_size(self.image) if self.style.is_tiled else True)
        return self.style, size, self.is_mesh, self.is_opaque


def _vector(name: str) -> Expr:
    return variable(name, Kind.VECTOR)


@function
def _gap(position: Expr, incoming: Expr, normal: Expr, offset: Expr, otherwise: Expr) -> Expr:
    """Along the line of sight, to the plane that `object_nodes` found near the particle, if it found one."""
    gap = absolute(dot(position, normal) - offset.x) / maximum(absolute(dot(incoming, normal)), 0.05)
    return select(dot(normal, normal) > 0.5, gap, otherwise)


def _shaded(look: Look) -> Pixel:
    style = Style(
        **{name: lift(value) for name, value in vars(look.style).items() if name != "grid"},
        grid=from_attributes(layout.GRID),
    )
    if look.style.soft_distance:
        style = replace(style, soft_distance=from_attributes(layout.SOFT_DISTANCE))
    width, height = _size(look.image) if look.image else (1, 1)
    with with_calls():
        fragment = Fragment(
            uv=_vector(UV),
            side=1 - variable("Backfacing") * 2,
            gap=_gap(*map(_vector, ("Position", "Incoming", PLANE, PLANE_OFFSET)), otherwise=style.soft_distance),
            margin=style.grid * vector(0.5 / width, 0.5 / height, 0),
        )
        texture = variable("texture", Kind.TEXTURE) if look.image else None
        return pixel.shade(style, fragment, texture, bool(look.style.is_tiled))


def _from_attributes(expr: Expr) -> Expr:
    return from_attributes(expr.input) if expr.op == "input" and expr.input in layout.ATTRIBUTES else expr


class _Surface:
    def __init__(self, tree: NodeTree) -> None:
        self.b = Builder(tree)
        self._inputs: dict[str, Value | Picture] = {}

    def _supply(self, name: str) -> Value | Picture:
        if name in _GEOMETRY and name not in self._inputs:
            geometry = self.b.node("ShaderNodeNewGeometry").outputs
            self._inputs |= {each: geometry[each] for each in _GEOMETRY}
        elif name in (sprites.COLOR.name, sprites.ALPHA.name) and name not in self._inputs:
            color = self.b.node("ShaderNodeAttribute", attribute_name=COLOR).outputs
            self._inputs |= {sprites.COLOR.name: color["Vector"], sprites.ALPHA.name: color["Alpha"]}
        elif name not in self._inputs:
            self._inputs[name] = self.b.node("ShaderNodeAttribute", attribute_name=name).outputs["Vector"]
        return self._inputs[name]

    def evaluate(self, *outputs: Expr) -> list[Value]:
        return evaluate(self.b, substitute(closed(outputs), _from_attributes), self._supply)

    def closure(self, look: Look, number: int) -> Value:
        shaded = _shaded(look)
        colors = {
            "ShaderNodeEmission": shaded.emission,
            "ShaderNodeBsdfDiffuse": shaded.diffuse,
            "ShaderNodeBsdfTranslucent": shaded.translucent,
        }
        if not (look.is_opaque and look.style.mask == pixel.MASKS.index("SQUARE") and not look.style.hidden_side):
            colors["ShaderNodeBsdfTransparent"] = 1 - shaded.opacity
        colors = {kind: color for kind, color in colors.items() if not is_constant(color, 0)}
        self._inputs["texture"] = Picture(str(number), repeats=look.is_mesh and not look.style.is_tiled)
        values = self.evaluate(*colors.values())
        closures = [
            self.b.out(kind, value if isinstance(value, NodeSocket) else (1, 1, 1, 1))
            for kind, value in zip(colors, values, strict=True)
        ]
        return reduce(partial(self.b.out, "ShaderNodeAddShader"), closures)


def _build(looks: Sequence[Look]) -> Material:
    material = new_material(detached.data(), ".Emberline")
    shader = _Surface(present(material.node_tree))
    result = shader.closure(looks[0], 0)
    for number, look in enumerate(looks[1:], 1):
        (is_reached,) = shader.evaluate(layout.STYLE_NUMBER.expr > number - 0.5)
        result = shader.b.out("ShaderNodeMixShader", is_reached, result, shader.closure(look, number))
    shader.b.finish(result, output="ShaderNodeOutputMaterial")
    material.surface_render_method = "DITHERED" if looks[0].is_opaque else "BLENDED"
    material.use_transparency_overlap = True
    if (cycles := getattr(material, "cycles", None)) and all(look.style.opacity for look in looks):
        cycles.emission_sampling = "NONE"  # or each puff of smoke would be a lamp
    return material


def material(copies: generated.Copies, looks: Sequence[Look]) -> Material:
    """A face shows the look whose place in the list is its style number."""
    key = generated.digest([look.describe() for look in looks])
    user = generated.digest([look.image.name_full for look in looks if look.image])
    found = copies.get(key, lambda: _build(looks), user)
    for node in present(found.node_tree).nodes:
        if isinstance(node, ShaderNodeTexImage) and node.image != (image := looks[int(node.label)].image):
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
