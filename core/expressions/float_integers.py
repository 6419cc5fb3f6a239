"""Rewrites integer operations with floats alone, for shader nodes, which have no integers.

An integer becomes the vector (high 16 bits, low 16 bits, 0), and so does an integer input. Every step is exact.
"""

from collections.abc import Sequence

from . import hashing
from .expr import Expr, Input, Kind, dot, floor, lift, node, vector
from .functions import function, substitute_throughout, with_calls

_HALF = 2**16


def _modulo(x: Expr, power_of_two: int) -> Expr:
    return x - floor(x * (1 / power_of_two)) * power_of_two


def _constant(number: int) -> Expr:
    return vector(*divmod(number % _HALF**2, _HALF), 0)


@function
def _carried(x: Expr) -> Expr:
    """From halves of any size and sign."""
    return _modulo(x + vector(floor(x.y * (1 / _HALF)), 0, 0), _HALF)


@function
def _product(a: Expr, b: Expr) -> Expr:
    """A float holds 24 bits, so one factor is taken a byte at a time."""
    upper = floor(b * (1 / 256))
    lower = b - upper * 256
    shifted = a.y * upper.y
    crossed = _modulo(vector(a.x, a.y, 0) * vector(lower.y, lower.x, 0), _HALF)
    crossed += _modulo(vector(a.x, a.y, 0) * vector(upper.y, upper.x, 0), 256) * 256
    low = _carried(vector(0, a.y * lower.y, 0))
    return _carried(low + vector(crossed.x + crossed.y + floor(shifted * (1 / 256)), _modulo(shifted, 256) * 256, 0))


@function
def _exclusive_or(a: Expr, b: Expr) -> Expr:
    """Of numbers below 2**18, three bits at a time."""
    total = lift(0)
    for first in range(0, 18, 3):
        weights = [2.0 ** (first + bit) for bit in range(3)]
        shifts = vector(*(1 / each for each in weights))
        total += dot(_modulo(floor(shifts * a) + floor(shifts * b), 2), vector(*weights))
    return total


@function
def _scramble(x: Expr) -> Expr:
    for shift, factor in hashing.ROUNDS:  # each shift is 15 or 16, so all that it changes lies in the low 17 bits
        shifted = x.x * 2 ** (16 - shift) + floor(x.y * 2.0**-shift)
        odd = _modulo(x.x, 2)
        x = _carried(vector(x.x - odd, _exclusive_or(odd * _HALF + x.y, shifted), 0))
        if factor != 1:
            x = _product(x, _constant(factor))
    return x


def _whole(x: Expr) -> Expr:
    return x.x * _HALF + x.y


def _rewrite(expr: Expr) -> Expr:
    args = expr.args
    if expr.op == "to_float":
        return _whole(args[0])
    if expr.op == "fraction":
        return (args[0].x * 256 + floor(args[0].y * (1 / 256))) * 2.0**-24
    if expr.kind is not Kind.INT:
        return expr
    match expr.op:
        case "constant":
            return _constant(int(expr.value))
        case "input":  # a renderer's interpolation may leave a whole number a little out
            return floor(Input(expr.input.name, Kind.VECTOR).expr + 0.5)
        case "add" | "subtract":
            return _carried(node(expr.op, Kind.VECTOR, args))
        case "multiply":
            return _product(*args)
        case "quotient":
            dividend, divisor = map(_whole, args)
            guess = floor(dividend / divisor + 0.5)  # a GPU's division may be a little out
            return _carried(vector(0, guess + floor((dividend - guess * divisor + 0.5) / divisor), 0))
        case "to_int":
            return _carried(vector(0, floor(args[0] + 0.5), 0))
        case "scramble":
            return _scramble(args[0])
    return node(expr.op, Kind.VECTOR, args, expr.detail)


def without_integers(outputs: Sequence[Expr]) -> list[Expr]:
    with with_calls():
        return substitute_throughout(outputs, _rewrite)
