"""Materials made from the pixel law. One can hold several looks, since EEVEE orders faces only within a material."""

from collections.abc import Sequence
from functools import partial, reduce
from typing import cast, get_args

import bpy
from bpy.types import Material, NodeSocket, NodeTree, ShaderNodeTexImage, ShaderNodeValToRGB

from ..core.expressions.expr import Expr, Input, Kind, is_constant, substitute, variable
from ..core.expressions.functions import closed
from ..core.law import sprites
from ..core.law.pixel import NUMBERS
from ..core.law.styles import GRADIENT, PICTURES
from ..properties import detached, widgets
from ..properties.stubs import present
from ..properties.versions import new_material
from . import aovs, generated, layout
from .builder import Builder, Value, put
from .closures import GEOMETRY, LIGHT_PATH, Engine, shading
from .drawable_nodes import COLOR
from .layout import from_attributes
from .looks import Look, tool_attributes
from .node_backend import Picture, evaluate

MAX_PICTURES = 8  # a material has room for about twenty textures and attributes

_NODES = {"ShaderNodeNewGeometry": GEOMETRY, "ShaderNodeLightPath": LIGHT_PATH}
_OF_COLOR: dict[Input, Expr] = {sprites.COLOR: variable(COLOR, Kind.VECTOR), sprites.ALPHA: variable(f"{COLOR} alpha")}
_TANGENT = "tangent"

Shaders = dict[Engine | None, Value]  # one for each engine, or under None one for both


def _label(look: int, name: str) -> str:
    """Of a node that is given its image or its numbers in each copy of the material."""
    return f"{look} {name}"


class _Surface:
    def __init__(self, tree: NodeTree) -> None:
        self.b = Builder(tree, defers=True)
        self._inputs: dict[str, Value | Picture] = {}

    def _supply(self, name: str) -> Value | Picture:
        if name in self._inputs:
            return self._inputs[name]
        if kind := next((kind for kind, names in _NODES.items() if name in names), None):
            outputs = self.b.node(kind).outputs
            self._inputs |= {each: outputs[each] for each in _NODES[kind]}
        elif name[0].isdigit():
            self._inputs[name] = self.b.out("ShaderNodeCombineXYZ", label=name)
        else:
            attribute = name.removesuffix(" alpha")
            outputs = self.b.node("ShaderNodeAttribute", attribute_name=attribute).outputs
            self._inputs |= {attribute: outputs["Vector"], f"{attribute} alpha": outputs["Alpha"]}
        return self._inputs[name]

    def evaluate(self, look: Look, number: int, outputs: Sequence[Expr]) -> list[Value]:
        def read(expr: Expr) -> Expr:
            if expr.op != "input":
                return expr
            if expr.input == sprites.X_AXIS:
                return variable(_TANGENT, Kind.VECTOR)
            if expr.input in layout.ATTRIBUTES:
                return from_attributes(expr.input)
            if expr.input in own:
                return layout.from_tool_attributes(own, expr.input)
            if expr.input.name in vars(NUMBERS):
                value = variable(_label(number, expr.input.name), Kind.VECTOR)
                return value if expr.kind is Kind.VECTOR else value.x
            return _OF_COLOR.get(expr.input, expr)

        own = tool_attributes(look.tools)
        self._inputs |= {name: Picture(_label(number, name), look.repeats(name)) for name in PICTURES}
        self._inputs[GRADIENT] = Picture(_label(number, GRADIENT), is_ramp=True)
        if sprites.X_AXIS in own and _TANGENT not in self._inputs:
            tangent = self._supply(layout.tool_attribute(own.row(sprites.X_AXIS)))
            options = {"vector_type": "VECTOR", "convert_from": "OBJECT", "convert_to": "WORLD"}
            self._inputs[_TANGENT] = self.b.out("ShaderNodeVectorTransform", cast(Value, tangent), **options)
        return evaluate(self.b, substitute(closed(outputs), read), self._supply)

    def shaders(self, look: Look, number: int) -> Shaders:
        """Writes its AOVs too."""
        own = shading(look)
        closures = [each for each in own.closures if not is_constant(each.inputs["Color"], 0)]
        written = {name: each for name, each in own.aovs.items() if not is_constant(each, 0)}
        outputs = [*written.values(), *(each for closure in closures for each in closure.inputs.values())]
        values = dict(zip(outputs, self.evaluate(look, number, outputs), strict=True))
        for name, each in written.items():
            self.b.node("ShaderNodeOutputAOV", aov_name=name, **{aovs.TYPES[name].title(): values[each]})
        made: list[Value] = []
        for closure in closures:
            inputs = {name: values[each] for name, each in closure.inputs.items()}
            inputs["Color"] = inputs["Color"] if isinstance(inputs["Color"], NodeSocket) else (1, 1, 1, 1)
            made.append(self.b.out(closure.kind, **inputs))

        def added(engine: Engine | None) -> Value:
            wanted = (each for each, closure in zip(made, closures, strict=True) if closure.engine in (None, engine))
            return reduce(partial(self.b.out, "ShaderNodeAddShader"), wanted)

        return {each: added(each) for each in (get_args(Engine) if any(it.engine for it in closures) else [None])}


def _build(looks: Sequence[Look]) -> Material:
    """Only a material for Cycles differs by engine, and it has one look."""
    material = new_material(detached.data(), ".Emberline")
    tree = present(material.node_tree)
    shader = _Surface(tree)
    results = shader.shaders(looks[0], 0)
    for number, look in enumerate(looks[1:], 1):
        (is_reached,) = shader.evaluate(look, number, [layout.STYLE_NUMBER.expr > number - 0.5])
        results = {
            None: shader.b.out("ShaderNodeMixShader", is_reached, results[None], shader.shaders(look, number)[None])
        }
    # EEVEE takes a surface that light passes through to be as thick as its whole object, unless it is told.
    # In 4.5, a blended one with no thickness would reflect that light instead.
    can_be_thin = bpy.app.version >= (5, 0) or not looks[0].is_blended
    is_thin = can_be_thin and any(look.style.translucent or look.tools.is_haze for look in looks)
    thickness = shader.b.out("ShaderNodeValue") if is_thin else None
    if thickness:
        put(thickness, 0.0)
    for engine, result in results.items():
        shader.b.node("ShaderNodeOutputMaterial", result, None, None, thickness, target=engine or "ALL")
    shader.b.arrange()
    for node in tree.nodes:
        number, _, name = node.label.partition(" ")
        if name == "texture" and isinstance(node, ShaderNodeTexImage) and looks[int(number)].filters_itself:
            node.interpolation = "Closest"
    material.surface_render_method = "BLENDED" if looks[0].is_blended else "DITHERED"
    material.use_transparency_overlap = True
    material.use_raytrace_refraction = looks[0].tools.is_haze and not looks[0].is_blended
    if cycles := getattr(material, "cycles", None):
        cycles.use_bump_map_correction = not (looks[0].tools.is_volume or looks[0].tools.is_haze)
        if all(look.has_lamps or (look.style.opacity and not look.tools.is_mixed) for look in looks):
            cycles.emission_sampling = "NONE"  # or each puff of smoke would be a lamp
    return material


def _set_values(tree: NodeTree, looks: Sequence[Look], is_new: bool) -> None:
    for node in tree.nodes:
        number, _, name = node.label.partition(" ")
        if isinstance(node, ShaderNodeTexImage):
            if node.image != (image := next(it for each, it in looks[int(number)].images if each == name)):
                node.image = image
        elif is_new and isinstance(node, ShaderNodeValToRGB):
            widgets.write_ramp(present(node.color_ramp), present(looks[int(number)].gradient))
        elif is_new and name:
            value = getattr(looks[int(number)].numbers, name)
            for socket, each in zip(node.inputs, value if isinstance(value, tuple) else (value,), strict=False):
                put(socket, each)


def material(copies: generated.Copies, looks: Sequence[Look]) -> Material:
    """A face shows the look whose place in the list is its style number."""
    key = generated.digest([look.describe() for look in looks])
    user = generated.digest([([it.name_full for _, it in look.images], look.numbers, look.gradient) for look in looks])
    is_new = not copies.has(key, user)
    found = copies.get(key, lambda: _build(looks), user)
    _set_values(present(found.node_tree), looks, is_new)
    return found


def shared_out(looks: Sequence[Look], together: bool) -> dict[Look, list[Look]]:
    """For each look, those that are in one material with it."""

    def fit(group: Sequence[Look]) -> bool:
        return group[0].is_blended and len({each for look in group for each in look.images}) <= MAX_PICTURES

    groups: list[list[Look]] = []
    for look in dict.fromkeys(looks):
        group = next((each for each in groups if fit([*each, look])), None) if together and look.is_blended else None
        if group is None:
            groups.append(group := [])
        group.append(look)
    return {look: group for group in groups for look in group}
