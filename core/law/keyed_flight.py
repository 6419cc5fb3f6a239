"""A flight under forces that vary. Its first and last piece are closed forms, and `history.flights` has the rest."""

import math
from dataclasses import dataclass, replace

from ..expressions.expr import Expr, exp, floor, lift, log, lookup, maximum, select
from ..expressions.functions import function
from ..history.flights import MAP_ROWS
from . import forces, keys
from .keys import KeyTime
from .layer_inputs import LayerInputs


@dataclass(frozen=True)
class Transition:
    """Each pair is the position and the velocity that follow from something."""

    from_position: tuple[Expr, Expr]  # of 1, from the point of attraction
    from_velocity: tuple[Expr, Expr]  # of 1
    from_forces: tuple[Expr, Expr]


_STAYS = lift(1), lift(0)  # with no attraction


@function
def _then(first: Transition, second: Transition) -> Transition:
    def moved(state: tuple[Expr, Expr]) -> tuple[Expr, Expr]:
        position, velocity = (
            a * state[0] + b * state[1] for a, b in zip(second.from_position, second.from_velocity, strict=True)
        )
        return position, velocity

    pushed = moved(first.from_forces)
    from_forces = pushed[0] + second.from_forces[0], pushed[1] + second.from_forces[1]
    return Transition(moved(first.from_position), moved(first.from_velocity), from_forces)


@function
def _within(layer: LayerInputs, piece: Expr, t: Expr) -> Transition:
    acceleration, rates = (lookup(layer.tables.piece_forces, piece * 2 + row) for row in range(2))
    drag, attraction = rates.x if layer.use_drag else lift(0), rates.y if layer.use_attraction else lift(0)
    coast, fall = forces.response(layer.with_values(drag=drag, attraction=attraction), t)
    stays = 1 - attraction * fall
    return Transition(
        (stays, -attraction * coast), (coast, stays - drag * coast), (acceleration * fall, acceleration * coast)
    )


@function
def _stored(layer: LayerInputs, entry: Expr) -> Transition:
    velocity, *pushed, position = (lookup(layer.tables.flights, entry * MAP_ROWS + row) for row in range(MAP_ROWS))
    from_position = (position.x, position.y) if layer.use_attraction else _STAYS
    return Transition(from_position, (velocity.x, velocity.y), (pushed[0], pushed[1]))


@function
def _entries(layer: LayerInputs, first: Expr, last: Expr) -> tuple[Expr, Expr]:
    """The two that lead from one knot to another. They meet at the only multiple of a power of two on the way."""
    level = floor(log(maximum(last - first, 1) + 0.5) * (1 / math.log(2)))
    double = floor(exp(level * math.log(2)) + 0.5) * 2
    level += select(floor((first + 0.5) / double) < floor((last + 0.5) / double), 1, 0)
    start, is_empty = level * layer.tables.knot_count, last < first + 0.5
    return select(is_empty, 1, (start + first) * 2), select(is_empty, 1, (start + last) * 2 + 1)


@function
def transition(layer: LayerInputs, birth: KeyTime, end: KeyTime) -> Transition:
    is_split, following = birth.piece < end.piece, birth.piece + 1
    head = select(is_split, -keys.since_knot(layer, birth, following), end.rest - birth.rest)
    found = _within(layer, birth.piece, head)
    for entry in _entries(layer, following, end.piece):
        found = _then(found, _stored(layer, entry))
    return _then(found, _within(layer, end.piece, select(is_split, keys.since_knot(layer, end, end.piece), 0)))


def end_of_flight(layer: LayerInputs, birth: KeyTime, t: Expr, is_reversed: Expr) -> KeyTime:
    """A particle that lives its life backwards would need keys that are yet to come, so it keeps those of its birth."""
    end = keys.later(layer, birth, t)
    return replace(end, piece=select(is_reversed, birth.piece, end.piece))
