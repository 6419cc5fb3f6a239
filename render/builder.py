"""Builds node trees, and is the law's back end for them. Shader trees get the operations that a surface needs."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import bpy

from ..core import hashing
from ..core.expr import Expr, Kind, in_order
from . import generated

SOCKETS = {Kind.FLOAT: "Float", Kind.BOOL: "Float", Kind.VECTOR: "Vector", Kind.INT: "Int"}

_MATH = {
    "add": "ADD", "subtract": "SUBTRACT", "multiply": "MULTIPLY", "divide": "DIVIDE", "minimum": "MINIMUM",
    "maximum": "MAXIMUM", "floor": "FLOOR", "sqrt": "SQRT", "exp": "EXPONENT", "sin": "SINE", "cos": "COSINE",
    "less": "LESS_THAN", "both": "MULTIPLY", "dot": "DOT_PRODUCT", "cross": "CROSS_PRODUCT", "quotient": "DIVIDE",
}  # fmt: skip
# Blender updates the whole tree at each change, which makes building quadratic. So long formulas are cut into groups.
_CHUNK = 32


def _signed(number: int) -> int:
    return (number + 2**31) % 2**32 - 2**31


class Builder:
    """A value is an output socket or a plain number."""

    def __init__(self, tree: Any) -> None:
        self.tree = tree
        self._count = 0
        self._split: dict[Any, Any] = {}

    @classmethod
    def group(cls, name: str, inputs: Mapping[str, str], outputs: Mapping[str, str]) -> "Builder":
        """A geometry node group. Sockets are given by name and type."""
        tree: Any = bpy.data.node_groups.new(name, "GeometryNodeTree")
        for way, sockets in (("OUTPUT", outputs), ("INPUT", inputs)):
            for socket, kind in sockets.items():
                tree.interface.new_socket(socket, in_out=way, socket_type=f"NodeSocket{kind}")
        return cls(tree)

    def inputs(self) -> Any:
        return self.node("NodeGroupInput").outputs

    def finish(self, *values: Any) -> Any:
        self.node("NodeGroupOutput", *values)
        return self.tree

    def node(self, kind: str, *values: Any, **options: Any) -> Any:
        """Values go to the inputs in order, with None to skip one. Options with a capital letter name an input."""
        made = self.tree.nodes.new(kind)
        made.location = 200 * (self._count // 8), -220 * (self._count % 8)
        self._count += 1
        for name, value in options.items():
            if not name[0].isupper():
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
        return self.node("GeometryNodeGroup", *values, node_tree=group, **options).outputs

    def set(self, socket: Any, value: Any) -> None:
        if isinstance(value, bpy.types.NodeSocket):
            self.tree.links.new(value, socket)
        elif value is not None:
            is_spread = socket.type == "VECTOR" and isinstance(value, int | float)
            socket.default_value = (value,) * 3 if is_spread else int(value) if socket.type == "INT" else value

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

    def components(self, vector: Any) -> Any:
        if vector not in self._split:
            self._split[vector] = self.node("ShaderNodeSeparateXYZ", vector).outputs
        return self._split[vector]

    def _operation(self, expr: Expr, args: list[Any], memory: Any) -> Any:
        match expr.op:
            case "constant":
                return _signed(expr.detail) if expr.kind is Kind.INT else expr.detail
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
            case "select" if self.tree.type == "SHADER":
                return self.out("ShaderNodeMix", args[0], args[2], args[1], data_type=SOCKETS[expr.kind].upper())
            case "select":
                return self.out("GeometryNodeSwitch", args[0], args[2], args[1], input_type=SOCKETS[expr.kind].upper())
            case "lookup":
                position = self._split.get(None) or self._split.setdefault(None, self.out("GeometryNodeInputPosition"))
                return self.out("GeometryNodeSampleIndex", memory, position, *args, data_type="FLOAT_VECTOR")
            case "scramble" | "fraction":
                return self.call(_hash_group(expr.op), *args)[0]
        is_vector = Kind.VECTOR in (expr.kind, expr.args[0].kind)
        kind = "FunctionNodeIntegerMath" if expr.kind is Kind.INT else f"ShaderNode{'Vector' * is_vector}Math"
        return self.out(kind, *args, operation=_MATH[expr.op])

    def _emit(self, steps: Sequence[Expr], values: dict[Expr, Any], memory: Any) -> None:
        for expr in steps:
            for arg in expr.args:
                if arg.op == "constant":
                    values[arg] = self._operation(arg, [], memory)
            values[expr] = self._operation(expr, [values[arg] for arg in expr.args], memory)

    def evaluate(self, outputs: Sequence[Expr], supply: Callable[[str], Any], memory: Any = None) -> list[Any]:
        """`supply` gives an input by its name. A look-up reads the position of a vertex of `memory`."""
        used = in_order(outputs)
        values = {each: supply(each.detail[1]) for each in used if each.op == "input"}
        steps = [each for each in used if each.op != "input" and (each.args or each in outputs)]
        if len(steps) <= 2 * _CHUNK or self.tree.type == "SHADER":
            self._emit(steps, values, memory)
            return [values[each] for each in outputs]

        last_use = {arg: place for place, each in enumerate(steps) for arg in each.args} | dict.fromkeys(
            outputs, len(steps)
        )
        for start in range(0, len(steps), _CHUNK):
            chunk = steps[start : start + _CHUNK]
            taken = list(
                dict.fromkeys(arg for each in chunk for arg in each.args if arg.op != "constant" and arg not in chunk)
            )
            given = [each for each in chunk if last_use[each] >= start + len(chunk)]
            group = generated.kept(
                bpy.data.node_groups,
                generated.digest(describe(chunk, taken), [chunk.index(each) for each in given]),
                lambda chunk=chunk, taken=taken, given=given: _chunk_group(chunk, taken, given),
            )
            values |= zip(given, self.call(group, memory, *(values[each] for each in taken)), strict=False)
        return [values[each] for each in outputs]


def describe(steps: Sequence[Expr], taken: Sequence[Expr] = ()) -> list[Any]:
    """Plain data that is equal for equal formulas, in any process."""
    number = {each: place for place, each in enumerate((*taken, *steps))}
    described = [
        (each.op, each.kind.name, each.detail, [number.get(arg, (arg.detail,)) for arg in each.args]) for each in steps
    ]
    return [[each.kind.name for each in taken], *described]


def _chunk_group(chunk: Sequence[Expr], taken: Sequence[Expr], given: Sequence[Expr]) -> Any:
    def sockets(exprs: Sequence[Expr]) -> dict[str, str]:
        return {f"v{number}": SOCKETS[each.kind] for number, each in enumerate(exprs)}

    builder = Builder.group(".Emberline Law", {"Memory": "Geometry"} | sockets(taken), sockets(given))
    memory, *inputs = builder.inputs()
    values = dict(zip(taken, inputs, strict=False))
    builder._emit(chunk, values, memory)
    return builder.finish(*(values[each] for each in given))


def _hash_group(op: str) -> Any:
    def build() -> Any:
        builder = Builder.group(f".Emberline {op.title()}", {"x": "Int"}, {"y": "Int" if op == "scramble" else "Float"})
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

    return generated.kept(bpy.data.node_groups, generated.digest(op, hashing.ROUNDS), build)
