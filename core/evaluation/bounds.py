"""Boxes that hold all that a span draws. They err on the large side.

Each function follows its part of the law with ranges in place of values, and has a row for each emitter of a cast.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..expressions.interval import Interval
from ..history.batch import Extremes
from ..history.track import COLUMNS, Floats
from ..law.easing import overshoots
from ..law.forces import OCTAVES
from ..model.assets import Mesh
from ..model.layer import Layer
from ..schedule.spans import Spans
from . import probes
from .drawables import Drawable

_AGES = np.linspace(0, 1, 13)  # a life is bounded in slices, since a launch and gravity partly cancel
_OVERSHOOT = 0.4  # of the Back and Elastic easings
_UNBOUNDED = 1e12


@dataclass(frozen=True)
class _Cloud:
    box: Interval  # about the place where the particles are emitted
    speed: Floats  # the greatest, without easing


@dataclass(frozen=True)
class Extent:
    box: Interval  # about the emitter's origin
    width: Floats  # of the largest particle, before any stretch


def _exactly(value: object) -> Interval:
    return Interval.of(np.array(value, float))


def _to_world(box: Interval, radius: float, most: Extremes, local: bool) -> Interval:
    """As `Birth.to_world`, for vectors in a box that are no longer than `radius`."""
    if not local:
        return box * most.scale
    x, y, z = (most[f"{name}_axis"] * box[index] for index, name in enumerate("xyz"))
    return (x + y + z) & Interval.within(most.stretch * radius)


def _point(point: tuple[float, ...], most: Extremes) -> Interval:
    return _to_world(_exactly(point), math.hypot(*point), most, True)


def _shape(layer: Layer, shape: Mesh | None, most: Extremes) -> Interval:
    r, far = layer.radius, shape.radius if shape else 0
    half, radius = {
        "POINT": ((0, 0, 0), 0),
        "BOX": (np.abs(layer.volume) / 2, math.hypot(*layer.volume) / 2),
        "LINE": ((layer.length / 2, 0, 0), layer.length / 2),
        "CONE": ((r, r, layer.length), math.hypot(r, layer.length)),
        **dict.fromkeys(("DISC", "RING"), ((r, r, 0), r)),
        **dict.fromkeys(("MESH", "CURVE"), ((far, far, far), far)),
    }.get(layer.shape, ((r, r, r), r))
    return _to_world(Interval.within(np.array(half, float)), radius, most, layer.local_volume)


def _direction(layer: Layer, most: Extremes) -> Interval:
    if layer.direction_mode == "CONE":
        side = math.sin(min(layer.spread, math.pi / 2))
        box = Interval(np.array((-side, -side, math.cos(layer.spread))), np.array((side, side, 1)))
    elif layer.direction_mode == "RANGE":
        aim = Interval.of(np.array(layer.direction_min), np.array(layer.direction_max))
        squares = np.clip(0, aim.low, aim.high) ** 2, aim.magnitude**2
        others = [np.roll(each, 1) + np.roll(each, 2) for each in squares]
        box = Interval.of(*(x / np.sqrt(x * x + rest + 1e-30) for x in (aim.low, aim.high) for rest in others))
    else:
        return _to_world(Interval.within(np.ones(3)), 1, most, layer.local_volume)
    return _to_world(box, 1, most, layer.local_direction)


def _flight(layer: Layer, shape: Mesh | None, most: Extremes, emitter_speed: Floats, cycle: float) -> _Cloud:
    life = max(layer.life) * float(most["life"].high.max())
    drag = layer.drag * layer.use_drag
    coasts, falls = (Interval(each[:-1], each[1:])[:, None, None] for each in probes.under_drag(layer, life * _AGES))
    coast, fall = coasts.hull(), falls.hull()

    middle, spot = _point(layer.offset, most), _shape(layer, shape, most)
    launch = _direction(layer, most) * (Interval.of(*layer.speed) * most["speed"])
    inherited = abs(layer.inherit_velocity) * emitter_speed
    pull = _exactly(probes.steady_acceleration(layer)) * most.scale
    speed = unswirled = launch.longest + inherited + pull.longest * coast.high

    if overshoots(layer.easing):  # time may run backwards, where drag speeds a particle up
        coast = Interval(-life * _OVERSHOOT * math.exp(min(drag * life * _OVERSHOOT, 20)), life * (1 + _OVERSHOOT))
    if layer.use_attraction:
        gap = _point(layer.attraction_point, most) + (middle + spot) * _exactly(-1)
        moved = launch * Interval.within(coast.magnitude) + pull * fall + gap * Interval(0, 2)
        speed = speed + gap.longest * math.sqrt(layer.attraction)
    elif layer.easing == "LINEAR":
        moved = (launch * coasts + pull * falls).hull()
    else:
        moved = launch * coast + pull * fall
    box = spot + moved + Interval.within(inherited * coast.high)

    if layer.use_orbit:
        growth = math.exp(min(max(-layer.orbit_pull * life, 0), 20))
        radius = box.longest * growth
        box = Interval.within(radius)
        speed = speed * growth + radius * (max(map(abs, layer.orbit)) + abs(layer.orbit_pull))
    if layer.use_turbulence:
        churn = math.tau * (layer.turbulence_rate + 1 / cycle) * math.sqrt(2) + 1 / layer.turbulence_onset
        for frequency, strength, _ in OCTAVES:
            push = layer.turbulence * strength * math.sqrt(3) * most.scale.high
            box += Interval.within(push)
            speed = speed * (1 + layer.turbulence * strength * frequency * math.pi / layer.turbulence_size)
            speed += push * churn
    if layer.use_ground and layer.on_ground == "BOUNCE":
        height = np.minimum(unswirled * life, unswirled**2 / np.maximum(-2 * pull.high[:, 2:], 1e-9))
        box += Interval.within(speed * coasts.high.max() * (1, 1, 0)) + Interval(0, height * (0, 0, 1))
    return _Cloud(middle + box, speed)


def _largest_size(drawable: Drawable) -> float:
    """Before the emitter's factor and scale."""
    layer, size = drawable.layer, 1.0
    for each in drawable.lineage.layers:
        size *= max(each.size)
        if not each.inherit_size:
            break
    for curve in [layer.size_curve] * layer.use_size_curve + [layer.speed_size_curve] * layer.use_size_by_speed:
        size *= max(*curve.samples, 0)
    return size * (layer.trail_width if drawable.is_trail else max(layer.proportions) if layer.use_proportions else 1)


@lru_cache(maxsize=256)
def _extent(drawable: Drawable, most: Extremes, cycle: float) -> Extent:
    box, speed, cloud = _exactly(0), most["velocity"].longest, None
    for layer, shape in reversed(list(zip(drawable.lineage.layers, drawable.lineage.shapes, strict=True))):
        cloud = _flight(layer, shape, most, speed, cycle)
        box += cloud.box
        speed = cloud.speed + _UNBOUNDED * (layer.easing != "LINEAR")
    layer, width = drawable.layer, _largest_size(drawable) * most["size"].high * most.scale.high
    radius = drawable.mesh.radius / drawable.mesh.longest_side if drawable.mesh else 0.75
    radius += math.hypot(*layer.pivot) * layer.use_proportions
    if layer.orientation == "MESH":  # the emitter's axes may be sheared
        radius *= math.sqrt(3)
    if cloud and layer.orientation == "STRETCHED":
        radius *= 1 + cloud.speed / np.maximum(most.scale.low, 1e-9) * layer.stretch
    return Extent(box + Interval.within(radius * width), width[:, 0])


def extents(drawable: Drawable, spans: Spans) -> Extent:
    """In world space, with a row for each span."""
    batch = spans.batch
    own = _extent(drawable, batch.extremes, spans.cycle)
    if drawable.lineage.root.space == "LOCAL":
        origins = Interval.of(spans.present[:, COLUMNS.origin])
    else:
        origins = batch.origins(spans.segment, spans.last_segment)
        for earlier in spans.behind[:1]:
            origins |= batch.origins(earlier.segment, earlier.last_segment)
    return Extent(origins + own.box[spans.owner], own.width[spans.owner])
