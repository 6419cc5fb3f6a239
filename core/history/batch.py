"""The emitters that play one effect, joined into flat arrays so that they are scheduled in one pass."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ..expressions.interval import Interval
from .clock import SCENE_CLOCK, EmitterClock
from .signal import Signal, starts_of
from .track import AT_REST, AXES, COLUMNS, LIVE, LIVE_COLUMNS, Floats, Indices, Track, scale_of

Measure = Literal["CLOCK", "FLOW", "TRAVEL"]  # what emission is counted against


@dataclass(frozen=True, eq=False)
class Source:
    """One emitter, or one instance of it: its history, and when each play of the effect starts, in the scene's time."""

    track: Track
    plays: Floats
    seeds: NDArray[np.uint32]  # one for each play
    clock: EmitterClock = SCENE_CLOCK
    rates: tuple[Signal, ...] = ()  # all that changes its layers' rates over time

    def __eq__(self, other: object) -> bool:
        """Whether they give the same particles."""
        return isinstance(other, Source) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    @cached_property
    def _key(self) -> tuple[object, ...]:
        return (
            self.track if self.track.is_sampled else self.track.state.tobytes(),
            self.plays.tobytes(),
            self.seeds.tobytes(),
            self.clock.key,
            self.rates,
        )

    @property
    def cut_track(self) -> Track:
        """Its clock has one pace in each piece, and its rates are straight."""
        if self.clock is SCENE_CLOCK and not self.rates:
            return self.track
        return self.track.cut_at(np.union1d(self.clock.pace.start, starts_of(*self.rates)))


class Pieces:
    """Each emitter's time, cut into pieces. Its first and last piece also stand for all earlier and later times."""

    def __init__(self, owner: Indices, start: Floats) -> None:
        self.owner, self.start = owner, start
        self.first = np.searchsorted(owner, np.arange(owner[-1] + 1))
        self.last = np.append(self.first[1:], len(owner)) - 1
        # Complex numbers sort by their real part first, so one search finds a time within an owner's pieces.
        self._keys = owner + 1j * start

    def at(self, owner: Indices, time: Floats | float) -> Indices:
        return np.maximum(np.searchsorted(self._keys, owner + 1j * time, "right") - 1, self.first[owner])

    @cached_property
    def end(self) -> Floats:
        """An owner's last piece ends where it starts."""
        end = np.roll(self.start, -1)
        end[self.last] = self.start[self.last]
        return end

    @cached_property
    def inverse_length(self) -> Floats:
        """Zero for a piece that has no length."""
        return np.divide(1, self.end - self.start, out=np.zeros_like(self.start), where=self.end > self.start)

    def place(self, owner: Indices, time: Floats | float, slack: float) -> tuple[Indices, Floats]:
        """The piece, and the fraction of it."""
        piece = self.at(owner, time + slack)
        return piece, ((time - self.start[piece]) * self.inverse_length[piece]).clip(0, 1)


@dataclass(frozen=True, eq=False)
class RunningTotal:
    """Such as the distance travelled, as straight pieces: its reading where each piece starts, and its pace there."""

    pieces: Pieces
    reading: Floats
    pace: Floats
    edges: Indices  # piece i covers the tracks' pieces from `edges[i]` up to `edges[i + 1]`
    is_frozen: NDArray[np.bool_]
    resumed: Floats  # the scene's time at a piece's start if the one before is frozen, and otherwise minus infinity

    def read_in(self, piece: Indices, time: Floats | float) -> Floats:
        return self.reading[piece] + self.pace[piece] * (time - self.pieces.start[piece])

    def read(self, owner: Indices, time: Floats) -> Floats:
        return self.read_in(self.pieces.at(owner, time), time)

    @cached_property
    def merged(self) -> "RunningTotal":
        """The same readings, with neighbours that have one pace as one piece, unless one of them is frozen."""
        is_new = (np.diff(self.pace, prepend=0) != 0) | self.is_frozen | np.isfinite(self.resumed)
        is_new[self.pieces.first] = True
        pieces = Pieces(self.pieces.owner[is_new], self.pieces.start[is_new])
        edges, freezes = self.edges[np.append(is_new, True)], (self.is_frozen[is_new], self.resumed[is_new])
        return RunningTotal(pieces, self.reading[is_new], self.pace[is_new], edges, *freezes)


class EmitterBatch:
    """An emitter's number in the batch is the `owner` of its pieces, plays and spans.

    Times, slopes and velocities are by each emitter's own clock, unless their names say that they are the scene's.
    """

    def __init__(self, sources: Sequence[Source]) -> None:
        owners, tracks = np.arange(len(sources)), [source.cut_track for source in sources]
        self.animated = any(source.track.is_sampled for source in sources)
        self.is_retimed = any(source.clock is not SCENE_CLOCK for source in sources)
        self.longest_life = np.array([source.track.longest_life for source in sources])

        self.scene_track = self.track = Track.joined(*tracks)  # end to end, though each starts its time again
        self.scene_lengths = self.lengths = np.concatenate([track.lengths for track in tracks])
        self.scene_pieces = self.pieces = Pieces(owners.repeat([len(each.start) for each in tracks]), self.track.start)
        self.scene_play_start = self.play_start = np.concatenate([source.plays for source in sources])
        self.play_seed = np.concatenate([source.seeds for source in sources])
        self.play_owner = owners.repeat([len(source.plays) for source in sources])

        self.pace = self.slowness = np.ones(len(self.lengths))
        if self.is_retimed:
            self._retime(sources, tracks)
        self.start, self.state, self.slope = self.track.start, self.track.state, self.track.slope

    def _retime(self, sources: Sequence[Source], tracks: Sequence[Track]) -> None:
        """A frozen piece has no length, and the emitter no velocity in it."""
        clocks = [(source.clock, track.start) for source, track in zip(sources, tracks, strict=True)]
        self.pace = np.concatenate([clock.pace.at(start) for clock, start in clocks])
        self.slowness = np.divide(1, self.pace, out=np.zeros_like(self.pace), where=self.pace > 0)
        start = np.concatenate([clock.read(start) for clock, start in clocks])
        state, slope = self._by_clock(self.track.state), self._by_clock(self.track.slope) * self.slowness[:, None]
        self.track, self.lengths = Track(start, state, slope, start[-1]), self.lengths * self.pace
        self.pieces = Pieces(self.pieces.owner, start)
        self.play_start = np.concatenate([source.clock.read(source.plays) for source in sources])

    def _by_clock(self, rows: Floats) -> Floats:
        rows = rows.copy()
        rows[:, COLUMNS.velocity] *= self.slowness[:, None]
        return rows

    @cached_property
    def next_play_start(self) -> Floats:
        """For each play, that of its emitter's next one, or infinity."""
        has_next = np.diff(self.play_owner, append=-1) == 0
        return np.where(has_next, np.roll(self.play_start, -1), np.inf)

    def pieces_now(self, scene_time: float) -> Indices:
        return self.scene_pieces.at(np.arange(len(self.longest_life)), scene_time)

    def readings(self, owner: Indices, scene_time: Floats) -> Floats:
        """Of some emitters' clocks."""
        if not self.is_retimed:
            return scene_time.astype(float)
        piece = self.scene_pieces.at(owner, scene_time)
        return self.start[piece] + self.pace[piece] * (scene_time - self.scene_track.start[piece])

    def present(self, owner: Indices, scene_time: Floats) -> Floats:
        """Their state, which goes on changing while a clock is frozen."""
        track, piece = self.scene_track, self.scene_pieces.at(owner, scene_time)
        return track.state[piece] + track.slope[piece] * (scene_time - track.start[piece])[:, None]

    def state_in(self, piece: Indices, time: Floats | float) -> Floats:
        state = self.slope.take(piece, axis=0)
        state *= (time - self.start[piece])[:, None]
        state += self.state.take(piece, axis=0)
        return state

    def state_at(self, owner: Indices, time: Floats | float) -> Floats:
        return self.state_in(self.pieces.at(owner, time), time)

    @cached_property
    def extremes(self) -> Interval:
        """What each emitter's state stays within, with a row for each."""
        return self._over_tracks(self.state, self._last_state)

    @cached_property
    def scales(self) -> Interval:
        """The same for the mean length of its axes. Those that turn are a little shorter between two samples."""
        at_samples = self._over_tracks(scale_of(self.state), scale_of(self._last_state))
        return Interval(at_samples.low * 0.99, at_samples.high) if self.animated else at_samples

    @cached_property
    def has_live_controls(self) -> bool:
        return bool(
            (self.extremes.low[:, LIVE] != AT_REST[LIVE]).any() or (self.extremes.high[:, LIVE] != AT_REST[LIVE]).any()
        )

    @cached_property
    def recolors(self) -> bool:
        return bool(self.extremes.high[:, LIVE_COLUMNS.recolor].any())

    @property
    def _last_state(self) -> Floats:
        return self._by_clock(self.scene_track.state + self.scene_track.slope * self.scene_lengths[:, None])

    def _over_tracks(self, starts: Floats, ends: Floats) -> Interval:
        return Interval(*(pick.reduceat(pick(starts, ends), self.pieces.first) for pick in (np.minimum, np.maximum)))

    @cached_property
    def path(self) -> tuple[Floats, Floats]:
        """The origin at each piece's start and end, and how far it has gone to and fro along each axis by then."""
        start = self.state[:, COLUMNS.origin]
        points = np.stack([start, start + self.slope[:, COLUMNS.origin] * self.lengths[:, None]], 1).reshape(-1, 3)
        return points, np.cumsum(np.abs(np.diff(points, axis=0, prepend=points[:1])), axis=0)

    def origins(self, first: Indices, last: Indices) -> Interval:
        """A box around the emitter's path over each stretch of pieces."""
        points, gone = self.path
        begin, end = 2 * first, 2 * last + 1
        middle = (points.take(begin, axis=0) + points.take(end, axis=0)) / 2
        half = (gone.take(end, axis=0) - gone.take(begin, axis=0)) / 2
        return Interval(middle - half, middle + half)

    def total(self, measure: Measure) -> RunningTotal:
        return self.clock if measure == "CLOCK" else self.flow if measure == "FLOW" else self.travel

    def weighted_total(self, measure: Measure, weights: Floats) -> RunningTotal:
        """With a further factor on the pace in each piece."""
        return self._total(self.total(measure).pace * weights)

    def _total(self, pace: Floats, reading: Floats | None = None) -> RunningTotal:
        steps = pace * self.lengths
        reading = np.cumsum(steps) - steps if reading is None else reading
        is_frozen = (self.pace == 0) & self.animated  # a still emitter is the same all through a freeze
        resumed = np.where(np.roll(is_frozen, 1), self.scene_track.start, -np.inf)
        resumed[self.pieces.first] = -np.inf
        return RunningTotal(self.pieces, reading, pace, np.arange(len(pace) + 1), is_frozen, resumed)

    @cached_property
    def clock(self) -> RunningTotal:
        """Seconds."""
        return self._total(np.ones_like(self.start), self.start)

    @cached_property
    def flow(self) -> RunningTotal:
        """Seconds, weighted by the rate factor."""
        rate = COLUMNS.rate
        return self._total(np.maximum(self.state[:, rate] + self.slope[:, rate] * self.lengths / 2, 0))

    @cached_property
    def travel(self) -> RunningTotal:
        """Meters at the emitter's own scale, weighted by the rate factor."""
        return self._total(self.flow.pace * self._at_own_scale(COLUMNS.origin))

    def _at_own_scale(self, columns: slice) -> Floats:
        """How fast these change in each piece."""
        speed, scale = np.linalg.norm(self.slope[:, columns], axis=1), scale_of(self.state)
        return np.divide(speed, scale, out=np.zeros_like(speed), where=scale > 1e-6)

    @cached_property
    def sweeps(self) -> tuple[RunningTotal, RunningTotal]:
        """The meters that its origin has gone, and a point a meter from its axis of turning, at its own scale."""
        speed, turning = (self._at_own_scale(each) for each in (COLUMNS.origin, AXES))
        return self._total(speed), self._total(turning * np.sqrt(0.5))
