"""A layer that goes to its emitter's target. Each mode bends the flight that the particle would otherwise have."""

import math
from collections.abc import Callable
from dataclasses import replace

from ..expressions.expr import (
    Expr,
    absolute,
    cos,
    floor,
    maximum,
    minimum,
    mix,
    normalize,
    power,
    saturate,
    select,
    sin,
    smooth,
    sqrt,
)
from ..expressions.functions import function
from ..objects.tables import Form
from . import objects, shapes
from .birth import Birth, transform
from .layer_inputs import LayerInputs
from .scene_time import Frame

Fly = Callable[[Birth], Expr]  # the position of a particle, at its age


def _form(layer: LayerInputs) -> Form:
    assert layer.uses.target
    return layer.uses.target


def is_steered(layer: LayerInputs) -> bool:
    return layer.use_target and layer.uses.target is not None and layer.orientation != "BEAM"


def _frame(layer: LayerInputs, birth: Birth, age: Expr) -> Frame:
    return objects.frame_of(layer, _form(layer), birth, age)


@function
def aim(layer: LayerInputs, birth: Birth, frame: Frame) -> Expr:
    """The target's origin, or a particle's own place near it."""
    origin = objects.pose_at(layer.target, _form(layer), frame).origin
    return origin + shapes.in_ball(birth, "target") * (layer.target_radius * birth.scale)


def _rank(birth: Birth) -> Expr:
    """A target's points lie in their order of leaving."""
    return birth.random("target.point")


def life_of(layer: LayerInputs, birth: Birth, lifetime: Expr, speed: Expr) -> tuple[Expr, Expr]:
    """No life runs backwards, and those that leave a target have equally long to go."""
    if layer.target_mode == "SETTLE":
        lifetime = maximum(lifetime - layer.leaving * (1 - _rank(birth)), 0)
    return lifetime, absolute(speed)


def _settled(layer: LayerInputs, birth: Birth, fly: Fly) -> Expr:
    """One that has left flies anew, from its place as that was then."""
    form, own = _form(layer), layer.target
    leaves = maximum(*layer.arrival) + layer.hold + layer.leaving * _rank(birth)
    has_left, frame = birth.age > leaves, _frame(layer, birth, minimum(birth.age, leaves))
    local = objects.point(own, form, floor(_rank(birth) * own.count), frame)
    place = objects.pose_at(own, form, frame).to_world(local)
    flying = birth.aged(select(has_left, birth.age - leaves, birth.age))
    free = fly(replace(flying, start=select(has_left, place, shapes.start_position(layer, birth))))
    arrived = smooth(birth.age / birth.between("target.arrival", *layer.arrival))
    return select(has_left, free, select(arrived < 1, mix(free, place, arrived), place))


@function
def _on_curve(layer: LayerInputs, birth: Birth, progress: Expr) -> Expr:
    form, own, frame = _form(layer), layer.target, _frame(layer, birth, birth.age)
    place = saturate(progress) * (own.count - 1)
    first = minimum(floor(place), own.count - 2)
    point, side, up = (
        mix(read(own, form, first, frame), read(own, form, first + 1, frame), place - first)
        for read in (objects.point, objects.normal, objects.color)
    )
    pose, angle = objects.pose_at(own, form, frame), birth.random("target.angle") * math.tau
    angle += layer.target_twist * progress
    radius = layer.target_radius * birth.scale * sqrt(birth.random("target.radius"))
    return pose.to_world(point) + normalize(transform(pose.axes, side * cos(angle) + up * sin(angle))) * radius


def steered(layer: LayerInputs, birth: Birth, progress: Expr, eased: Expr, fly: Fly) -> Expr:
    if layer.target_mode == "SETTLE":
        return _settled(layer, birth, fly)
    if layer.target_mode == "FOLLOW":
        return _on_curve(layer, birth, eased) + (fly(birth) - shapes.start_position(layer, birth))
    goal = aim(layer, birth, _frame(layer, birth, birth.age))
    return mix(fly(birth), goal, power(maximum(progress, 1e-9), layer.target_turn))
