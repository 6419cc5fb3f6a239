"""Curves and colour ramps, as Blender's widgets hold them."""

from dataclasses import dataclass, field

CURVE_SAMPLES = 257  # as many as Blender itself keeps for a curve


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
