"""Curves and colour ramps, as Blender's widgets hold them."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from .curve_sampling import Extend, Point, evaluate_curve
from .ramp_sampling import ColorMode, HueInterpolation, Interpolation, Stop, evaluate_ramp

CURVE_SAMPLES = 257  # as many as Blender's own table of a curve has

_PLACES = np.linspace(0, 1, CURVE_SAMPLES, dtype=np.float32)


@dataclass(frozen=True)
class Curve:
    points: tuple[Point, ...]
    extend: Extend = "HORIZONTAL"
    clip: tuple[float, float, float, float] | None = (0.0, 0.0, 1.0, 1.0)  # least x and y, then greatest
    # Blender spreads its table over the clipping rectangle's width even while clipping is off. Presets leave this out.
    unclipped_range: tuple[float, float] = (0.0, 1.0)

    @property
    def samples(self) -> NDArray[np.float64]:
        """The values at CURVE_SAMPLES even steps from 0 to 1. Equal curves share one read-only array."""
        return _samples(self)


@dataclass(frozen=True)
class Ramp:
    stops: tuple[Stop, ...]
    interpolation: Interpolation = "LINEAR"
    color_mode: ColorMode = "RGB"
    hue_interpolation: HueInterpolation = "NEAR"

    @property
    def samples(self) -> NDArray[np.float64]:
        """As for a curve, with a row of RGBA for each step."""
        return _samples(self)


@lru_cache(maxsize=1024)
def _samples(of: Curve | Ramp) -> NDArray[np.float64]:
    if isinstance(of, Curve):
        x_range = (of.clip[0], of.clip[2]) if of.clip else of.unclipped_range
        values = evaluate_curve(of.points, of.extend, x_range, _PLACES)
    else:
        values = evaluate_ramp(of.stops, of.interpolation, of.color_mode, of.hue_interpolation, _PLACES)
    samples = values.astype(np.float64)
    samples.flags.writeable = False
    return samples
