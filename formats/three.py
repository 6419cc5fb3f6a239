"""What the formats for three.js share."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..core.evaluation import probes
from ..core.model.layer import Layer
from ..core.model.settings import as_typed

SIDES = {"FRONT": 0, "BACK": 1, "BOTH": 2}
BLENDING = {"NORMAL": 1, "ADDITIVE": 2}


def plain(values: Any) -> Any:
    """Numbers, or nested lists of them, as the shortest decimals."""
    values = np.asarray(values, float)
    return [plain(each) for each in values] if values.ndim else as_typed(float(values))


def y_up(v: Any) -> Any:
    return np.asarray(v, float)[..., [0, 2, 1]] * (1, 1, -1)


def turns(layer: Layer) -> tuple[Any, Any]:
    """The least and greatest start angles and spins, each (2, 3). A solid's angles stand it up in a Y-up world."""
    start, spin = (
        np.array([[layer.rotation_min, layer.rotation_max], [layer.spin_min, layer.spin_max]]) * layer.use_rotation
    )
    return start - (math.pi / 2 * (layer.orientation == "MESH"), 0, 0), spin


def picture(layer: Layer, pictures: Mapping[str, Any], mask: str) -> Any:
    """A layer's surface as straight-alpha sRGB pixels, top row first."""
    if mask == "TEXTURE":
        pixels = pictures[layer.texture].copy()
        pixels[..., :3] = pixels[..., :3] if layer.use_texture_color else 1
        return pixels
    return np.pad(probes.mask_pixels(mask)[..., None], ((0, 0), (0, 0), (3, 0)), constant_values=1)


def mask_of(layer: Layer) -> str:
    return "SQUARE" if layer.appearance == "TEXTURE" and not layer.texture else layer.appearance
