"""The 43 easings. Each family is its ease-in curve; the other two directions are reflections of it."""

import math
from collections.abc import Callable
from functools import partial
from typing import get_args

from ..expressions.expr import Expr, cos, exp, maximum, minimum, select, sin, sqrt
from ..model.menus import Easing

Formula = Callable[[Expr], Expr]


def _power(exponent: int) -> Formula:
    return lambda t: t**exponent


def _sine(t: Expr) -> Expr:
    return 1 - cos(t * (math.pi / 2))


def _expo(t: Expr) -> Expr:
    return select(t > 0, exp((t - 1) * (10 * math.log(2))), 0)


def _circ(t: Expr) -> Expr:
    return 1 - sqrt(maximum((1 - t) * (1 + t), 1e-14))


def _elastic(t: Expr, period: float = 0.3) -> Expr:
    return -_expo(t) * sin((t - (1 + period / 4)) * (math.tau / period))


def _back(t: Expr, overshoot: float = 1.70158) -> Expr:
    return t * t * (t * (overshoot + 1) - overshoot)


def _bounce(t: Expr) -> Expr:
    # Four parabolas of one curvature, each a quarter as high as the one before.
    x = (1 - t) * 2.75
    lowest = x * x
    for middle, height in ((1.5, 1 / 4), (2.25, 1 / 16), (2.625, 1 / 64)):
        lowest = minimum(lowest, (x - middle) ** 2 + (1 - height))
    return 1 - lowest


def _out(ease_in: Formula) -> Formula:
    return lambda t: 1 - ease_in(1 - t)


def _in_out(ease_in: Formula) -> Formula:
    def ease(t: Expr) -> Expr:
        early = t < 0.5
        half = ease_in(select(early, t, 1 - t) * 2) * 0.5
        return select(early, half, 1 - half)

    return ease


_FAMILIES: dict[str, Formula] = {
    **{f"POWER{exponent}": _power(exponent) for exponent in (1, 2, 3, 4)},
    "QUAD": _power(2),
    "CUBIC": _power(3),
    "QUART": _power(4),
    "QUINT": _power(5),
    "SINE": _sine,
    "EXPO": _expo,
    "CIRC": _circ,
    "ELASTIC": _elastic,
    "BACK": _back,
    "BOUNCE": _bounce,
}
_IN_OUT_VARIANTS = {"ELASTIC": partial(_elastic, period=0.45), "BACK": partial(_back, overshoot=1.70158 * 1.525)}


def _formula(name: Easing) -> Formula:
    direction, _, family = name.rpartition("_")
    match direction:
        case "IN":
            return _FAMILIES[family]
        case "OUT":
            return _out(_FAMILIES[family])
        case "IN_OUT":
            return _in_out(_IN_OUT_VARIANTS.get(family, _FAMILIES[family]))
    return lambda t: t


EASINGS: dict[Easing, Formula] = {name: _formula(name) for name in get_args(Easing)}


def overshoots(name: str) -> bool:
    """Whether an easing leaves the range from 0 to 1."""
    return name.endswith(("BACK", "ELASTIC"))
