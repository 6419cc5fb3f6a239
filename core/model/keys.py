"""A layer's settings as flat lists of numbers, and those of them that vary with time or between emitters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from .curves import Curve, Ramp
from .layer import Burst

Value = TypeVar("Value")

FORCES = frozenset({"gravity", "drag", "wind", "attraction"})
# Among the law's varying settings: some force changes with time, and one that lifts or pulls over a ground does.
FLIGHT, HEIGHT = "flight", "height"
STOP_NUMBERS = 5  # a ramp's stop has a position and RGBA


class Place(NamedTuple):
    """One number of an effect."""

    layer: int
    setting: str
    number: int  # among the setting's `numbers_of`


def numbers_of(value: object) -> list[float]:
    """All that can be keyed in a setting's value."""
    match value:
        case Curve():
            return [number for point in value.points for number in point[:2]]
        case Ramp():
            return numbers_of(value.stops)
        case Burst():
            return [value.count]
        case tuple():
            return [number for item in value for number in numbers_of(item)]
    return [cast(float, value)]


def with_numbers(value: Value, numbers: Sequence[float]) -> Value:
    """The inverse of `numbers_of`."""
    left = iter(numbers)

    def rebuilt(old: object) -> object:
        match old:
            case Curve():
                return replace(old, points=tuple([(next(left), next(left), point[2]) for point in old.points]))
            case Ramp():
                return replace(old, stops=rebuilt(old.stops))
            case Burst():
                return replace(old, count=rebuilt(old.count))
            case tuple():
                return tuple(map(rebuilt, old))
        return int(next(left) + 0.5) if isinstance(old, int) else float(next(left))

    return cast(Value, rebuilt(value))


def keyed_shape(shape: Curve | Ramp, numbers: Sequence[float]) -> Curve | Ramp:
    """Keys can move one point past another, and out of a curve's bounds."""
    moved = with_numbers(shape, numbers)
    if isinstance(moved, Ramp):
        return replace(moved, stops=tuple(sorted(moved.stops, key=itemgetter(0))))
    left, bottom, right, top = moved.clip or (-np.inf, -np.inf, np.inf, np.inf)
    points = ((min(max(x, left), right), min(max(y, bottom), top), handle) for x, y, handle in moved.points)
    return replace(moved, points=tuple(sorted(points, key=itemgetter(0))))


@dataclass(frozen=True, eq=False)
class LayerKeys:
    """What varies in one layer, over the pieces of its effect's `Knots`.

    In the `Layer` beside it, each such number is the one furthest from zero.
    """

    index: int  # of the layer
    # By each setting's name: its numbers at the start and at the end of each piece, shaped (2, pieces, numbers).
    values: Mapping[str, NDArray[np.float64]]
    inputs: Mapping[str, NDArray[np.float32]]  # in place of the law's inputs of these names

    @property
    def varying(self) -> frozenset[str]:
        """What the law is specialised on."""
        tables = {"flights": FLIGHT, "drops": HEIGHT}
        return frozenset({*self.values, *(name for table, name in tables.items() if table in self.inputs)})

    def at(self, setting: str, piece: NDArray[np.intp], fraction: NDArray[np.float64]) -> NDArray[np.float64]:
        start, end = self.values[setting][:, piece]
        return start + (end - start) * fraction[:, None]
