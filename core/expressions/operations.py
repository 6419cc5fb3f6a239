"""The one table of operations: how each back end runs each of them, and its derivative."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np

from . import arrays, hashing, interval
from . import expr as e
from .arrays import Array
from .expr import Expr, Op
from .functions import function, with_calls
from .interval import Interval, rising


class Node(NamedTuple):
    """A kind of node, and its options. "Math" is whichever of the math nodes suits the operands."""

    kind: str
    options: tuple[tuple[str, str], ...] = ()
    last_inputs: tuple[float, ...] = ()


def _math(name: str, *last_inputs: float) -> Node:
    return Node("Math", (("operation", name),), last_inputs)


def _steady(result: Expr, *_: Expr) -> Expr:
    return e.lift(0, result.kind)


@dataclass(frozen=True)
class Operation:
    """A back end with no entry runs the `expansion`, or failing that has a rule of its own."""

    numpy: Callable[..., Array] | None
    glsl: str | None  # with {} for each argument
    nodes: Node | None
    interval: Callable[..., Interval] | None
    rate: Callable[..., Expr] = _steady  # from the result, the arguments, and their rates
    expansion: Callable[..., Expr] | None = None  # the same in terms of other operations


def _saturate_rate(x: Expr, rate: Expr) -> Expr:
    return e.select((x > 0) & (x < 1), rate, 0)


def _neighbours(table: Expr, place: Expr, last_row: Expr) -> tuple[Expr, Expr, Expr]:
    """The two rows on either side of a place, and how far it is from the first."""
    place = e.saturate(place) * last_row
    row = e.minimum(e.floor(place), last_row - 1)
    return e.lookup(table, row), e.lookup(table, row + 1), place - row


@function
def _ramp(table: Expr, place: Expr, last_row: Expr) -> Expr:
    return expand(e.mix(*_neighbours(table, place, last_row)))


def _ramp_rate(_: Expr, table: Expr, place: Expr, last_row: Expr, *rates: Expr) -> Expr:
    first, second, _ = _neighbours(table, place, last_row)
    return (second - first) * (_saturate_rate(place, rates[1]) * last_row)


@function
def _halved(table: Expr, key: Expr, low: Expr, high: Expr) -> tuple[Expr, Expr]:
    middle = e.floor((low + high + 1) * 0.5)
    gap = e.lookup(table, middle) - key
    is_past = gap.x + gap.y > 0
    return e.select(is_past, low, middle), e.select(is_past, e.maximum(middle - 1, low), high)


@function
def _narrowed(table: Expr, key: Expr, low: Expr, high: Expr, is_needed: Expr) -> tuple[Expr, Expr]:
    """To a sixteenth. Geometry nodes skip the side of a switch that no particle takes."""
    ends = low, high
    for _ in range(4):
        ends = _halved(table, key, *ends)
    return e.select(is_needed, ends[0], low), e.select(is_needed, ends[1], high)


@function
def _search(table: Expr, key: Expr, low: Expr, high: Expr, most: Expr) -> Expr:
    high = e.maximum(low, high)
    for digit in range(5):
        low, high = _narrowed(table, key, low, high, most > 16**digit - 0.5)
    return low


def _first(x: Interval, *_: Interval) -> Interval:
    return x


def _any_row(table: Interval, *_: Interval) -> Interval:
    return Interval(table.low, table.high)


def _unit(_: Interval) -> Interval:
    return Interval(np.zeros((1, 1)), np.ones((1, 1)))


def _any_integer(*_: Interval) -> Interval:
    return Interval(np.zeros((1, 1)), np.full((1, 1), 2.0**32))


def _axis(name: str) -> Operation:
    pick = operator.itemgetter("xyz".index(name))
    return Operation(pick, f"{{}}.{name}", None, pick, lambda _, v, dv: getattr(dv, name))


# fmt: off
OPERATIONS: dict[Op, Operation] = {
    "add": Operation(np.add, "{} + {}", _math("ADD"), operator.add, lambda _, a, b, da, db: da + db),
    "subtract": Operation(np.subtract, "{} - {}", _math("SUBTRACT"), operator.sub, lambda _, a, b, da, db: da - db),
    "multiply": Operation(
        np.multiply, "{} * {}", _math("MULTIPLY"), operator.mul, lambda _, a, b, da, db: da * b + a * db),
    "multiply_add": Operation(
        lambda a, b, c: a * b + c, "{} * {} + {}", _math("MULTIPLY_ADD"), lambda a, b, c: a * b + c,
        lambda _, a, b, c, da, db, dc: da * b + a * db + dc),
    "divide": Operation(
        np.divide, "{} / {}", _math("DIVIDE"), operator.truediv, lambda r, a, b, da, db: (da - r * db) / b),
    "minimum": Operation(
        np.minimum, "min({}, {})", _math("MINIMUM"),
        lambda a, b: Interval(np.minimum(a.low, b.low), np.fmin(a.high, b.high)),
        lambda _, a, b, da, db: e.select(b < a, db, da)),
    "maximum": Operation(
        np.maximum, "max({}, {})", _math("MAXIMUM"),
        lambda a, b: Interval(np.fmax(a.low, b.low), np.maximum(a.high, b.high)),
        lambda _, a, b, da, db: e.select(a < b, db, da)),
    "absolute": Operation(
        np.abs, "abs({})", _math("ABSOLUTE"), interval.absolute, lambda _, x, dx: e.select(x < 0, -dx, dx)),
    "floor": Operation(np.floor, "floor({})", _math("FLOOR"), rising(np.floor)),
    "saturate": Operation(
        arrays.saturate, "clamp({}, 0.0, 1.0)", Node("ShaderNodeClamp"), lambda x: interval.clamp(x, 0, 1),
        lambda _, x, dx: _saturate_rate(x, dx)),
    "smooth": Operation(
        arrays.smooth, "smoothstep(0.0, 1.0, {})", Node("ShaderNodeMapRange", (("interpolation_type", "SMOOTHSTEP"),)),
        lambda x: interval.clamp(x, 0, 1).map(arrays.smooth),
        lambda _, x, dx: e.saturate(x) * (1 - e.saturate(x)) * 6 * dx),
    # GLSL's and the nodes' own mixes round, so that a range of one value would not give exactly that value.
    "mix": Operation(
        None, None, None, interval.mix, lambda _, a, b, f, da, db, df: e.mix(da, db, f) + (b - a) * df,
        lambda a, b, f: a + (b - a) * f),
    "sqrt": Operation(
        np.sqrt, "sqrt({})", _math("SQRT"), lambda x: interval.clamp(x, 0, math.inf).map(np.sqrt),
        lambda r, x, dx: dx / (2 * r)),
    "exp": Operation(np.exp, "exp({})", _math("EXPONENT"), rising(np.exp), lambda r, x, dx: dx * r),
    "log": Operation(np.log, "log({})", _math("LOGARITHM", math.e), rising(np.log), lambda _, x, dx: dx / x),
    "power": Operation(
        np.power, "pow({}, {})", _math("POWER"), interval.power,
        lambda r, a, b, da, db: r * (db * e.log(a) + da * b / a)),
    "sin": Operation(np.sin, "sin({})", _math("SINE"), interval.sin, lambda _, x, dx: dx * e.cos(x)),
    "cos": Operation(np.cos, "cos({})", _math("COSINE"), interval.cos, lambda _, x, dx: -dx * e.sin(x)),
    "atan2": Operation(
        np.arctan2, "{0} == 0.0 && {1} == 0.0 ? 0.0 : atan({0}, {1})", _math("ARCTAN2"), interval.atan2,
        lambda _, y, x, dy, dx: (dy * x - dx * y) / e.maximum(x * x + y * y, 1e-30)),
    "less": Operation(np.less, "{} < {}", _math("LESS_THAN"), interval.less),
    "both": Operation(np.logical_and, "{} && {}", _math("MULTIPLY"), rising(np.logical_and)),
    "either": Operation(np.logical_or, "{} || {}", _math("MAXIMUM"), rising(np.logical_or)),
    "negate": Operation(np.logical_not, "!{}", _math("LESS_THAN", 0.5), lambda x: Interval(~x.high, ~x.low)),
    "select": Operation(
        np.where, "{} ? {} : {}", None, interval.select, lambda _, c, a, b, dc, da, db: e.select(c, da, db)),

    "vector": Operation(
        arrays.vector, "vec3({}, {}, {})", Node("ShaderNodeCombineXYZ"), interval.vector,
        lambda _, x, y, z, dx, dy, dz: e.vector(dx, dy, dz)),
    "x": _axis("x"),
    "y": _axis("y"),
    "z": _axis("z"),
    "dot": Operation(
        arrays.dot, "dot({}, {})", _math("DOT_PRODUCT"), interval.dot,
        lambda _, a, b, da, db: e.dot(da, b) + e.dot(a, db)),
    "cross": Operation(
        arrays.cross, "cross({}, {})", _math("CROSS_PRODUCT"), interval.cross,
        lambda _, a, b, da, db: e.cross(da, b) + e.cross(a, db)),
    "length": Operation(
        lambda v: np.sqrt(arrays.dot(v, v)), "length({})", _math("LENGTH"), lambda v: interval.dot(v, v).map(np.sqrt),
        lambda _, v, dv: e.dot(e.normalize(v), dv)),
    "normalize": Operation(
        arrays.normalize, "{0} * (1.0 / sqrt(max(dot({0}, {0}), 1e-30)))", _math("NORMALIZE"), interval.normalize,
        lambda r, v, dv: (dv - r * e.dot(r, dv)) / e.maximum(e.length(v), 1e-15)),

    # Integers wrap, so bounds know nothing of them.
    "quotient": Operation(np.floor_divide, "{} / {}", _math("DIVIDE"), _any_integer),
    "to_float": Operation(lambda x: x.astype(np.float32), "float(int({}))", None, _any_integer),
    "to_int": Operation(arrays.to_int, "uint(int({}))", Node("FunctionNodeFloatToInt"), _any_integer),
    "scramble": Operation(hashing.scramble, "scramble({})", None, _any_integer),
    "fraction": Operation(arrays.fraction, "float(int({} >> 8u)) * (1.0 / 16777216.0)", None, _unit),

    # For bounds, a table or a texture is the range of all its values.
    "lookup": Operation(arrays.lookup, "table_row({}, int({}))", None, _any_row),
    "ramp": Operation(None, None, None, _any_row, _ramp_rate, _ramp),
    "search": Operation(
        arrays.search, "search({0}, {1}, int({2}), int({3}))", None, lambda table, key, low, high, most: low | high,
        expansion=_search),
    "sample": Operation(arrays.sample, "{2} ? texture_at({0}, {1}.xy) : vec4(0.0)", None, _any_row),
    "rgb": Operation(operator.itemgetter(slice(3)), "{}.rgb", None, operator.itemgetter(slice(3))),
    "alpha": Operation(operator.itemgetter(3), "{}.a", None, operator.itemgetter(3)),

    # Only replays use these, and they have no bounds.
    "stored": Operation(arrays.stored, "stored({}, int({}), int({}))", None, None),
    "raycast": Operation(arrays.raycast, "raycast(int({1}), {2}, {3})", None, None),
    "hit_normal": Operation(operator.itemgetter(slice(3)), "{}.normal", None, None),
    "hit_fraction": Operation(operator.itemgetter(3), "{}.fraction", None, None),
    "hit_label": Operation(operator.itemgetter(4), "{}.label", None, None),

    # Marks for derivatives and bounds, which `functions.closed` drops.
    "alias": Operation(arrays.same, None, None, _first, lambda _, x, dx: dx),
    "held": Operation(arrays.same, None, None, _first),
    "assume": Operation(
        arrays.same, None, None, lambda x, low, high: interval.clamp(x, low.low, high.high),
        lambda _, x, low, high, dx, *rest: dx),
    "monotonic": Operation(arrays.same, None, None, None, lambda _, x, argument, dx, rest: dx),
}
# fmt: on


def operation(expr: Expr) -> Operation:
    return OPERATIONS[cast(Op, expr.op)]


def expand(expr: Expr) -> Expr:
    """For `substitute`: writes an operation that has an expansion out in terms of others."""
    expansion = OPERATIONS[expr.op].expansion if expr.op in OPERATIONS else None
    if expansion is None:
        return expr
    with with_calls():
        return expansion(*expr.args)


def expand_but_loops(expr: Expr) -> Expr:
    """For the back ends that can loop."""
    return expr if expr.op == "search" else expand(expr)
