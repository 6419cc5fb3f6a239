"""Materials made from the pixel law. One can hold several looks, since EEVEE orders faces only within a material."""

from collections.abc import Sequence
from functools import partial, reduce

import bpy
from bpy.types import Material, NodeSocket, NodeTree, ShaderNodeTexImage

from ..core.expressions.expr import Expr, is_constant, substitute
from ..core.expressions.functions import closed
from ..core.law import sprites
from ..properties import detached
from ..properties.stubs import present
from ..properties.versions import new_material
from . import aovs, generated, layout
from .builder import Builder, Value, put
from .drawable_nodes import COLOR
from .layout import from_attributes
from .looks import GEOMETRY, LIGHT_PATH, Look, shading
from .node_backend import Picture, evaluate

MAX_PICTURES = 8  # a material has room for about twenty textures and attributes

_NODES = {"ShaderNodeNewGeometry": GEOMETRY, "ShaderNodeLightPath": LIGHT_PATH}


def _from_attributes(expr: Expr) -> Expr:
    return from_attributes(expr.input) if expr.op == "input" and expr.input in layout.ATTRIBUTES else expr


class _Surface:
    def __init__(self, tree: NodeTree) -> None:
        self.b = Builder(tree)
        self._inputs: dict[str, Value | Picture] = {}

    def _supply(self, name: str) -> Value | Picture:
        kind = next((kind for kind, names in _NODES.items() if name in names), None)
        if kind and name not in self._inputs:
            outputs = self.b.node(kind).outputs
            self._inputs |= {each: outputs[each] for each in _NODES[kind]}
        elif name in (sprites.COLOR.name, sprites.ALPHA.name) and name not in self._inputs:
            color = self.b.node("ShaderNodeAttribute", attribute_name=COLOR).outputs
            self._inputs |= {sprites.COLOR.name: color["Vector"], sprites.ALPHA.name: color["Alpha"]}
        elif name not in self._inputs:
            self._inputs[name] = self.b.node("ShaderNodeAttribute", attribute_name=name).outputs["Vector"]
        return self._inputs[name]

    def evaluate(self, *outputs: Expr) -> list[Value]:
        return evaluate(self.b, substitute(closed(outputs), _from_attributes), self._supply)

    def closure(self, look: Look, number: int) -> Value:
        """Writes its AOVs too."""
        own = shading(look)
        outputs = {name: each for name, each in (own.closures | own.aovs).items() if not is_constant(each, 0)}
        self._inputs["texture"] = Picture(str(number), repeats=look.repeats_texture)
        closures = []
        for name, value in zip(outputs, self.evaluate(*outputs.values()), strict=True):
            if name in own.aovs:
                self.b.node("ShaderNodeOutputAOV", aov_name=name, **{aovs.TYPES[name].title(): value})
            else:
                closures.append(self.b.out(name, value if isinstance(value, NodeSocket) else (1, 1, 1, 1)))
        return reduce(partial(self.b.out, "ShaderNodeAddShader"), closures)


def _build(looks: Sequence[Look]) -> Material:
    material = new_material(detached.data(), ".Emberline")
    tree = present(material.node_tree)
    shader = _Surface(tree)
    result = shader.closure(looks[0], 0)
    for number, look in enumerate(looks[1:], 1):
        (is_reached,) = shader.evaluate(layout.STYLE_NUMBER.expr > number - 0.5)
        result = shader.b.out("ShaderNodeMixShader", is_reached, result, shader.closure(look, number))
    # EEVEE takes a surface that light passes through to be as thick as its whole object, unless it is told.
    # In 4.5, a blended one with no thickness would reflect that light instead.
    can_be_thin = bpy.app.version >= (5, 0) or not looks[0].is_blended
    is_thin = can_be_thin and any(look.style.translucent for look in looks)
    thickness = shader.b.out("ShaderNodeValue") if is_thin else None
    if thickness:
        put(thickness, 0.0)
    shader.b.finish(result, None, None, thickness, output="ShaderNodeOutputMaterial")
    for node in tree.nodes:
        if isinstance(node, ShaderNodeTexImage) and looks[int(node.label)].filters_itself:
            node.interpolation = "Closest"
    material.surface_render_method = "BLENDED" if looks[0].is_blended else "DITHERED"
    material.use_transparency_overlap = True
    if (cycles := getattr(material, "cycles", None)) and all(look.style.opacity or look.has_lamps for look in looks):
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
        has_room = (each for each in groups if each[0].is_blended and sum(bool(it.image) for it in each) < MAX_PICTURES)
        group = next(has_room, None) if together and look.is_blended else None
        if group is None:
            groups.append(group := [])
        group.append(look)
    return {look: group for group in groups for look in group}
