"""Blender's force fields, on a particle of 1 kg."""

import math
from dataclasses import dataclass

from ..environment.fields import FIELD_ROWS, FieldForm, FieldValues
from ..expressions.expr import (
    Expr,
    Kind,
    absolute,
    atan2,
    cross,
    dot,
    length,
    lift,
    lookup,
    maximum,
    minimum,
    normalize,
    power,
    select,
    sqrt,
)
from ..expressions.functions import function
from .forces import swirl
from .layer_inputs import LayerInputs
from .scene_time import Frame

# Blender's Turbulence is Perlin noise, which GLSL and numpy lack. These give our swirls its mean force and its scale.
_NOISE_STRENGTH, _NOISE_FREQUENCY = 0.3, 4.6


@dataclass(frozen=True)
class Push:
    """The acceleration is `force - (drag + square_drag * speed) * velocity`."""

    force: Expr
    drag: Expr
    square_drag: Expr


def _fading(limits: Expr, x: Expr) -> Expr:
    return select(x > limits.y, 0, power(1 + maximum(x - limits.x, 0), -limits.z))


def _falloff(form: FieldForm, field: FieldValues[Expr], distance: Expr, offset: Expr) -> Expr:
    height = dot(offset, field.axis)
    radius = length(offset - field.axis * height)
    if form.falloff == "SPHERE":
        factor = _fading(field.distances, distance)
    else:
        outward = radius if form.falloff == "TUBE" else atan2(radius, height) * (180 / math.pi)
        factor = _fading(field.distances, absolute(height)) * _fading(field.radii, outward)
    return select(height * form.side < 0, 0, factor) if form.side else factor


@function
def _push(form: FieldForm, field: FieldValues[Expr], position: Expr) -> Push:
    offset, zero = position - field.origin, lift(0)
    along = field.axis * dot(offset, field.axis)
    away = (
        offset if form.shape == "POINT" else offset - along if form.shape == "LINE" or form.kind == "VORTEX" else along
    )
    distance, (strength, damping, flow) = length(away), (field.strengths.x, field.strengths.y, field.strengths.z)
    falloff = _falloff(form, field, distance, offset)
    size, drag = strength * falloff, flow * falloff
    match form.kind:
        case "WIND":
            return Push(field.axis * size, drag, zero)
        case "FORCE":
            size /= maximum(distance * distance, 1e-6) if form.is_gravitation else 1
            return Push(normalize(away) * size, drag, zero)
        case "VORTEX" if form.shape == "POINT":
            return Push(normalize(cross(field.axis, away)) * (size * distance), drag, zero)
        case "VORTEX":
            around = cross(field.axis, offset) * size
            return Push(around + cross(field.axis, around) * size, drag + 1, zero)
        case "HARMONIC":
            return Push(
                normalize(away) * ((field.size.x - distance) * size), damping * 2 * sqrt(absolute(strength)), zero
            )
        case "DRAG":
            return Push(lift(0, Kind.VECTOR), minimum(damping, 2) * falloff, minimum(strength, 2) * falloff)
        case "TURBULENCE":
            place = (position if form.is_global else offset) * (_NOISE_FREQUENCY / field.size.x)
            return Push(swirl(place, zero, field.size.y) * (size * _NOISE_STRENGTH), drag, zero)


@function
def _values(layer: LayerInputs, first: Expr) -> FieldValues[Expr]:
    return FieldValues(*(lookup(layer.scene.fields, first + row) for row in range(FIELD_ROWS)))


def push(layer: LayerInputs, position: Expr, frame: Frame) -> Push:
    """Of all the fields together."""
    assert layer.meets
    forms, total = layer.meets.fields, Push(lift(0, Kind.VECTOR), lift(0), lift(0))
    first = (
        frame.rounded(layer.scene.last_field_frame, 1) * (len(forms) * FIELD_ROWS)
        if layer.meets.fields_change
        else lift(0)
    )
    for number, form in enumerate(forms):
        own = _push(form, _values(layer, first + number * FIELD_ROWS), position)
        total = Push(total.force + own.force, total.drag + own.drag, total.square_drag + own.square_drag)
    weight = layer.field_weight
    return Push(total.force * weight, total.drag * absolute(weight), total.square_drag * absolute(weight))
