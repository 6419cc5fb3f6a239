"""The spawn points of an object on each frame. They depend on that frame, the one before and a reference pose alone."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from ..expressions.packing import Rows
from . import paths
from .spawn_points import Exits, Scatter, SpawnPoints, scattered
from .surface import Pose

_SETS = 16  # frames in which changing points come round again


class Plan(NamedTuple):
    scatter: Scatter
    # Whether each frame has other points, which leaves more room among particles than following the same ones does.
    kind: Literal["KEPT", "CHANGING", "PATH"]
    has_normals: bool


class FramePoints(NamedTuple):
    """From the frame before to this one."""

    start: Rows
    end: Rows
    normals: Rows | None  # on a path, one axis across it
    colors: Rows | None  # and the other
    state: float


# A frame's state: it has nothing to fill, has points of its own, or has those of the reference pose.
EMPTY, UNBOUND, BOUND = 0.0, 1.0, 2.0


@dataclass(frozen=True, eq=False)
class Binding:
    plan: Plan
    reference: Pose
    exits: Exits

    def _points(self, pose: Pose, count: int, seed: int) -> SpawnPoints | None:
        if self.plan.kind == "PATH":
            return paths.along(pose)
        return scattered(pose, self.plan.scatter._replace(total=count), self.exits, seed)

    @cached_property
    def points(self) -> SpawnPoints | None:
        sets = _SETS if self.plan.kind == "CHANGING" else 1
        return self._points(self.reference, self.plan.scatter.total * sets, 0)

    def on(self, frame: int, before: Pose, pose: Pose) -> FramePoints:
        """Where the vertices are not those of the frame before, the points stand still."""
        count, points, state = self.plan.scatter.total, self.points, BOUND
        if points is None or pose.surface is not self.reference.surface:
            points, state = self._points(pose, count, frame), UNBOUND
        elif self.plan.kind == "CHANGING":
            points = points.take(slice(frame * 7 % _SETS, None, _SETS))
        if points is None:
            zeros = np.zeros((count, 3), np.float32)
            return FramePoints(zeros, zeros, None, None, EMPTY)
        end = points.positions(pose.vertices)
        is_same = before.surface is pose.surface or np.array_equal(before.surface.elements, pose.surface.elements)
        start = points.positions(before.vertices) if is_same and before is not pose else end
        if self.plan.kind == "PATH":
            return FramePoints(start, end, *paths.across(end), state)
        return FramePoints(start, end, points.normals(pose) if self.plan.has_normals else None, points.colors, state)
