"""What the law is given: a layer's settings, its span, and the view. Each back end supplies these by name."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..effect import Layer
from ..expr import Expr, Kind, floor, lookup, minimum, mix, saturate, variable
from ..settings import CURVE_SAMPLES, MAX_COLORS, XYZ, Choice, Number, Palette, Toggle, declared

Features = tuple[tuple[str, Any], ...]

TABLES = ("colors", "end_colors", "size_curve", "alpha_curve", "color_ramp", "ramp_alpha")

_DECLARED = declared(Layer)
_SWITCHES = tuple(name for name, (setting, _) in _DECLARED.items() if isinstance(setting, Choice | Toggle))


def features(layer: Layer) -> Features:
    """The checkboxes and menus, on which the law is specialised. No number is among them."""
    return tuple((name, getattr(layer, name)) for name in _SWITCHES)


class Settings:
    """A layer as the law sees it.

    A checkbox or a menu is its plain value, a number or a vector is an expression, a range is a pair of expressions,
    and a palette is its number of colours.
    """

    def __init__(self, switches: Features) -> None:
        self.__dict__.update(switches)

    def __getattr__(self, name: str) -> Any:
        setting, _ = _DECLARED[name]
        parts = setting.parts if isinstance(setting, Number) else ()
        if parts == XYZ:
            return variable("layer", name, Kind.VECTOR)
        if parts:
            return tuple(variable("layer", f"{name}.{index}") for index in range(len(parts)))
        return variable("layer", name)


def layer_input(layer: Layer, name: str) -> Any:
    """The value behind one of the expressions of `Settings`."""
    name, _, part = name.partition(".")
    value = getattr(layer, name)
    if isinstance(_DECLARED[name][0], Palette):
        return min(max(len(value), 1), MAX_COLORS)
    return value[int(part)] if part else value


@lru_cache(maxsize=512)
def tables(layer: Layer) -> Mapping[str, NDArray[np.float32]]:
    """Every table of TABLES, as CURVE_SAMPLES rows of vectors. Rows that nothing fills are ones."""
    ramp = np.array(layer.color_ramp.samples).reshape(-1, 4)
    contents = (
        np.reshape(layer.colors[:MAX_COLORS], (-1, 3)),
        np.reshape(layer.end_colors[:MAX_COLORS], (-1, 3)),
        np.reshape(layer.size_curve.samples, (-1, 1)),
        np.reshape(layer.alpha_curve.samples, (-1, 1)),
        ramp[:, :3],
        ramp[:, 3:],
    )
    filled = np.ones((len(TABLES), CURVE_SAMPLES, 3), np.float32)
    for table, rows in zip(filled, contents, strict=True):
        table[: len(rows)] = rows
    return dict(zip(TABLES, filled, strict=True))


def sampled(table: str, progress: Expr) -> Expr:
    """A curve's or a ramp's value, between its two nearest samples."""
    place = saturate(progress) * (CURVE_SAMPLES - 1)
    row = minimum(floor(place), CURVE_SAMPLES - 2)
    return mix(lookup(table, row), lookup(table, row + 1), place - row)


@dataclass(frozen=True)
class View:
    eye: Expr  # the camera's position or, in an orthographic view, the direction toward it
    perspective: Expr  # 1 or 0
    up: Expr


VIEW = View(variable("view", "eye", Kind.VECTOR), variable("view", "perspective"), variable("view", "up", Kind.VECTOR))
