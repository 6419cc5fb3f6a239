"""What the schedule gives the law: runs of evenly timed births."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from math import prod

import numpy as np
from numpy.typing import NDArray

from ..expressions.arrays import Array
from ..expressions.hashing import wrap
from ..history.batch import EmitterBatch
from ..history.track import COLUMNS, Floats, Indices
from ..model.limits import MAX_SPANS
from .query import ScheduleQuery

Counts = NDArray[np.int64]

_OFF_THE_SECOND = 0.1234567  # where no tick falls by design


class ScheduleError(ValueError):
    """A layer's emission is in too many pieces."""


class StepsError(ScheduleError):
    """Or its replay takes too many steps."""


def second_begun(reading: Floats) -> Floats:
    """The last time before it at which `Spans.by_seconds` cuts."""
    return np.floor(reading - _OFF_THE_SECOND) + _OFF_THE_SECOND


def check_span_count(count: float) -> None:
    if count > MAX_SPANS:
        raise ScheduleError(f"{count:,.0f} separate stretches of births, and the limit is {MAX_SPANS:,}")


def ragged(first: Array, stop: Array) -> tuple[Indices, Indices]:
    """Lists each row's number beside every whole number from its `first` up to its `stop`."""
    counts = np.maximum(stop - first, 0).astype(np.intp)
    check_span_count(counts.sum())
    row = np.repeat(np.arange(len(counts)), counts)
    return row, np.arange(len(row)) + (first.astype(np.intp) - np.cumsum(counts) + counts)[row]


@dataclass(frozen=True, eq=False)
class Spans:
    """The particles of one layer that can be alive at one time. Every array has a row for each span."""

    query: ScheduleQuery
    owner: Indices  # its emitter's number in the batch
    row: Indices  # in the query's arrays
    play: Indices  # its number in the batch
    piece: Indices  # of that emitter's track, in which the first particle is born
    last_piece: Indices  # the same, for a span that is cut
    serial: NDArray[np.uint32]  # of the first particle
    serial_step: NDArray[np.uint32]  # from one tick to the next
    ticks: Counts
    group: Counts  # particles at each tick
    age: Floats  # of the first particle. No larger time reaches the law, so late frames lose no precision.
    interval: Floats
    cycle: float  # seconds in which turbulence repeats
    children_per_parent: tuple[
        int, ...
    ] = ()  # children to a parent, for each generation of sub-emitter from the last back
    trail_segments: int = 1  # of each particle's trail or beam
    stride: int = 1  # 1 when every particle is here; otherwise about one in this many is
    # For a ribbon: the particles born one and two before these, and how many of those it joins up with.
    behind: tuple["Spans", ...] = ()
    links: Floats | None = None
    lag: Floats | None = None  # for the spans in `behind`: how much older they are
    skip: Counts | None = None  # ticks that are left out before `ticks`. The first of all is still the one described

    @property
    def batch(self) -> EmitterBatch:
        return self.query.batch

    @cached_property
    def birth(self) -> Floats:
        """The first one's time, by its emitter's clock."""
        return self.query.now[self.row] - self.age

    @property
    def since_play(self) -> Floats:
        """From the start of the play to the first birth."""
        return self.birth - self.batch.play_start[self.play]

    @property
    def play_random(self) -> Floats:
        """A random value that is the same throughout a play."""
        return self.batch.play_seed[self.play] / 2.0**32

    @cached_property
    def first_knot(self) -> tuple[Indices, Floats]:
        """As `ScheduleQuery.knot_at`, for the first birth."""
        return self.query.knot_at(self.play, self.birth)

    @property
    def all_ticks(self) -> Counts:
        return self.ticks if self.skip is None else self.ticks + self.skip

    @property
    def skipped(self) -> Counts:
        """The index of each span's first particle."""
        return ((self.all_ticks - self.ticks) * self.per_tick).astype(np.int64)

    @property
    def last_knot(self) -> Indices:
        return self.query.knot_at(self.play, self.birth + (self.all_ticks - 1) * self.interval)[0]

    @property
    def animated(self) -> bool:
        return self.batch.animated

    @cached_property
    def state(self) -> Floats:
        """The emitter's, at the first birth."""
        return self.batch.state_in(self.piece, self.birth)

    @cached_property
    def slope(self) -> Floats:
        return self.batch.slope[self.piece]

    @cached_property
    def swept(self) -> Floats:
        """Each of `EmitterBatch.sweeps` from the start of the play to the first birth, and then its pace there."""
        began, rows = self.batch.play_start[self.play], np.zeros((2, len(self.ticks), 3))
        for column, total in enumerate(self.batch.sweeps):
            rows[0, :, column] = total.read_in(self.piece, self.birth) - total.read(self.owner, began)
            rows[1, :, column] = total.pace[self.piece]
        return rows

    @cached_property
    def present(self) -> Floats:
        """The emitter's state now, for the live controls and for a layer in local space."""
        return self.query.present[self.row]

    @cached_property
    def per_tick(self) -> Floats:
        """How many times the law runs for each tick. In floats, since a slip of the finger can overflow integers."""
        return self.group * float(prod(self.children_per_parent) * self.trail_segments)

    @cached_property
    def first_number(self) -> Counts:
        """Where each span starts when all the particles are counted in a row."""
        sizes = (self.ticks * self.per_tick).astype(np.int64)
        return np.cumsum(sizes) - sizes

    @cached_property
    def moment(self) -> Indices:
        """Which of the query's times each is for. They are in that order."""
        return self.row // self.query.emitters

    @property
    def first_in_moment(self) -> Counts:
        """As `first_number`, but counting from zero again for each time."""
        return self.first_number - self.first_number[np.searchsorted(self.moment, self.moment)]

    @cached_property
    def total(self) -> int:
        return int(self.ticks @ self.per_tick)

    def _arrays(self) -> dict[str, Array]:
        return {name: value for name in _FIELDS if isinstance(value := getattr(self, name), np.ndarray)}

    def take(self, rows: Indices, skip: Counts | None = None, ticks: Counts | None = None) -> "Spans":
        """Some of the spans, each with `skip` ticks dropped from its start and `ticks` kept."""
        taken = {name: array[rows] for name, array in self._arrays().items()}
        if skip is not None and ticks is not None:
            later = skip * taken["interval"]
            taken["serial"] += wrap(skip) * taken["serial_step"]
            taken |= {"ticks": ticks, "age": taken["age"] - later}
        return replace(self, behind=tuple(each.take(rows, skip, ticks) for each in self.behind), **taken)

    def followed_by(self, others: list["Spans"]) -> "Spans":
        arrays = {name: np.concatenate([getattr(each, name) for each in (self, *others)]) for name in self._arrays()}
        joined = replace(self, **arrays)
        return joined.take(np.argsort(joined.moment, kind="stable")) if self.query.later else joined

    def at(self, query: ScheduleQuery, rows: slice) -> "Spans":
        """Those of one of its times, as if they had been asked for alone."""
        taken = {name: array[rows] for name, array in self._arrays().items()}
        behind = tuple(each.at(query, rows) for each in self.behind)
        return replace(self, query=query, behind=behind, **taken | {"row": taken["owner"]})

    def no_longer_than(self, seconds: float, most: int) -> "Spans":
        """Splits spans that last longer, or for which the law runs more times."""
        limit = np.maximum(np.minimum(seconds / self.interval, most / np.maximum(self.per_tick, 1)), 1).astype(np.int64)
        rows, piece = ragged(0 * self.ticks, -(-self.ticks // limit))
        skip = piece * limit[rows]
        return self.take(rows, skip, np.minimum(limit[rows], self.ticks[rows] - skip))

    def by_seconds(self, oldest: Floats) -> "Spans":
        """Cuts at fixed times a second apart, and skips the ticks before each row's `oldest`.

        A particle is then described from the same first tick on every frame, and so rounded alike. Bounces would
        magnify a difference.
        """
        first = second_begun(self.birth)
        rows, later = ragged(0 * self.ticks, np.floor(self.birth + (self.ticks - 1) * self.interval - first) + 1)

        def ticks_before(time: Floats) -> Counts:
            return np.ceil((time - self.birth[rows]) / self.interval[rows]).clip(0, self.ticks[rows]).astype(np.int64)

        begin, end = ticks_before(first[rows] + later), ticks_before(first[rows] + later + 1)
        alive = np.maximum(ticks_before(oldest[self.row[rows]]), begin)
        kept = alive < end
        return replace(self.take(rows[kept], begin[kept], (end - alive)[kept]), skip=(alive - begin)[kept])

    def of_generation(self, generation: int, has_trail: bool) -> "Spans":
        """For a pass over an ancestor's particles, or over the joints of trails."""
        children = (1,) * generation + self.children_per_parent[generation:]
        return replace(self, children_per_parent=children, trail_segments=self.trail_segments + 1 if has_trail else 1)

    def chained(self, by_distance: bool, is_local: bool) -> "Spans":
        """Adds `behind` and `links`. A span's first two particles look back into other spans, so they are split off."""
        rows, skip = ragged(0 * self.ticks, np.minimum(self.ticks, 3))
        ticks = np.where(skip < 2, 1, self.ticks[rows] - 2)
        chain, numbers = [self.take(rows, skip, ticks)], np.cumsum(self.ticks) - self.ticks
        links = np.zeros(len(rows))
        for back in (1, 2):
            number = numbers[rows] + skip - back
            row = np.maximum(np.searchsorted(numbers, number, "right") - 1, 0)
            later, earlier = chain[-1], self.take(row, number - numbers[row], ticks)
            # Where emission paused, or the emitter jumped, the ribbon has a gap.
            gap, usual = earlier.age - later.age, np.maximum(earlier.interval, later.interval)
            origin = COLUMNS.origin
            moved = np.linalg.norm(later.state[:, origin] - earlier.state[:, origin], axis=1)
            steps = [np.linalg.norm(each.slope[:, origin], axis=1) * each.interval for each in (earlier, later)]
            is_near = (is_local | (moved <= 4 * np.maximum(*steps) + 1e-3)) & (by_distance | (gap < 4 * usual))
            is_same_play = (earlier.play == later.play) & (earlier.row == later.row)
            links += (links == back - 1) & (number >= 0) & is_same_play & is_near
            chain.append(earlier)
        behind = tuple(replace(each, lag=each.age - chain[0].age) for each in chain[1:])
        return replace(chain[0], behind=behind, links=links)


_FIELDS = [each.name for each in fields(Spans)]
