"""Sub-emitters. A child's birth is its parent's law, evaluated at the age of the event."""

from collections.abc import Sequence
from dataclasses import replace

from ..expressions.expr import Expr, alias, floor, lift, maximum, minimum, scramble, to_float, to_int
from ..expressions.hashing import GOLDEN
from ..history.track import EmitterState
from ..model.menus import Emission
from . import look
from .birth import Birth, born
from .inputs import CHILDREN_PER_PARENT
from .layer_inputs import LayerInputs
from .motion import Motion

_SLACK = 4e-6  # seconds by which an event that is meant to fall on a frame may miss it


def descend(layers: Sequence[LayerInputs], animated: bool, index: Expr) -> Motion:
    """The particle with this number among those of `layers[0]`, whose ancestors follow it in the list."""
    layer, *ancestors = layers
    if not ancestors:
        return Motion.of(layer, born(layer, animated, index))
    siblings = CHILDREN_PER_PARENT[layer.generation].expr
    parent_index = index // siblings
    return Motion.of(
        layer,
        _child(
            layer,
            descend(ancestors, animated, parent_index),
            index - parent_index * siblings,
            siblings,
        ),
    )


def _child(layer: LayerInputs, parent: Motion, member: Expr, siblings: Expr) -> Birth:
    elapsed = parent.birth.age - layer.delay
    last_age = parent.flight.last_age
    exists = parent.birth.exists & (last_age > 0)
    if layer.emission == "PATH":
        # A parent has an endless row of children, and these are the latest few: only as many as can be alive.
        newest = floor(minimum(elapsed + _SLACK, last_age - _SLACK) * layer.rate)
        number = newest + 1 + to_float(member) - to_float(siblings)
        exists &= number > -0.5
        event, member = number / maximum(layer.rate, 1e-9), to_int(maximum(number, 0))
    else:
        events: dict[Emission, Expr] = {"BIRTH": lift(0), "DEATH": last_age, "BOUNCE": parent.flight.impact_age}
        event = events[layer.emission]
        exists &= event < elapsed + _SLACK

    then = parent.aged(minimum(maximum(event, 0), last_age))
    identity = scramble(scramble(parent.birth.identity + layer.seed) + member * GOLDEN)
    age, phase = alias(maximum(elapsed - event, 0), "age"), parent.birth.phase + event + layer.delay
    return Birth(exists, identity, age, phase, as_emitter(layer, then), parent.birth.home, parent.birth.scale)


def as_emitter(layer: LayerInputs, parent: Motion) -> EmitterState[Expr, Expr]:
    """What a layer's particles take from their parent."""
    own = parent.birth.emitter
    return replace(
        own,
        origin=parent.flight.position,
        velocity=parent.flight.velocity,
        tint=look.hue(parent) if layer.inherit_color else own.tint,
        size=look.born_size(parent) if layer.inherit_size else own.size,
    )
