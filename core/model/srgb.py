"""The sRGB transfer function."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def encode(linear: ArrayLike) -> NDArray[np.floating]:
    x = np.maximum(linear, 0)
    return np.where(x <= 0.0031308, 12.92 * x, 1.055 * x ** (1 / 2.4) - 0.055)


def decode(encoded: ArrayLike) -> NDArray[np.floating]:
    x = np.maximum(encoded, 0)
    return np.where(x <= 0.04045, x / 12.92, ((x + 0.055) / 1.055) ** 2.4)
