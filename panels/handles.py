"""Where the handles for a layer's offset and launch lie, and what moving one sets."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..core.history.track import Floats
from ..gpu_draw.outline import ARROW
from ..properties.effects import assign
from ..properties.typed import LayerProps

_SECONDS = 0.2  # of flight, by which the speed's handle lies beyond the arrow
_START = 1.3 * ARROW
_X, _Y, _Z = np.eye(3)


class Handle(NamedTuple):
    place: Callable[[LayerProps], Floats]
    move: Callable[[LayerProps, Floats], None]
    is_shown: Callable[[LayerProps], bool] = lambda _: True


def _unit(vector: Floats) -> Floats:
    return vector / math.hypot(*vector)


def _range(layer: LayerProps) -> tuple[Floats, Floats]:
    """The middle of the box of directions, and half of its edges."""
    low, high = np.array(layer.direction_min), np.array(layer.direction_max)
    return (low + high) / 2, np.abs(high - low) / 2


def _set_range(layer: LayerProps, middle: Floats, half: Floats) -> None:
    assign(layer, direction_min=middle - half, direction_max=middle + half)


def _has_axis(layer: LayerProps) -> bool:
    return layer.direction_mode == "RANGE" and math.hypot(*_range(layer)[0]) > 1e-4


def _axis(layer: LayerProps) -> Floats:
    return _unit(_range(layer)[0]) if _has_axis(layer) else _Z


def _side(layer: LayerProps) -> Floats:
    axis = _axis(layer)
    return _unit(np.cross(_Y, axis) if abs(axis[1]) < 0.9 else _X - axis * axis[0])


def _half_across(axis: Floats, width: float) -> Floats:
    """The box stays in the emitter's axes. This one is flat if `axis` is one of them, and never wider than this."""
    half = np.sqrt(np.maximum(1 - axis**2, 0))
    return half * width / half.max()


def _aim(layer: LayerProps, place: Floats) -> None:
    middle, half = _range(layer)
    if place.any():
        _set_range(layer, _unit(place) * math.hypot(*middle), _half_across(_unit(place), half.max()))


def _mean_speed(layer: LayerProps) -> float:
    return abs(sum(layer.speed)) / 2


def _set_speed(layer: LayerProps, place: Floats) -> None:
    """The two ends keep their ratio."""
    wanted, mean = max(float(place @ _axis(layer)) - _START, 0) / _SECONDS, _mean_speed(layer)
    assign(layer, speed=[each * wanted / mean if mean > 1e-6 else wanted for each in layer.speed])


def _spread_place(layer: LayerProps) -> Floats:
    middle, half = _range(layer)
    angle = math.atan2(half.max(), math.hypot(*middle)) if layer.direction_mode == "RANGE" else layer.spread
    return (_axis(layer) * math.cos(angle) + _side(layer) * math.sin(angle)) * 0.7 * ARROW


def _set_spread(layer: LayerProps, place: Floats) -> None:
    angle, (middle, half) = math.atan2(max(place @ _side(layer), 0), place @ _axis(layer)), _range(layer)
    if layer.direction_mode != "RANGE":
        assign(layer, spread=angle)
    else:
        width = math.tan(min(angle, 1.5)) * math.hypot(*middle)
        _set_range(layer, middle, half * width / half.max() if half.any() else _half_across(_axis(layer), width))


OFFSET = Handle(lambda layer: np.array(layer.offset), lambda layer, place: assign(layer, offset=place))
DIRECTION = Handle(lambda layer: _axis(layer) * ARROW, _aim, _has_axis)
SPEED = Handle(lambda layer: _axis(layer) * (_START + _mean_speed(layer) * _SECONDS), _set_speed)
SPREAD = Handle(_spread_place, _set_spread, lambda layer: layer.direction_mode != "RANGE" or _has_axis(layer))
