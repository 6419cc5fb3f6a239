"""How many pixels a frame may fill on this GPU. Windows resets one that is busy for two seconds."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader
from mathutils import Matrix

from . import resources

LEAST_BUDGET = 2**28  # a frame within this never waits for the measurement
_SECONDS = 1
_DEAREST = 4  # lit smoke's pixel, over a plain texture's
_SIDE, _ENOUGH_SECONDS = 1024, 0.02


@contextmanager
def _in_clip_space() -> Iterator[None]:
    with gpu.matrix.push_pop(), gpu.matrix.push_pop_projection():  # pyright: ignore[reportGeneralTypeIssues]
        gpu.matrix.load_identity()
        gpu.matrix.load_projection_matrix(Matrix.Identity(4))
        yield


def _pixels_per_second() -> float:
    """Of a texture that is blended into a half-float target."""
    noise = resources.upload(np.random.default_rng(0).random((256, 256, 4), np.float32), "RGBA16F")
    target = gpu.types.GPUTexture((_SIDE, _SIDE), format="RGBA16F")
    shader, framebuffer = gpu.shader.from_builtin("IMAGE"), gpu.types.GPUFrameBuffer(color_slots=target)
    corners = [(0, 0), (1, 0), (0, 1), (1, 1)]
    batch = batch_for_shader(
        shader, "TRI_STRIP", {"pos": [(2 * x - 1, 2 * y - 1) for x, y in corners], "texCoord": corners}
    )

    def seconds(layers: int) -> float:
        started = time.perf_counter()
        batch.draw_instanced(shader, instance_start=0, instance_count=layers)
        framebuffer.read_color(0, 0, 1, 1, 4, 0, "FLOAT")
        return time.perf_counter() - started

    with resources.restoring_blend_and_depth(), resources.bound(framebuffer), _in_clip_space():
        gpu.state.blend_set("ALPHA_PREMULT")
        shader.bind()
        shader.uniform_sampler("image", noise)
        layers, _ = 1, seconds(1)  # which compiles it, and waits for earlier work
        while (taken := min(seconds(layers), seconds(layers))) < _ENOUGH_SECONDS and layers < 2**14:
            layers *= 4
    return layers * _SIDE**2 / taken


@resources.cached(1)
def pixel_budget() -> float:
    """A power of two, so that it seldom differs from one session to the next."""
    return max(2.0 ** math.floor(math.log2(_pixels_per_second() * _SECONDS / _DEAREST)), LEAST_BUDGET)
