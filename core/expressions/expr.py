"""The expression type that the law is written in.

Calling a law function builds a graph. Equal expressions are the same object, so a back end computes each one once,
and whatever no output depends on is never computed. `operations.py` says how each back end runs each operation.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Container, Hashable, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, reduce
from typing import Literal, TypeAlias, cast

Op = Literal[
    "add", "subtract", "multiply", "divide", "minimum", "maximum", "absolute", "floor", "saturate", "smooth", "mix",
    "sqrt", "exp", "log", "power", "sin", "cos", "atan2", "less", "both", "either", "negate", "select",
    "vector", "x", "y", "z", "dot", "cross", "length", "normalize",
    "quotient", "to_float", "to_int", "scramble", "fraction",
    "lookup", "ramp", "search", "sample", "rgb", "alpha", "alias", "held", "assume", "monotonic", "multiply_add",
    "stored", "raycast", "hit_normal", "hit_fraction", "hit_label",
]  # fmt: skip
Structure = Literal["constant", "input", "parameter", "call", "result"]


class Kind(Enum):
    FLOAT = auto()
    VECTOR = auto()
    BOOL = auto()
    INT = auto()  # 32 bits, wrapping
    TABLE = auto()  # rows of vectors
    TEXTURE = auto()
    TEXEL = auto()  # a vector and a float, such as a colour and its alpha
    BUFFER = auto()  # records or meshes, which each back end holds in its own way
    HIT = auto()  # of a ray

    __hash__ = object.__hash__  # Enum's own is written in Python, and every new expression is looked up by it


@dataclass(frozen=True)
class Input:
    """A value that whoever runs a graph supplies. Subclasses say where it comes from; the name is only a label."""

    name: str
    kind: Kind

    @property
    def expr(self) -> Expr:
        return node("input", self.kind, detail=self)


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Expr:
    op: Op | Structure
    kind: Kind
    args: tuple[Expr, ...]
    detail: (
        Hashable  # a constant's value, an input, a parameter's or a result's number, a function, or an alias's label
    )

    def __add__(self, other: Value) -> Expr:
        return _arithmetic("add", self, other)

    def __sub__(self, other: Value) -> Expr:
        return _arithmetic("subtract", self, other)

    def __rsub__(self, other: Value) -> Expr:
        return _arithmetic("subtract", other, self)

    def __mul__(self, other: Value) -> Expr:
        return _arithmetic("multiply", self, other)

    def __truediv__(self, other: Value) -> Expr:
        return _arithmetic("divide", self, other)

    def __rtruediv__(self, other: Value) -> Expr:
        return _arithmetic("divide", other, self)

    __radd__ = __add__
    __rmul__ = __mul__

    def __floordiv__(self, other: Expr) -> Expr:
        """For integers below 2**31, or 2**24 in shader nodes."""
        return node("quotient", Kind.INT, (self, other))

    def __neg__(self) -> Expr:
        return self * -1

    def __pow__(self, exponent: int) -> Expr:
        return reduce(Expr.__mul__, [self] * exponent)

    def __lt__(self, other: Value) -> Expr:
        other = lift(other)
        if self.op == other.op == "constant":
            return TRUE if self.value < other.value else FALSE
        return node("less", Kind.BOOL, (self, other))

    def __gt__(self, other: Value) -> Expr:
        return lift(other) < self

    def __and__(self, other: Expr) -> Expr:
        if self is TRUE or other is FALSE:
            return other
        return self if self is FALSE or other is TRUE else node("both", Kind.BOOL, (self, other))

    def __or__(self, other: Expr) -> Expr:
        if self is FALSE or other is TRUE:
            return other
        return self if self is TRUE or other is FALSE else node("either", Kind.BOOL, (self, other))

    def __invert__(self) -> Expr:
        return FALSE if self is TRUE else TRUE if self is FALSE else node("negate", Kind.BOOL, (self,))

    def __bool__(self) -> bool:
        raise TypeError("An expression has no value yet: use select() instead of `if`")

    @property
    def x(self) -> Expr:
        return self._component("x")

    @property
    def y(self) -> Expr:
        return self._component("y")

    @property
    def z(self) -> Expr:
        return self._component("z")

    def _component(self, axis: Literal["x", "y", "z"]) -> Expr:
        if self.op == "constant":
            return lift(self.value)
        return self.args["xyz".index(axis)] if self.op == "vector" else node(axis, Kind.FLOAT, (self,))

    @property
    def value(self) -> float:
        """A constant's."""
        return cast(float, self.detail)

    @property
    def number(self) -> int:
        """A parameter's or a result's."""
        return cast(int, self.detail)

    @property
    def input(self) -> Input:
        return cast(Input, self.detail)


Value: TypeAlias = Expr | float

_interned = cache(Expr)


def node(op: Op | Structure, kind: Kind, args: tuple[Expr, ...] = (), detail: Hashable = None) -> Expr:
    return _interned(op, kind, args, detail)


def lift(value: Value, kind: Kind = Kind.FLOAT) -> Expr:
    """Turns a Python number into a constant; a vector constant has it on every axis."""
    if isinstance(value, Expr):
        return value
    return node("constant", kind, detail=int(value) if kind is Kind.INT else float(value))


def variable(name: str, kind: Kind = Kind.FLOAT) -> Expr:
    """An input that is known only by its name, for a small graph whose author also runs it."""
    return Input(name, kind).expr


TRUE, FALSE = lift(1, Kind.BOOL), lift(0, Kind.BOOL)


def is_constant(expr: Expr, value: float) -> bool:
    return expr.op == "constant" and expr.detail == value


def _arithmetic(op: Op, left: Value, right: Value) -> Expr:
    kinds = {value.kind for value in (left, right) if isinstance(value, Expr)}
    if Kind.INT in kinds and len(kinds) > 1:
        raise TypeError("Convert with to_float() before mixing integers and floats")
    scalar = Kind.INT if Kind.INT in kinds else Kind.FLOAT
    kind = Kind.VECTOR if Kind.VECTOR in kinds else scalar
    a, b = lift(left, scalar), lift(right, scalar)
    if (op in ("multiply", "divide") and is_constant(a, 0)) or (op == "multiply" and is_constant(b, 0)):
        return lift(0, kind)
    neutral = 0 if op in ("add", "subtract") else 1
    if is_constant(b, neutral) and a.kind is kind:
        return a
    if op in ("add", "multiply") and is_constant(a, neutral) and b.kind is kind:
        return b
    return node(op, kind, (a, b))


def vector(x: Value, y: Value, z: Value) -> Expr:
    axes = lift(x), lift(y), lift(z)
    if [each.op for each in axes] == ["x", "y", "z"] and axes[0].args == axes[1].args == axes[2].args:
        return axes[0].args[0]
    return node("vector", Kind.VECTOR, axes)


def select(condition: Expr, if_true: Value, if_false: Value) -> Expr:
    """Both sides are computed, and are both floats or both vectors.

    The unused one may be NaN, but shader nodes mix the two, so there it must be finite and not far larger.
    """
    a, b = lift(if_true), lift(if_false)
    if a is b or condition is TRUE:
        return a
    return b if condition is FALSE else node("select", a.kind, (condition, a, b))


def minimum(a: Value, b: Value) -> Expr:
    return node("minimum", Kind.FLOAT, (lift(a), lift(b)))


def maximum(a: Value, b: Value) -> Expr:
    return node("maximum", Kind.FLOAT, (lift(a), lift(b)))


def absolute(x: Expr) -> Expr:
    return node("absolute", Kind.FLOAT, (x,))


def floor(x: Expr) -> Expr:
    return node("floor", x.kind, (x,))


def saturate(x: Expr) -> Expr:
    return node("saturate", Kind.FLOAT, (x,))


def smooth(x: Expr) -> Expr:
    """Eases from 0 to 1 as x does."""
    return node("smooth", Kind.FLOAT, (x,))


def mix(a: Expr, b: Expr, factor: Expr) -> Expr:
    """Exactly `a` where it equals `b`. Vectors may have a factor for each axis."""
    return a if a is b or is_constant(factor, 0) else node("mix", a.kind, (a, b, factor))


def sqrt(x: Expr) -> Expr:
    return node("sqrt", Kind.FLOAT, (x,))


def exp(x: Expr) -> Expr:
    return node("exp", Kind.FLOAT, (x,))


def log(x: Expr) -> Expr:
    return node("log", Kind.FLOAT, (x,))


def power(base: Value, exponent: Value) -> Expr:
    """For a base above zero."""
    return node("power", Kind.FLOAT, (lift(base), lift(exponent)))


def sin(x: Expr) -> Expr:
    return node("sin", x.kind, (x,))


def cos(x: Expr) -> Expr:
    return node("cos", x.kind, (x,))


def atan2(y: Expr, x: Expr) -> Expr:
    """From -pi to pi, and 0 at the origin."""
    return node("atan2", Kind.FLOAT, (y, x))


def dot(a: Expr, b: Expr) -> Expr:
    return lift(0) if is_constant(a, 0) or is_constant(b, 0) else node("dot", Kind.FLOAT, (a, b))


def cross(a: Expr, b: Expr) -> Expr:
    return lift(0, Kind.VECTOR) if is_constant(a, 0) or is_constant(b, 0) else node("cross", Kind.VECTOR, (a, b))


def length(v: Expr) -> Expr:
    return node("length", Kind.FLOAT, (v,))


def normalize(v: Expr) -> Expr:
    """The zero vector stays zero."""
    return node("normalize", Kind.VECTOR, (v,))


def to_float(x: Expr) -> Expr:
    """For integers below 2**31."""
    return node("to_float", Kind.FLOAT, (x,))


def to_int(x: Expr) -> Expr:
    """For whole numbers from 0 up."""
    return node("to_int", Kind.INT, (x,))


def scramble(x: Expr) -> Expr:
    """The integer hash of `hashing.scramble`."""
    return node("scramble", Kind.INT, (x,))


def fraction(x: Expr) -> Expr:
    """An integer's top 24 bits as a float in [0, 1)."""
    return node("fraction", Kind.FLOAT, (x,))


def lookup(table: Expr, row: Expr) -> Expr:
    """The vector in one row. `row` is rounded down, and must lie inside the table."""
    return node("lookup", Kind.VECTOR, (table, row))


def ramp(table: Expr, place: Expr, rows: int) -> Expr:
    """A mix of the two nearest rows, where place 0 is the first and place 1 the last."""
    return node("ramp", Kind.VECTOR, (table, place, lift(rows - 1)))


def search(table: Expr, key: Expr, low: Expr, high: Expr, most: Expr) -> Expr:
    """The last row from `low` to `high` that is not past the key, or else `low`.

    Rows rise by the sum of their X and Y, which are compared apart, so that a large X costs no precision. `most` is the
    same for all particles. It is no less than `high - low`, and under 2**20.
    """
    return node("search", Kind.FLOAT, (table, key, low, high, most))


def sample(texture: Expr, uv: Expr, is_needed: Expr = TRUE) -> tuple[Expr, Expr]:
    """The filtered colour and alpha at a place. Where it is not needed, a back end may save the work and give zeros."""
    return _parts(node("sample", Kind.TEXEL, (texture, uv, is_needed)))


def _parts(texel: Expr) -> tuple[Expr, Expr]:
    return node("rgb", Kind.VECTOR, (texel,)), node("alpha", Kind.FLOAT, (texel,))


def stored(records: Expr, number: Expr, texel: int) -> tuple[Expr, Expr]:
    """One vector and one float of a record that an earlier pass has written."""
    return _parts(node("stored", Kind.TEXEL, (records, number, lift(texel))))


def raycast(meshes: Expr, group: Expr, origin: Expr, way: Expr) -> tuple[Expr, Expr, Expr]:
    """The first triangle of one group of meshes that lies between `origin` and `origin + way`.

    It gives the unit normal of its front, the fraction of the way, which is above 1 for a miss, and its label.
    """
    hit = (node("raycast", Kind.HIT, (meshes, group, origin, way)),)
    return (
        node("hit_normal", Kind.VECTOR, hit),
        node("hit_fraction", Kind.FLOAT, hit),
        node("hit_label", Kind.FLOAT, hit),
    )


def alias(x: Expr, label: Hashable) -> Expr:
    """The same value as an expression of its own, so that a derivative can be taken with respect to this use alone."""
    return node("alias", x.kind, (x,), label)


def held(x: Expr) -> Expr:
    """The same value, which derivatives treat as constant."""
    return node("held", x.kind, (x,))


def assume(x: Expr, low: float = -math.inf, high: float = math.inf) -> Expr:
    """The same value, with a hint for bounds: it lies in this range wherever it matters."""
    return node("assume", x.kind, (x, lift(max(low, -1e30)), lift(min(high, 1e30))))


def monotonic(x: Expr, argument: Expr) -> Expr:
    """The same float, with a hint for bounds: it only rises or only falls with `argument`, and with each input."""
    return node("monotonic", Kind.FLOAT, (x, argument))


def in_order(outputs: Iterable[Expr], stop_at: Container[Expr] = ()) -> list[Expr]:
    """Everything that the outputs depend on, each after its arguments. Nothing is looked for behind `stop_at`."""
    seen: dict[Expr, None] = {}
    pending = list(outputs)[::-1]
    while pending:  # a loop, because a sub-emitter's law is deeper than Python lets a function recurse
        if pending[-1] not in stop_at and (missing := [arg for arg in pending[-1].args if arg not in seen]):
            pending += missing[::-1]
        else:
            seen.setdefault(pending.pop())
    return list(seen)


def substitute(outputs: Iterable[Expr], replace: Callable[[Expr], Expr]) -> list[Expr]:
    """Rebuilds a graph from its inputs up. `replace` is given each expression with its new arguments."""
    outputs, new = list(outputs), {}
    for expr in in_order(outputs):
        args = tuple([new[arg] for arg in expr.args])
        new[expr] = replace(expr if args == expr.args else node(expr.op, expr.kind, args, expr.detail))
    return [new[output] for output in outputs]
