"""Draws a scene's particles off screen, into an array."""

import math
from collections.abc import Sequence
from typing import Any

import bpy
import gpu
import numpy as np
from mathutils import Matrix, Vector


def look_at(eye: Sequence[float], target: Sequence[float] = (0, 0, 0)) -> Matrix:
    """A view matrix."""
    turn = (Vector(eye) - Vector(target)).to_track_quat("Z", "Y").to_matrix().to_4x4()
    return (Matrix.Translation(eye) @ turn).inverted()


def perspective(degrees: float = 40, aspect: float = 1, near: float = 0.1, far: float = 1000) -> Matrix:
    focal = 1 / math.tan(math.radians(degrees) / 2)
    depth = (0, 0, (far + near) / (near - far), 2 * far * near / (near - far))
    return Matrix(((focal / aspect, 0, 0, 0), (0, focal, 0, 0), depth, (0, 0, -1, 0)))


def orthographic(width: float, far: float = 1000) -> Matrix:
    return Matrix.Diagonal((2 / width, 2 / width, -1 / far, 1))


def read_pixels(width: int, height: int, channels: int = 4) -> np.ndarray:
    """The bound framebuffer as linear RGBA, top row first."""
    pixels = gpu.state.active_framebuffer_get().read_color(0, 0, width, height, channels, 0, "FLOAT")
    pixels.dimensions = width * height * channels
    return np.array(pixels, np.float32).reshape(height, width, channels)[::-1]


def picture(
    api: Any,
    view: Matrix,
    projection: Matrix,
    size: tuple[int, int] = (128, 128),
    background: Sequence[float] = (0, 0, 0, 0),
    depth: float = 1,
    **options: Any,
) -> np.ndarray:
    target = gpu.types.GPUOffScreen(*size, format="RGBA32F")
    with target.bind():
        gpu.state.active_framebuffer_get().clear(color=background, depth=depth)
        api.draw(bpy.context.scene, view, projection, **options)
        pixels = read_pixels(*size)
    target.free()
    return pixels


def to_srgb(linear: np.ndarray) -> np.ndarray:
    """Eight-bit sRGB."""
    x = np.clip(linear[..., :3], 0, 1)
    return np.rint(255 * np.where(x <= 0.0031308, 12.92 * x, 1.055 * x ** (1 / 2.4) - 0.055)).astype(np.uint8)


def from_srgb(encoded: np.ndarray) -> np.ndarray:
    """Linear, from sRGB in 0 to 1."""
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)
