"""The law: a particle's state as a formula of its layer, its serial number, its emitter's history and the time."""

from dataclasses import dataclass
from functools import lru_cache

from ..expressions.expr import Expr, Kind, variable
from ..model.lineage import Switches
from . import look, sprites
from .family import descend
from .inputs import Settings
from .sprites import Sprite

INDEX = variable("particle", "index", Kind.INT)  # its number within its span


@dataclass(frozen=True, eq=False)
class Particle:
    alive: Expr
    age: Expr
    position: Expr
    velocity: Expr
    size: Expr
    color: Expr
    alpha: Expr


def _layers(features: tuple[Switches, ...]) -> list[Settings]:
    return [Settings(switches, generation) for generation, switches in enumerate(features)]


@lru_cache(maxsize=512)
def particle(features: tuple[Switches, ...], animated: bool) -> Particle:
    """The formulas for a lineage with these features. `animated` is whether the emitter's state changes over time."""
    p = descend(_layers(features), animated, INDEX)
    width = look.size(p) * (p.layer.proportions.x if p.layer.use_proportions else 1)
    flight = p.flight
    return Particle(flight.alive, p.birth.age, flight.position, flight.velocity, width, look.color(p), look.alpha(p))


@lru_cache(maxsize=512)
def sprite(features: tuple[Switches, ...], animated: bool, is_trail: bool) -> Sprite:
    layers = _layers(features)
    if is_trail:
        segments = layers[0].integer("trail_segments")
        owner = INDEX // segments
        return sprites.trail(descend(layers, animated, owner), INDEX - owner * segments)
    if layers[0].is_ribbon:
        return sprites.ribbon(layers[0], animated, INDEX)
    return sprites.body(descend(layers, animated, INDEX))
