"""One animated number over the scene's time."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

from .track import Floats

GAUSS = 0.5 + np.array((-0.5, 0.5)) / np.sqrt(3)  # the two places in a piece whose mean is exactly that of any cubic


@dataclass(frozen=True, eq=False)
class Signal:
    """In each piece it runs straight from `value` to `end`, and it may jump between two.

    A piece that changes is at most a frame long. Before the first it holds its first value, and the last is level.
    """

    start: Floats  # in seconds
    value: Floats
    end: Floats
    mean: Floats  # of the animation itself, which may be curved

    @classmethod
    def sampled(cls, edges: Floats, at_edges: Floats, within: Floats) -> "Signal":
        """`within` has a row for each piece between two edges, with the values at its GAUSS places."""
        first, following = at_edges[:-1], at_edges[1:]
        heading = first + (within[:, 1] - first) / GAUSS[1]
        end = np.where(np.abs(following - heading) > np.abs(following - first) / 2, heading, following)
        return cls(
            edges, at_edges, np.append(end, at_edges[-1]), np.append(within.mean(axis=1), at_edges[-1])
        )._merged()

    def _merged(self) -> "Signal":
        is_level = (self.value == self.end) & (self.value == self.mean)
        is_new = np.append(True, ~(is_level[1:] & is_level[:-1] & (self.value[1:] == self.value[:-1])))
        return Signal(*(column[is_new] for column in self._columns()))

    def followed_by(self, later: "Signal") -> "Signal":
        count = np.searchsorted(self.start, later.start[0])
        pairs = zip(self._columns(), later._columns(), strict=True)
        return Signal(*(np.append(own[:count], other) for own, other in pairs))._merged()

    def since(self, time: float) -> "Signal":
        first = max(np.searchsorted(self.start, time, "right") - 1, 0)
        return Signal(*(column[first:] for column in self._columns()))

    @cached_property
    def for_integrals(self) -> "Signal":
        """With each piece raised or lowered to the animation's own mean."""
        bulge = self.mean - (self.value + self.end) / 2
        return Signal(self.start, self.value + bulge, self.end + bulge, self.mean)

    def _columns(self) -> tuple[Floats, ...]:
        return self.start, self.value, self.end, self.mean

    def over(self, times: Floats) -> Floats:
        """Its values at the starts and at the ends of some stretches, each of which lies within one piece."""
        piece = np.maximum(np.searchsorted(self.start, times[0], "right") - 1, 0)
        fraction = (times - self.start[piece]) / np.diff(self.start, append=np.inf)[piece]
        return self.value[piece] + (self.end - self.value)[piece] * fraction.clip(0, 1)


Varying = Signal | float


def values_over(number: Varying, times: Floats) -> Floats:
    return number.over(times) if isinstance(number, Signal) else np.full(times.shape, number)


def starts_of(*numbers: Varying) -> Floats:
    """Every time at which one of them starts a piece."""
    return np.unique(np.concatenate([[], *(each.start for each in numbers if isinstance(each, Signal))]))


def weighted_sum(numbers: Sequence[Varying], weights: Sequence[float]) -> Varying:
    if not len(start := starts_of(*numbers)):
        return float(np.dot(weights, cast("list[float]", numbers)))
    times = np.array([start, np.append(start[1:], start[-1])])
    value, end = np.tensordot(weights, [values_over(each, times) for each in numbers], 1)
    return Signal(start, value, end, (value + end) / 2)
