"""Placed meshes, in groups that a ray is cast against one at a time, and that cast in numpy.

A group has a tree of its parts, and each part the tree of its mesh. So moving a part rebuilds only the first.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..expressions import arrays
from ..expressions.arrays import Array
from ..expressions.packing import Rows
from ..history.track import Floats, Indices
from .lighter import Deformation
from .trees import CollisionMesh, Tree, Triangles, boxes_over, leaves_of, overlap

MISS = 2.0
EDGE_SLACK = 1e-5  # of a triangle's area, by which it overlaps its neighbours


@dataclass(frozen=True, eq=False)
class Instances:
    mesh: CollisionMesh
    matrices: Floats  # (n, 4, 4), which can be inverted
    label: int = 0


@dataclass(frozen=True, eq=False)
class Parts:
    """With a row for each leaf of a group's tree."""

    boxes: Rows
    trees: tuple[Tree, ...]
    tree: Indices
    inverses: Rows  # (n, 3, 4), to the mesh's space
    sign: Rows  # -1 to turn its faces round
    label: Rows
    label_step: int = 0  # from one triangle to the next

    @property
    def overlap(self) -> float:
        return overlap(self.boxes, np.array([each.overlap for each in self.trees])[self.tree])


def _parts(placed: Sequence[tuple[Tree, Floats, float, int]]) -> Parts:
    trees, counts = tuple(dict.fromkeys(each[0] for each in placed)), [len(each[1]) for each in placed]
    numbers = {tree: number for number, tree in enumerate(trees)}
    matrices = np.concatenate([each[1] for each in placed])
    tree, sign, label = np.array([(numbers[tree], *rest) for tree, _, *rest in placed]).repeat(counts, axis=0).T
    low, high = np.array([each.boxes[..., 1] for each in trees], float)[tree.astype(np.intp)].swapaxes(0, 1)
    middle = np.einsum("nij,nj->in", matrices[:, :3, :3], (low + high) / 2) + matrices[:, :3, 3].T
    half = np.einsum("nij,nj->in", np.abs(matrices[:, :3, :3]), (high - low) / 2)
    slots = 1 << (len(matrices) - 1).bit_length()
    rows = np.arange(slots) * len(matrices) // slots
    rows = rows[leaves_of(middle[:, rows].astype(np.float32), 1).ravel()]
    boxes = boxes_over((middle - half)[:, rows], (middle + half)[:, rows])
    inverses, sign, label = (each[rows].astype(np.float32) for each in (np.linalg.inv(matrices)[:, :3], sign, label))
    return Parts(boxes, trees, tree[rows].astype(np.intp), inverses, sign, label)


@dataclass(frozen=True, eq=False)
class RigidGroup:
    instances: tuple[Instances, ...]
    is_volume: bool = False  # its fronts face outward, however its normals point

    def _sign(self, mesh: CollisionMesh) -> float:
        return -1 if self.is_volume and mesh.volume < 0 else 1

    @cached_property
    def parts(self) -> Parts:
        placed = [(tree, it.matrices, self._sign(it.mesh), it.label) for it in self.instances for tree in it.mesh.trees]
        return _parts(placed)

    def flattened(self) -> tuple[Floats, Triangles, Rows]:
        """As one mesh, with each triangle's label."""
        vertices, triangles, labels, first = [], [], [], 0
        for each in self.instances:
            mesh, count = each.mesh, len(each.matrices)
            vertices.append(mesh.vertices @ each.matrices[:, :3, :3].swapaxes(1, 2) + each.matrices[:, None, :3, 3])
            own = mesh.triangles + (first + np.arange(count, dtype=np.int32) * len(mesh.vertices))[:, None, None]
            is_turned = np.linalg.det(each.matrices[:, :3, :3]) * self._sign(mesh) < 0
            own[is_turned] = own[is_turned][..., ::-1]
            triangles.append(own.reshape(-1, 3))
            labels.append(np.full(len(triangles[-1]), each.label, np.float32))
            first += count * len(mesh.vertices)
        return np.concatenate([it.reshape(-1, 3) for it in vertices]), np.concatenate(triangles), np.concatenate(labels)


@dataclass(frozen=True, eq=False)
class DeformedGroup:
    """One frame of a deforming mesh. Each triangle has its own label."""

    deformation: Deformation
    frame: int
    first_label: int

    @cached_property
    def parts(self) -> Parts:
        tree, ones = self.deformation.trees[self.frame], np.ones(1, np.float32)
        inverses, boxes = np.eye(3, 4, dtype=np.float32)[None], tree.boxes[..., :2]
        return Parts(boxes, (tree,), np.zeros(1, np.intp), inverses, ones, ones * self.first_label, 1)

    def flattened(self) -> tuple[Floats, Triangles, Rows]:
        vertices, triangles = self.deformation.own[self.frame], self.deformation.mesh.leaves.reshape(-1, 3)
        return vertices.astype(float), triangles, np.arange(len(triangles), dtype=np.float32) + self.first_label


Group = RigidGroup | DeformedGroup


def _leaves_met(boxes: Rows, origin: Rows, way: Rows) -> tuple[Indices, Indices]:
    """Pairs of a ray and a leaf, found a level at a time."""
    ray, node, leaves = np.arange(origin.shape[1]), np.ones(origin.shape[1], np.intp), boxes.shape[2] // 2
    rays = np.array([origin, 1 / np.where(np.abs(way) < 1e-20, np.float32(1e-20), way)])
    while len(ray):
        start, inverse = rays.take(ray, axis=2)
        low, high = (boxes.take(node, axis=2) - start) * inverse
        is_met = np.minimum(low, high).max(axis=0, initial=0) <= np.maximum(low, high).min(axis=0, initial=1)
        ray, node = ray[is_met], node[is_met]
        if not len(ray) or node[0] >= leaves:
            break
        ray, node = ray.repeat(2), (node[:, None] * 2 + (0, 1)).ravel()
    return ray, node - leaves


def _crossings(tree: Tree, origin: Rows, way: Rows) -> tuple[Indices, Array, Array, Indices]:
    """Each one's ray, fraction, normal and triangle. Corners are seen along the ray, so that edges have no cracks."""
    ray, leaf = _leaves_met(tree.boxes, origin, way)
    ray, triangle = ray.repeat(tree.leaf_size), (leaf[:, None] * tree.leaf_size + np.arange(tree.leaf_size)).ravel()
    corners, way = tree.corners.take(triangle, axis=2), way.take(ray, axis=1)
    zero, seen = np.zeros_like(way[0]), corners - origin.take(ray, axis=1)
    across = np.where(np.abs(way[0]) > np.abs(way[2]), [-way[1], way[0], zero], [zero, -way[2], way[1]])
    across = arrays.normalize(across)
    x, y = ((seen * axis).sum(axis=1) for axis in (across, arrays.normalize(arrays.cross(way, across))))
    areas = arrays.cross(x, y)
    areas /= areas.sum(axis=0)
    normal = arrays.cross(corners[1] - corners[0], corners[2] - corners[0])
    fraction = arrays.dot(normal, seen[0]) / arrays.dot(normal, way)
    found = np.flatnonzero((areas.min(axis=0) >= -EDGE_SLACK) & (fraction >= 0) & (fraction <= 1))
    return ray[found], fraction[found], normal[:, found], triangle[found]


def _for_each(values: Indices, work: Callable[[int, Indices], None]) -> None:
    """With each distinct value, and where it is."""
    order = np.argsort(values, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(values[order])) + 1) if len(order) else ():
        work(int(values[rows[0]]), rows)


@dataclass(frozen=True, eq=False)
class Groups:
    """What the `raycast` operation reads."""

    members: tuple[Group, ...]

    def cast(self, group: Array, origin: Array, way: Array) -> Array:
        hits = np.zeros((5, len(group)), np.float32)
        hits[3] = MISS

        def in_group(number: int, rays: Indices) -> None:
            parts, rays = self.members[number].parts, rays[way.take(rays, axis=1).any(axis=0)]
            ray, part = _leaves_met(parts.boxes, origin.take(rays, axis=1), way.take(rays, axis=1))
            _for_each(
                parts.tree[part], lambda tree, rows: in_tree(parts, parts.trees[tree], rays[ray[rows]], part[rows])
            )

        def in_tree(parts: Parts, tree: Tree, rays: Indices, part: Indices) -> None:
            inverses = parts.inverses.transpose(1, 2, 0).take(part, axis=2)
            start, step = ((inverses[:, :3] * each.take(rays, axis=1)).sum(axis=1) for each in (origin, way))
            ray, fraction, normal, triangle = _crossings(tree, start + inverses[:, 3], step)
            normal = (inverses[:, :3].take(ray, axis=2) * normal[:, None]).sum(axis=0)
            normal = arrays.normalize(normal / np.abs(normal).max(axis=0)) * parts.sign[part[ray]]
            found = np.vstack([normal, fraction, parts.label[part[ray]] + triangle * parts.label_step])
            order = np.argsort(-fraction, kind="stable")  # the nearest is written last
            order = order[fraction[order] < hits[3, rays[ray[order]]]]
            hits[:, rays[ray[order]]] = found[:, order]

        _for_each(group.clip(0, len(self.members) - 1), in_group)
        return hits
