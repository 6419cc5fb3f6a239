"""Bounding volume hierarchies: complete binary trees of boxes, which need no pointers.

Node 1 is the root, and node n has the children 2n and 2n + 1. Arrays have the axes first, since numpy is quick only
along a long last axis.
"""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..expressions.packing import Rows
from ..history.track import Floats, Indices

Triangles = NDArray[np.int32]

_MARGIN = 2e-6  # of a box's coordinates, which is more than a ray's rounding
_LARGE = 16  # times the median triangle's size


def leaves_of(centers: Rows, least: int) -> Indices:
    """Shares (3, n) points out by halving at the median of the longest axis. Some are repeated to fill the leaves."""
    count = centers.shape[1]
    depth = max(count // least, 1).bit_length() - 1
    slots = -(-count // 2**depth) << depth
    order = np.arange(slots) * count // slots
    centers = centers.take(order, axis=1)
    for level in range(depth):
        groups = centers.reshape(3, 2**level, -1)
        size = groups.shape[2]
        sample = np.ascontiguousarray(groups[..., :: -(-size // 64)].transpose(2, 0, 1))
        keys = groups[np.ptp(sample, axis=0).argmax(axis=0), np.arange(2**level)]
        rows = (keys.argpartition(size // 2, axis=1) + np.arange(0, slots, size)[:, None]).ravel()
        order, centers = order.take(rows), centers.take(rows, axis=1)
    return order.reshape(2**depth, -1)


def boxes_over(low: Rows, high: Rows) -> Rows:
    """From the (3, leaves) corners of the leaves, those of every node: (2, 3, nodes)."""
    leaves = low.shape[1]
    margin = _MARGIN * np.maximum(np.abs(low), np.abs(high)).max(axis=0) + 1e-9
    boxes = np.zeros((2, 3, 2 * leaves), np.float32)
    boxes[..., leaves:] = low - margin, high + margin
    while leaves := leaves // 2:
        for ends, pick in zip(boxes, (np.minimum, np.maximum), strict=True):
            below = ends[:, 2 * leaves : 4 * leaves]
            ends[:, leaves : 2 * leaves] = pick(below[:, ::2], below[:, 1::2])
    return boxes


def overlap(boxes: Rows, weights: Floats | float) -> float:
    """About how much a ray must test where leaves are densest: their weighted areas, over that of their box."""
    x, y, z = (boxes[1] - boxes[0]).astype(float)
    areas = x * y + y * z + z * x
    sums, most = areas[len(areas) // 2 :] * weights, 0.0
    while True:
        most = max(most, (sums / areas[len(sums) : 2 * len(sums)]).max())
        if len(sums) == 1:
            return float(most)
        sums = sums[::2] + sums[1::2]


@dataclass(frozen=True, eq=False)
class Tree:
    boxes: Rows
    corners: Rows  # by corner, axis and triangle, in the order of the leaves

    @classmethod
    def of(cls, vertices: Rows, leaves: Triangles) -> "Tree":
        """`leaves` has the corners of each one's triangles."""
        corners = vertices.T.take(leaves.reshape(-1, 3).T, axis=1).swapaxes(0, 1)
        size = leaves.shape[1]
        in_leaves = [each[:, place::size] for each in corners for place in range(size)]
        return cls(boxes_over(np.minimum.reduce(in_leaves), np.maximum.reduce(in_leaves)), corners)

    @property
    def leaves(self) -> int:
        return self.boxes.shape[2] // 2

    @property
    def leaf_size(self) -> int:
        return self.corners.shape[2] // self.leaves

    @cached_property
    def overlap(self) -> float:
        return overlap(self.boxes, self.leaf_size)


def in_leaves(vertices: Rows, triangles: Triangles) -> Triangles:
    centers = vertices.T.take(triangles.T, axis=1).sum(axis=1)
    return triangles.take(leaves_of(centers, 2), axis=0)


@dataclass(frozen=True)
class CollisionMesh:
    """Equal for equal geometry, so its trees can be found again after it has been read anew."""

    digest: bytes
    vertices: Rows
    triangles: Triangles

    @classmethod
    def of(cls, vertices: Rows, triangles: Triangles) -> "CollisionMesh":
        vertices, triangles = np.ascontiguousarray(vertices, np.float32), np.ascontiguousarray(triangles, np.int32)
        digest = hashlib.sha1(vertices.data, usedforsecurity=False)
        digest.update(triangles.data)
        return cls(digest.digest(), np.nan_to_num(vertices, posinf=0, neginf=0), triangles)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CollisionMesh) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    @cached_property
    def trees(self) -> tuple[Tree, ...]:
        """A floor's few large triangles would swell the boxes of the detail that stands on it, so they are apart."""
        corners = self.vertices.T.take(self.triangles.T, axis=1)
        sizes = np.ptp(corners, axis=1).max(axis=0)
        is_large = sizes > _LARGE * np.median(sizes[:: len(sizes) // 4096 + 1])
        groups = (self.triangles[each] for each in (is_large, ~is_large) if each.any())
        return tuple(Tree.of(self.vertices, in_leaves(self.vertices, each)) for each in groups)

    @cached_property
    def middle_and_half(self) -> tuple[Floats, Floats]:
        """Of its box."""
        low, high = (pick(self.vertices.T.copy(), axis=1).astype(float) for pick in (np.min, np.max))
        return (low + high) / 2, (high - low) / 2

    @cached_property
    def volume(self) -> float:
        """Negative if it is closed and its faces point inward."""
        a, b, c = (self.vertices - self.vertices.mean(axis=0)).astype(float)[self.triangles.T]
        return float((a * np.cross(b, c)).sum() / 6)
