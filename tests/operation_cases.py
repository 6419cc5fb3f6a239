"""A formula for each operation, beside what it should give, worked out with Python's own arithmetic."""

import math
import random
from collections import namedtuple
from types import SimpleNamespace

import numpy as np
from bl_ext.user_default.emberline.core.expressions import expr as e
from bl_ext.user_default.emberline.core.expressions.expr import Kind
from bl_ext.user_default.emberline.core.expressions.functions import function, repeated, with_calls

KINDS = dict.fromkeys("abp", Kind.FLOAT) | dict.fromkeys("uv", Kind.VECTOR) | dict.fromkeys("ij", Kind.INT)
GIVEN = SimpleNamespace(
    **{name: e.variable(name, kind) for name, kind in (KINDS | {"table": Kind.TABLE, "image": Kind.TEXTURE}).items()}
)
WORD = 2**32

_dice = random.Random(1)


def _single(low, high):
    return float(np.float32(_dice.uniform(low, high)))


def _sample():
    u, v = (np.array([_single(-2, 2) for _ in "xyz"]) for _ in "uv")
    i, j = _dice.randrange(WORD), _dice.randrange(WORD)
    return SimpleNamespace(a=_single(-3, 3), b=_single(-3, 3), p=_single(0.1, 3), u=u, v=v, i=i, j=j)


SAMPLES = [_sample() for _ in range(24)]
SAMPLES[0].i, SAMPLES[0].j, SAMPLES[1].i, SAMPLES[1].j, SAMPLES[2].i = WORD - 1, WORD - 1, 0, 2**31, 2**16
TABLE = np.array(sorted(([_single(-2, 2) for _ in "xyz"] for _ in range(7)), key=lambda row: row[0] + row[1]))
IMAGE = np.array([[[_single(0, 1) for _ in "rgb"] + [1] for _ in range(4)] for _ in range(2)])  # bottom row first
IMAGE[1, :, 3] = 0.5, 0.25, 0.75, 0.125


def _lowbias32(x):
    """As Chris Wellons publishes it."""
    x ^= x >> 16
    x = x * 0x7FEB352D % WORD
    x ^= x >> 15
    x = x * 0x846CA68B % WORD
    return x ^ x >> 16


def _bits(x):
    """An integer as floats that hold it exactly."""
    return e.vector(e.fraction(x), e.fraction(x * 256), 0)


def _bits_of(x):
    return (x % WORD >> 8) / 2**24, x % 2**24 / 2**24, 0


def _filtered(u, v):
    """Each texel's weight falls to nothing at its neighbours' centers, and the image repeats."""
    height, width, _ = IMAGE.shape

    def weight(place, texel, size):
        return sum(max(1 - abs(place * size - 0.5 - texel - turn * size), 0) for turn in range(-4, 5))

    return sum(IMAGE[y, x] * weight(u, x, width) * weight(v, y, height) for y in range(height) for x in range(width))


def _clamped(x):
    return min(max(x, 0), 1)


@function
def _turned(v, angle):
    return v * e.cos(angle), v * e.sin(angle) + GIVEN.v


@function
def _twice_turned(v, angle):
    first, second = _turned(v, angle)
    return _turned(first, angle * 2)[1] + second


def _with_calls(g):
    with with_calls():
        return _twice_turned(g.u, g.a)


def _toward_root(square, guess, steps):
    return (guess + square / guess) * 0.5, steps + 1


# The tolerance is absolute. GPUs filter textures with 8-bit weights.
Case = namedtuple("Case", "formula expected tolerance", defaults=[2e-4])
EXACT, FILTERED = 1e-9, 8e-3

# fmt: off
CASES = {
    "add": Case(lambda g: g.u + g.a + g.v, lambda s: s.u + s.a + s.v),
    "subtract": Case(lambda g: g.u - (g.a - g.b), lambda s: s.u - (s.a - s.b)),
    "multiply": Case(lambda g: g.u * (g.a * g.b) * g.v, lambda s: s.u * s.a * s.b * s.v),
    "square": Case(lambda g: g.a**2, lambda s: s.a * s.a),
    "multiply_add": Case(lambda g: e.node("multiply_add", Kind.FLOAT, (g.a, g.b, g.p)), lambda s: s.a * s.b + s.p),
    "divide": Case(lambda g: g.u / g.p + g.a / (g.p + 1), lambda s: s.u / s.p + s.a / (s.p + 1)),
    "minimum": Case(lambda g: e.minimum(g.a, g.b), lambda s: min(s.a, s.b)),
    "maximum": Case(lambda g: e.maximum(g.a, g.b), lambda s: max(s.a, s.b)),
    "absolute": Case(lambda g: e.absolute(g.a), lambda s: abs(s.a)),
    "floor": Case(lambda g: e.floor(g.u) + e.floor(g.a), lambda s: [x // 1 + s.a // 1 for x in s.u], EXACT),
    "saturate": Case(lambda g: e.saturate(g.a), lambda s: _clamped(s.a)),
    "smooth": Case(lambda g: e.smooth(g.a), lambda s: 3 * _clamped(s.a) ** 2 - 2 * _clamped(s.a) ** 3),
    "mix": Case(lambda g: e.mix(g.u, g.v, g.a), lambda s: s.u * (1 - s.a) + s.v * s.a),
    "sqrt": Case(lambda g: e.sqrt(g.p), lambda s: s.p**0.5),
    "exp": Case(lambda g: e.exp(g.a), lambda s: math.exp(s.a)),
    "log": Case(lambda g: e.log(g.p), lambda s: math.log(s.p)),
    "power": Case(lambda g: e.power(g.p, g.a * 0.3), lambda s: s.p ** (s.a * 0.3)),
    "sin": Case(lambda g: e.sin(g.u) + e.sin(g.a * 3), lambda s: [math.sin(x) + math.sin(3 * s.a) for x in s.u]),
    "cos": Case(lambda g: e.cos(g.u) + e.cos(g.a * 3), lambda s: [math.cos(x) + math.cos(3 * s.a) for x in s.u]),
    "atan2": Case(lambda g: e.atan2(g.a, g.b), lambda s: math.atan2(s.a, s.b)),
    "atan2 at the origin": Case(lambda g: e.atan2(g.a - g.a, g.b - g.b), lambda s: 0),
    "less": Case(lambda g: e.select(g.a < g.b, g.p, g.a), lambda s: s.p if s.a < s.b else s.a),
    "both": Case(lambda g: e.select((g.a > 0) & (g.b > 0), g.u, g.v), lambda s: s.u if min(s.a, s.b) > 0 else s.v),
    "either": Case(lambda g: e.select((g.a > 0) | (g.b > 0), g.u, g.v), lambda s: s.u if max(s.a, s.b) > 0 else s.v),
    "negate": Case(lambda g: e.select(~(g.a > 0), g.u, g.v), lambda s: s.v if s.a > 0 else s.u),
    "axes": Case(lambda g: e.vector(g.u.z, g.v.x, g.u.y), lambda s: (s.u[2], s.v[0], s.u[1])),
    "dot": Case(lambda g: e.dot(g.u, g.v), lambda s: s.u @ s.v),
    "cross": Case(lambda g: e.cross(g.u, g.v), lambda s: np.cross(s.u, s.v)),
    "length": Case(lambda g: e.length(g.u), lambda s: math.hypot(*s.u)),
    "normalize": Case(lambda g: e.normalize(g.u), lambda s: s.u / math.hypot(*s.u)),
    "normalize nothing": Case(lambda g: e.normalize(g.u - g.u), lambda s: 0, EXACT),
    "integer add": Case(lambda g: _bits(g.i + g.j), lambda s: _bits_of(s.i + s.j), EXACT),
    "integer subtract": Case(lambda g: _bits(g.i - g.j), lambda s: _bits_of(s.i - s.j), EXACT),
    "integer multiply": Case(
        lambda g: _bits(g.i * g.j + 0xF0000001), lambda s: _bits_of(s.i * s.j + 0xF0000001), EXACT),
    "quotient": Case(
        lambda g: e.to_float(e.to_int(e.fraction(g.i) * 2**24) // e.to_int(e.floor(g.p * 9) + 1)),
        lambda s: (s.i >> 8) // (int(s.p * 9) + 1), EXACT),
    "scramble": Case(lambda g: _bits(e.scramble(g.i)), lambda s: _bits_of(_lowbias32(s.i)), EXACT),
    "lookup": Case(lambda g: e.lookup(g.table, g.p * 2.3), lambda s: TABLE[int(s.p * 2.3)]),
    "ramp": Case(
        lambda g: e.ramp(g.table, g.a * 0.3 + 0.4, len(TABLE)),
        lambda s: [np.interp(s.a * 0.3 + 0.4, np.linspace(0, 1, len(TABLE)), column) for column in TABLE.T]),
    "search": Case(
        lambda g: e.search(g.table, g.u, e.floor(g.p), e.lift(5), e.lift(5)),
        lambda s: min(max(sum(x + y <= s.u[0] + s.u[1] for x, y, _ in TABLE) - 1, int(s.p)), 5), EXACT),
    "sample": Case(lambda g: e.sample(g.image, g.u * 0.8)[0], lambda s: _filtered(*s.u[:2] * 0.8)[:3], FILTERED),
    "sample alpha": Case(lambda g: e.sample(g.image, g.v * 0.8)[1], lambda s: _filtered(*s.v[:2] * 0.8)[3], FILTERED),
    "marks": Case(
        lambda g: e.alias(g.a, 0) + e.held(e.floor(g.b)) + e.assume(g.p, 0, 4) + e.monotonic(g.p * g.p - g.p / 8, g.p),
        lambda s: s.a + s.b // 1 + s.p + s.p * s.p - s.p / 8),
    "repeats": Case(
        lambda g: e.vector(*repeated(6, _toward_root, (e.lift(1), e.lift(0)), e.floor(g.p) + 2), 0),
        lambda s: ((s.p // 1 + 2) ** 0.5, 6, 0)),
    "calls": Case(
        _with_calls, lambda s: s.u * math.cos(s.a) * math.sin(2 * s.a) + s.u * math.sin(s.a) + 2 * s.v),
}
# fmt: on


def formula(name):
    """As a vector."""
    result = CASES[name].formula(GIVEN)
    return result if result.kind is Kind.VECTOR else e.vector(result, result, result)


def expected(name, samples=SAMPLES):
    return np.array([np.broadcast_to(CASES[name].expected(each), 3) for each in samples], float)


def column(name, samples=SAMPLES):
    return np.array([getattr(each, name) for each in samples])
