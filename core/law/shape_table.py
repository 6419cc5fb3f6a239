"""Lets the law pick an even point on a mesh or a curve with a fixed number of look-ups."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ..model.assets import Mesh

# An element is a triangle or an edge. Its rows: (chance, alias, 0), three corners, and its normal or its direction.
ROWS_PER_ELEMENT = 5


def _aliases(weights: NDArray[np.float64]) -> tuple[list[float], list[int]]:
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
    return chance, alias


@lru_cache(maxsize=16)
def shape_table(mesh: Mesh | None, by_length: bool) -> NDArray[np.float32]:
    """A mesh with nothing to fill, or no mesh, is one point that faces up."""
    if mesh is not None:
        corners = mesh.vertices[mesh.edges[:, [0, 1, 1]] if by_length else mesh.triangles].astype(np.float64)
        side = corners[:, 1] - corners[:, 0]
        normals = side if by_length else np.cross(side, corners[:, 2] - corners[:, 0])
        weights = np.linalg.norm(normals, axis=1)
        if (used := weights > 0).any():
            table = np.zeros((used.sum(), ROWS_PER_ELEMENT, 3), np.float32)
            table[:, 0, 0], table[:, 0, 1] = _aliases(weights[used])
            table[:, 1:4], table[:, 4] = corners[used], normals[used] / weights[used, None]
            return table.reshape(-1, 3)
    return np.array([(1, 0, 0), *[(0, 0, 0)] * 3, (0, 0, 1)], np.float32)
