"""Turns rates, bursts and triggers into spans of serial numbers and birth times.

Emission is a row of numbered ticks: tick k falls where the layer's meter (time, flow or travel) has counted k since
the play began. One particle is born at each tick or, in a burst, a group. A span is the ticks of one play within one
segment of its emitter's track, where they are evenly timed.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .cast import Cast, Indices, Meter
from .effect import Layer
from .hashing import GOLDEN, combine, wrap
from .track import POSE, STATE, Floats

# Settings are single precision, so a tick that is meant to fall on a frame may miss it by this much.
SLACK_SECONDS = 1e-6
SLACK_RATIO = 1.2e-7


@dataclass(frozen=True)
class Spans:
    """The particles of one layer that can be alive at one time. Every array has a row for each span."""

    serial: NDArray[np.uint32]  # of the first particle
    serial_step: NDArray[np.uint32]  # from one tick to the next
    ticks: NDArray[np.int64]
    group: NDArray[np.int64]  # particles at each tick
    age: Floats  # of the first particle: the only time that reaches the law, so late frames lose no precision
    interval: Floats
    state: Floats  # the emitter's, at the first birth
    slope: Floats
    animated: bool
    stride: int  # 1 when every particle is here; otherwise about one in this many is

    @cached_property
    def first_number(self) -> NDArray[np.int64]:
        """Where each span starts when all the particles are counted in a row."""
        sizes = self.ticks * self.group
        return np.cumsum(sizes) - sizes

    @cached_property
    def total(self) -> int:
        return int(self.ticks @ self.group)

    def column(self, name: str) -> NDArray[Any]:
        """The values behind one of the law's span inputs."""
        quantity, _, slope = name.partition(".")
        if quantity in STATE:
            return (self.slope if slope else self.state)[:, STATE[quantity]]
        return getattr(self, name)


@dataclass(frozen=True)
class _Runs:
    """Stretches of emission: one for each play or, in an exact loop, for each of a play's cycles."""

    owner: Indices
    seed: NDArray[np.uint32]
    origin: Floats  # the time of tick 0
    earliest: Floats
    length: float  # seconds from the origin to the end of emission


def _ragged(first: NDArray[Any], stop: NDArray[Any]) -> tuple[Indices, Indices]:
    """Lists each row's number beside every whole number from its `first` up to its `stop`."""
    counts = np.maximum(stop - first, 0).astype(np.intp)
    row = np.repeat(np.arange(len(counts)), counts)
    return row, np.arange(len(row)) + (first.astype(np.intp) - np.cumsum(counts) + counts)[row]


def emission_length(layer: Layer, period: float | None) -> float:
    """Seconds from a run's first tick to its end."""
    if layer.loop:
        return period or math.inf
    return 0.0 if layer.emission == "BURST" else layer.duration


def _runs(layer: Layer, cast: Cast, now: float, period: float | None, oldest: Floats) -> _Runs:
    length = emission_length(layer, period)
    wanted = cast.play_start <= now + SLACK_SECONDS
    if period is None:
        wanted &= cast.play_start + (layer.delay + length) >= oldest[cast.play_owner]
    owner, seed, start = cast.play_owner[wanted], cast.play_seed[wanted], cast.play_start[wanted]
    earliest = origin = start + (0 if layer.prewarm and layer.emission != "BURST" else layer.delay)
    if layer.prewarm and (length or period):
        earliest = start - max(layer.life) * cast.state_at(owner, start)[:, STATE["life"]]
    if period is not None:
        first = np.ceil(
            (np.maximum(oldest[owner] - length, earliest - length * layer.prewarm) - origin) / period - 1e-9
        )
        play, cycle = _ragged(first, np.floor((now + SLACK_SECONDS - origin) / period) + 1)
        owner, seed, origin = owner[play], seed[play], origin[play] + cycle * period
        earliest = np.maximum(earliest[play], origin)
    return _Runs(owner, combine(seed, layer.seed), origin, earliest, length)


def _ticking(layer: Layer, cast: Cast, period: float | None) -> tuple[Meter, float]:
    """The meter that times a layer, and the ticks to each of its units."""
    if layer.emission == "DISTANCE":
        return cast.travel, layer.density
    meter, per_second = {
        "RATE": (cast.flow, layer.rate),
        "COUNT": (cast.flow, layer.count / layer.duration),
        "BURST": (cast.clock, 1 / layer.duration if layer.loop else 1.0),
    }[layer.emission]
    if period is not None and layer.loop and per_second:
        per_second = max(round(per_second * period), 1) / period  # evenly spaced across the seam too
    return meter, per_second


def spans(layer: Layer, cast: Cast, now: float, period: float | None = None, stride: int = 1) -> Spans:
    """`period` is the length of the effect's exact loop. A `stride` above 1 picks an even subset."""
    burst = layer.emission == "BURST"
    group_stride = min(stride, max(layer.count, 1)) if burst else 1
    tick_stride = -(-stride // group_stride)
    meter, per_unit = _ticking(layer, cast, period)
    per_unit /= tick_stride

    oldest = now - max(layer.life) * cast.longest_life
    runs = _runs(layer, cast, now, period, oldest)
    margin = 1e-3  # seconds: wide enough to take in a tick that the slack moves over a segment's edge
    run, segment = _ragged(
        cast.segment(runs.owner, np.maximum(oldest[runs.owner], runs.earliest) - margin),
        cast.segment(runs.owner, np.minimum(now, runs.origin + runs.length) + margin) + 1,
    )
    owner = runs.owner[run]
    opening, closing = segment == cast.first[owner], segment == cast.last[owner]

    def read(time: Floats) -> Floats:
        return meter.at(cast.segment(runs.owner, time), time)[run]

    zero = read(runs.origin)

    def count(reading: Floats, sign: int, ratio: float = SLACK_RATIO * burst) -> Floats:
        ticks = (reading - zero) * per_unit
        slack = per_unit * (SLACK_SECONDS + SLACK_RATIO * layer.delay) + ratio * np.abs(ticks)
        return ticks + sign * np.minimum(slack, 0.25)

    # A span's ticks lie in its segment, in its run, and within one life of the present.
    first = np.where(opening, -np.inf, np.ceil(count(meter.reading[segment], -1)))
    stop = np.where(closing, np.inf, np.ceil(count(meter.reading[segment + ~closing], -1)))
    first = np.maximum(first, np.ceil(count(read(runs.earliest), -1)))
    if runs.length == 0:
        stop = np.minimum(stop, 1)
    elif runs.length < math.inf:
        stop = np.minimum(stop, np.ceil(count(read(runs.origin + runs.length), -1, SLACK_RATIO)))
    first = np.maximum(first, np.floor(count(meter.at(segment, oldest[owner]), 1)) + 1)
    stop = np.minimum(stop, np.floor(count(meter.at(segment, now), 1)) + 1)

    used = np.flatnonzero(first < stop)
    run, segment, owner, first, stop = run[used], segment[used], owner[used], first[used], stop[used]
    interval = 1 / (meter.pace[segment] * per_unit)
    offset = (first - (meter.reading[segment] - zero[used]) * per_unit) * interval
    birth = cast.start[segment] + np.where(opening[used], offset, np.maximum(offset, -margin))
    state, slope = cast.state_in(segment, birth), cast.slope[segment]
    if layer.space == "LOCAL":
        state[:, POSE] = cast.state_at(owner, now)[:, POSE]
        slope[:, POSE] = state[:, STATE["velocity"]] = slope[:, STATE["velocity"]] = 0
    group = np.rint(np.maximum(state[:, STATE["rate"]], 0) * layer.count) if burst else np.ones(len(used))
    step = wrap(np.full(len(used), GOLDEN * tick_stride % 2**32))
    return Spans(
        serial=runs.seed[run] + wrap(first) * step,
        serial_step=step,
        ticks=(stop - first).astype(np.int64),
        group=np.ceil(group / group_stride).astype(np.int64),
        age=now - birth,
        interval=interval,
        state=state,
        slope=slope,
        animated=cast.animated,
        stride=stride,
    )


def spans_within(budget: int, layer: Layer, cast: Cast, now: float, period: float | None) -> Spans:
    """Every particle if they fit the budget, and otherwise an even subset that about does."""
    complete = spans(layer, cast, now, period)
    if complete.total <= budget:
        return complete
    # A power of two, so that the subset stays the same from one frame to the next.
    return spans(layer, cast, now, period, 1 << math.ceil(math.log2(complete.total / budget)))
