"""Finds which ticks of some runs fall within a stretch of time, and gives them as spans.

A span is the ticks of one run that are evenly timed. It is cut where a piece of its emitter's track ends, unless
whoever runs the law can look each birth up in the track.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..expressions.hashing import GOLDEN, wrap
from ..history.batch import EmitterBatch, RunningTotal
from ..history.track import COLUMNS, Floats, Indices
from .query import ScheduleQuery
from .runs import SLACK_RATIO, SLACK_SECONDS, Pulse, Runs
from .spans import Spans, ragged

_MARGIN = 1e-3  # seconds: wide enough to take in a tick that the slack moves over a piece's edge
CYCLE = 32.0  # seconds in which turbulence repeats, outside an exact loop


@dataclass(frozen=True)
class BirthTimes:
    """Those of the particles that can be alive: from `oldest` to `newest`, for each row of a query."""

    oldest: Floats
    newest: Floats


class _Overlaps:
    """A row for each piece of a running total that a run overlaps. Only one tick in `stride` is counted."""

    def __init__(
        self, pulse: Pulse, runs: Runs, query: ScheduleQuery, total: RunningTotal, times: BirthTimes, stride: int
    ) -> None:
        self._query = query
        self._pulse, self._runs, self._total, self._times, self._stride = pulse, runs, total, times, stride
        self.run, self.piece = ragged(
            total.pieces.at(runs.owner, np.maximum(times.oldest[runs.row], runs.begin) - _MARGIN),
            total.pieces.at(runs.owner, np.minimum(times.newest[runs.row], runs.end) + _MARGIN) + 1,
        )
        self._owner, self._gain, self._counted = runs.owner[self.run], runs.gain[self.run], runs.counted[self.run]
        self._per_unit = pulse.per_unit / stride
        self._zero = self._reading_at(runs.origin)
        self._is_first = self.piece == total.pieces.first[self._owner]

    def _reading_at(self, time_of_run: Floats) -> Floats:
        return self._total.read(self._runs.owner, time_of_run)[self.run]

    def _ticks_by(self, reading: Floats) -> Floats:
        return (self._counted + self._gain * (reading - self._zero)) * self._per_unit

    def _slack(self, ticks: Floats, ratio: Floats | float | None) -> Floats:
        if ratio is None:
            ratio = 0 if self._pulse.count is None else SLACK_RATIO
        least = self._per_unit * (SLACK_SECONDS + SLACK_RATIO * self._pulse.delay)
        return np.minimum(least + ratio * np.abs(ticks), 0.25)

    def _first_from(self, reading: Floats, ratio: Floats | None = None) -> Floats:
        """The first tick at or after a reading."""
        ticks = self._ticks_by(reading)
        return np.ceil(ticks - self._slack(ticks, ratio))

    def _first_past(self, reading: Floats) -> Floats:
        ticks = self._ticks_by(reading)
        return np.floor(ticks + self._slack(ticks, None)) + 1.0

    def _first_after(self, time: Floats) -> Floats:
        return self._first_past(self._total.read_in(self.piece, time))

    def _first_in(self, piece: Indices) -> Floats:
        """A tick that falls on a freeze belongs to its start or, if the play starts within it, to that moment."""
        reading, batch = self._total.reading[piece], self._query.batch
        if not batch.is_retimed or self._pulse.measure == "TRAVEL":
            return self._first_from(reading)
        is_taken = self._total.resumed[piece] > batch.scene_play_start[self._runs.play[self.run]] + SLACK_SECONDS
        return np.where(is_taken, self._first_past(reading), self._first_from(reading))

    def tick_ranges(self) -> tuple[Floats, Floats]:
        """The first tick, and the one after the last, that lie in the piece, in the run and in the birth times."""
        total, runs, piece, row = self._total, self._runs, self.piece, self._runs.row[self.run]
        is_last = piece == total.pieces.last[self._owner]
        first = np.where(self._is_first, -np.inf, self._first_in(piece))
        stop = np.where(is_last, np.inf, self._first_in(piece + ~is_last))
        first = np.maximum(first, self._first_from(self._reading_at(runs.begin)))
        if self._pulse.most_ticks < math.inf:
            first, stop = np.maximum(first, 0), np.minimum(stop, math.ceil(self._pulse.most_ticks / self._stride))
        elif np.isfinite(runs.end).all():
            ratio = np.where(self._gain == 1, SLACK_RATIO, 0)  # the steps of a curve must meet exactly
            stop = np.minimum(stop, self._first_from(self._reading_at(runs.end), ratio))
        if self._query.restarts:
            cut_off = np.minimum(self._query.batch.next_play_start[runs.play], self._times.newest[runs.row] + 1)
            is_cut_off = (cut_off < self._times.newest[runs.row] + _MARGIN)[self.run]
            stop = np.where(is_cut_off, np.minimum(stop, self._first_from(self._reading_at(cut_off))), stop)
        if self._query.batch.is_retimed:
            has_begun = total.resumed[piece] <= self._query.times[row] + self._query.lasting + SLACK_SECONDS
            stop = np.where(has_begun & (total.pace[piece] > 0), stop, -np.inf)
        first = np.maximum(first, self._first_after(self._times.oldest[row]))
        return first, np.minimum(stop, self._first_after(self._times.newest[row]))

    def timing(self, rows: Indices, tick: Floats) -> tuple[Floats, Floats]:
        """For some rows that have ticks: when one of them falls, and the interval between them."""
        total, piece = self._total, self.piece[rows]
        interval = 1 / (total.pace[piece] * self._gain[rows] * self._per_unit)
        offset = (tick - self._ticks_by(total.reading[self.piece])[rows]) * interval
        return total.pieces.start[piece] + np.where(
            self._is_first[rows], offset, np.maximum(offset, -_MARGIN)
        ), interval


def _track_pieces(
    batch: EmitterBatch, total: RunningTotal, piece: Indices, first_birth: Floats, last_birth: Floats
) -> tuple[Indices, Indices]:
    """The pieces of the tracks in which spans begin and end, from their pieces of a running total."""
    first, last = total.edges[piece], total.edges[piece + 1] - 1
    if (first < last).any():
        owner = total.pieces.owner[piece]
        first, last = batch.pieces.at(owner, np.stack([first_birth, last_birth + _MARGIN])).clip(first, last)
    return first, last


def as_spans(
    pulse: Pulse,
    runs: Runs,
    query: ScheduleQuery,
    times: BirthTimes,
    stride: int,
    is_cut: bool,
    counts: Callable[[Spans], Floats] | None,
) -> Spans:
    """A `stride` above 1 thins a burst's groups first, and then the ticks. `counts` replaces the pulse's own."""
    batch, total = query.batch, pulse.total_in(query.batch)
    if not batch.animated or (not is_cut and pulse.count is None):
        total = total.merged
    group_stride = min(stride, pulse.count or 1)
    tick_stride = -(-stride // group_stride)

    overlaps = _Overlaps(pulse, runs, query, total, times, tick_stride)
    first, stop = overlaps.tick_ranges()
    rows = np.flatnonzero(first < stop)
    run, first, ticks = overlaps.run[rows], first[rows], stop[rows] - first[rows]
    birth, interval = overlaps.timing(rows, first)
    piece, last_piece = _track_pieces(batch, total, overlaps.piece[rows], birth, birth + (ticks - 1) * interval)

    step = wrap(np.full(len(rows), GOLDEN * tick_stride % 2**32))
    found = Spans(
        query=query,
        owner=runs.owner[run],
        row=runs.row[run],
        play=runs.play[run],
        piece=piece,
        last_piece=last_piece,
        serial=runs.seed[run] + wrap(first) * step,
        serial_step=step,
        ticks=ticks.astype(np.int64),
        group=np.ones(len(rows), np.int64),
        age=query.now[runs.row[run]] - birth,
        interval=interval,
        cycle=query.period or CYCLE,
    )
    if pulse.count is None:
        return found
    found = found.no_longer_than(0, 1) if counts else found
    factor = np.maximum(batch.state_in(found.piece, found.birth)[:, COLUMNS.rate], 0)
    group = np.rint(factor * (counts(found) if counts else pulse.count))
    return replace(found, group=np.ceil(group / group_stride).astype(np.int64))
