"""Boxes that hold all that a span draws: the law itself, run on ranges in place of values. They err on the large side.

Each generation of a lineage is bounded about its own emitter, and the boxes are added. A range has a row for each
emitter of a batch, and a column for each slice of a life, since a launch and gravity partly cancel.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..caching import with_first_argument
from ..expressions import interval_backend
from ..expressions.arrays import Array
from ..expressions.expr import TRUE, Expr, Input, Kind, lift, scramble, variable
from ..expressions.interval import Interval
from ..history.track import CHANNELS, COLUMNS, EmitterState
from ..law import look, orientation
from ..law.birth import Birth
from ..law.inputs import CYCLE, INDEX, TRACK_STATE
from ..law.layer_inputs import LayerInput, layer_inputs
from ..law.motion import Motion, with_any_impact
from ..model.keys import FLIGHT
from ..model.layer import Layer
from ..model.lineage import Features, Lineage
from ..model.settings import Number, Whole, declared
from ..schedule.spans import Spans
from .drawables import Drawable

_MOST_SLICES, _LEAST_SLICES = 48, 8
_CELLS = 512  # emitters times slices, up to which numpy's cost is by the call and not by the element
_UNBOUNDED = 1e12
_MARGIN = 1e-4  # of a box's reach, for the single precision of what is drawn
_UNKNOWN = Interval(np.full((1, 1), np.nan), np.full((1, 1), np.nan))

_AGE, _HOME, _SCALE = Input("age", Kind.FLOAT), Input("home", Kind.VECTOR), Input("scale", Kind.FLOAT)
_STATE = EmitterState(*(TRACK_STATE[each].expr for each in CHANNELS))
_BIRTH = Birth(
    TRUE,
    scramble(INDEX.expr),
    _AGE.expr,
    variable("phase"),
    replace(_STATE, origin=lift(0, Kind.VECTOR)),
    _HOME.expr,
    _SCALE.expr,
)

Ranges = Mapping[Input, Interval]


class Extent(NamedTuple):
    box: Interval  # with X, Y and Z on the last axis
    width: Array  # of the largest particle, before any stretch


class _Formulas(NamedTuple):
    lifetime: Expr
    position: Expr
    velocity: Expr
    born_size: Expr
    size: Expr
    stretch: Expr


@lru_cache(maxsize=512)
def _formulas(features: Features, generation: int) -> _Formulas:
    p = with_any_impact(Motion.of(layer_inputs(features, generation), _BIRTH), _STATE.origin.z)
    stretch = orientation.stretch(p) if p.layer.orientation == "STRETCHED" else lift(1)
    return _Formulas(p.life.lifetime, p.flight.position, p.flight.velocity, look.born_size(p), look.size(p), stretch)


def _of_emitters(rows: Interval) -> Interval:
    """From a row for each emitter. What they all have alike is held, and so worked on, only once."""
    if len(rows.low) > 1 and (rows.low == rows.low[0]).all() and (rows.high == rows.high[0]).all():
        rows = rows[:1]
    if (rows.low == rows.high).all():
        rows = Interval.of(rows.low)
    return rows.map(lambda ends: ends.T[..., None])


@lru_cache(maxsize=64)
def _emitter_ranges(states: Interval, scales: Interval) -> Ranges:
    ranges: dict[Input, Interval] = {TRACK_STATE[each]: states[:, each.column] for each in CHANNELS}
    ranges[_STATE.velocity.input] |= Interval.of(np.zeros(1))  # a layer in local space takes none of it
    own = {_SCALE: scales, _HOME: Interval.of(np.zeros((1, 3)))}
    return {given: _of_emitters(each) for given, each in (ranges | own).items()}


def _keyed_ends(given: LayerInput, lineage: Lineage) -> tuple[Array, Array] | None:
    """The steady law on their ranges holds every flight, except on a spring, which keys can swing up."""
    values = lineage.keys[given.generation].values
    if given.name == "attraction" and FLIGHT in lineage.keys[given.generation].varying:
        return _UNKNOWN.low[0, 0], _UNKNOWN.high[0, 0]
    name, _, component = given.name.partition(" ")
    if name not in values or not isinstance(setting := declared(Layer)[name][0], Number | Whole):
        return None
    part = setting.components.index(component) if isinstance(setting, Number) and component else 0
    own = values[name] if given.kind is Kind.VECTOR else values[name][..., part]
    return own.min(axis=(0, 1)), own.max(axis=(0, 1))


def _of_setting(given: LayerInput, lineage: Lineage) -> Interval:
    value = np.asarray(given.of(lineage))
    ends = (value.min(axis=0), value.max(axis=0)) if given.kind is Kind.TABLE else (value,)
    if lineage.keys and given.kind is not Kind.TABLE:
        ends = _keyed_ends(given, lineage) or ends
    return Interval.of(*(each.astype(float)[..., None, None] for each in ends))


@dataclass(frozen=True)
class _Question:
    """Equal for equal formulas with equal inputs, so an edit or a move that leaves them alone costs a look-up."""

    outputs: tuple[Expr, ...]
    values: tuple[bytes, ...]
    ranges: Ranges = field(compare=False)


@lru_cache(maxsize=1024)
def _answer(question: _Question) -> list[Interval]:
    """Over the whole life."""
    return [
        Interval(
            np.fmax(each.low.min(axis=-1, keepdims=True), -_UNBOUNDED),
            np.fmin(each.high.max(axis=-1, keepdims=True), _UNBOUNDED),
        )
        for each in interval_backend.evaluate(question.outputs, question.ranges)
    ]


def _bounded(outputs: Sequence[Expr], lineage: Lineage, known: Ranges) -> list[Interval]:
    ranges = {
        each: _of_setting(each, lineage) if isinstance(each, LayerInput) else known.get(each, _UNKNOWN)
        for each in interval_backend.inputs(outputs)
    }
    values = tuple([ends.tobytes() for each in ranges.values() for ends in (each.low, each.high)])
    return _answer(_Question(tuple(outputs), values, ranges))


def _reach(drawable: Drawable) -> float:
    """How far a particle of unit size extends from its position."""
    layer = drawable.layer
    radius = drawable.mesh.radius / drawable.mesh.longest_side if drawable.mesh else 0.75
    radius = drawable.meshes.radius if drawable.meshes else radius
    if layer.use_proportions:
        radius += math.hypot(*layer.pivot)
    return radius * math.sqrt(3) if layer.orientation == "MESH" else radius  # the emitter's axes may be sheared


@with_first_argument(WeakKeyDictionary())
def _extent(drawable: Drawable, states: Interval, scales: Interval, cycle: float) -> Extent:
    """About the emitter's origin, with a row for each emitter or one for them all."""
    lineage, layer = drawable.lineage, drawable.layer
    known = {**_emitter_ranges(states, scales), CYCLE: Interval.of(np.full((1, 1), cycle))}
    box = origin = known[_HOME]
    slices = min(max(_CELLS // len(states.low), _LEAST_SLICES), _MOST_SLICES)
    for generation in reversed(range(len(lineage.layers))):
        formulas = _formulas(lineage.steady_features[generation], generation)
        ages = np.maximum(_bounded([formulas.lifetime], lineage, known)[0].high, 0) * (np.arange(slices + 1) / slices)
        known[_AGE] = Interval(ages[:, :-1], ages[:, 1:])
        box += _bounded([formulas.position], lineage, known)[0]
        if generation:  # as `family.as_emitter`
            child = lineage.layers[generation - 1]
            velocity = _bounded([formulas.velocity], lineage, known)[0] if child.inherit_velocity else origin
            size = _bounded([formulas.born_size], lineage, known)[0] if child.inherit_size else known[_STATE.size.input]
            known |= {_STATE.velocity.input: velocity, _STATE.size.input: size, _HOME: origin - box}

    formulas = _formulas(lineage.steady_features[0], 0)
    width, stretch = (_bounded([each], lineage, known)[0].magnitude for each in (formulas.size, formulas.stretch))
    width = width * (layer.trail_width if drawable.is_trail else max(layer.proportions) if layer.use_proportions else 1)
    box += Interval.within(_reach(drawable) * width * stretch + _MARGIN * box.magnitude)
    return Extent(box.map(lambda ends: ends[..., 0].T), width[:, 0])


def extents(drawable: Drawable, spans: Spans) -> Extent:
    """In world space, with a row for each span."""
    batch = spans.batch
    own = _extent(drawable, batch.extremes, batch.scales, spans.cycle)
    if drawable.lineage.root.rides_emitter:
        origins = Interval.of(spans.present[:, COLUMNS.origin])
    else:
        origins = batch.origins(spans.piece, spans.last_piece)
        for earlier in spans.behind[:1]:
            origins |= batch.origins(earlier.piece, earlier.last_piece)

    def of_spans(rows: Array) -> Array:
        return rows.take(spans.owner, axis=0, mode="clip")

    return Extent(origins + own.box.map(of_spans), of_spans(own.width))
