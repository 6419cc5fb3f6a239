"""Where a particle starts, and which way it goes. Each shape gives an evenly spread point and its normal there."""

import math
from collections.abc import Callable

from ..expressions.expr import (
    Expr,
    Kind,
    assume,
    cos,
    cross,
    dot,
    floor,
    lift,
    lookup,
    maximum,
    mix,
    normalize,
    power,
    select,
    sin,
    sqrt,
    vector,
)
from ..expressions.functions import function
from ..model.menus import Shape
from . import sources
from .birth import Birth, transform
from .layer_inputs import LayerInputs

UP = vector(0, 0, 1)

Spot = tuple[Expr, Expr]


def _around(angle: Expr, radius: Expr | float, z: Expr | float) -> Expr:
    return vector(cos(angle) * radius, sin(angle) * radius, z)


@function
def _on_cap(birth: Birth, purpose: str, depth: Expr | float) -> Expr:
    """A direction within `depth` of the top of the unit sphere. Equal heights of a sphere have equal areas."""
    drop = birth.random(f"{purpose}.height") * depth
    return _around(
        birth.random(f"{purpose}.angle") * math.tau, sqrt(maximum(assume(drop * (2 - drop), high=1), 0)), 1 - drop
    )


def _cube_root(x: Expr) -> Expr:
    return power(maximum(x, 1e-12), 1 / 3)


def _point(_layer: LayerInputs, _birth: Birth) -> Spot:
    return lift(0, Kind.VECTOR), UP


def _box(layer: LayerInputs, birth: Birth) -> Spot:
    size = layer.volume
    inside = birth.between("position", size * -0.5, size * 0.5)
    if not layer.use_surface:
        return inside, UP
    across_x, across_y, across_z = size.y * size.z, size.x * size.z, size.x * size.y
    pick = birth.random("face") * (across_x + across_y + across_z)
    axis = select(pick < across_x, vector(1, 0, 0), select(pick < across_x + across_y, vector(0, 1, 0), UP))
    side = select(birth.random("side") < 0.5, -1, 1)
    return mix(inside, size * (side * 0.5), axis), axis * side


def _sphere(layer: LayerInputs, birth: Birth) -> Spot:
    normal = _on_cap(birth, "shape", 2 if layer.shape == "SPHERE" else 1)
    return normal * (layer.radius * (1 if layer.use_surface else _cube_root(birth.random("depth")))), normal


def _cone(layer: LayerInputs, birth: Birth) -> Spot:
    angle = birth.random("shape.angle") * math.tau
    along = (sqrt if layer.use_surface else _cube_root)(birth.random("depth"))
    out = 1 if layer.use_surface else sqrt(birth.random("shape.radius"))
    return _around(angle, layer.radius * out, layer.length) * along, normalize(
        _around(angle, layer.length, -layer.radius)
    )


def _disc(layer: LayerInputs, birth: Birth) -> Spot:
    inner = maximum(layer.radius - layer.ring_width, 0) if layer.shape == "RING" else lift(0)
    radius = sqrt(birth.between("shape.radius", inner * inner, layer.radius * layer.radius))
    return _around(birth.random("shape.angle") * layer.arc, radius, 0), UP


def _line(layer: LayerInputs, birth: Birth) -> Spot:
    return vector((birth.random("position.x") - 0.5) * layer.length, 0, 0), UP


def weighted_pick(aliases: Expr, count: Expr, first: Expr, second: Expr) -> Expr:
    """From two random values. See `shape_table.aliases`."""
    drawn = floor(first * count)
    entry = lookup(aliases, drawn)
    return select(second < entry.x, drawn, entry.y)


def in_ball(birth: Birth, purpose: str) -> Expr:
    return _on_cap(birth, purpose, 2) * _cube_root(birth.random(f"{purpose}.depth"))


def _object(layer: LayerInputs, birth: Birth) -> Spot:
    """A still object that is filled plainly needs no spawn points; see `shape_table`."""
    if layer.uses.source:
        return sources.spot(layer, birth)
    tables = layer.shape_object
    element = weighted_pick(tables.aliases, tables.elements, birth.random("element"), birth.random("alias"))
    a, b, c = (lookup(tables.corners, element * 3 + corner) for corner in range(3))
    normal = lookup(tables.normals, element)
    along = birth.random("position.x")
    if layer.shape == "CURVE":
        return mix(a, b, along), normal
    return mix(a, mix(b, c, birth.random("position.y")), sqrt(along)), normal


_SHAPES: dict[Shape, Callable[[LayerInputs, Birth], Spot]] = {
    "POINT": _point,
    "BOX": _box,
    "SPHERE": _sphere,
    "HEMISPHERE": _sphere,
    "CONE": _cone,
    "DISC": _disc,
    "RING": _disc,
    "LINE": _line,
    "CURVE": _object,
    "MESH": _object,
}


def middle(layer: LayerInputs, birth: Birth) -> Expr:
    return birth.emitter.origin + transform(birth.axes, layer.offset)


@function
def start_position(layer: LayerInputs, birth: Birth) -> Expr:
    if birth.start is not None:
        return birth.start
    if sources.is_in_place(layer):
        return sources.in_place(layer, birth) + transform(birth.axes, layer.offset)
    point, _ = _SHAPES[layer.shape](layer, birth)
    return middle(layer, birth) + birth.to_world(point, layer.local_volume)


@function
def square_to(axis: Expr) -> Expr:
    """A unit vector at right angles to another: level, unless that one is vertical."""
    level = cross(axis, UP)
    return select(dot(level, level) > 1e-8, normalize(level), vector(1, 0, 0))


@function
def direction(layer: LayerInputs, birth: Birth) -> Expr:
    """In world space, and as long as the emitter's scale makes it."""
    if layer.direction_mode == "RANGE":
        aim = normalize(birth.between("direction", layer.direction_min, layer.direction_max))
        return birth.to_world(aim, layer.local_direction)
    scatter = _on_cap(birth, "spread", sin(layer.spread * 0.5) ** 2 * 2)
    if layer.direction_mode == "CONE":
        return birth.to_world(scatter, layer.local_direction)
    point, aim = _SHAPES[layer.shape](layer, birth)
    if layer.direction_mode != "NORMAL":
        aim = select(dot(point, point) > 1e-20, normalize(point), _on_cap(birth, "direction", 2))
        aim = -aim if layer.direction_mode == "INWARD" else aim
    across = square_to(aim)
    scattered = assume(transform((across, cross(aim, across), aim), scatter), -1, 1)
    return birth.to_world(scattered, layer.local_volume and not sources.is_in_place(layer))
