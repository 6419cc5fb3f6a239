"""What a schedule is asked for."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..history.batch import EmitterBatch, RunningTotal
from ..history.knots import SLACK, Knots
from ..history.track import Floats, Indices


@dataclass(frozen=True, eq=False)
class BatchKeys:
    """For a batch whose effect has varying settings."""

    knots: Knots
    variant: Indices  # of each emitter
    # For each layer whose rate varies, by its position: its most ticks per unit, and the total that it counts on.
    totals: Mapping[int, tuple[float, RunningTotal]]


@dataclass(frozen=True)
class ScheduleQuery:
    """The particles of some emitters that are alive at a time, in the scene's seconds.

    With `later`, it asks about those times too. Its arrays have a row for each emitter at each time, in that order.
    """

    batch: EmitterBatch
    time: float
    period: float | None = None  # the length of the effect's exact loop
    lasting: float = 0  # seconds after that time that the spans must also serve
    restarts: bool = False  # a play ends the emission of the one before
    keys: BatchKeys | None = None
    fps: float = 24
    later: tuple[float, ...] = ()

    @property
    def last_time(self) -> float:
        return self.time + self.lasting

    @cached_property
    def timeless(self) -> tuple[object, ...]:
        """All but its times."""
        return self.batch, self.period, self.lasting, self.restarts, self.keys, self.fps

    @property
    def emitters(self) -> int:
        return len(self.batch.longest_life)

    @cached_property
    def owners(self) -> Indices:
        return np.arange(self.emitters * (1 + len(self.later))) % self.emitters

    @cached_property
    def times(self) -> Floats:
        return np.repeat((self.time, *self.later), self.emitters)

    @cached_property
    def plays(self) -> tuple[Indices, Indices]:
        """Each of the batch's plays at each time, and its row."""
        moment, play = np.indices((1 + len(self.later), len(self.batch.play_owner))).reshape(2, -1)
        return play, moment * self.emitters + self.batch.play_owner[play]

    @cached_property
    def now(self) -> Floats:
        """What each emitter's clock reads."""
        return self.batch.readings(self.owners, self.times)

    @cached_property
    def until(self) -> Floats:
        return self.batch.readings(self.owners, self.times + self.lasting) if self.lasting else self.now

    @cached_property
    def present(self) -> Floats:
        """Each emitter's state."""
        return self.batch.present(self.owners, self.times)

    @property
    def known_keys(self) -> BatchKeys:
        assert self.keys, "a lineage that has keys is scheduled with them"
        return self.keys

    @cached_property
    def knot_now(self) -> tuple[Indices, Floats]:
        """For each emitter: the piece between two knots that the time lies in, and the fraction of it."""
        return self.known_keys.knots.by_scene(self.known_keys.variant[self.owners], self.times)

    def knot_at(self, play: Indices, reading: Floats) -> tuple[Indices, Floats]:
        """The same for moments of some plays. A play that starts in a freeze reads the keys of its own frame."""
        knots, variant = self.known_keys.knots, self.known_keys.variant[self.batch.play_owner[play]]
        piece, fraction = knots.by_clock(variant, reading)
        at_start, _ = knots.by_scene(variant, self.batch.scene_play_start[play])
        is_early = (piece < at_start) & (reading > self.batch.play_start[play] - SLACK)
        return np.where(is_early, at_start, piece), fraction * ~is_early
