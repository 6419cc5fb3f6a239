"""The kinds of setting. One declaration gives a setting's Blender property, panel row, preset field and checks."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import cache, lru_cache
from typing import Any

import numpy as np

Vector = tuple[float, float, float]
Range = tuple[float, float]

CURVE_SAMPLES = 257  # as many as Blender itself keeps for a curve
MAX_COLORS = 64
MAX_CHANNEL = 1e6


@dataclass(frozen=True)
class Curve:
    """What Blender's curve widget holds. `samples` is Blender's evaluation of it, present once read from there."""

    points: tuple[tuple[float, float, str], ...]  # x, y and handle type
    extend: str = "HORIZONTAL"
    clip: tuple[float, float, float, float] | None = (0.0, 0.0, 1.0, 1.0)  # least x and y, then greatest
    samples: tuple[float, ...] = field(default=(), compare=False, repr=False)


@dataclass(frozen=True)
class Ramp:
    """What Blender's colour ramp widget holds, with `samples` as for a curve."""

    stops: tuple[tuple[float, float, float, float, float], ...]  # position, then linear RGBA
    interpolation: str = "LINEAR"
    color_mode: str = "RGB"
    hue_interpolation: str = "NEAR"
    samples: tuple[tuple[float, ...], ...] = field(default=(), compare=False, repr=False)


@dataclass(frozen=True)
class Setting:
    label: str
    description: str
    section: str = field(default="", kw_only=True)
    # Whether the panel shows it. It is given anything that has the settings as attributes.
    when: Callable[[Any], bool] = field(default=lambda _: True, kw_only=True)

    def __call__(self, default: Any) -> Any:
        """Makes the dataclass field."""
        return field(default=default, metadata={"setting": self})


@dataclass(frozen=True)
class Number(Setting):
    """One float, or a tuple with a float for each of `parts`."""

    low: float
    high: float
    soft: Range | None = None
    unit: str = ""
    parts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Whole(Setting):
    low: int
    high: int


@dataclass(frozen=True)
class Choice(Setting):
    # Identifier, label and description. A .blend file stores an option's position: add new ones at the end.
    options: tuple[tuple[str, str, str], ...]


class Toggle(Setting):
    pass


class Text(Setting):
    pass


class Palette(Setting):
    """Up to MAX_COLORS linear colours."""


class CurveSetting(Setting):
    pass


class RampSetting(Setting):
    pass


class ImageSetting(Setting):
    """An image's name, or the empty string."""


@dataclass(frozen=True)
class ObjectSetting(Setting):
    """The name of an object of one of these types, or the empty string."""

    types: tuple[str, ...]


class MaterialSetting(Setting):
    """A material's name, or the empty string."""


class LayerSetting(Setting):
    """Another layer's position in the effect's list, or -1."""


@dataclass(frozen=True)
class ListSetting(Setting):
    """Up to `most` instances of a dataclass of settings."""

    item: type
    most: int


XYZ = ("X", "Y", "Z")
MIN_MAX = ("Min", "Max")


@cache
def declared(owner: type) -> dict[str, tuple[Setting, Any]]:
    """A dataclass's settings and their defaults, in the order of declaration."""
    return {each.name: (each.metadata["setting"], each.default) for each in fields(owner) if each.metadata}


def as_typed(value: Any) -> Any:
    """Replaces each float, in nested tuples too, by the shortest decimal with the same single-precision value.

    Blender turns a typed 0.1 into 0.10000000149, which would be unreadable in a preset and drift in a schedule.
    """
    if isinstance(value, tuple):
        return tuple(as_typed(item) for item in value)
    return _shortest(value) if isinstance(value, float) else value


@lru_cache(maxsize=4096)
def _shortest(value: float) -> float:
    return float(str(np.float32(value))) + 0.0
