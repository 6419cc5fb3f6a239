"""The emitters that play one effect, joined into flat arrays so that they are scheduled in one pass."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .track import AXES, STATE, WIDTH, Floats, Track, scale_of

Indices = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Source:
    """One emitter, or one instance of it: its history, and when each play of the effect starts."""

    track: Track
    plays: Floats
    seeds: NDArray[np.uint32]  # one for each play


@dataclass(frozen=True)
class Meter:
    """A running total, such as the distance travelled: its reading where each segment starts, and its pace there."""

    start: Floats
    reading: Floats
    pace: Floats

    def at(self, segment: Indices, time: Floats | float) -> Floats:
        return self.reading[segment] + self.pace[segment] * (time - self.start[segment])


@dataclass(frozen=True)
class Extremes:
    """Over all of the tracks: the greatest factors, and each emitter's range of scale."""

    life: float
    speed: float
    size: float
    own_speed: float  # at the emitter's own scale
    least_scale: Floats
    stretch: Floats  # the most that its axes lengthen any vector


class Cast:
    def __init__(self, sources: Sequence[Source]) -> None:
        tracks = [source.track for source in sources]
        counts = np.array([len(track.start) for track in tracks])
        self.size = len(sources)
        self.animated = any(track.is_sampled for track in tracks)
        self.longest_life = np.array([track.longest_life for track in tracks])

        self.start = np.concatenate([track.start for track in tracks])
        self.state = np.concatenate([track.state for track in tracks])
        self.slope = np.concatenate([track.slope for track in tracks])
        self.lengths = np.concatenate([track.lengths for track in tracks])
        self.last = np.cumsum(counts) - 1
        self.first = self.last + 1 - counts
        # Complex numbers sort by their real part first, so one search finds a time within an owner's segments.
        self._keys = np.repeat(np.arange(self.size), counts) + 1j * self.start

        self.play_start = np.concatenate([source.plays for source in sources])
        self.play_seed = np.concatenate([source.seeds for source in sources])
        self.play_owner = np.repeat(np.arange(self.size), [len(source.plays) for source in sources])

    def segment(self, owner: Indices, time: Floats | float) -> Indices:
        return np.maximum(np.searchsorted(self._keys, owner + 1j * time, "right") - 1, self.first[owner])

    def state_in(self, segment: Indices, time: Floats | float) -> Floats:
        state = self.slope.take(segment, axis=0)
        state *= (time - self.start[segment])[:, None]
        state += self.state.take(segment, axis=0)
        return state

    def state_at(self, owner: Indices, time: Floats | float) -> Floats:
        return self.state_in(self.segment(owner, time), time)

    def read(self, meter: Meter, owner: Indices, time: Floats) -> Floats:
        return meter.at(self.segment(owner, time), time)

    @cached_property
    def extremes(self) -> Extremes:
        ends = np.stack([self.state, self.state + self.slope * self.lengths[:, None]])
        most = np.abs(ends).max(axis=(0, 1))
        axes = ends[..., AXES].reshape(2, -1, 3, 3)
        # No vector grows by more than the root of the largest row sum of the axes' dot products.
        stretch = np.sqrt(np.abs(np.einsum("enij,enkj->enik", axes, axes)).sum(axis=3).max(axis=(0, 2)))
        least = np.minimum.reduceat(scale_of(ends.reshape(-1, WIDTH)).reshape(2, -1).min(axis=0), self.first)
        own_speed = float(np.linalg.norm(most[STATE["velocity"]]) / max(least.min(), 1e-9))
        life, speed, size = (float(most[STATE[name]]) for name in ("life", "speed", "size"))
        return Extremes(
            life, speed, size, own_speed, least * 0.99, np.maximum.reduceat(stretch, self.first) * 1.01 + 1e-12
        )

    def _meter(self, pace: Floats) -> Meter:
        steps = pace * self.lengths
        return Meter(self.start, np.cumsum(steps) - steps, pace)

    @cached_property
    def clock(self) -> Meter:
        """Seconds."""
        return Meter(self.start, self.start, np.ones_like(self.start))

    @cached_property
    def flow(self) -> Meter:
        """Seconds, weighted by the rate factor."""
        rate = STATE["rate"]
        return self._meter(np.maximum(self.state[:, rate] + self.slope[:, rate] * self.lengths / 2, 0))

    @cached_property
    def travel(self) -> Meter:
        """Metres at the emitter's own scale, weighted by the rate factor."""
        speed = np.linalg.norm(self.slope[:, STATE["origin"]], axis=1)
        scale = scale_of(self.state)
        return self._meter(self.flow.pace * np.divide(speed, scale, out=np.zeros_like(speed), where=scale > 1e-6))
