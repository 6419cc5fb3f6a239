"""An object's geometry on one frame, and the values that are painted on it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..expressions.arrays import Array


def _filtered(picture: Array, uv: Array) -> Array:
    """Bilinear, and repeating."""
    size = np.array(picture.shape[1::-1])
    place = uv[:, :2] * size - 0.5
    low, share = np.floor(place).astype(np.intp), place % 1
    (left, bottom), (right, top) = (low % size).T, ((low + 1) % size).T
    below, above = (picture[y, left] * (1 - share[:, :1]) + picture[y, right] * share[:, :1] for y in (bottom, top))
    return below * (1 - share[:, 1:]) + above * share[:, 1:]


@dataclass(frozen=True, eq=False)
class Paint:
    """Three numbers at each corner of each element. On an element that has a picture, they are UVs into it."""

    corners: Array  # (elements, 3, 3)
    picture_of: Array  # -1 for none
    pictures: tuple[Array, ...] = ()  # rows of RGB, bottom first

    @classmethod
    def plain(cls, corners: Array) -> "Paint":
        return cls(corners.astype(np.float32), np.full(len(corners), -1))

    @classmethod
    def joined(cls, parts: Sequence["Paint"]) -> "Paint":
        firsts = np.cumsum([0, *(len(each.pictures) for each in parts)])
        numbers = [
            np.where(each.picture_of < 0, -1, each.picture_of + first)
            for each, first in zip(parts, firsts, strict=False)
        ]
        pictures = tuple(it for each in parts for it in each.pictures)
        return cls(np.concatenate([each.corners for each in parts]), np.concatenate(numbers), pictures)

    def at(self, elements: Array, weights: Array) -> Array:
        values, numbers = np.einsum("nc,ncv->nv", weights, self.corners[elements]), self.picture_of[elements]
        for number, picture in enumerate(self.pictures):
            values[numbers == number] = _filtered(picture, values[numbers == number])
        return values


@dataclass(frozen=True, eq=False)
class Surface:
    """An element is a triangle, an edge whose second end is given twice, or a vertex given three times."""

    elements: Array
    to_world: Array  # 4 by 4
    density: Paint | None = None
    order: Paint | None = None
    color: Paint | None = None


@dataclass(frozen=True, eq=False)
class Pose:
    """Poses with the same `surface` have the same vertices, in other places."""

    surface: Surface
    vertices: Array
    normals: Array | None = None  # of the vertices, where the elements are no triangles

    @property
    def in_world(self) -> Array:
        matrix = self.surface.to_world
        return self.vertices @ matrix[:3, :3].T + matrix[:3, 3]
