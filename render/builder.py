"""Builds node trees, and is the law's back end for them. Shader trees get the operations that a surface needs."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

import bpy

from ..core.expressions import hashing
from ..core.expressions.expr import Expr, Kind, in_order, node
from ..core.expressions.functions import Function
from ..properties import detached
from . import generated

SOCKETS = {Kind.FLOAT: "Float", Kind.BOOL: "Float", Kind.VECTOR: "Vector", Kind.INT: "Int"}

_MATH = {
    "add": "ADD", "subtract": "SUBTRACT", "multiply": "MULTIPLY", "divide": "DIVIDE", "minimum": "MINIMUM",
    "maximum": "MAXIMUM", "floor": "FLOOR", "sqrt": "SQRT", "exp": "EXPONENT", "sin": "SINE", "cos": "COSINE",
    "less": "LESS_THAN", "both": "MULTIPLY", "dot": "DOT_PRODUCT", "cross": "CROSS_PRODUCT", "quotient": "DIVIDE",
    "multiply_add": "MULTIPLY_ADD",
}  # fmt: skip


def _signed(number: int) -> int:
    return (number + 2**31) % 2**32 - 2**31


class Builder:
    """A value is an output socket or a plain number. Blender updates the whole tree at each change, so few are made."""

    def __init__(self, tree: bpy.types.NodeTree) -> None:
        self.tree = tree
        self._kind = "Shader" if tree.type == "SHADER" else "Geometry"
        self._split: dict[Any, Any] = {}

    @classmethod
    def group(
        cls, name: str, inputs: Mapping[str, str], outputs: Mapping[str, str], kind: str = "Geometry"
    ) -> "Builder":
        """A template node group. Sockets are given by name and type."""
        tree = detached.data().node_groups.new(f".Emberline {name}", f"{kind}NodeTree")
        for way, sockets in (("OUTPUT", outputs), ("INPUT", inputs)):
            for socket, holds in sockets.items():
                tree.interface.new_socket(socket, in_out=way, socket_type=f"NodeSocket{holds}")
        return cls(tree)

    def inputs(self) -> Any:
        return self.node("NodeGroupInput").outputs

    def finish(self, *values: Any, output: str = "NodeGroupOutput") -> Any:
        self.node(output, *values)
        places = [(200 * (number // 8), -220 * (number % 8)) for number in range(len(self.tree.nodes))]
        self.tree.nodes.foreach_set("location", [each for place in places for each in place])
        return self.tree

    def node(self, kind: str, *values: Any, **options: Any) -> Any:
        """Values go to the inputs in order, with None to skip one. Options with a capital letter name an input."""
        made = self.tree.nodes.new(kind)
        for name, value in options.items():
            if not name[0].isupper() and getattr(made, name) != value:
                setattr(made, name, value)
        for socket, value in zip((each for each in made.inputs if each.enabled), values, strict=False):
            self.set(socket, value)
        for name, value in options.items():
            if name[0].isupper():
                self.set(made.inputs[name.replace("_", " ")], value)
        return made

    def out(self, kind: str, *values: Any, **options: Any) -> Any:
        """A new node's first output."""
        return next(each for each in self.node(kind, *values, **options).outputs if each.enabled)

    def call(self, group: Any, *values: Any, **options: Any) -> Any:
        return self.node(f"{self._kind}NodeGroup", *values, node_tree=group, **options).outputs

    def set(self, socket: Any, value: Any) -> None:
        if isinstance(value, bpy.types.NodeSocket):
            self.tree.links.new(value, socket)
        elif value is not None:
            is_spread = socket.type == "VECTOR" and isinstance(value, int | float)
            put(socket, (value,) * 3 if is_spread else int(value) if socket.type == "INT" else value)

    def capture(
        self, geometry: Any, fields: Sequence[tuple[Any, Kind]], domain: str = "POINT"
    ) -> tuple[Any, list[Any]]:
        """Evaluates fields together, so that what they share is computed once."""
        made = self.node("GeometryNodeCaptureAttribute", geometry, domain=domain)
        for number, (field, kind) in enumerate(fields):
            made.capture_items.new(SOCKETS[kind].upper(), f"v{number}")
            self.set(made.inputs[f"v{number}"], field)
        return made.outputs[0], [made.outputs[f"v{number}"] for number in range(len(fields))]

    def store(self, geometry: Any, name: str, value: Any, kind: str, domain: str = "POINT") -> Any:
        return self.out(
            "GeometryNodeStoreNamedAttribute", geometry, Name=name, Value=value, data_type=kind, domain=domain
        )

    def join(self, geometries: Sequence[Any]) -> Any:
        made = self.node("GeometryNodeJoinGeometry")
        for geometry in reversed(geometries):  # the last link comes first
            self.set(made.inputs[0], geometry)
        return made.outputs[0]

    def components(self, vector: Any) -> Any:
        if vector not in self._split:
            self._split[vector] = self.node("ShaderNodeSeparateXYZ", vector).outputs
        return self._split[vector]

    def _operation(self, expr: Expr, args: list[Any], supply: Callable[[str], Any]) -> Any:
        match expr.op:
            case "constant":
                return _signed(expr.detail) if expr.kind is Kind.INT else expr.detail
            case "input" | "parameter":
                return supply(_name(expr))
            case "call":
                group = _function_group(expr.detail, self._kind)
                return self.call(group, *args, *map(supply, _read_by(expr.detail)))
            case "result":
                return args[0][expr.detail]
            case "alias" | "held" | "to_float":
                return args[0]
            case "to_int":
                return self.out("FunctionNodeFloatToInt", *args)
            case "vector":
                is_constant = all(isinstance(arg, float) for arg in args)
                return tuple(args) if is_constant else self.out("ShaderNodeCombineXYZ", *args)
            case "component":
                is_socket = isinstance(args[0], bpy.types.NodeSocket)
                return (
                    self.components(args[0])[expr.detail]
                    if is_socket
                    else args[0]
                    if isinstance(args[0], float)
                    else args[0][expr.detail]
                )
            case "log":
                return self.out("ShaderNodeMath", *args, 2.718281828459045, operation="LOGARITHM")
            case "select" if self._kind == "Shader":
                return self.out("ShaderNodeMix", args[0], args[2], args[1], data_type=SOCKETS[expr.kind].upper())
            case "select":
                return self.out("GeometryNodeSwitch", args[0], args[2], args[1], input_type=SOCKETS[expr.kind].upper())
            case "lookup":
                position = self.out("GeometryNodeInputPosition")
                return self.out(
                    "GeometryNodeSampleIndex", supply(expr.detail), position, *args, data_type="FLOAT_VECTOR"
                )
            case "scramble" | "fraction":
                return self.call(_hash_group(expr.op), *args)[0]
        is_vector = Kind.VECTOR in (expr.kind, expr.args[0].kind)
        kind = "FunctionNodeIntegerMath" if expr.kind is Kind.INT else f"ShaderNode{'Vector' * is_vector}Math"
        return self.out(kind, *args, operation=_MATH[expr.op])

    def evaluate(self, outputs: Sequence[Expr], supply: Callable[[str], Any]) -> list[Any]:
        """`supply` gives an input by its name. A look-up reads the position of a vertex of the input that it names."""
        outputs, values = _fused(outputs), {}
        for expr in in_order(outputs):
            values[expr] = self._operation(expr, [values[arg] for arg in expr.args], supply)
        return [values[each] for each in outputs]


def put(socket: Any, value: object) -> None:
    """Sets a socket only if it differs, since each change updates the whole tree."""
    old = socket.default_value
    if (old[:] if isinstance(value, tuple) else old) != value:
        socket.default_value = value


def _fused(outputs: Sequence[Expr]) -> list[Expr]:
    """Makes one node of each product that is used only in a sum."""
    steps = in_order(outputs)
    uses = Counter([*outputs, *(arg for each in steps for arg in each.args)])
    new: dict[Expr, Expr] = {}
    for expr in steps:
        op, args = expr.op, expr.args
        for product, other in (args, args[::-1]) if op == "add" else ():
            if product.op == "multiply" and product.kind is expr.kind and uses[product] == 1:
                op, args = "multiply_add", (*product.args, other)
        new[expr] = node(op, expr.kind, tuple([new[arg] for arg in args]), expr.detail)
    return [new[each] for each in outputs]


def _name(expr: Expr) -> str:
    return f"Argument {expr.detail}" if expr.op == "parameter" else expr.detail[1]


def formula_key(outputs: Sequence[Expr]) -> str:
    """Equal for equal formulas, in any process."""
    number = {each: place for place, each in enumerate(in_order(outputs))}
    steps = [
        (each.op, each.kind.name, _key(each.detail) if each.op == "call" else each.detail, *map(number.get, each.args))
        for each in number
    ]
    return generated.digest(steps, [number[each] for each in outputs])


@cache
def _key(function: Function) -> str:
    return formula_key((*function.parameters, *function.results))


@cache
def _read_by(function: Function) -> dict[str, str]:
    """The sockets for the inputs that a function reads, which follow those for its parameters."""
    sockets = {_name(each): SOCKETS[each.kind] for each in function.contents if each.op == "input"}
    sockets |= {each.detail: "Geometry" for each in function.contents if each.op == "lookup"}
    return dict(sorted(sockets.items()))


def _function_group(function: Function, kind: str) -> Any:
    def build() -> Any:
        inputs = {_name(each): SOCKETS[each.kind] for each in function.parameters} | _read_by(function)
        outputs = {f"Result {number}": SOCKETS[each.kind] for number, each in enumerate(function.results)}
        builder = Builder.group(function.name.replace("_", " ").title(), inputs, outputs, kind)
        return builder.finish(*builder.evaluate(function.results, builder.inputs().__getitem__))

    return generated.template(kind + _key(function), build)


def _hash_group(op: str) -> Any:
    def build() -> Any:
        builder = Builder.group(op.title(), {"x": "Int"}, {"y": "Int" if op == "scramble" else "Float"})
        x = builder.inputs()[0]

        def shifted(value: Any, bits: int) -> Any:
            return builder.out("FunctionNodeBitMath", value, -bits, operation="SHIFT")

        if op == "fraction":
            return builder.finish(builder.out("ShaderNodeMath", shifted(x, 8), 2.0**-24, operation="MULTIPLY"))
        for shift, factor in hashing.ROUNDS:
            x = builder.out("FunctionNodeBitMath", x, shifted(x, shift), operation="XOR")
            if factor != 1:
                x = builder.out("FunctionNodeIntegerMath", x, _signed(factor), operation="MULTIPLY")
        return builder.finish(x)

    return generated.template(generated.digest(op, hashing.ROUNDS), build)
