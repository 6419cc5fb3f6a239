"""The expression type that the law is written in.

Calling a law function builds a graph. Equal expressions are the same object, so a back end computes each one once,
and whatever no output depends on is never computed.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass
from enum import Enum
from functools import cache, reduce
from typing import Any, TypeAlias


class Kind(Enum):
    FLOAT = "float"
    VECTOR = "vec3"
    BOOL = "bool"
    INT = "uint"  # 32 bits, wrapping

    __hash__ = object.__hash__  # Enum's own is written in Python, and every new expression is looked up by it


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Expr:
    op: str
    kind: Kind
    args: tuple[Expr, ...]
    detail: Any  # a constant's value, an input's (scope, name), a component's axis, a call's function, or a name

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
        return node("quotient", Kind.INT, (self, other))

    def __neg__(self) -> Expr:
        return self * -1

    def __pow__(self, exponent: int) -> Expr:
        return reduce(Expr.__mul__, [self] * exponent)

    def __lt__(self, other: Value) -> Expr:
        return node("less", Kind.BOOL, (self, lift(other)))

    def __gt__(self, other: Value) -> Expr:
        return lift(other) < self

    def __and__(self, other: Expr) -> Expr:
        return other if self is TRUE else node("both", Kind.BOOL, (self, other))

    def __bool__(self) -> bool:
        raise TypeError("An expression has no value yet: use select() instead of `if`")

    @property
    def x(self) -> Expr:
        return component(self, 0)

    @property
    def y(self) -> Expr:
        return component(self, 1)

    @property
    def z(self) -> Expr:
        return component(self, 2)


Value: TypeAlias = Expr | float


@cache
def _interned(op: str, kind: Kind, args: tuple[Expr, ...], detail: Any) -> Expr:
    return Expr(op, kind, args, detail)


def node(op: str, kind: Kind, args: tuple[Expr, ...] = (), detail: Any = None) -> Expr:
    return _interned(op, kind, args, detail)


def lift(value: Value, kind: Kind = Kind.FLOAT) -> Expr:
    """Turns a Python number into a constant; a vector constant has it on every axis."""
    if isinstance(value, Expr):
        return value
    return node("constant", kind, detail=int(value) if kind is Kind.INT else float(value))


def variable(scope: str, name: str, kind: Kind = Kind.FLOAT) -> Expr:
    """A value that the back end supplies."""
    return node("input", kind, detail=(scope, name))


TRUE = lift(0) < 1


def _is(value: Expr, number: float) -> bool:
    return value.op == "constant" and value.detail == number


def _arithmetic(op: str, left: Value, right: Value) -> Expr:
    kinds = {value.kind for value in (left, right) if isinstance(value, Expr)}
    if Kind.INT in kinds and len(kinds) > 1:
        raise TypeError("Convert with to_float() before mixing integers and floats")
    scalar = Kind.INT if Kind.INT in kinds else Kind.FLOAT
    kind = Kind.VECTOR if Kind.VECTOR in kinds else scalar
    a, b = lift(left, scalar), lift(right, scalar)
    if (op in ("multiply", "divide") and _is(a, 0)) or (op == "multiply" and _is(b, 0)):
        return lift(0, kind)
    neutral = 0 if op in ("add", "subtract") else 1
    if _is(b, neutral) and a.kind is kind:
        return a
    if op in ("add", "multiply") and _is(a, neutral) and b.kind is kind:
        return b
    return node(op, kind, (a, b))


def vector(x: Value, y: Value, z: Value) -> Expr:
    return node("vector", Kind.VECTOR, (lift(x), lift(y), lift(z)))


def component(value: Expr, axis: int) -> Expr:
    if value.op == "constant":
        return lift(value.detail)
    return value.args[axis] if value.op == "vector" else node("component", Kind.FLOAT, (value,), axis)


def select(condition: Expr, if_true: Value, if_false: Value) -> Expr:
    """Both sides are computed; the unused one may be NaN. They are both floats or both vectors."""
    a, b = lift(if_true), lift(if_false)
    return a if a is b else node("select", a.kind, (condition, a, b))


def minimum(a: Value, b: Value) -> Expr:
    return node("minimum", Kind.FLOAT, (lift(a), lift(b)))


def maximum(a: Value, b: Value) -> Expr:
    return node("maximum", Kind.FLOAT, (lift(a), lift(b)))


def floor(x: Expr) -> Expr:
    return node("floor", Kind.FLOAT, (x,))


def sqrt(x: Expr) -> Expr:
    return node("sqrt", Kind.FLOAT, (x,))


def exp(x: Expr) -> Expr:
    return node("exp", Kind.FLOAT, (x,))


def log(x: Expr) -> Expr:
    return node("log", Kind.FLOAT, (x,))


def sin(x: Expr) -> Expr:
    return node("sin", x.kind, (x,))


def cos(x: Expr) -> Expr:
    return node("cos", x.kind, (x,))


def dot(a: Expr, b: Expr) -> Expr:
    return node("dot", Kind.FLOAT, (a, b))


def cross(a: Expr, b: Expr) -> Expr:
    return node("cross", Kind.VECTOR, (a, b))


def to_float(x: Expr) -> Expr:
    """For integers below 2**31."""
    return node("to_float", Kind.FLOAT, (x,))


def to_int(x: Expr) -> Expr:
    """For whole numbers from 0 up."""
    return node("to_int", Kind.INT, (x,))


def alias(x: Expr, name: str) -> Expr:
    """The same value as an expression of its own, so that a derivative can be taken with respect to this use alone."""
    return node("alias", x.kind, (x,), name)


def held(x: Expr) -> Expr:
    """The same value, which derivatives treat as constant."""
    return node("held", x.kind, (x,))


def scramble(x: Expr) -> Expr:
    """The integer hash of `hashing.scramble`."""
    return node("scramble", Kind.INT, (x,))


def fraction(x: Expr) -> Expr:
    """An integer's top 24 bits as a float in [0, 1)."""
    return node("fraction", Kind.FLOAT, (x,))


def lookup(table: str, row: Expr) -> Expr:
    """The vector in one row of a layer's table. `row` is rounded down, and must lie inside the table."""
    return node("lookup", Kind.VECTOR, (row,), table)


def saturate(x: Expr) -> Expr:
    return minimum(maximum(x, 0), 1)


def absolute(x: Expr) -> Expr:
    return maximum(x, -x)


def smooth(x: Expr) -> Expr:
    """Eases from 0 to 1 as x does."""
    x = saturate(x)
    return x * x * (3 - x * 2)


def mix(a: Expr, b: Expr, factor: Expr) -> Expr:
    return a + (b - a) * factor


def length(v: Expr) -> Expr:
    return sqrt(dot(v, v))


def normalize(v: Expr) -> Expr:
    """The zero vector stays zero."""
    return v * (1 / sqrt(maximum(dot(v, v), 1e-30)))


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
        new[expr] = replace(node(expr.op, expr.kind, tuple(new[arg] for arg in expr.args), expr.detail))
    return [new[output] for output in outputs]
