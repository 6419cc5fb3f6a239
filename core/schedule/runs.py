"""Lays a layer's emission out in time, as runs: one for each play, each cycle of a loop and each step of a curve."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
from numpy.typing import NDArray

from ..expressions.hashing import combine
from ..history.batch import EmitterBatch, Measure, RunningTotal
from ..history.track import COLUMNS, Floats, Indices
from ..history.variation import RATES
from ..model.curves import Curve, Ramp
from ..model.keys import keyed_shape
from ..model.layer import Layer
from ..model.lineage import Lineage, lived_through, longest_life
from ..model.menus import Emission
from .query import ScheduleQuery
from .spans import check_span_count, ragged

# Settings are single precision, so a tick that is meant to fall on a frame may miss it by this much.
SLACK_SECONDS = 1e-6
SLACK_RATIO = 1.2e-7

_CURVE_STEPS = 32


@dataclass(frozen=True)
class Pulse:
    """A row of numbered ticks: tick k falls where a running total has grown by k / per_unit since the run's origin."""

    measure: Measure
    per_unit: float
    count: int | None  # particles at each tick of a burst; None for one at a time
    delay: float
    length: float  # seconds from the first tick to the end
    most_ticks: float = math.inf
    every: float | None = None  # seconds after which the whole row fires again, with other particles
    salt: int = 0
    total: RunningTotal | None = None  # in place of the measure's, if the rate varies

    def total_in(self, batch: EmitterBatch) -> RunningTotal:
        return self.total or batch.total(self.measure)


def per_unit(layer: Layer, rate: Floats | float, period: float | None) -> tuple[Measure, Floats]:
    """What a layer's ticks are counted against, and how many there are to a unit. `rate` is its setting among RATES."""
    measures: dict[Emission, Measure] = {"DISTANCE": "TRAVEL", "BURST": "CLOCK"}
    measure = measures.get(layer.emission, "FLOW")
    ticks = np.asarray(rate / layer.duration if layer.emission in ("COUNT", "BURST") else rate)
    if period and layer.loop and measure != "TRAVEL":  # evenly spaced across the seam too
        return measure, np.maximum(np.rint(ticks * period), ticks > 0) / period
    return measure, ticks


def pulses(layer: Layer, period: float | None) -> list[Pulse]:
    """`period` is the length of the effect's exact loop. The extra bursts follow the layer's own pulse."""
    is_burst = layer.emission == "BURST"
    measure, ticks = per_unit(layer, 1 if is_burst else getattr(layer, RATES[layer.emission]), period)
    delay = 0 if layer.prewarm and not is_burst else layer.delay
    if is_burst and not layer.loop:
        found = [Pulse(measure, 1, layer.count, delay, 0, 1)]
    else:
        length = (period or math.inf) if layer.loop else layer.duration
        found = [Pulse(measure, float(ticks), layer.count if is_burst else None, delay, length)]
    every = layer.duration if layer.loop else None
    for salt, each in enumerate(layer.bursts if layer.use_bursts else (), 1):
        length = (each.repeats - 1) * each.interval
        found.append(
            Pulse("CLOCK", 1 / each.interval, each.count, delay + each.time, length, each.repeats, every, salt)
        )
    return found


def emission_length(layer: Layer) -> float:
    """Seconds from the start of a play to the layer's last birth."""
    return max(math.inf if pulse.every else pulse.delay + pulse.length for pulse in pulses(layer, None))


@dataclass(frozen=True)
class Runs:
    """At a reading r, a run has counted `per_unit * (counted + gain * (r - the reading at its origin))` ticks."""

    owner: Indices
    row: Indices  # in the query's arrays
    play: Indices  # its number in the batch
    seed: NDArray[np.uint32]
    origin: Floats
    begin: Floats
    end: Floats
    gain: Floats
    counted: Floats

    def take(self, rows: Indices) -> "Runs":
        return Runs(*(getattr(self, each.name)[rows] for each in fields(self)))

    def cycles(self, seconds: float, begin: Floats, end: Floats) -> tuple["Runs", Indices]:
        """A copy of each run for each step of this length from its origin that falls from `begin` to `end`."""
        first = np.ceil((begin - self.origin) / seconds - 1e-9)
        rows, cycle = ragged(first, np.floor((end + SLACK_SECONDS - self.origin) / seconds) + 1)
        runs = self.take(rows)
        return replace(runs, origin=runs.origin + cycle * seconds), cycle


def curve_gains(layer: Layer, curves: Sequence[Curve | Ramp]) -> Floats:
    """A row of steps for each shape of a layer's rate curve."""
    samples = np.maximum([each.samples for each in curves], 0)
    gains = ((samples[:, 1:] + samples[:, :-1]) / 2).reshape(len(curves), _CURVE_STEPS, -1).mean(axis=2)
    return gains / np.maximum(gains.mean(axis=1, keepdims=True), 1e-300) if layer.emission == "COUNT" else gains


def _gains(lineage: Lineage, query: ScheduleQuery, cycles: Runs) -> Floats:
    """A row of the rate curve's steps for each cycle."""
    layer, curves, own = lineage.root, [lineage.root.rate_curve], 0 * cycles.owner
    if "rate_curve" in lineage.varying(-1) and len(own):
        points = lineage.keys[-1].at("rate_curve", *query.knot_at(cycles.play, cycles.origin))
        points, own = np.unique(points, axis=0, return_inverse=True)
        curves = [keyed_shape(layer.rate_curve, each) for each in points.tolist()]
    return curve_gains(layer, curves)[own.ravel()]


def _stepped(
    runs: Runs, lineage: Lineage, query: ScheduleQuery, total: RunningTotal, oldest: Floats, newest: Floats
) -> Runs:
    """Splits runs into the steps of the rate curve."""
    layer = lineage.root
    begin = np.maximum(runs.begin, oldest[runs.row]) - layer.duration
    whole, cycle = runs.cycles(layer.duration, begin, np.minimum(runs.end, newest[runs.row]))
    check_span_count(len(cycle) * _CURVE_STEPS)
    edges = whole.origin[:, None] + np.linspace(0, layer.duration, _CURVE_STEPS + 1)
    readings = total.read(whole.owner[:, None], edges)
    earlier = readings[:, 0] - total.read(whole.owner, whole.origin - cycle * layer.duration)
    gains = _gains(lineage, query, whole)
    amounts = np.diff(readings) * gains
    steps = whole.take(np.arange(len(cycle)).repeat(_CURVE_STEPS))
    return replace(
        steps,
        origin=edges[:, :-1].ravel(),
        begin=np.maximum(steps.begin, edges[:, :-1].ravel()),
        end=np.minimum(steps.end, edges[:, 1:].ravel()),
        gain=gains.ravel(),
        counted=((earlier * gains.mean(axis=1))[:, None] + np.cumsum(amounts, axis=1) - amounts).ravel(),
    )


def _warm_up(lineage: Lineage, query: ScheduleQuery, play: Indices) -> Floats:
    """How early a prewarmed layer begins in each of some plays: by its life at the play's start."""
    batch, start = query.batch, query.batch.play_start[play]
    lives = [
        lineage.keys[generation].at("life", *query.knot_at(play, start)).max(axis=1)
        if "life" in lineage.varying(generation)
        else max(layer.life)
        for generation, layer in enumerate(lineage.layers)
    ]
    delays = longest_life(lineage.layers)[1]
    warm = sum(lives[generation] for generation in lived_through(lineage.layers)) + delays
    return warm * batch.state_at(batch.play_owner[play], start)[:, COLUMNS.life]


def runs(lineage: Lineage, pulse: Pulse, query: ScheduleQuery, oldest: Floats, newest: Floats) -> Runs:
    """Those of the plays that have begun that can have a birth from `oldest` to `newest`, for each row.

    A restart finds a prewarmed layer warm already.
    """
    layer, batch, period = lineage.root, query.batch, query.period
    play, row = query.plays
    wanted = batch.scene_play_start[play] <= query.times[row] + query.lasting + SLACK_SECONDS
    if not (period or pulse.every):
        wanted &= batch.play_start[play] + (pulse.delay + pulse.length) >= oldest[row]
    if query.restarts:
        wanted &= batch.next_play_start[play] >= oldest[row]
    play, row = play[wanted], row[wanted]
    owner, play_seed, start = batch.play_owner[play], batch.play_seed[play], batch.play_start[play]
    begin = origin = start + pulse.delay
    if layer.prewarm and (period or pulse.every or pulse.most_ticks == math.inf):
        begin = start - _warm_up(lineage, query, play)
        if query.restarts and (layer.loop or period):
            begin = np.where(np.isfinite(batch.next_play_start[play - 1]), start, begin)
    seed = combine(play_seed, layer.seed, pulse.salt) if pulse.salt else combine(play_seed, layer.seed)
    length = (period or math.inf) if pulse.every else pulse.length
    found = Runs(owner, row, play, seed, origin, begin, origin + length, np.ones(len(owner)), 0 * origin)

    def repeated(found: Runs, seconds: float, lasting: float, end: Floats) -> tuple[Runs, Indices]:
        begin = np.maximum(oldest[found.row] - lasting, found.begin - lasting * (found.begin < found.origin))
        found, cycle = found.cycles(seconds, begin, end)
        return replace(found, begin=np.maximum(found.begin, found.origin), end=found.origin + lasting), cycle

    if period:
        found, _ = repeated(found, period, length + pulse.length if pulse.every else length, newest[row])
        found = replace(found, end=found.origin + length)
    if pulse.every:
        end = np.minimum(found.end - 2 * SLACK_SECONDS, newest[found.row])
        found, cycle = repeated(found, pulse.every, pulse.length, end)
        found = replace(found, seed=combine(found.seed, cycle))
    if layer.use_rate_curve and pulse.count is None:
        found = _stepped(found, lineage, query, pulse.total_in(batch), oldest, newest)
    return found
