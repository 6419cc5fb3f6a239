"""The geometry of a particle, repeated many times in one batch: GPUs are slow at instancing something tiny."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, cast

import gpu
import numpy as np
from gpu.types import GPUBatch
from numpy.typing import NDArray

from ..core.model.assets import Mesh
from . import resources

FlatOutline = Literal["QUAD", "TRIANGLE", "WEDGE", "POINT"]
Outline = FlatOutline | Mesh
_Geometry = tuple[NDArray[np.floating], NDArray[np.floating], NDArray[np.integer]]  # positions, UVs and triangles

_VERTICES_PER_INSTANCE = 1024


def _flat(corners: list[tuple[float, float]], triangles: list[tuple[int, int, int]]) -> _Geometry:
    """Z is XY, which only a segment of a trail or a ribbon has an axis for; see `law.sprites.Sprite`."""
    xy = np.array(corners)
    return np.column_stack([xy, xy.prod(axis=1)]), xy + 0.5, np.array(triangles)


_FLAT: dict[FlatOutline, _Geometry] = {
    "QUAD": _flat([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)], [(0, 1, 2), (0, 2, 3)]),
    # Around a disc: half the triangles of a quad, for 30% more pixels.
    "TRIANGLE": _flat([(-math.sqrt(0.75), -0.5), (math.sqrt(0.75), -0.5), (0, 1)], [(0, 1, 2)]),
    # Around a square, for twice the pixels.
    "WEDGE": _flat([(-0.5, -0.5), (1.5, -0.5), (-0.5, 1.5)], [(0, 1, 2)]),
    "POINT": _flat([(0, 0)], []),
}


@dataclass(frozen=True)
class Shape:
    batch: GPUBatch
    copies: int
    is_point: bool


def _welded(mesh: Mesh) -> _Geometry:
    """A vertex is split only where its UVs differ."""
    corners = np.hstack([mesh.vertices[mesh.triangles.ravel()] / mesh.longest_side, mesh.uvs])
    unique, triangles = np.unique(corners, axis=0, return_inverse=True)
    return unique[:, :3], unique[:, 3:], triangles.reshape(-1, 3)


@resources.cached(64)
def shape(outline: Outline) -> Shape:
    positions, uvs, triangles = _FLAT[outline] if isinstance(outline, str) else _welded(outline)
    copies = max(_VERTICES_PER_INSTANCE // len(positions), 1)
    copy = np.arange(copies)
    corners = np.column_stack([np.tile(positions, (copies, 1)), copy.repeat(len(positions))])
    vertices = resources.vertex_buffer(corner=corners, corner_uv=np.tile(uvs, (copies, 1)))
    if len(positions) <= 3 and isinstance(outline, str):
        batch = gpu.types.GPUBatch(type="POINTS" if outline == "POINT" else "TRIS", buf=vertices)
    else:
        indices = (triangles + copy[:, None, None] * len(positions)).reshape(-1, 3).astype(np.int32)
        batch = gpu.types.GPUBatch(
            type="TRIS", buf=vertices, elem=gpu.types.GPUIndexBuf(type="TRIS", seq=cast(Sequence[int], indices))
        )
    return Shape(batch, copies, outline == "POINT")
