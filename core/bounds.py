"""Spheres that hold all of a span's particles, for skipping what is off screen. They err on the large side."""

import math
from functools import lru_cache

import numpy as np

from .assets import Mesh
from .cast import Cast
from .law.forces import TURBULENCE_REACH
from .layer import Layer
from .parts import Part
from .spans import Spans
from .track import STATE, Floats

_OVERSHOOT = 1.4  # of the Elastic easings


def _shape_radius(layer: Layer, shape: Mesh | None) -> float:
    radii = {"POINT": 0, "BOX": math.hypot(*layer.volume) / 2, "LINE": layer.length / 2}
    radii |= {"CONE": math.hypot(layer.radius, layer.length)} | dict.fromkeys(
        ("MESH", "CURVE"), shape.radius if shape else 0
    )
    return radii.get(layer.shape, layer.radius)


def _travel(
    layer: Layer, shape: Mesh | None, life: float, factor: float, inherited: float
) -> tuple[Floats, float, float]:
    """How far gravity moves the middle of the cloud, its radius about that, and the greatest speed in it."""
    t = max(layer.life) * life
    drag = layer.drag if layer.use_drag else 0
    coast = min(t, 1 / drag) if drag else t
    fall = min(t * t / 2, t * coast)
    speed = max(map(abs, layer.speed)) * factor + (
        abs(layer.inherit_velocity) * inherited if layer.inherit_velocity else 0
    )
    pull = np.array(layer.gravity) + drag * np.array(layer.wind)
    g = math.hypot(*pull)
    start = _shape_radius(layer, shape)
    is_eased = layer.easing != "LINEAR"
    swirls = layer.use_turbulence or layer.use_orbit or layer.use_attraction
    fastest = math.inf if swirls or is_eased else speed + g * coast

    drift, radius = pull * fall / 2, start + g * fall / 2
    # An easing that dips below zero runs time backwards, where drag speeds a particle up.
    radius += speed * (t * _OVERSHOOT * math.exp(min(drag * t * (_OVERSHOOT - 1), 50)) if is_eased else coast)
    if layer.use_attraction or layer.use_orbit or layer.use_ground:
        drift, radius = 0 * drift, radius + g * fall / 2
    if layer.use_attraction:
        radius += 2 * (math.hypot(*layer.attraction_point) + math.hypot(*layer.offset) + start)
    if layer.use_orbit:
        radius *= math.exp(min(max(-layer.orbit_pull * t, 0), 20))
    if layer.use_turbulence:
        radius += layer.turbulence * TURBULENCE_REACH
    if layer.use_ground and layer.on_ground == "BOUNCE":
        radius += fastest * t
    return drift, radius + math.hypot(*layer.offset), fastest


def largest_size(part: Part) -> float:
    """The width of the largest particle, before the emitter's factor and scale."""
    layer, size = part.layer, 1.0
    for each in part.lineage.layers:
        size *= max(each.size)
        if not each.inherit_size:
            break
    for curve in [layer.size_curve] * layer.use_size_curve + [layer.speed_size_curve] * layer.use_size_by_speed:
        size *= max(*curve.samples, 0)
    return size * (layer.trail_width if part.is_trail else max(layer.proportions) if layer.use_proportions else 1)


@lru_cache(maxsize=1024)
def _extent(part: Part, life: float, speed: float, size: float, emitter_speed: float) -> tuple[Floats, float]:
    drift, radius, fastest = np.zeros(3), 0.0, emitter_speed
    for layer, shape in reversed(list(zip(part.lineage.layers, part.lineage.shapes, strict=True))):
        own_drift, own_radius, fastest = _travel(layer, shape, life, speed, fastest)
        drift, radius = drift + own_drift, radius + own_radius
    layer = part.layer
    half = part.mesh.radius / part.mesh.longest_side if part.mesh else 0.75
    half += math.hypot(*layer.pivot) if layer.use_proportions else 0
    if layer.orientation == "STRETCHED" and layer.stretch:
        half *= 1 + fastest * layer.stretch
    return drift, radius + half * largest_size(part) * size


def _rounded_up(value: float) -> float:
    """To a few steps an octave, so that an animated emitter finds its answer in the cache."""
    return 2 ** (math.ceil(4 * math.log2(value)) / 4) if value > 0 else 0.0


def spheres(part: Part, spans: Spans, cast: Cast) -> tuple[Floats, Floats]:
    """A centre and a radius for each span. The radius is infinite where the motion has no simple bound."""
    most = cast.extremes
    drift, radius = _extent(part, *map(_rounded_up, (most.life, most.speed, most.size, most.own_speed)))
    middles = drift * ((most.least_scale + most.stretch) / 2)[:, None]
    radii = radius * most.stretch + math.hypot(*drift) * (most.stretch - most.least_scale) / 2
    origin = STATE["origin"]
    centres, moved = spans.state[:, origin] + middles[spans.owner], 0
    if spans.animated:
        moved = np.abs(spans.slope[:, origin]) @ np.ones(3) * (spans.ticks - 1) * spans.interval
    if spans.behind:
        moved += np.linalg.norm(spans.state[:, origin] - spans.behind[0].state[:, origin], axis=1) + moved
    return centres, radii[spans.owner] + moved
