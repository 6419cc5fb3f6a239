"""The emitters that play one effect, joined into flat arrays so that they are scheduled in one pass."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ..expressions.interval import Interval
from .track import COLUMNS, Floats, Indices, Track, scale_of

Measure = Literal["CLOCK", "FLOW", "TRAVEL"]  # what emission is counted against


@dataclass(frozen=True, eq=False)
class Source:
    """One emitter, or one instance of it: its history, and when each play of the effect starts."""

    track: Track
    plays: Floats
    seeds: NDArray[np.uint32]  # one for each play

    @cached_property
    def key(self) -> tuple[object, ...]:
        """Equal for sources that give the same particles."""
        return (
            self.track if self.track.is_sampled else self.track.state.tobytes(),
            self.plays.tobytes(),
            self.seeds.tobytes(),
        )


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


@dataclass(frozen=True, eq=False)
class RunningTotal:
    """Such as the distance travelled, as straight pieces: its reading where each piece starts, and its pace there."""

    pieces: Pieces
    reading: Floats
    pace: Floats
    edges: Indices  # piece i covers the tracks' pieces from `edges[i]` up to `edges[i + 1]`

    def read_in(self, piece: Indices, time: Floats | float) -> Floats:
        return self.reading[piece] + self.pace[piece] * (time - self.pieces.start[piece])

    def read(self, owner: Indices, time: Floats) -> Floats:
        return self.read_in(self.pieces.at(owner, time), time)

    @cached_property
    def merged(self) -> "RunningTotal":
        """The same readings, with neighbours that have one pace as one piece."""
        is_new = np.diff(self.pace, prepend=0) != 0
        is_new[self.pieces.first] = True
        pieces = Pieces(self.pieces.owner[is_new], self.pieces.start[is_new])
        return RunningTotal(pieces, self.reading[is_new], self.pace[is_new], self.edges[np.append(is_new, True)])


class EmitterBatch:
    """An emitter's number in the batch is the `owner` of its pieces, plays and spans."""

    def __init__(self, sources: Sequence[Source]) -> None:
        tracks = [source.track for source in sources]
        owners = np.arange(len(sources))
        self.animated = any(track.is_sampled for track in tracks)
        self.longest_life = np.array([track.longest_life for track in tracks])

        self.track = Track.joined(*tracks)  # end to end, though each starts its time again
        self.start, self.state, self.slope = self.track.start, self.track.state, self.track.slope
        self.lengths = np.concatenate([track.lengths for track in tracks])
        self.pieces = Pieces(owners.repeat([len(track.start) for track in tracks]), self.start)

        self.play_start = np.concatenate([source.plays for source in sources])
        self.play_seed = np.concatenate([source.seeds for source in sources])
        self.play_owner = owners.repeat([len(source.plays) for source in sources])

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

    @property
    def _last_state(self) -> Floats:
        return self.state + self.slope * self.lengths[:, None]

    def _over_tracks(self, starts: Floats, ends: Floats) -> Interval:
        return Interval(*(pick.reduceat(pick(starts, ends), self.pieces.first) for pick in (np.minimum, np.maximum)))

    @cached_property
    def _path(self) -> tuple[Floats, Floats]:
        """The origin at each piece's start and end, and how far it has gone to and fro along each axis by then."""
        start = self.state[:, COLUMNS.origin]
        points = np.stack([start, start + self.slope[:, COLUMNS.origin] * self.lengths[:, None]], 1).reshape(-1, 3)
        return points, np.cumsum(np.abs(np.diff(points, axis=0, prepend=points[:1])), axis=0)

    def origins(self, first: Indices, last: Indices) -> Interval:
        """A box around the emitter's path over each stretch of pieces."""
        points, gone = self._path
        begin, end = 2 * first, 2 * last + 1
        middle = (points.take(begin, axis=0) + points.take(end, axis=0)) / 2
        half = (gone.take(end, axis=0) - gone.take(begin, axis=0)) / 2
        return Interval(middle - half, middle + half)

    def total(self, measure: Measure) -> RunningTotal:
        return self.clock if measure == "CLOCK" else self.flow if measure == "FLOW" else self.travel

    def _total(self, pace: Floats, reading: Floats | None = None) -> RunningTotal:
        steps = pace * self.lengths
        reading = np.cumsum(steps) - steps if reading is None else reading
        return RunningTotal(self.pieces, reading, pace, np.arange(len(pace) + 1))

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
        speed = np.linalg.norm(self.slope[:, COLUMNS.origin], axis=1)
        scale = scale_of(self.state)
        return self._total(self.flow.pace * np.divide(speed, scale, out=np.zeros_like(speed), where=scale > 1e-6))
