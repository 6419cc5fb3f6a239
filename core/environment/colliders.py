"""Colliders over a window of frames, as the groups that rays meet and the tables that the law reads.

A body is what moves as one: all the still surfaces together, or one collider that moves, deforms or is a volume.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..expressions.packing import Rows
from ..history.track import Floats
from ..model.limits import MAX_BODIES, MAX_COLLIDER_TRIANGLES, MAX_DEFORMED_TRIANGLES, MAX_OVERLAP
from .groups import DeformedGroup, Group, Groups, Instances, RigidGroup
from .lighter import Deformation

ColliderKind = Literal["SURFACE", "SOLID", "KILL"]

# What a surface does to a particle. A volume that kills is no hit for a sub-emitter.
DEFLECTS, KILLS, REMOVES = range(3)

SURFACE_ROWS = 2  # for each label: a `Surface`, and a deforming triangle's vertices
BODY_ROWS = 2  # its first pose, its last frame and its first group; its first vertex, their count, and 1 for a volume
POSE_ROWS = 5  # three axes, the origin, and a row with the radius and how far it deforms in a frame

_LEAVES = 4  # bodies under one sphere


class Surface(NamedTuple):
    bounce: float = 1  # factors on a particle's speed across it and along it
    keep: float = 1
    effect: int = DEFLECTS


@dataclass(frozen=True, eq=False)
class Collider:
    """Arrays have a row for each frame of the window, or one row if they do not change."""

    name: str
    surface: Surface
    is_volume: bool
    matrices: Floats  # all zeros on a frame when it is switched off
    instances: tuple[Instances, ...] = ()  # in its own space
    deformed: Deformation | None = None  # in place of those

    @property
    def is_body(self) -> bool:
        return self.is_volume or len(self.matrices) > 1 or self.deformed is not None

    @cached_property
    def in_world(self) -> list[Instances]:
        """For one that is no body."""
        return _placed(self, 0, self.matrices[0])


def _is_flat(matrices: Floats) -> NDArray[np.bool_]:
    return np.abs(np.linalg.det(matrices[:, :3, :3])) < 1e-24


def invertible(matrices: Floats) -> Floats:
    """An object that is scaled to nothing on one axis is still a surface, so it is given a trace of thickness."""
    matrices, rows = np.nan_to_num(matrices, posinf=0, neginf=0), np.flatnonzero(_is_flat(matrices))
    left, scales, right = np.linalg.svd(matrices[rows, :3, :3])
    matrices[rows, :3, :3] = left * np.maximum(scales, scales[:, :1] * 1e-6)[:, None] @ right
    return matrices


def _placed(collider: Collider, label: int, matrix: Floats) -> list[Instances]:
    placed = (replace(each, matrices=invertible(matrix @ each.matrices), label=label) for each in collider.instances)
    kept = (replace(each, matrices=each.matrices[~_is_flat(each.matrices)]) for each in placed)
    return [each for each in kept if len(each.matrices)]


def _sphere(instances: Sequence[Instances]) -> tuple[Floats, float]:
    """Its center and its radius."""
    ends = []
    for each in instances:
        middle, half = each.mesh.middle_and_half
        middles, halves = each.matrices[:, :3] @ np.append(middle, 1), np.abs(each.matrices[:, :3, :3]) @ half
        ends += [(middles - halves).min(axis=0), (middles + halves).max(axis=0)]
    return (np.min(ends, axis=0) + np.max(ends, axis=0)) / 2, float(np.linalg.norm(np.ptp(ends, axis=0)) / 2)


def _poses(matrices: Floats, radii: Floats, margins: Rows | float = 0) -> Floats:
    rows = np.zeros((len(matrices), POSE_ROWS, 3))
    rows[:, :4], rows[:, 4, 0], rows[:, 4, 1] = matrices[:, :3].swapaxes(1, 2), radii, margins
    return rows.reshape(-1, 3)


def _moved(offsets: Floats) -> Floats:
    matrices = np.tile(np.eye(4), (len(offsets), 1, 1))
    matrices[:, :3, 3] = offsets
    return matrices


class _Sphere(NamedTuple):
    """On each frame."""

    body: int
    centers: Floats
    reaches: Floats  # as in a pose
    is_volume: bool


class _Tables:
    def __init__(self) -> None:
        self.groups: list[Group] = []
        self.rows: dict[str, list[Floats | Rows]] = {name: [] for name in ("surfaces", "bodies", "poses", "vertices")}
        self.spheres: list[_Sphere] = []  # of the bodies but the still one
        self._counts = dict.fromkeys(self.rows, 0)

    def _append(self, name: str, rows: Floats | Rows) -> int:
        self.rows[name].append(rows.reshape(-1, 3))
        self._counts[name] += len(self.rows[name][-1])
        return self._counts[name] - len(self.rows[name][-1])

    def label(self, surface: Surface, triangles: Floats | None = None) -> int:
        corners = np.zeros((1, 3)) if triangles is None else triangles
        return self._append("surfaces", np.hstack([np.broadcast_to(surface, corners.shape), corners])) // SURFACE_ROWS

    def _body(self, poses: Floats, groups: Sequence[Group], *deformation: float) -> _Sphere:
        first = self._append("poses", poses) // POSE_ROWS
        row = self._append("bodies", np.array([first, len(poses) // POSE_ROWS - 1, len(self.groups), *deformation]))
        self.groups += groups
        return _Sphere(row // BODY_ROWS, poses[3::POSE_ROWS], poses[4::POSE_ROWS], bool(deformation[2]))

    def add_still(self, instances: Sequence[Instances]) -> None:
        self._body(_poses(np.eye(4)[None], np.zeros(1)), [RigidGroup(tuple(instances))], 0, 0, 0)

    def nodes(self, spheres: Sequence[_Sphere], first: int = 0) -> list[tuple[int, int, bool]]:
        """A tree in the order of a walk: each node's body, the next node that is not below it, and if it is a leaf.

        A node above the leaves is a body with no meshes, whose sphere holds theirs on every frame.
        """
        if len(spheres) <= _LEAVES:
            return [(each.body, first + place + 1, True) for place, each in enumerate(spheres)]
        places = np.array([each.centers.mean(axis=0) for each in spheres])
        order, found = np.argsort(places[:, np.ptp(places, axis=0).argmax()]), []
        for half in np.array_split(order, 2):
            own = [spheres[each] for each in half]
            centers, reaches = (
                np.array(np.broadcast_arrays(*each)) for each in zip(*(it[1:3] for it in own), strict=True)
            )
            radii = (np.linalg.norm(centers - centers.mean(axis=0), axis=2) + reaches[..., 0]).max(axis=0)
            poses = _poses(_moved(centers.mean(axis=0)), radii, reaches[..., 1].max(axis=0))
            around = self._body(poses, (), 0, 0, any(each.is_volume for each in own))
            below = self.nodes(own, first + len(found) + 1)
            found += [(around.body, first + len(found) + 1 + len(below), False), *below]
        return found

    def add_rigid(self, collider: Collider) -> None:
        """Its space is moved to its middle, where its sphere is."""
        label, matrices = self.label(collider.surface), invertible(collider.matrices)
        if not (instances := _placed(collider, label, np.eye(4))):
            return
        middle, radius = _sphere(instances)
        group = RigidGroup(tuple(_placed(collider, label, _moved(-middle[None])[0])), collider.is_volume)
        radii = np.where(_is_flat(matrices), -1e15, radius * np.linalg.norm(matrices[:, :3, :3], 2, axis=(1, 2)))
        poses = _poses(matrices @ _moved(middle[None]), radii)
        self.spheres.append(self._body(poses, [group], 0, 0, collider.is_volume))

    def add_deformed(self, collider: Collider, deformed: Deformation) -> None:
        radii, margins = deformed.reaches
        label = self.label(collider.surface, deformed.mesh.leaves.reshape(-1, 3).astype(float))
        groups = [DeformedGroup(deformed, frame, label) for frame in range(len(radii))]
        poses = _poses(_moved(deformed.middles), np.where(collider.matrices[:, 3, 3] == 0, -1e15, radii), margins)
        vertices = self._append("vertices", deformed.own), deformed.own.shape[1]
        self.spheres.append(self._body(poses, groups, *vertices, collider.is_volume))


def _check(colliders: Sequence[Collider]) -> None:
    def refuse(counts: dict[Collider, int], limit: int, what: str) -> None:
        if (total := sum(counts.values())) > limit:
            most = max(counts, key=counts.__getitem__)
            raise ValueError(f'{total:,} {what}, {counts[most]:,} of them in "{most.name}"; the limit is {limit:,}')

    rigid = {each: sum(len(it.mesh.triangles) * len(it.matrices) for it in each.instances) for each in colliders}
    refuse(rigid, MAX_COLLIDER_TRIANGLES, "triangles of colliders")
    deformed = {each: it.mesh.leaves.size // 3 * len(it.vertices) for each in colliders if (it := each.deformed)}
    refuse(deformed, MAX_DEFORMED_TRIANGLES, "triangles of deforming colliders over all the frames")
    if (bodies := sum(each.is_body for each in colliders)) > MAX_BODIES:
        raise ValueError(f"{bodies:,} moving colliders and volumes; the limit is {MAX_BODIES:,}")


class Colliders:
    """Raises ValueError for what is past a limit."""

    def __init__(self, colliders: Sequence[Collider]) -> None:
        _check(colliders)
        self._tables = tables = _Tables()
        tables.label(Surface())  # a layer's own ground
        still = [each for each in colliders if not each.is_body]
        labels = {surface: tables.label(surface) for surface in dict.fromkeys(each.surface for each in still)}
        placed = [Instances(it.mesh, it.matrices, labels[each.surface]) for each in still for it in each.in_world]
        if placed:
            tables.add_still(placed)
        for each in colliders:
            if each.deformed:
                tables.add_deformed(each, each.deformed)
            elif each.is_body:
                tables.add_rigid(each)
        self.groups = Groups(tuple(tables.groups))
        self.overlap = max((each.parts.overlap for each in tables.groups if isinstance(each, RigidGroup)), default=0)
        if self.overlap > MAX_OVERLAP:
            most = max(
                colliders,
                key=lambda it: max(
                    (own.overlap * len(each.matrices) for each in it.instances for own in each.mesh.trees), default=0
                ),
            )
            raise ValueError(
                f'about {self.overlap:,.0f} triangles on top of one another, in "{most.name}" or its copies; '
                f"the limit is {MAX_OVERLAP:,}"
            )
        self.has_still, self.has_bodies = bool(placed), bool(tables.spheres)
        self._nodes = tables.nodes(tables.spheres)
        self.moves = any(len(each.matrices) > 1 or each.deformed for each in colliders)
        self.deforms = any(each.deformed for each in colliders)
        self.has_volumes = self.has_bodies and any(each.is_volume for each in colliders)
        self.kills = self.has_volumes or any(each.surface.effect != DEFLECTS for each in colliders)

    def __bool__(self) -> bool:
        return bool(self.groups.members)

    @cached_property
    def inputs(self) -> dict[str, Rows]:
        found = {name: np.concatenate(rows or [np.zeros((1, 3))]) for name, rows in self._tables.rows.items()}
        found |= {"nodes": np.array(self._nodes or [(0, 0, 0)]), "node_count": np.array(len(self._nodes))}
        return {name: each.astype(np.float32) for name, each in found.items()}
