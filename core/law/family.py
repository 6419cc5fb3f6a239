"""Sub-emitters. A child's birth is its parent's law, evaluated at the age of the event."""

from collections.abc import Sequence

from ..expressions.expr import Expr, Kind, alias, floor, lift, maximum, minimum, scramble, to_float, to_int, variable
from ..expressions.hashing import GOLDEN
from . import look
from .birth import Birth, born
from .inputs import Settings
from .motion import Motion

_SLACK = 4e-6  # seconds by which an event that is meant to fall on a frame may miss it


def descend(layers: Sequence[Settings], animated: bool, index: Expr) -> Motion:
    """The particle with this number among those of `layers[0]`, whose ancestors follow it in the list."""
    layer, *ancestors = layers
    if not ancestors:
        return Motion.of(layer, born(layer, animated, index))
    children_per_parent = variable("span", f"brood.{layer.generation}", Kind.INT)
    parent_index = index // children_per_parent
    return Motion.of(
        layer,
        _child(
            layer,
            descend(ancestors, animated, parent_index),
            index - parent_index * children_per_parent,
            children_per_parent,
        ),
    )


def _child(layer: Settings, parent: Motion, member: Expr, children_per_parent: Expr) -> Birth:
    elapsed = parent.birth.age - layer.delay
    last_age = parent.flight.last_age
    exists = parent.birth.exists & (last_age > 0)
    if layer.emission == "PATH":
        # The brood is the latest few of an endless row of children: only as many as can be alive.
        newest = floor(minimum(elapsed + _SLACK, last_age - _SLACK) * layer.rate)
        number = newest + 1 + to_float(member) - to_float(children_per_parent)
        exists &= number > -0.5
        event, member = number / maximum(layer.rate, 1e-9), to_int(maximum(number, 0))
    else:
        event = {"BIRTH": lift(0), "DEATH": last_age, "BOUNCE": parent.flight.impact_age}[layer.emission]
        exists &= event < elapsed + _SLACK

    then = parent.aged(minimum(maximum(event, 0), last_age))
    emitter = dict(parent.birth.emitter) | {"origin": then.flight.position, "velocity": then.flight.velocity}
    if layer.inherit_color:
        emitter["tint"] = look.hue(then)
    if layer.inherit_size:
        emitter["size"] = look.born_size(then)
    identity = scramble(scramble(parent.birth.identity + layer.integer("seed")) + member * GOLDEN)
    moment = parent.birth.moment + event + layer.delay
    return Birth(exists, identity, alias(maximum(elapsed - event, 0), "age"), moment, emitter)
