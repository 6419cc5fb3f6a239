"""Lets the law pick an even point on a mesh or a curve with a fixed number of look-ups."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..model.assets import Mesh


class ShapeTables(NamedTuple):
    """An element is a triangle, or an edge whose second end is given twice."""

    aliases: NDArray[np.float32]  # each element's chance and alias
    corners: NDArray[np.float32]  # three rows for each
    normals: NDArray[np.float32]  # or an edge's direction


def aliases(weights: NDArray[np.float64]) -> NDArray[np.float32]:
    """Walker's alias method: pick an element evenly, then keep it with its chance or else take its alias."""
    chance: list[float] = (weights * len(weights) / weights.sum()).tolist()
    alias = list(range(len(weights)))
    light = [index for index, each in enumerate(chance) if each < 1]
    heavy = [index for index, each in enumerate(chance) if each >= 1]
    while light and heavy:
        lesser, greater = light.pop(), heavy[-1]
        alias[lesser] = greater
        chance[greater] -= 1 - chance[lesser]
        if chance[greater] < 1:
            light.append(heavy.pop())
    return np.column_stack([chance, alias, np.zeros(len(alias))]).astype(np.float32)


@lru_cache(maxsize=16)
def shape_tables(mesh: Mesh | None, by_length: bool) -> ShapeTables:
    """A mesh with nothing to fill, or no mesh, is one point that faces up."""
    if mesh is not None:
        corners = mesh.vertices[mesh.edges[:, [0, 1, 1]] if by_length else mesh.triangles].astype(np.float64)
        side = corners[:, 1] - corners[:, 0]
        normals = side if by_length else np.cross(side, corners[:, 2] - corners[:, 0])
        weights = np.linalg.norm(normals, axis=1)
        if (used := weights > 0).any():
            table, normals = aliases(weights[used]), normals[used] / weights[used, None]
            return ShapeTables(table, corners[used].reshape(-1, 3).astype(np.float32), normals.astype(np.float32))
    return ShapeTables(*(np.array(rows, np.float32) for rows in ([(1, 0, 0)], [(0, 0, 0)] * 3, [(0, 0, 1)])))
