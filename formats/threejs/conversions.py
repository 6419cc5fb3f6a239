"""A layer's numbers, axes and textures as three.js wants them."""

import math
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ...core.evaluation import probes
from ...core.model.layer import Layer
from ...core.model.menus import Appearance, Blend, Sides
from ...core.model.settings import Vector, as_typed
from ..datatypes import FloatArray, Pictures

SIDES: dict[Sides, int] = {"FRONT": 0, "BACK": 1, "BOTH": 2}
BLENDING: dict[Blend, int] = {"NORMAL": 1, "ADDITIVE": 2}
WHITE: Vector = (1.0, 1.0, 1.0)

Mask = Appearance | Literal["BAND"]


def decimal(value: float | np.floating) -> float:
    """The shortest decimal with the same single-precision value."""
    return as_typed(float(value))


def decimals(values: ArrayLike) -> list[float]:
    return [decimal(each) for each in np.ravel(values)]


def y_up(vectors: ArrayLike) -> FloatArray:
    return np.asarray(vectors, float)[..., [0, 2, 1]] * (1.0, 1.0, -1.0)


def rotation_ranges(layer: Layer) -> tuple[FloatArray, FloatArray]:
    """The least and greatest start angles and spins, each (2, 3). A mesh's angles stand it up in a Y-up world."""
    start, spin = np.zeros((2, 3)), np.zeros((2, 3))
    if layer.use_rotation:
        start[:], spin[:] = (layer.rotation_min, layer.rotation_max), (layer.spin_min, layer.spin_max)
    if layer.orientation == "MESH":
        start[:, 0] -= math.pi / 2
    return start, spin


def picture(layer: Layer, pictures: Pictures, mask: Mask) -> FloatArray:
    """A layer's surface as straight-alpha sRGB pixels, top row first."""
    if mask != "TEXTURE":
        return np.pad(probes.mask_pixels(mask)[..., None], ((0, 0), (0, 0), (3, 0)), constant_values=1)
    pixels = pictures[layer.texture].copy()
    if not layer.use_texture_color:
        pixels[..., :3] = 1
    return pixels


def mask_of(layer: Layer) -> Appearance:
    return "SQUARE" if layer.appearance == "TEXTURE" and not layer.texture else layer.appearance
