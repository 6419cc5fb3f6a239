"""Turns rates, bursts and triggers into spans of serial numbers and birth times.

A span is the ticks of one run that are evenly timed. It is cut where a segment of its emitter's track ends, unless
whoever runs the law can look each birth up in the track.
"""

import itertools
import math
from dataclasses import dataclass, replace

import numpy as np

from ..expressions.hashing import GOLDEN, wrap
from ..history.batch import EmitterBatch, RunningTotal
from ..history.track import COLUMNS, Floats
from ..model.layer import Layer
from ..model.lineage import Lineage
from .runs import SLACK_RATIO, SLACK_SECONDS, Pulse, Runs, pulses, runs
from .spans import Spans, ragged

_MARGIN = 1e-3  # seconds: wide enough to take in a tick that the slack moves over a segment's edge
_CYCLE = 32.0  # seconds in which turbulence repeats, outside an exact loop


@dataclass(frozen=True)
class ScheduleQuery:
    """When particles are wanted, and from whom."""

    batch: EmitterBatch
    now: float
    period: float | None = None  # the length of the effect's exact loop
    lasting: float = 0  # seconds after `now` that the spans must also serve


def longest(layers: tuple[Layer, ...]) -> tuple[float, float]:
    """How long after a particle's birth its descendants can live: the lives to scale by the factor, and the delays."""
    lives = max(layers[0].life) + sum(
        max(parent.life) for child, parent in itertools.pairwise(layers) if child.emission != "BIRTH"
    )
    return lives, sum(child.delay for child in layers[:-1])


def _children_per_parent(layers: tuple[Layer, ...], generation: int, life_factor: float) -> int:
    child, parent = layers[generation], layers[generation + 1]
    if child.emission != "PATH":
        return child.count if child.emission != "BOUNCE" or parent.use_ground else 0
    lives, delays = longest(layers[: generation + 1])
    return math.ceil(child.rate * min(lives * life_factor + delays, max(parent.life) * life_factor)) + (child.rate > 0)


def _ticked(
    pulse: Pulse, found: Runs, query: ScheduleQuery, oldest: Floats, newest: float, stride: int, is_cut: bool
) -> Spans:
    batch = query.batch
    meter: RunningTotal = getattr(batch, pulse.meter)
    if not is_cut and pulse.count is None:
        meter = meter.merged
    pieces = meter.pieces
    group_stride = min(stride, pulse.count or 1)
    tick_stride = -(-stride // group_stride)
    per_unit = pulse.per_unit / tick_stride

    run, piece = ragged(
        pieces.at(found.owner, np.maximum(oldest[found.owner], found.begin) - _MARGIN),
        pieces.at(found.owner, np.minimum(newest, found.end) + _MARGIN) + 1,
    )
    owner, gain, counted = found.owner[run], found.gain[run], found.counted[run]
    opening, closing = piece == pieces.first[owner], piece == pieces.last[owner]
    zero = meter.read(found.owner, found.origin)[run]
    slack = per_unit * (SLACK_SECONDS + SLACK_RATIO * pulse.delay)

    def count(reading: Floats, sign: int, ratio: Floats | float = SLACK_RATIO * (pulse.count is not None)) -> Floats:
        ticks = (counted + gain * (reading - zero)) * per_unit
        return ticks + sign * np.minimum(slack + ratio * np.abs(ticks), 0.25)

    # A span's ticks lie in its piece of the meter, in its run, and within one life of the present.
    first = np.where(opening, -np.inf, np.ceil(count(meter.reading[piece], -1)))
    stop = np.where(closing, np.inf, np.ceil(count(meter.reading[piece + ~closing], -1)))
    first = np.maximum(first, np.ceil(count(meter.read(found.owner, found.begin)[run], -1)))
    if pulse.most_ticks < math.inf:
        first, stop = np.maximum(first, 0), np.minimum(stop, math.ceil(pulse.most_ticks / tick_stride))
    elif np.isfinite(found.end).all():
        is_last = (found.gain == 1)[run]  # the steps of a curve must meet exactly
        stop = np.minimum(stop, np.ceil(count(meter.read(found.owner, found.end)[run], -1, SLACK_RATIO * is_last)))
    first = np.maximum(first, np.floor(count(meter.read_in(piece, oldest[owner]), 1)) + 1)
    stop = np.minimum(stop, np.floor(count(meter.read_in(piece, newest), 1)) + 1)

    used = np.flatnonzero(first < stop)
    run, piece, owner, first, ticks = run[used], piece[used], owner[used], first[used], stop[used] - first[used]
    interval = 1 / (meter.pace[piece] * gain[used] * per_unit)
    offset = (first - (counted[used] + gain[used] * (meter.reading[piece] - zero[used])) * per_unit) * interval
    birth = pieces.start[piece] + np.where(opening[used], offset, np.maximum(offset, -_MARGIN))
    segment, last_segment = meter.edges[piece], meter.edges[piece + 1] - 1
    if (segment < last_segment).any():
        ends = batch.segments.at(owner, np.stack([birth, birth + (ticks - 1) * interval + _MARGIN]))
        segment, last_segment = ends.clip(segment, last_segment)
    group = np.ones(len(used))
    if pulse.count is not None:
        group = np.rint(np.maximum(batch.state_in(segment, birth)[:, COLUMNS.rate], 0) * pulse.count)
    step = wrap(np.full(len(used), GOLDEN * tick_stride % 2**32))
    return Spans(
        batch=batch,
        now=query.now,
        owner=owner,
        segment=segment,
        last_segment=last_segment,
        serial=found.seed[run] + wrap(first) * step,
        serial_step=step,
        ticks=ticks.astype(np.int64),
        group=np.ceil(group / group_stride).astype(np.int64),
        age=query.now - birth,
        interval=interval,
        since_play=birth - found.play_start[run],
        shot=found.play_seed[run] / 2.0**32,
        cycle=query.period or _CYCLE,
    )


def spans(
    lineage: Lineage, query: ScheduleQuery, is_trail: bool = False, stride: int = 1, is_cut: bool = True
) -> Spans:
    """A sub-emitter's spans are those of its oldest ancestor. A `stride` above 1 picks an even subset.

    A ribbon's spans are always cut.
    """
    is_chained = lineage.layer.is_ribbon and not is_trail
    root, batch = lineage.root, query.batch
    children_per_parent = [
        _children_per_parent(lineage.layers, each, float(batch.longest_life.max()))
        for each in range(len(lineage.layers) - 1)
    ]
    root_stride = stride
    for generation, size in enumerate(children_per_parent):  # thin the children before their parents
        share = 1 if lineage.layers[generation].emission == "PATH" else min(root_stride, max(size, 1))
        children_per_parent[generation], root_stride = -(-size // share), -(-root_stride // share)

    lives, delays = longest(lineage.layers)
    oldest = query.now - (lives * batch.longest_life + delays)
    until = query.now + query.lasting
    newest = until - delays
    first, *others = (
        _ticked(
            pulse,
            runs(root, pulse, batch, lives + delays, oldest, newest, until, query.period),
            query,
            oldest,
            newest,
            root_stride,
            is_cut or is_chained,
        )
        for pulse in pulses(root, query.period)
    )
    found = first.followed_by(others) if others else first
    segments = lineage.layer.trail_segments if is_trail else 1
    found = replace(found, children_per_parent=tuple(children_per_parent), segments=segments, stride=stride)
    return found.chained(root.emission == "DISTANCE", root.space == "LOCAL") if is_chained else found


def stride_for(total: float, budget: float) -> int:
    """A power of two, so that the subset stays the same from one frame to the next."""
    return 1 if total <= budget else 1 << math.ceil(math.log2(total / budget))
