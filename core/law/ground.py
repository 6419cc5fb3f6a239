"""Bouncing on a level plane. Heights here are above it."""

import math
from dataclasses import dataclass
from typing import Protocol

from ..expressions.expr import Expr, absolute, exp, floor, length, lift, log, maximum, minimum, power, select, sqrt
from ..expressions.functions import function
from .birth import Birth
from .forces import coast, fall
from .layer_inputs import LayerInputs

NEVER = 1e6  # seconds
_LAST_BOUNCE = math.log(0.01)  # bouncing ends once it has slowed to this fraction of the impact's speed


def level(layer: LayerInputs, birth: Birth) -> Expr:
    """The plane's Z."""
    if layer.ground_space == "WORLD":
        return layer.ground_height
    return birth.home.z + layer.ground_height * birth.scale


def landing_time(height: Expr, speed: Expr, acceleration: Expr) -> Expr:
    """Without drag, for a flight that does land."""
    root = sqrt(maximum(speed * speed - 2 * acceleration * height, 0))
    # Two forms of the quadratic's root, each used where it has no cancellation.
    lobbed = (speed + root) / maximum(-acceleration, 1e-12)
    return minimum(select(speed > 0, lobbed, 2 * height / maximum(root - speed, 1e-12)), NEVER)


@dataclass(frozen=True)
class Drop:
    """The vertical component of a flight, until it first hits the ground."""

    layer: LayerInputs
    start: Expr
    speed: Expr
    acceleration: Expr

    @function
    def height(self, t: Expr) -> Expr:
        return self.start + self.speed * coast(self.layer, t) + self.acceleration * fall(self.layer, t)

    @function
    def velocity(self, t: Expr) -> Expr:
        decay = exp(-self.layer.drag * t) if self.layer.use_drag else 1
        return self.speed * decay + self.acceleration * coast(self.layer, t)

    def pull(self, _t: Expr) -> Expr:
        """Downward, on a particle at rest."""
        return -self.acceleration

    @function
    def impact_time(self) -> Expr:
        """NEVER if it misses."""
        start = maximum(self.start, 0)
        square = self.speed * self.speed - 2 * self.acceleration * start
        t = landing_time(start, self.speed, self.acceleration)
        hits = (self.start > -1e-4) & (minimum(self.speed, self.acceleration) < 0) & (square > -1e-12)
        if self.layer.use_drag:
            # Newton's method. The time without drag lies past the top of the arc, from where it cannot overshoot back.
            for _ in range(5):
                t = minimum(maximum(t - self.height(t) / minimum(self.velocity(t), -1e-6), 0), NEVER)
            hits &= absolute(self.height(t)) < 1e-3 * (1 + start)
        return select(hits, t, NEVER)


class Falling(Protocol):
    def velocity(self, t: Expr, /) -> Expr: ...
    def pull(self, t: Expr, /) -> Expr: ...


@dataclass(frozen=True)
class Rebound:
    height: Expr
    slid: Expr  # the time that the sideways velocity at impact would take to cover the distance since
    moving: Expr  # how much of the time since the impact it has been in motion


def first_bounce(layer: LayerInputs, birth: Birth, drop: Falling, impact: Expr) -> tuple[Expr, Expr, Expr]:
    """The particle's restitution, its upward speed after the impact, and the pull that brings it down again."""
    e = maximum(birth.between("restitution", *layer.restitution) if layer.on_ground == "BOUNCE" else 0, 1e-3)
    return e, maximum(-drop.velocity(impact), 1e-6) * e, maximum(drop.pull(impact), 1e-4)


@function
def rebound(layer: LayerInputs, birth: Birth, drop: Falling, impact: Expr, sideways: Expr, since: Expr) -> Rebound:
    """Each bounce is a parabola e times as long as the last, so their number and their sum are a geometric series."""
    e, up, g = first_bounce(layer, birth, drop, impact)
    if layer.on_ground == "STICK":
        return Rebound(lift(0), lift(0), lift(0))
    retained = maximum(1 - layer.friction, 1e-6) if layer.on_ground == "BOUNCE" else lift(1)
    first = 2 * up / g

    def series(ratio: Expr, terms: Expr) -> Expr:
        return first * (1 - power(ratio, terms)) / (1 - ratio)

    bounces = floor(_LAST_BOUNCE / log(e)) + 1
    airborne = minimum(since, series(e, bounces))
    done = minimum(maximum(floor(log(maximum(1 - airborne * (1 - e) / first, 1e-9)) / log(e)), 0), bounces - 1)
    t = airborne - series(e, done)
    is_bouncing = since < series(e, bounces)
    height = select(is_bouncing, up * power(e, done) * t - g * t * t * 0.5, 0)

    pace = power(retained, done + 1)
    stopping = maximum(length(sideways) * pace / maximum(layer.friction * g, 1e-9), 1e-9)
    sliding = minimum(since - airborne, stopping)
    slid = retained * series(e * retained, done) + pace * (t + sliding * (1 - sliding / (2 * stopping)))
    return Rebound(height, slid, airborne + sliding)
