"""Sub-emitters. A child's birth is its parent's law, evaluated at the age of the event."""

from collections.abc import Sequence
from dataclasses import replace

from ..expressions.expr import (
    Expr,
    floor,
    held,
    lift,
    maximum,
    minimum,
    scramble,
    select,
    to_float,
    to_int,
)
from ..expressions.functions import function
from ..expressions.hashing import GOLDEN
from ..history.track import EmitterState
from ..model.menus import Emission
from . import keys, look
from .birth import Birth, born
from .hits import born_at
from .inputs import CHILDREN_PER_PARENT, INDEX, NUMBER
from .layer_inputs import LayerInputs
from .motion import Motion
from .replay import Replay, last_hit, replay, with_record

_SLACK = 4e-6  # seconds by which an event that is meant to fall on a frame may miss it

Layers = Sequence[LayerInputs]  # a layer, and then its ancestors


def formula(layers: Layers, animated: bool, index: Expr, number: Expr) -> Motion:
    """A particle as it would be if it met nothing itself. It has an index within its span, and a number in its pass."""
    layer, *ancestors = layers
    if not ancestors:
        return Motion.of(layer, born(layer, animated, index))
    parent_index, place = _among_siblings(layer, index)
    if ancestors[0].meets is not None:
        own = _of_replayed(layers, animated, index, number)
    else:
        parent = formula(ancestors, animated, parent_index, number)
        own, parent_age = _child(layer, parent, place)
        own = replace(own, emitter=as_emitter(layer, parent.aged(parent_age)))
    return Motion.of(layer, own.aged(own.age))


def needed_age(p: Motion, age: Expr) -> Expr:
    return select(p.flight.alive, age, 0)


def descend(layers: Layers, animated: bool, index: Expr, number: Expr) -> Motion:
    """The particle now, with all that it has met."""
    p = formula(layers, animated, index, number)
    if not p.layer.is_replayed:
        return p
    own = formula(layers, animated, INDEX.expr, NUMBER.expr)
    return with_record(p, replay(own, needed_age(own, own.birth.age), "now", 0), number)


def _event(layers: Layers, animated: bool, index: Expr, number: Expr) -> tuple[Motion, Replay | None, Birth, Expr]:
    """A child's parent by the formula, the records of how that ended, and what `_child` gives."""
    layer, *ancestors = layers
    (parent_index, place), parent_number = _among_siblings(layer, index), _among_siblings(layer, number)[0]
    parent = ended = formula(ancestors, animated, parent_index, parent_number)
    records = None
    if parent.layer.is_replayed:
        own, is_hit = formula(ancestors, animated, INDEX.expr, NUMBER.expr), layer.emission == "BOUNCE"
        records = replay(own, select(own.birth.exists, own.birth.age, 0), "end", parent.layer.generation, is_hit)
        ended = with_record(parent, records, parent_number)
    return parent, records, *_child(layer, ended, place)


def _of_replayed(layers: Layers, animated: bool, index: Expr, number: Expr) -> Birth:
    layer, parent_number = layers[0], _among_siblings(layers[0], number)[0]
    parent, records, own, age = _event(layers, animated, index, number)
    if records is None or layer.emission == "BIRTH":
        return replace(own, emitter=as_emitter(layer, parent.aged(age)))
    if layer.emission == "PATH":
        each, _, child, until = _event(layers, animated, INDEX.expr, NUMBER.expr)
        path = replay(each, select(child.exists, until, 0), "path", layer.generation)
        return replace(own, emitter=as_emitter(layer, with_record(parent.aged(age), path, number)))
    own = replace(own, emitter=as_emitter(layer, with_record(parent.aged(age), records, parent_number)))
    return born_at(layer, own, parent, last_hit(parent, records, parent_number))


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
        level=None,
        carried=None,
        reading=(reading := parent.birth.reading) and (reading[0], reading[1] + event + layer.delay),
        age_now=None if parent.birth.age_now is None else held(maximum(elapsed - event, 0)),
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
