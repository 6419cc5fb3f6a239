"""An emitter's state over time, as straight pieces."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Generic, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

Vec = TypeVar("Vec")
Float = TypeVar("Float")


def _channel(*at_rest: float) -> Any:  # noqa: ANN401  its type is whatever the field's annotation says
    return field(metadata={"at_rest": at_rest})


@dataclass(frozen=True)
class EmitterState(Generic[Vec, Float]):
    """The channels of a track that a particle reads at its birth, each with its value for a plain emitter at rest.

    Those from `tint` on, and the live controls, are the emitter's factors, which `timeline.placements.factors` reads.
    """

    x_axis: Vec = _channel(1, 0, 0)
    y_axis: Vec = _channel(0, 1, 0)
    z_axis: Vec = _channel(0, 0, 1)
    origin: Vec = _channel(0, 0, 0)
    velocity: Vec = _channel(0, 0, 0)
    tint: Vec = _channel(1, 1, 1)
    alpha: Float = _channel(1)
    size: Float = _channel(1)
    speed: Float = _channel(1)
    life: Float = _channel(1)
    rate: Float = _channel(1)  # zero while the emitter is not emitting


@dataclass(frozen=True)
class LiveControls(Generic[Vec, Float]):
    """The channels that every live particle reads now, whatever the time scale."""

    opacity: Float = _channel(1)
    brightness: Float = _channel(1)
    recolor: Vec = _channel(0, 0, 0)  # a Rec.709 hue, whose largest channel is how far colours move to it


@dataclass(frozen=True)
class Channel:
    name: str
    column: int | slice = field(compare=False, repr=False)  # in a row of state
    at_rest: tuple[float, ...] = field(compare=False, repr=False)

    @property
    def is_vector(self) -> bool:
        return isinstance(self.column, slice)


def _channels() -> Iterator[Channel]:
    first = 0
    for each in (*fields(EmitterState), *fields(LiveControls)):
        at_rest = each.metadata["at_rest"]
        yield Channel(each.name, slice(first, first + 3) if len(at_rest) == 3 else first, at_rest)
        first += len(at_rest)


ALL_CHANNELS = tuple(_channels())
CHANNELS, LIVE_CHANNELS = ALL_CHANNELS[: len(fields(EmitterState))], ALL_CHANNELS[len(fields(EmitterState)) :]
POSE_CHANNELS = CHANNELS[:4]
AT_REST = np.array([value for each in ALL_CHANNELS for value in each.at_rest], float)
WIDTH = len(AT_REST)
# Where each channel lies in a row of state.
COLUMNS = cast(EmitterState[slice, int], EmitterState(*(each.column for each in CHANNELS)))
LIVE_COLUMNS = cast(LiveControls[slice, int], LiveControls(*(each.column for each in LIVE_CHANNELS)))
LIVE = slice(LIVE_COLUMNS.opacity, WIDTH)
AXES = slice(0, COLUMNS.z_axis.stop)
POSE = slice(0, COLUMNS.origin.stop)
FACTORS = slice(COLUMNS.tint.start, WIDTH)


def scale_of(state: Floats) -> Floats:
    """For each row, the mean length of the emitter's axes."""
    axes = state[:, AXES].reshape(-1, 3, 3)
    return np.sqrt(np.einsum("nij,nij->ni", axes, axes)) @ np.full(3, 1 / 3)


@dataclass(frozen=True, eq=False)
class Track:
    """Piece i covers `start[i] <= t < start[i + 1]`, in seconds, and the last one is sampled up to `end`.

    Within it the state is `state[i] + slope[i] * (t - start[i])`. Neighbours need not meet: that is a jump. The first
    and the last piece also stand for all earlier and later times.
    """

    start: Floats
    state: Floats
    slope: Floats
    end: float

    @classmethod
    def still(cls, state: Floats) -> "Track":
        return cls(np.zeros(1), state.reshape(1, WIDTH), np.zeros((1, WIDTH)), 0)

    @property
    def is_sampled(self) -> bool:
        return bool(self.end > self.start[0])

    @cached_property
    def lengths(self) -> Floats:
        return np.diff(self.start, append=self.end)

    @cached_property
    def longest_life(self) -> float:
        """The greatest life factor."""
        life = COLUMNS.life
        return float((self.state[:, life] + np.maximum(self.slope[:, life], 0) * self.lengths).max())

    def at(self, time: float) -> Floats:
        index = max(int(np.searchsorted(self.start, time, "right")) - 1, 0)
        return self.state[index] + self.slope[index] * (time - self.start[index])

    def between(self, begin: float, end: float) -> "Track":
        """Both times lie on edges of pieces."""
        return self.pieces(slice(*np.searchsorted(self.start, (begin, end))))

    def pieces(self, rows: slice) -> "Track":
        end = self.start[rows.stop] if rows.stop < len(self.start) else self.end
        return Track(self.start[rows], self.state[rows], self.slope[rows], float(end))

    def with_live_controls(self, values: Floats) -> "Track":
        state, slope = self.state.copy(), self.slope.copy()
        state[:, LIVE], slope[:, LIVE] = values, 0
        return Track(self.start, state, slope, self.end)

    def cut_at(self, times: Floats) -> "Track":
        """The same states, with a piece that starts at each of these times that it covers."""
        if not self.is_sampled:
            return Track(times, self.state.repeat(len(times), axis=0), self.slope.repeat(len(times), axis=0), times[-1])
        start = np.union1d(self.start, times[(self.start[0] < times) & (times < self.end)])
        piece = np.searchsorted(self.start, start, "right") - 1
        slope = self.slope[piece]
        return Track(start, self.state[piece] + slope * (start - self.start[piece])[:, None], slope, self.end)

    @classmethod
    def joined(cls, *tracks: "Track") -> "Track":
        start, state, slope = (
            np.concatenate([getattr(each, name) for each in tracks]) for name in ("start", "state", "slope")
        )
        return cls(start, state, slope, tracks[-1].end)
