"""Reads a layer's varying settings from its tables: at a birth, now, or at some time of a flight."""

from dataclasses import dataclass, replace

from ..expressions.expr import Expr, held, lift, lookup, maximum, saturate, search, select, vector
from ..expressions.functions import function
from ..history.knots import SLACK
from ..model import settings as kinds
from ..model.layer import Layer
from . import inputs
from .key_layout import key_layout
from .layer_inputs import CurveInput, LayerInputs, PaletteInput, RampInput


@dataclass(frozen=True)
class KeyTime:
    """A time on the emitter's clock, in two terms so that a late one is as precise as an early one."""

    whole: Expr
    rest: Expr
    piece: Expr  # between two knots


@function
def since_knot(layer: LayerInputs, time: KeyTime, knot: Expr) -> Expr:
    row = lookup(layer.tables.knots, knot)
    return (time.whole - row.x) + (time.rest - row.y)


@function
def found(layer: LayerInputs, whole: Expr, rest: Expr, first: Expr, last: Expr) -> KeyTime:
    """The time, with its piece among those from `first` to `last`."""
    key = vector(whole, rest * (1 + 2.4e-7) + SLACK, 0)
    return KeyTime(whole, rest, search(layer.tables.knots, key, first, last, layer.tables.most_knots))


def of_event(layer: LayerInputs, birth: KeyTime, seconds: Expr) -> KeyTime:
    """That long after a birth. Unlike `later`, it stays where it is while a freeze goes on."""
    return found(layer, birth.whole, birth.rest + seconds, birth.piece, inputs.KNOT_NOW.expr)


@function
def later(layer: LayerInputs, time: KeyTime, seconds: Expr) -> KeyTime:
    """No later than now, which it mostly is. Then there is nothing to search."""
    now = maximum(inputs.KNOT_NOW.expr, time.piece)
    is_now = since_knot(layer, replace(time, rest=time.rest + seconds), now) > -1e-4
    return found(layer, time.whole, time.rest + seconds, select(is_now, now, time.piece), now)


@function
def _fraction(layer: LayerInputs, time: KeyTime) -> Expr:
    """A change by keys is no part of a velocity: in slow motion it would pass for a great one."""
    return held(saturate(since_knot(layer, time, time.piece) * lookup(layer.tables.knots, time.piece).z))


@function
def _three(table: Expr, piece: Expr, fraction: Expr, rows: Expr, row: Expr) -> Expr:
    first = piece * rows + row
    return lookup(table, first) + lookup(table, first + 1) * fraction


def _read(layer: LayerInputs, reads: tuple[kinds.Read, ...], piece: Expr, fraction: Expr) -> LayerInputs:
    layout, values = key_layout(layer.varying or frozenset()), {}

    def number(place: int) -> Expr:
        three = _three(layer.tables.keys, piece, fraction, lift(2 * layout.rows), lift(place // 3 * 2))
        return getattr(three, "xyz"[place % 3])

    for name, (setting, _) in kinds.declared(Layer).items():
        if name not in (layer.varying or ()) or setting.read not in reads:
            continue
        old, first = getattr(layer, name, None), layout.first.get(name, 0)
        match setting, old:
            case kinds.Number(components=kinds.XYZ), _:
                values[name] = vector(*map(number, range(first, first + 3)))
            case _, PaletteInput():
                values[name] = old._replace(place=(piece, fraction))
            case _, CurveInput():
                values[name] = old._replace(number=number(first))
            case _, RampInput():
                values[name] = old._replace(alpha=old.alpha._replace(number=number(first)))
            case _, tuple() if isinstance(setting, kinds.Number):
                values[name] = tuple(map(number, range(first, first + len(old))))
            case _, Expr():
                values[name] = number(first)
    return layer.with_values(**values)


def at_birth(layer: LayerInputs, time: KeyTime | None) -> LayerInputs:
    """The settings of a particle that is born then. What acts along its flight has its value at that birth."""
    if time is None or not layer.varying:
        return layer
    layer = _read(layer, ("BIRTH", "FLIGHT"), time.piece, _fraction(layer, time))
    return _read(layer, ("NOW",), inputs.KNOT_NOW.expr, inputs.FRACTION_NOW.expr)


def in_flight(layer: LayerInputs, time: KeyTime) -> LayerInputs:
    return _read(layer, ("FLIGHT",), time.piece, _fraction(layer, time))
