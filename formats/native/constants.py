"""What the reader, the writer and the schema agree on."""

from typing import get_args

from ...core.model.curve_sampling import Extend, Handle
from ...core.model.ramp_sampling import ColorMode, HueInterpolation, Interpolation

FORMAT = "emberline"
VERSION = 2

MAX_CURVE_POINTS = 1000
MAX_CLIP = 100  # Blender's own limit
MAX_RAMP_STOPS = 32  # Blender's own limit
HANDLES: tuple[Handle, ...] = get_args(Handle)
EXTENDS: tuple[Extend, ...] = get_args(Extend)
ALPHA_MODES = ("STRAIGHT", "PREMUL", "CHANNEL_PACKED", "NONE")
RAMP_MODES: dict[str, tuple[str, ...]] = {
    "interpolation": get_args(Interpolation),
    "color_mode": get_args(ColorMode),
    "hue_interpolation": get_args(HueInterpolation),
}
