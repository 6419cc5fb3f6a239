"""The nearest that the library comes to a layer's shape, rotation, drag, curves, colours and texture."""

import math
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from ...core.evaluation import probes
from ...core.model import srgb
from ...core.model.assets import Mesh
from ...core.model.layer import Layer, tile_count
from ...core.model.menus import Easing, Orientation
from ...core.model.settings import Range
from .. import images
from ..datatypes import FloatArray, JsonObject, Pictures
from ..threejs.conversions import WHITE, decimals, mask_of, picture, rotation_ranges, y_up
from ..threejs.losses import Losses
from .spec import RenderMode

RENDER_MODES: dict[Orientation, RenderMode] = {
    "BILLBOARD": "billboard",
    "UPRIGHT": "billboard",
    "RIBBON": "billboard",
    "BEAM": "billboard",
    "BLADE": "billboard",
    "STRETCHED": "stretchBillboard",
    "VELOCITY": "stretchBillboard",
    "MESH": "mesh",
    "GROUND": "mesh",
}

_PROGRESS = np.linspace(0, 1, 33)
_FADES: list[Range] = [(in_until / 10, out_from / 10) for in_until in range(11) for out_from in range(11)]


class Fade(NamedTuple):
    edges: list[float]  # where fading in ends, and where fading out begins
    height: float  # the factor between them


def _box(name: str, corners: FloatArray) -> JsonObject:
    return {f"{name}Min": decimals(corners.min(axis=0)), f"{name}Max": decimals(corners.max(axis=0))}


def _fitted_box(samples: FloatArray) -> FloatArray:
    """The box whose even filling has the same mean and spread."""
    return samples.mean(axis=0) + np.array([[-1], [1]]) * math.sqrt(3) * samples.std(axis=0)


def launch(layer: Layer, shape: Mesh | None, lost: Losses) -> JsonObject:
    starts, directions = probes.launches(layer, shape, 4096)
    edges = {"BOX": layer.volume, "POINT": (0, 0, 0), "LINE": (layer.length, 0, 0)}.get(layer.shape)
    if edges is None or (layer.shape == "BOX" and layer.use_surface):
        lost.add(layer, "the Shape becomes a box")
        box = _fitted_box(starts)
    else:
        box = np.array([[-0.5], [0.5]]) * edges
    if layer.local_volume and box.any():
        lost.add(layer, "the Shape will not turn with the emitter")
    if layer.direction_mode == "RANGE":
        aims = np.array([layer.direction_min, layer.direction_max])
    else:
        aims = _fitted_box(directions)
        if np.ptp(directions, axis=0).max() > 1e-6:
            lost.add(layer, "the Direction becomes a range")
    return _box("startPosition", y_up(box)) | _box("direction", y_up(aims))


def rotation(layer: Layer, lost: Losses) -> JsonObject:
    start, spin = rotation_ranges(layer)
    mode = RENDER_MODES[layer.orientation]
    if layer.orientation == "GROUND":
        start[:, 0] -= math.pi / 2
    if mode != "mesh":
        fixed_axes = [0, 1] if mode == "billboard" else [0, 1, 2]
        if start[:, fixed_axes].any() or (mode != "billboard" and spin[:, :2].any()):
            lost.add(layer, "Rotation is kept only about the axes that this render mode turns")
        start = -start
        start[:, fixed_axes] = 0
    return _box("startRotation", start) | _box("rotationSpeed", -spin)


def under_drag(layer: Layer, lost: Losses) -> tuple[float, float]:
    """Factors on the speed and on gravity that take a particle as far in an average life, with no drag."""
    if not layer.use_drag:
        return 1, 1
    if layer.drag:
        lost.add(layer, "Drag becomes a lower speed")
    life = max(sum(layer.life) / 2, 1e-3)
    coast, fall = (float(each[0]) for each in probes.under_drag(layer, np.array([life])))
    return coast / life, fall / (life * life / 2)


def fades(layer: Layer, lost: Losses) -> tuple[Fade, Fade]:
    """Of the size, and of the alpha."""
    sizes, _, alphas, _ = probes.over_life(replace(layer, alpha=1), WHITE, WHITE, _PROGRESS)
    size = Fade(list(layer.size_fade) if layer.use_size_fade else [0, 1], 1)
    alpha = Fade(list(layer.alpha_fade) if layer.use_alpha_fade else [0, 1], 1)
    if layer.use_size_curve:
        lost.add(layer, "Size over Life becomes a fade in and out")
        size = _fitted_fade(sizes, layer.easing)
    if layer.use_alpha_curve or (layer.use_color_ramp and np.ptp(alphas) > 0):
        lost.add(layer, "Alpha over Life becomes a fade in and out")
        alpha = _fitted_fade(alphas, layer.easing)
    return size, alpha


@cache
def _fade_shapes(easing: Easing) -> FloatArray:
    """The factor over life of each of `_FADES`."""
    layers = (Layer(use_size_fade=True, size_fade=edges, easing=easing) for edges in _FADES)
    return np.array([probes.over_life(layer, WHITE, WHITE, _PROGRESS)[0] for layer in layers])


def _fitted_fade(wanted: FloatArray, easing: Easing) -> Fade:
    """By least squares."""
    shapes = _fade_shapes(easing)
    heights = np.minimum(shapes @ wanted / (shapes**2).sum(axis=1), wanted.max())
    best = int(((shapes * heights[:, None] - wanted) ** 2).sum(axis=1).argmin())
    return Fade(decimals(_FADES[best]), float(heights[best]))


def colors(layer: Layer, lost: Losses) -> tuple[JsonObject, float]:
    """Hex colours, and the factor on them."""
    starts = np.array(layer.colors or [WHITE])
    ends = np.array(layer.end_colors or [WHITE]) if layer.use_end_colors else np.empty((0, 3))
    if layer.use_color_ramp:
        lost.add(layer, "Color over Life becomes a start and an end color")
        ramp = layer.color_ramp.samples[:, :3]
        starts, ends = starts * ramp[32], (ends if len(ends) else starts) * ramp[-32]
    peak = max(starts.max(), ends.max(initial=1))

    def spelled(rows: FloatArray) -> list[str]:
        return [f"#{row.tobytes().hex()}" for row in images.to_bytes(srgb.encode(rows / peak))]

    return {"colorStart": spelled(starts), "colorEnd": spelled(ends)}, float(peak)


def alpha_map(layer: Layer, pictures: Pictures, opacity: float, lost: Losses) -> bytes | None:
    mask = mask_of(layer)
    if mask in ("SQUARE", "DISC") and opacity == 1:
        return None
    pixels = picture(layer, pictures, mask)
    if (pixels[..., :3] < 0.99)[pixels[..., 3] > 0].any():
        lost.add(layer, "the Texture's color is left out, and only its alpha is kept")
    if mask == "TEXTURE" and layer.use_flipbook:
        lost.add(layer, "the Flipbook becomes one of its tiles")
        row, column = divmod(tile_count(layer) // 3, layer.columns)
        tile = np.array_split(np.array_split(pixels, layer.rows)[row % layer.rows], layer.columns, axis=1)[column]
        pixels = tile if tile.size else pixels
    return images.png(images.to_bytes(np.dstack([np.ones_like(pixels[..., :3]), pixels[..., 3] * opacity])))
