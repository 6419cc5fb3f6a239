"""Interval arithmetic on arrays: each result holds every value that its arguments allow.

A vector's axes lie on the first axis. A condition's `low` is whether it must hold, and its `high` whether it may. NaN
stands for no limit.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, reduce
from types import EllipsisType

import numpy as np

from . import arrays
from .arrays import Array

Index = int | slice | Array | EllipsisType | None


@dataclass(eq=False)
class Interval:
    low: Array
    high: Array

    @classmethod
    def of(cls, *values: Array) -> "Interval":
        """The least that holds them all."""
        return cls(reduce(np.minimum, values), reduce(np.maximum, values))

    @classmethod
    def within(cls, reach: Array) -> "Interval":
        return cls(-reach, reach)

    @property
    def is_exact(self) -> bool:
        """Whether it was made from one value."""
        return self.low is self.high

    def map(self, rising: Callable[[Array], Array]) -> "Interval":
        return Interval.of(rising(self.low)) if self.is_exact else Interval(rising(self.low), rising(self.high))

    def __getitem__(self, index: Index | tuple[Index, ...]) -> "Interval":
        return self.map(lambda ends: ends[index])

    def __add__(self, other: "Interval") -> "Interval":
        return Interval(self.low + other.low, self.high + other.high)

    def __sub__(self, other: "Interval") -> "Interval":
        return Interval(self.low - other.high, self.high - other.low)

    def __mul__(self, other: "Interval") -> "Interval":
        if self is other:
            return absolute(self).map(np.square)
        if self.is_exact or other.is_exact:
            factor, ranged = (self.low, other) if self.is_exact else (other.low, self)
            if factor.size == 1 and factor.item() == 0:  # even times no limit
                return Interval.of(np.zeros((*ranged.low.shape[:-2], 1, 1)))
            return Interval.of(factor * ranged.low, factor * ranged.high)
        return Interval.of(self.low * other.low, self.low * other.high, self.high * other.low, self.high * other.high)

    def __truediv__(self, other: "Interval") -> "Interval":
        if other.is_exact:
            return self * Interval.of(1 / other.low)
        unlimited = np.where((other.low > 0) | (other.high < 0), 1, np.nan)
        return self * Interval(unlimited / other.high, unlimited / other.low)

    def __or__(self, other: "Interval") -> "Interval":
        return Interval(np.minimum(self.low, other.low), np.maximum(self.high, other.high))

    def hull(self, axis: int = 0) -> "Interval":
        return Interval(self.low.min(axis=axis), self.high.max(axis=axis))

    @cached_property
    def middle(self) -> Array:
        return (self.low + self.high) / 2

    @cached_property
    def half(self) -> Array:
        return (self.high - self.low) / 2

    @property
    def magnitude(self) -> Array:
        return np.maximum(-self.low, self.high)


def rising(function: Callable[..., Array]) -> Callable[..., Interval]:
    """The rule for a function that never falls as any of its arguments rises."""
    return lambda *args: Interval(function(*[each.low for each in args]), function(*[each.high for each in args]))


def clamp(x: Interval, low: Array | float, high: Array | float) -> Interval:
    return Interval(np.minimum(np.fmax(x.low, low), high), np.maximum(np.fmin(x.high, high), low))


def absolute(x: Interval) -> Interval:
    return Interval(np.fmax(np.fmax(x.low, -x.high), 0), x.magnitude)


def mix(a: Interval, b: Interval, factor: Interval) -> Interval:
    """It is linear in each argument, so its extremes are at their ends."""
    firsts, seconds = ((each.low,) if each.is_exact else (each.low, each.high) for each in (a, b))
    return Interval.of(*(x + (y - x) * f for x in firsts for y in seconds for f in (factor.low, factor.high)))


def power(base: Interval, exponent: Interval) -> Interval:
    return Interval.of(*(np.power(x, y) for x in (base.low, base.high) for y in (exponent.low, exponent.high)))


def _wave(x: Interval, function: Callable[[Array], Array], peak: float) -> Interval:
    first, last = (x.low - peak) / math.tau, (x.high - peak) / math.tau
    ends = Interval.of(function(x.low), function(x.high))
    misses_trough, misses_peak = np.floor(last + 0.5) < first + 0.5, np.floor(last) < first
    return Interval(np.where(misses_trough, ends.low, -1), np.where(misses_peak, ends.high, 1))


def sin(x: Interval) -> Interval:
    return _wave(x, np.sin, math.pi / 2)


def cos(x: Interval) -> Interval:
    return _wave(x, np.cos, 0)


def atan2(y: Interval, x: Interval) -> Interval:
    corners = Interval.of(*(np.arctan2(b, a) for b in (y.low, y.high) for a in (x.low, x.high)))
    misses_seam = (x.low > 0) | (y.low > 0) | (y.high < 0)
    return Interval(np.where(misses_seam, corners.low, -math.pi), np.where(misses_seam, corners.high, math.pi))


def less(a: Interval, b: Interval) -> Interval:
    return Interval(a.high < b.low, ~(a.low >= b.high))


def select(condition: Interval, a: Interval, b: Interval) -> Interval:
    if condition.low.all():
        return a
    if not condition.high.any():
        return b
    either = a | b
    return Interval(
        np.where(condition.low, a.low, np.where(condition.high, either.low, b.low)),
        np.where(condition.low, a.high, np.where(condition.high, either.high, b.high)),
    )


def dot(a: Interval, b: Interval) -> Interval:
    return (a * b).map(lambda ends: ends.sum(axis=0))


_NEXT, _LAST = np.array((1, 2, 0)), np.array((2, 0, 1))


def cross(a: Interval, b: Interval) -> Interval:
    return a[_NEXT] * b[_LAST] - a[_LAST] * b[_NEXT]


def normalize(v: Interval) -> Interval:
    """An axis is largest where the other two are least, so this is exact, where a division would not be."""
    squares = v * v
    others = squares[_NEXT] + squares[_LAST]
    ends = (x / np.sqrt(np.maximum(x * x + rest, 1e-30)) for x in (v.low, v.high) for rest in (others.low, others.high))
    return clamp(Interval.of(*ends), -1, 1)


vector = rising(arrays.vector)
