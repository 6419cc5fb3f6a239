"""Arrays of ranges, with arithmetic whose results hold every possible value."""

from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Interval:
    low: Any
    high: Any

    @classmethod
    def of(cls, *values: Any) -> "Interval":
        """The least that holds them all."""
        return cls(reduce(np.minimum, values), reduce(np.maximum, values))

    @classmethod
    def within(cls, reach: Any) -> "Interval":
        return cls(-reach, reach)

    def __getitem__(self, index: Any) -> "Interval":
        return Interval(self.low[index], self.high[index])

    def __add__(self, other: "Interval") -> "Interval":
        return Interval(self.low + other.low, self.high + other.high)

    def __mul__(self, other: "Interval") -> "Interval":
        return Interval.of(self.low * other.low, self.low * other.high, self.high * other.low, self.high * other.high)

    def __or__(self, other: "Interval") -> "Interval":
        return Interval(np.minimum(self.low, other.low), np.maximum(self.high, other.high))

    def __and__(self, other: "Interval") -> "Interval":
        return Interval(np.maximum(self.low, other.low), np.minimum(self.high, other.high))

    def hull(self) -> "Interval":
        """Over the first axis."""
        return Interval(self.low.min(axis=0), self.high.max(axis=0))

    @cached_property
    def middle(self) -> Any:
        return (self.low + self.high) / 2

    @cached_property
    def half(self) -> Any:
        return (self.high - self.low) / 2

    @property
    def magnitude(self) -> Any:
        return np.maximum(-self.low, self.high)

    @property
    def longest(self) -> Any:
        """For boxes, with X, Y and Z on the last axis: the length of the longest vector in each."""
        return np.sqrt(np.square(self.magnitude).sum(axis=-1, keepdims=True))
