"""Where a collider's body is on a frame, and how it carries a point. See `environment.colliders` for the tables."""

from dataclasses import dataclass

from ..environment.colliders import BODY_ROWS, POSE_ROWS, SURFACE_ROWS
from ..expressions.expr import (
    Expr,
    Kind,
    cross,
    lift,
    lookup,
    maximum,
    minimum,
    mix,
    normalize,
    select,
    vector,
)
from ..expressions.functions import function
from ..expressions.loops import chosen
from .birth import transform
from .layer_inputs import LayerInputs
from .pose import Pose
from .scene_time import Frame


@dataclass(frozen=True)
class Body:
    first_pose: Expr
    last_frame: Expr
    first_group: Expr
    first_vertex: Expr
    vertex_count: Expr  # zero if it is rigid
    is_volume: Expr

    @property
    def deforms(self) -> Expr:
        return self.vertex_count > 0.5

    def group(self, frame: Frame) -> Expr:
        """A deforming body has one for each frame."""
        return self.first_group + select(self.deforms, frame.rounded(self.last_frame, 0.5), 0)


@function
def body_of(layer: LayerInputs, number: Expr) -> Body:
    first, second = (lookup(layer.scene.bodies, maximum(number, 0) * BODY_ROWS + row) for row in range(BODY_ROWS))
    return Body(first.x, first.y, first.z, second.x, second.y, second.z > 0.5)


@function
def _pose_rows(layer: LayerInputs, body: Body, frame: Frame, row: Expr) -> tuple[Expr, Expr]:
    """On the two whole frames around this one."""
    before, after = (
        lookup(layer.scene.poses, (body.first_pose + frame.row(body.last_frame, later)) * POSE_ROWS + row)
        for later in (0, 1)
    )
    return before, after


def _pose_row(layer: LayerInputs, body: Body, frame: Frame, row: int) -> Expr:
    return mix(*_pose_rows(layer, body, frame, lift(row)), frame.fraction)


@function
def origin_of(layer: LayerInputs, body: Body, frame: Frame) -> Expr:
    return _pose_row(layer, body, frame, 3)


@function
def reach_of(layer: LayerInputs, body: Body, frame: Frame) -> tuple[Expr, Expr]:
    """Its radius, which is negative while it is switched off, and how far it deforms in a frame."""
    before, after = _pose_rows(layer, body, frame, lift(4))
    is_off = select(frame.fraction < 1e-3, before.x, minimum(before.x, after.x)) < 0
    return select(is_off & (frame.fraction < 0.999), -1e15, maximum(before.x, after.x)), before.y


@function
def pose_of(layer: LayerInputs, body: Body, frame: Frame) -> Pose:
    x, y, z = (_pose_row(layer, body, frame, row) for row in range(3))
    return Pose((x, y, z), origin_of(layer, body, frame))


@function
def triangle_of(layer: LayerInputs, body: Body, label: Expr, frame: Frame) -> Pose:
    """Of a deforming body: two edges and the unit normal, at a corner."""
    corners, vertices = lookup(layer.scene.surfaces, label * SURFACE_ROWS + 1), layer.scene.vertices
    firsts = [body.first_vertex + frame.row(body.last_frame, later) * body.vertex_count for later in (0, 1)]
    a, b, c = (
        mix(lookup(vertices, firsts[0] + each), lookup(vertices, firsts[1] + each), frame.fraction)
        for each in (corners.x, corners.y, corners.z)
    )
    return Pose((b - a, c - a, normalize(cross(b - a, c - a))), a + origin_of(layer, body, frame))


@function
def carried(layer: LayerInputs, number: Expr, label: Expr, point: Expr, start: Frame, end: Frame) -> Expr:
    """Where a point that is fixed to a surface goes between two frames. A body's number is negative for the ground."""
    assert layer.meets
    if not layer.meets.bodies_move:
        return point
    body = body_of(layer, number)
    before, after = (pose_of(layer, body, each) for each in (start, end))
    if layer.meets.deforms:
        own = tuple(triangle_of(layer, body, label, each) for each in (start, end))
        before, after = chosen(body.deforms, own, (before, after))
    x, y, z = (a - b for a, b in zip(after.axes, before.axes, strict=True))
    moved = Pose((x, y, z), after.origin - before.origin).to_world(before.to_own(point))
    return point + select(number < 0, lift(0, Kind.VECTOR), moved)


@function
def within_triangle(layer: LayerInputs, number: Expr, label: Expr, point: Expr, frame: Frame) -> Expr:
    """A path that grazes a deforming triangle can cross its plane far from it. This brings such a point over it."""
    if not (layer.meets and layer.meets.deforms):
        return point
    body = body_of(layer, number)
    triangle = triangle_of(layer, body, label, frame)
    own = triangle.to_own(point)
    u, v = maximum(own.x, 0), maximum(own.y, 0)
    moved = transform(triangle.axes, vector(u, v, 0) / maximum(u + v, 1) - vector(own.x, own.y, 0))
    return point + select(body.deforms & (number > -0.5), moved, lift(0, Kind.VECTOR))
