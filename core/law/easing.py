"""The 43 easings. Each family is its ease-in curve; the other two directions are reflections of it."""

import math
from collections.abc import Callable
from functools import partial

from ..expressions.expr import Expr, cos, exp, maximum, minimum, select, sin, sqrt

Easing = Callable[[Expr], Expr]


def _power(exponent: int) -> Easing:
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


def _out(ease_in: Easing) -> Easing:
    return lambda t: 1 - ease_in(1 - t)


def _in_out(ease_in: Easing) -> Easing:
    def ease(t: Expr) -> Expr:
        early = t < 0.5
        half = ease_in(select(early, t, 1 - t) * 2) * 0.5
        return select(early, half, 1 - half)

    return ease


_FAMILIES: dict[str, Easing] = {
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

# A .blend file stores an easing as its position here: add new ones at the end.
EASINGS: dict[str, Easing] = {"LINEAR": lambda t: t}
for _name, _ease in _FAMILIES.items():
    EASINGS[f"IN_{_name}"] = _ease
    EASINGS[f"OUT_{_name}"] = _out(_ease)
    EASINGS[f"IN_OUT_{_name}"] = _in_out(_IN_OUT_VARIANTS.get(_name, _ease))


def overshoots(name: str) -> bool:
    """Whether an easing leaves the range from 0 to 1."""
    return name.endswith(("BACK", "ELASTIC"))
