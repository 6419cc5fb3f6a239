"""Places on a surface, bound to its vertices so that they follow any pose of it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from ..expressions.arrays import Array
from ..model.menus import EmitFrom
from ..model.settings import Vector
from .surface import Pose

Element = EmitFrom | Literal["CURVE"]  # a curve's edges give their direction in place of a normal
# From vertices, triangles, rays' starts and their one direction: the triangle by which each leaves, or -1, and how far.
Exits = Callable[[Array, Array, Array, Array], tuple[Array, Array]]

_MOST_CANDIDATES = 2**21
_MOST_RAYS = 2**16


class Scatter(NamedTuple):
    element: Element
    total: int
    axis: Vector | None = None  # to sort along
    center: Vector | None = None  # or to sort by the distance from


def unit(vectors: Array) -> Array:
    """A zero vector points up."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    return np.where(lengths > 0, vectors / np.maximum(lengths, 1e-30), np.array([0, 0, 1], np.float32))


@dataclass(frozen=True, eq=False)
class SpawnPoints:
    """Each is a weighted sum of vertices: those of its element, and in a volume those of a second one."""

    element: Element
    corners: Array
    weights: Array
    colors: Array | None
    order: Array | None  # rising

    def __len__(self) -> int:
        return len(self.corners)

    def take(self, rows: Array | slice) -> "SpawnPoints":
        colors, order = (None if each is None else each[rows] for each in (self.colors, self.order))
        return SpawnPoints(self.element, self.corners[rows], self.weights[rows], colors, order)

    def positions(self, vertices: Array) -> Array:
        return (self.weights[:, None] @ vertices.take(self.corners, axis=0))[:, 0]

    def normals(self, pose: Pose) -> Array:
        if pose.normals is not None:
            return unit(self.positions(pose.normals))
        a, b, c = pose.vertices.take(self.corners[:, :3].T, axis=0)
        return unit(b - a if self.element == "CURVE" else np.cross(b - a, c - a))


def _stratified(weights: Array, count: int, dice: np.random.Generator) -> Array:
    """Each index comes as often as its weight says, give or take one."""
    total = np.cumsum(weights, dtype=np.float64)
    drawn = (np.arange(count) + dice.random(count)) * (total[-1] / count)
    return np.minimum(np.searchsorted(total, drawn, "right"), len(total) - 1)


def _within(element: Element, count: int, dice: np.random.Generator) -> Array:
    """Even barycentric weights."""
    u, v = dice.random((2, count), np.float32)
    if element in ("FACES", "VOLUME"):
        u = np.sqrt(u)
    return np.column_stack([1 - u, u * (1 - v), u * v])


def _barycentric(corners: Array, points: Array) -> Array:
    a, b, c = (corners - points[:, None]).swapaxes(0, 1)
    areas = np.linalg.norm([np.cross(b, c), np.cross(c, a), np.cross(a, b)], axis=2).T
    return areas / np.maximum(areas.sum(axis=1, keepdims=True), 1e-30)


class _Sizes(NamedTuple):
    """How much of what is filled each element stands for. A volume is filled along rays that enter by its faces."""

    of_elements: Array
    ray: Array | None = None

    @classmethod
    def of(cls, element: Element, corners: Array) -> "_Sizes":
        a, b, c = corners.swapaxes(0, 1)
        if element == "VERTICES":
            return cls(np.ones(len(a)))
        if element != "VOLUME":
            return cls(np.linalg.norm(np.cross(b - a, c - a) if element == "FACES" else b - a, axis=1))
        areas = np.cross(b - a, c - a)
        areas *= np.sign(np.einsum("ij,ij", areas, a - a.mean(axis=0))) or 1  # it may be inside out
        axis = np.abs(areas).sum(axis=0).argmax()  # the shortest rays bend least with the mesh
        return cls(np.maximum(-areas[:, axis], 0), np.eye(3)[axis])


def scattered(pose: Pose, how: Scatter, exits: Exits, seed: int = 0) -> SpawnPoints | None:
    """None if there is nothing to fill. Candidates are drawn by each element's mean density, and then thinned."""
    surface, world, dice = pose.surface, pose.in_world, np.random.default_rng(seed % 2**32)
    if not len(surface.elements):
        return None
    sizes, density = _Sizes.of(how.element, world[surface.elements]), surface.density
    means = 1 if density is None else np.where(density.picture_of < 0, density.corners.clip(0).mean(axis=(1, 2)), 1)
    if not (chances := np.nan_to_num(sizes.of_elements * means)).any():
        return None
    count = how.total if sizes.ray is None else _MOST_RAYS
    while True:
        elements, weights = _stratified(chances, count, dice), _within(how.element, count, dice)
        shares = np.ones(count)
        if density is not None:
            shares = density.at(elements, weights).mean(axis=1).clip(0) / np.maximum(np.take(means, elements), 1e-30)
        is_enough = density is None or shares.sum() ** 2 > 4 * how.total * (shares @ shares)
        if is_enough or sizes.ray is not None or count >= _MOST_CANDIDATES:
            break
        count *= 4
    corners = surface.elements[elements]
    found = SpawnPoints(how.element, corners, weights, None, None)
    if sizes.ray is not None:
        starts = found.positions(world)
        others, depths = exits(world, surface.elements, starts, sizes.ray)
        shares *= depths * (others >= 0)
        far = surface.elements[others]
        far_weights = _barycentric(world[far], starts + depths[:, None] * sizes.ray)
        found = SpawnPoints(how.element, np.hstack([corners, far]), np.hstack([weights, far_weights]), None, None)
    if not shares.any():
        return None
    kept = _stratified(shares, how.total, dice)
    found, elements, weights = found.take(kept), elements[kept], weights[kept]
    mixed = found.weights
    if sizes.ray is not None:
        depth = dice.random((how.total, 1))
        mixed = mixed * np.hstack([1 - depth, depth]).repeat(3, axis=1)

    order = surface.order and surface.order.at(elements, weights).mean(axis=1)
    if how.axis or how.center:
        # On a face across the axis, rounding decides the order, and in single precision each numpy rounds differently.
        places = SpawnPoints(how.element, found.corners, mixed, None, None).positions(world.astype(np.float64))
        order = places @ how.axis if how.axis else np.linalg.norm(places - how.center, axis=1)
    colors = surface.color and surface.color.at(elements, weights).clip(0).astype(np.float32)
    found = SpawnPoints(how.element, found.corners, mixed.astype(np.float32), colors, order)
    return found if order is None else found.take(np.lexsort((dice.random(how.total), order)))
