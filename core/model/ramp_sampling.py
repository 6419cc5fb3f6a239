"""Evaluates a colour ramp as Blender's `ColorRamp.evaluate` does.

All of it is in single precision, because rounding decides which way round the circle two opposite hues are blended.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Interpolation = Literal["LINEAR", "EASE", "CARDINAL", "B_SPLINE", "CONSTANT"]
ColorMode = Literal["RGB", "HSV", "HSL"]
HueInterpolation = Literal["NEAR", "FAR", "CW", "CCW"]
Stop = tuple[float, float, float, float, float]  # position, then linear RGBA

Singles = NDArray[np.float32]

_TENSION = float(np.float32(0.71))
_SIXTH = 0.16666666  # as Blender rounds it
# A row for each of four neighbouring stops, from right to left: its weight's factors on t³, t², t and 1.
_SPLINES: dict[Interpolation, Singles] = {
    "CARDINAL": np.array(
        [
            (-_TENSION, 2 * _TENSION, -_TENSION, 0),
            (2 - _TENSION, _TENSION - 3, 0, 1),
            (_TENSION - 2, 3 - 2 * _TENSION, _TENSION, 0),
            (_TENSION, -_TENSION, 0, 0),
        ],
        np.float32,
    ),
    "B_SPLINE": np.array(
        [(-_SIXTH, 0.5, -0.5, _SIXTH), (0.5, -1, 0, 2 / 3), (-0.5, 0.5, 0.5, _SIXTH), (_SIXTH, 0, 0, 0)], np.float32
    ),
}
_TINY = 1e-20


def evaluate_ramp(
    stops: Sequence[Stop], interpolation: Interpolation, mode: ColorMode, hue_path: HueInterpolation, x: Singles
) -> Singles:
    """A row of RGBA for each x from 0 to 1. Blending in HSV or HSL is always linear."""
    rows = np.array(stops, np.float32)
    positions, colors = rows[:, 0], rows[:, 1:]
    if len(stops) == 1:
        return colors.repeat(len(x), axis=0)

    following = np.maximum.accumulate(positions).searchsorted(x, "right")  # the first stop to the right of each x
    edges = np.array([0, *positions, 1], np.float32)
    begin, end = edges[following], edges[following + 1]
    t = np.divide(x - end, begin - end, out=np.ones_like(x), where=begin != end)  # 1 at the left stop, 0 at the right

    if mode == "RGB" and interpolation in _SPLINES:
        neighbours = colors.take(following + np.array([[1], [0], [-1], [-2]]), axis=0, mode="clip")
        return _spline(_SPLINES[interpolation], neighbours, t.clip(0, 1))

    def on_both_sides(values: Singles) -> tuple[Singles, Singles]:
        return values.take(following - 1, axis=0, mode="clip"), values.take(following, axis=0, mode="clip")

    if mode == "HSV":
        blended = _from_hsv(_mix_with_hue(*on_both_sides(_to_hsv(colors)), t, hue_path))
    elif mode == "HSL":
        blended = _from_hsl(_mix_with_hue(*on_both_sides(_to_hsl(colors)), t, hue_path))
    elif interpolation == "CONSTANT":
        blended, _ = on_both_sides(colors)
    else:
        eased = _smoothstep(t) if interpolation == "EASE" else t
        blended = _mix(*on_both_sides(colors), eased[:, None])
    blended[following == len(stops)] = colors[-1]
    blended[x <= positions[0]] = colors[0]
    return blended


def _mix(left: Singles, right: Singles, t: Singles) -> Singles:
    return (1 - t) * right + t * left


def _smoothstep(t: Singles) -> Singles:
    square = t * t
    return np.float32(3) * square - np.float32(2) * square * t


def _spline(basis: Singles, neighbours: Singles, t: Singles) -> Singles:
    """Unlike the other interpolations, a spline is held within 0 to 1."""
    cubic, square, linear, constant = basis.T[..., None]
    weights = cubic * (t * t * t) + square * (t * t) + linear * t + constant
    return (weights[..., None] * neighbours)[::-1].sum(axis=0).clip(0, 1)


def _mix_with_hue(left: Singles, right: Singles, t: Singles, path: HueInterpolation) -> Singles:
    """For rows that begin with a hue, in turns."""
    start, end = left[:, 0] % 1, right[:, 0] % 1
    gap = np.abs(end - start)
    if path == "NEAR":
        passes_red = gap > 0.5
    elif path == "FAR":
        passes_red = gap < 0.5
    else:
        passes_red = end < start if path == "CW" else end > start
    # To pass red, the lesser hue is taken a turn higher.
    start, end = start + (passes_red & (start < end)), end + (passes_red & (start >= end))
    mixed = _mix(left, right, t[:, None])
    mixed[:, 0] = _mix(start, end, t) % 1
    return mixed


def _to_hsv(rgba: Singles) -> Singles:
    r, g, b, alpha = rgba.T
    value = np.maximum(r, np.maximum(g, b))
    chroma = value - np.minimum(r, np.minimum(g, b))
    third = np.float32(1 / 3)
    is_red, is_bluish = r == value, g < b
    primary = np.where(is_red, is_bluish, np.where(is_bluish, np.float32(1) - third, third))
    lean = np.where(is_red, g - b, np.where(is_bluish, r - g, b - r))
    return np.stack([primary + lean / (6 * chroma + _TINY), chroma / (value + _TINY), value, alpha], axis=1)


def _to_hsl(rgba: Singles) -> Singles:
    r, g, b, alpha = rgba.T
    most, least = np.maximum(r, np.maximum(g, b)), np.minimum(r, np.minimum(g, b))
    chroma, lightness = most - least, np.minimum((most + least) / 2, 1)
    room = np.where(lightness > 0.5, 2 - most - least, most + least)
    saturation = np.divide(chroma, room, out=np.zeros_like(room), where=room != 0)  # Blender gives NaN for no room
    primary = np.where(r == most, np.where(g < b, 6, 0), np.where(g == most, 2, 4)).astype(np.float32)
    lean = np.where(r == most, g - b, np.where(g == most, b - r, r - g))
    hue = (np.divide(lean, chroma, out=np.zeros_like(lean), where=chroma != 0) + primary) / 6
    return np.stack([hue, saturation, lightness, alpha], axis=1)


def _pure_colors(hue: Singles) -> Singles:
    """Rows of red, of green and of blue, for fully saturated colours."""
    sixths = hue * 6
    return np.array([np.abs(sixths - 3) - 1, 2 - np.abs(sixths - 2), 2 - np.abs(sixths - 4)]).clip(0, 1)


def _from_hsv(hsva: Singles) -> Singles:
    hue, saturation, value, alpha = hsva.T
    return np.vstack([((_pure_colors(hue) - 1) * saturation + 1) * value, alpha]).T


def _from_hsl(hsla: Singles) -> Singles:
    hue, saturation, lightness, alpha = hsla.T
    chroma = (1 - np.abs(2 * lightness - 1)) * saturation
    return np.vstack([(_pure_colors(hue) - 0.5) * chroma + lightness, alpha]).T
