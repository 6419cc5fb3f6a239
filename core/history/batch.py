"""The emitters that play one effect, joined into flat arrays so that they are scheduled in one pass."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..expressions.interval import Interval
from .track import AXES, COLUMNS, STATE, Floats, Indices, Track, scale_of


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
    """A running total, such as the distance travelled: its reading where each piece starts, and its pace there."""

    pieces: Pieces
    reading: Floats
    pace: Floats
    edges: Indices  # piece i covers the cast's segments from `edges[i]` up to `edges[i + 1]`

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


@dataclass(frozen=True, eq=False)
class Extremes:
    """What each emitter's track stays within, with a row for each."""

    state: Interval
    scale: Interval  # (n, 1)
    stretch: Floats  # the farthest that its axes carry a unit vector along X, Y and Z

    def __getitem__(self, name: str) -> Interval:
        column = STATE[name]
        return self.state[:, column if isinstance(column, slice) else slice(column, column + 1)]


class EmitterBatch:
    def __init__(self, sources: Sequence[Source]) -> None:
        tracks = [source.track for source in sources]
        owners = np.arange(len(sources))
        self.animated = any(track.is_sampled for track in tracks)
        self.longest_life = np.array([track.longest_life for track in tracks])

        self.start = np.concatenate([track.start for track in tracks])
        self.state = np.concatenate([track.state for track in tracks])
        self.slope = np.concatenate([track.slope for track in tracks])
        self.lengths = np.concatenate([track.lengths for track in tracks])
        self.segments = Pieces(owners.repeat([len(track.start) for track in tracks]), self.start)

        self.play_start = np.concatenate([source.plays for source in sources])
        self.play_seed = np.concatenate([source.seeds for source in sources])
        self.play_owner = owners.repeat([len(source.plays) for source in sources])

    def state_in(self, segment: Indices, time: Floats | float) -> Floats:
        state = self.slope.take(segment, axis=0)
        state *= (time - self.start[segment])[:, None]
        state += self.state.take(segment, axis=0)
        return state

    def state_at(self, owner: Indices, time: Floats | float) -> Floats:
        return self.state_in(self.segments.at(owner, time), time)

    @cached_property
    def extremes(self) -> Extremes:
        def over_tracks(starts: Floats, ends: Floats) -> Interval:
            low, high = (pick.reduceat(pick(starts, ends), self.segments.first) for pick in (np.minimum, np.maximum))
            return Interval(low, high)

        states = self.state, self.state + self.slope * self.lengths[:, None]
        scale = over_tracks(*map(scale_of, states))[:, None]
        axes = [each[:, AXES].reshape(-1, 3, 3) for each in states]
        stretch = np.sqrt(over_tracks(*(np.einsum("nij,nij->nj", each, each) for each in axes)).high)
        # Axes that turn are a little shorter between two samples than at either.
        return Extremes(over_tracks(*states), Interval(scale.low * 0.99, scale.high), stretch)

    @cached_property
    def _path(self) -> tuple[Floats, Floats]:
        """The origin at each segment's start and end, and how far it has gone to and fro along each axis by then."""
        start = self.state[:, COLUMNS.origin]
        points = np.stack([start, start + self.slope[:, COLUMNS.origin] * self.lengths[:, None]], 1).reshape(-1, 3)
        return points, np.cumsum(np.abs(np.diff(points, axis=0, prepend=points[:1])), axis=0)

    def origins(self, first: Indices, last: Indices) -> Interval:
        """A box around the emitter's path over each stretch of segments."""
        points, gone = self._path
        begin, end = 2 * first, 2 * last + 1
        middle = (points.take(begin, axis=0) + points.take(end, axis=0)) / 2
        half = (gone.take(end, axis=0) - gone.take(begin, axis=0)) / 2
        return Interval(middle - half, middle + half)

    def _meter(self, pace: Floats, reading: Floats | None = None) -> RunningTotal:
        steps = pace * self.lengths
        reading = np.cumsum(steps) - steps if reading is None else reading
        return RunningTotal(self.segments, reading, pace, np.arange(len(pace) + 1))

    @cached_property
    def clock(self) -> RunningTotal:
        """Seconds."""
        return self._meter(np.ones_like(self.start), self.start)

    @cached_property
    def flow(self) -> RunningTotal:
        """Seconds, weighted by the rate factor."""
        rate = COLUMNS.rate
        return self._meter(np.maximum(self.state[:, rate] + self.slope[:, rate] * self.lengths / 2, 0))

    @cached_property
    def travel(self) -> RunningTotal:
        """Metres at the emitter's own scale, weighted by the rate factor."""
        speed = np.linalg.norm(self.slope[:, COLUMNS.origin], axis=1)
        scale = scale_of(self.state)
        return self._meter(self.flow.pace * np.divide(speed, scale, out=np.zeros_like(speed), where=scale > 1e-6))
