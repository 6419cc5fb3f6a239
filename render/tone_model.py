"""A view transform as a matrix and one curve, which compositor nodes can both apply and undo.

Standard and Filmic are a curve on each channel. AgX mixes the channels before its curve, and parts them again after it.
That last step is not needed: scaling what goes into it scales what the display shows.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ..core.expressions.expr import Expr
from ..core.model import srgb
from ..gpu_draw.view_transform import Transform, encoded

Floats = NDArray[np.floating]
Number = TypeVar("Number", Floats, Expr)

GAMMA = 3  # both axes of the curve are roots, so that its points lie close together in the shadows
PEAKS = (0.3, 0.55, 0.9)  # shares of white, from the least to the most that a colour's brightest channel is raised to
MOST_NEGATIVE = 0.025  # AgX works in a wider gamut, so a channel can go this far below 0, as a share of the brightest
HIGHEST_ROOT = 0.99  # that is undone. The curve is flat beyond it
MOST_CORRECTION = 0.6

_PLACES = np.linspace(0, 1, 129)
_COLORS = 1000
_STEPS = 8
_LUMINANCE = np.array([0.2126, 0.7152, 0.0722])


@dataclass(frozen=True, eq=False)
class ToneModel:
    """Both curves have evenly spaced points from 0 to 1. The methods do for the fit what `film_nodes.py` does."""

    matrix: Floats
    curve: Floats  # from the root of light / (1 + light), to the root of the share of the display's white
    inverse: Floats
    correction: tuple[float, ...] = ()  # of luminance, as a factor on each of `correction_terms`

    def toned(self, colors: Floats) -> Floats:
        mixed = np.maximum(colors @ self.matrix.T, 0)
        return np.interp((mixed / (1 + mixed)) ** (1 / GAMMA), _PLACES, self.curve)

    def brightened(self, colors: Floats, peaks: Floats | float) -> tuple[Floats, Floats]:
        """Colours that should show the same but for their brightness, and the alphas that dim them again."""
        toned = self.toned(colors)
        scale = np.clip(toned.max(axis=1, keepdims=True) / peaks ** (1 / GAMMA), 1e-6, 1)
        share = np.interp(np.minimum(toned / scale, HIGHEST_ROOT), _PLACES, self.inverse) ** GAMMA
        return (share / (1.00001 - share)) @ np.linalg.inv(self.matrix).T, scale**GAMMA

    def peaks(self, colors: Floats) -> Floats:
        """How bright each colour can be shown before it pales, as AgX's bright colours do."""
        tried = [self.brightened(colors, peak)[0] for peak in PEAKS]
        room = [each.min(axis=1) / np.maximum(each.max(axis=1), 1e-9) + MOST_NEGATIVE for each in tried]
        shares = [np.clip(before / np.maximum(before - after, 1e-4), 0, 1) for before, after in pairwise(room)]
        return (PEAKS[0] + np.diff(PEAKS) @ np.array(shares))[:, None]


def correction_terms(hue: Sequence[Number], alpha_root: Number) -> list[Number]:
    """`hue` is a toned colour over its brightest channel. All are 0 where a pixel is opaque."""
    (r, g, b), clear = hue, 1 - alpha_root
    of_hue = (r, g, b, r * r, g * g, b * b, r * g, g * b, b * r)
    return [each * factor for factor in (clear, clear * clear) for each in of_hue]


def _shown(light: Floats, transform: Transform) -> Floats:
    """The display's linear light, for rows of colours."""
    return srgb.decode(encoded(light.astype(np.float32), transform))


def _colors() -> Floats:
    """Of every hue, from faint to bright, and always the same."""
    random = np.random.default_rng(0)
    colors = random.random((_COLORS, 3)) ** 2
    return colors * 2 ** random.uniform(-6, 1, (_COLORS, 1)) / colors.max(axis=1, keepdims=True)


def _unmixed(ramp: Floats) -> ToneModel:
    """From what the display shows at each of the curve's places."""
    curve = np.maximum.accumulate(np.maximum(ramp - ramp[0], 0)) ** (1 / GAMMA)
    curve /= max(curve[-1], 1e-6)
    rises = np.diff(curve, prepend=-1) > 1e-5
    return ToneModel(np.eye(3), curve, np.interp(_PLACES, curve[rises], _PLACES[rises]))


def _fitted(model: ToneModel, transform: Transform) -> tuple[float, ToneModel]:
    """Gauss-Newton on the matrix, for the least error in what Blender really shows. Also returns that error."""
    colors = _colors()
    (wanted,) = _shown(colors[None], transform)
    nudges, step = np.eye(10)[:, 1:].reshape(10, 3, 3), 0.01  # the first is none
    best = np.inf, model
    for _ in range(_STEPS):
        peaks = model.peaks(colors)
        tried = [replace(model, matrix=model.matrix + step * each).brightened(colors, peaks) for each in nudges]
        bright, alphas = map(np.stack, zip(*tried, strict=True))
        wrong = _shown(bright, transform) * alphas - wanted
        in_color = wrong / (wanted.sum(axis=1, keepdims=True) + 0.003)
        in_luminance = wrong @ _LUMINANCE / (wanted @ _LUMINANCE + 0.001)
        errors = np.concatenate([in_color.reshape(len(nudges), -1), in_luminance], axis=1)
        best = min(best, (float(np.sqrt(np.mean(errors[0] ** 2))), model), key=lambda each: each[0])
        slopes = (errors[1:] - errors[0]) / step
        change = np.linalg.solve(slopes @ slopes.T + np.eye(9), slopes @ errors[0])
        model = replace(model, matrix=model.matrix - np.clip(change, -0.1, 0.1).reshape(3, 3))
    return best


def _corrected(model: ToneModel, transform: Transform) -> ToneModel:
    """AgX also turns hues as they brighten, which no matrix does. A polynomial makes up the light that this costs."""
    colors = _colors()
    bright, alphas = model.brightened(colors, model.peaks(colors))
    found, wanted = _shown(np.stack([bright, colors]), transform) @ _LUMINANCE
    missing = np.clip((wanted + 1e-4) / (found * alphas[:, 0] + 1e-4), 1 - MOST_CORRECTION, 1 + MOST_CORRECTION) - 1
    toned = model.toned(colors).T
    terms = np.array(correction_terms(list(toned / np.maximum(toned.max(axis=0), 1e-9)), alphas[:, 0] ** (1 / GAMMA)))
    factors = np.linalg.solve(terms @ terms.T + 0.003 * np.eye(len(terms)), terms @ missing)
    return replace(model, correction=tuple(factors.tolist()))


def fit(transform: Transform) -> ToneModel:
    levels = (_PLACES**GAMMA / np.maximum(1 - _PLACES**GAMMA, 1e-3))[:, None]
    greys, reds = _shown(np.stack([levels * (1, 1, 1), levels * (1, 0, 0)]), transform)
    # Khronos PBR Neutral takes light from greys that it leaves to colours, so there the curve of red fits better.
    fits = [_fitted(_unmixed(ramp), transform) for ramp in (greys @ _LUMINANCE, reds[:, 0])]
    return _corrected(min(fits, key=lambda each: each[0])[1], transform)
