"""A mesh with fewer triangles that follows a deforming one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..expressions.packing import Rows
from ..history.track import Floats, Indices
from .trees import Tree, Triangles, in_leaves

MOST_TRIANGLES = 4096


def _merged(vertices: Rows, triangles: Triangles, cell: float) -> tuple[Indices, Triangles]:
    """Vertex clustering: each vertex's cluster, and the triangles that are left between clusters."""
    x, y, z = ((vertices - vertices.min(axis=0)) / cell).astype(np.int64).T
    cluster = np.unique((x << 16 | y) << 16 | z, return_inverse=True)[1]
    a, b, c = np.sort(corners := cluster[triangles], axis=1).T
    rows = np.flatnonzero((a != b) & (b != c))
    return cluster, corners[rows[np.unique(((a << 21 | b) << 21 | c)[rows], return_index=True)[1]]].astype(np.int32)


@dataclass(frozen=True, eq=False)
class LighterMesh:
    """Its vertices are some of the original's, so they lie on it however it bends."""

    chosen: Indices
    leaves: Triangles
    original_count: int

    @classmethod
    def of(cls, vertices: Rows, triangles: Triangles) -> "LighterMesh":
        chosen = np.arange(len(vertices))
        if len(triangles) > MOST_TRIANGLES:
            a, b, c = vertices[triangles.T].astype(float)
            area, size = np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2, np.ptp(vertices, axis=0).max()
            cell, fewer, cluster = max(np.sqrt(2 * area / MOST_TRIANGLES), size / 2**15, 1e-9), triangles, chosen
            while len(fewer) > MOST_TRIANGLES:
                cluster, fewer = _merged(vertices, triangles, cell)
                cell *= 1.1
            middles = (
                np.column_stack([np.bincount(cluster, each) for each in vertices.T]) / np.bincount(cluster)[:, None]
            )
            order = np.lexsort((np.linalg.norm(vertices - middles[cluster], axis=1), cluster))
            chosen, triangles = order[np.searchsorted(cluster[order], np.arange(len(middles)))], fewer
        used, corners = np.unique(triangles if len(triangles) else np.zeros((1, 3), np.int32), return_inverse=True)
        chosen = chosen[used]
        return cls(chosen, in_leaves(vertices[chosen], corners.reshape(-1, 3).astype(np.int32)), len(vertices))


@dataclass(frozen=True, eq=False)
class Deformation:
    """A lighter mesh over some frames. Its own space follows its mean, which takes up all of a walk but the limbs."""

    mesh: LighterMesh
    vertices: Floats  # in the world, by frame

    @cached_property
    def middles(self) -> Floats:
        return self.vertices.mean(axis=1)

    @cached_property
    def own(self) -> Rows:
        return (self.vertices - self.middles[:, None]).astype(np.float32)

    @cached_property
    def reaches(self) -> tuple[Rows, Rows]:
        """On each frame, its radius and the furthest that a vertex goes by the next."""
        steps = np.diff(self.own, axis=0, append=self.own[-1:])
        return np.linalg.norm(self.own, axis=2).max(axis=1), np.linalg.norm(steps, axis=2).max(axis=1)

    @cached_property
    def trees(self) -> list[Tree]:
        return [Tree.of(each, self.mesh.leaves) for each in self.own]
