"""The floating-point target that particles add up in, with a copy of the scene's depth."""

from typing import NamedTuple

import gpu
import numpy as np
from bpy.types import Scene, SpaceView3D
from gpu.types import GPUTexture

from .. import state
from ..state import Until
from . import resources
from .view import Rectangle


class Stamp(NamedTuple):
    """Equal ones promise equal depths."""

    region: int
    values: object


_areas: dict[int, tuple[Stamp, Rectangle]] = state.container(Until.UNDO, {})


def lasting(area: Rectangle, stamp: Stamp | None) -> Rectangle:
    """An area that holds this one. It only grows while the depth stays, so that it is seldom read again."""
    if stamp is None:
        return area
    last, known = _areas.get(stamp.region, (None, area))
    if last == stamp:
        x, y = min(area[0], known[0]), min(area[1], known[1])
        right, top = (max(each[axis] + each[axis + 2] for each in (area, known)) for axis in (0, 1))
        area = x, y, right - x, top - y
    _areas[stamp.region] = stamp, area
    return area


def lacks_depth(scene: Scene, space: SpaceView3D) -> bool:
    """EEVEE works out a depth only for the overlays. Without them it leaves zeros, or the depth of an earlier view."""
    is_eevee = space.shading.type == "MATERIAL" or (space.shading.type == "RENDERED" and "EEVEE" in scene.render.engine)
    return is_eevee and not space.overlay.show_overlays


class Accumulator:
    """Python cannot attach another framebuffer's depth, so it is read back. It is uploaded only when it has changed."""

    def __init__(self, width: int, height: int, _region: int | None) -> None:
        self._read_for: object = None
        self.color = gpu.types.GPUTexture((width, height), format="RGBA16F")
        self._depth, self._spare = np.zeros((2, height, width, 1), np.float32)
        self._uploaded: dict[resources.TextureFormat, GPUTexture] = {}

    def read_depth(self, x: int, y: int, has_depth: bool, stamp: Stamp | None) -> None:
        """From the bound framebuffer, at this place in its viewport."""
        if stamp and self._read_for == (x, y, stamp):
            return
        self._read_for = x, y, stamp
        left, bottom, _, _ = gpu.state.viewport_get()
        depth, framebuffer = self._spare, gpu.state.active_framebuffer_get()
        into = resources.shared_buffer(depth)
        if has_depth:
            framebuffer.read_depth(left + x, bottom + y, *depth.shape[1::-1], data=into)
        if not has_depth or not (depth[0, 0, 0] or depth.any()):  # zeros are what `lacks_depth` leaves off screen
            depth.fill(1)
        if not np.array_equal(depth, self._depth):
            self._depth, self._spare = depth, self._depth
            self._uploaded.clear()

    def depth(self, format: resources.TextureFormat) -> GPUTexture:
        if format not in self._uploaded:
            self._uploaded[format] = resources.upload(self._depth, format)
        return self._uploaded[format]

    def depth_buffer(self, is_written: bool) -> GPUTexture:
        buffer = self.depth("DEPTH_COMPONENT32F")
        if is_written:
            del self._uploaded["DEPTH_COMPONENT32F"]
        return buffer


accumulator = resources.cached(6)(Accumulator)
