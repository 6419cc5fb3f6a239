"""The law: a particle's state as a formula of its layer, its serial number, its emitter's history and the time."""

from dataclasses import dataclass
from functools import lru_cache

from ..expr import Expr
from . import look, motion
from .birth import Axes, born
from .inputs import Features, Settings
from .orientation import orient


@dataclass(frozen=True, eq=False)
class Particle:
    alive: Expr
    age: Expr
    position: Expr
    velocity: Expr
    size: Expr
    color: Expr
    alpha: Expr
    axes: Axes  # as long as the particle is wide


@lru_cache(maxsize=512)
def particle(features: Features, animated: bool) -> Particle:
    """The formulas for a layer with these features. `animated` is whether the emitter's state changes over time."""
    layer = Settings(features)
    birth = born(layer, animated)
    life = motion.live(layer, birth)
    flight = motion.fly(layer, birth, life)
    size = look.size(layer, birth, life)
    x, y, z = orient(layer, birth, life, flight)
    return Particle(
        alive=birth.age < life.span,
        age=birth.age,
        position=flight.position,
        velocity=flight.velocity,
        size=size,
        color=look.color(layer, birth, life),
        alpha=look.alpha(layer, birth, life),
        axes=(x * size, y * size, z * size),
    )
