"""The sRGB transfer function."""

from typing import Any

import numpy as np


def encode(linear: Any) -> Any:
    x = np.maximum(linear, 0)
    return np.where(x <= 0.0031308, 12.92 * x, 1.055 * x ** (1 / 2.4) - 0.055)


def decode(encoded: Any) -> Any:
    x = np.maximum(encoded, 0)
    return np.where(x <= 0.04045, x / 12.92, ((x + 0.055) / 1.055) ** 2.4)
