"""Sub-emitters. A child's birth is its parent's law, evaluated at the age of the event."""

from collections.abc import Sequence
from dataclasses import replace

from ..expressions.expr import Expr, floor, held, lift, maximum, minimum, scramble, to_float, to_int
from ..expressions.functions import function
from ..expressions.hashing import GOLDEN
from ..history.track import EmitterState
from ..model.menus import Emission
from . import keys, look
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
    parent_index, place = _among_siblings(layer, index)
    parent = descend(ancestors, animated, parent_index)
    own, parent_age = _child(layer, parent, place)
    return Motion.of(layer, replace(own, emitter=as_emitter(layer, parent.aged(parent_age))).aged(own.age))


@function
def _among_siblings(layer: LayerInputs, index: Expr) -> tuple[Expr, Expr]:
    """Its parent's number, and its own among that parent's children."""
    siblings = CHILDREN_PER_PARENT[layer.generation].expr
    parent = index // siblings
    return parent, index - parent * siblings


@function
def _child(layer: LayerInputs, parent: Motion, place: Expr) -> tuple[Birth, Expr]:
    """Its birth, but for its emitter's state, and its parent's age at the event."""
    elapsed = parent.birth.age - layer.delay
    last_age = parent.flight.last_age
    exists = parent.birth.exists & (last_age > 0)
    if layer.emission == "PATH":
        # A parent has an endless row of children, and these are the latest few: only as many as can be alive.
        rate = keys.at_birth(layer, parent.birth.time).rate
        newest = floor(minimum(elapsed + _SLACK, last_age - _SLACK) * rate)
        number = newest + 1 + to_float(place) - to_float(CHILDREN_PER_PARENT[layer.generation].expr)
        exists &= number > -0.5
        event, place = number / maximum(rate, 1e-9), to_int(maximum(number, 0))
    else:
        events: dict[Emission, Expr] = {"BIRTH": lift(0), "DEATH": last_age, "BOUNCE": parent.flight.impact_age}
        event = events[layer.emission]
        exists &= event < elapsed + _SLACK
    time = parent.birth.time and keys.of_event(layer, parent.birth.time, event + layer.delay)
    if layer.emission != "PATH" and "count" in (layer.varying or ()):
        exists &= to_float(place) + 0.5 < keys.at_birth(layer, time).count
    own = replace(
        parent.birth,
        exists=exists,
        identity=scramble(scramble(parent.birth.identity + layer.seed) + place * GOLDEN),
        age=maximum(elapsed - event, 0),
        phase=parent.birth.phase + event + layer.delay,
        time=time,
        age_now=time and held(maximum(elapsed - event, 0)),
    )
    return own, minimum(maximum(event, 0), last_age)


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
