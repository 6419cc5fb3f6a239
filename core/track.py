"""An emitter's state over time, as straight segments."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# Where each quantity lies in a row of state.
STATE: dict[str, int | slice] = {
    "x_axis": slice(0, 3),
    "y_axis": slice(3, 6),
    "z_axis": slice(6, 9),
    "origin": slice(9, 12),
    "velocity": slice(12, 15),
    "tint": slice(15, 18),
    "alpha": 18,
    "size": 19,
    "speed": 20,
    "life": 21,
    "rate": 22,  # zero while the emitter is not emitting
}
WIDTH = 23
AXES = slice(0, 9)
POSE = slice(0, 12)
FACTORS = slice(15, WIDTH)


def scale_of(state: Floats) -> Floats:
    """For each row, the mean length of the emitter's axes."""
    axes = state[:, AXES].reshape(-1, 3, 3)
    return np.sqrt(np.einsum("nij,nij->ni", axes, axes)) @ np.full(3, 1 / 3)


@dataclass(frozen=True, eq=False)
class Track:
    """Segment i covers `start[i] <= t < start[i + 1]`, in seconds, and the last one is sampled up to `end`.

    Within it the state is `state[i] + slope[i] * (t - start[i])`. Neighbours need not meet: that is a jump. The first
    and the last segment also stand for all earlier and later times.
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
        life = STATE["life"]
        return float((self.state[:, life] + np.maximum(self.slope[:, life], 0) * self.lengths).max())

    def at(self, time: float) -> Floats:
        index = max(int(np.searchsorted(self.start, time, "right")) - 1, 0)
        return self.state[index] + self.slope[index] * (time - self.start[index])

    def between(self, begin: float, end: float) -> "Track":
        """Both times lie on edges of segments."""
        rows = slice(*np.searchsorted(self.start, (begin, end)))
        return Track(self.start[rows], self.state[rows], self.slope[rows], end)

    @classmethod
    def joined(cls, *parts: "Track") -> "Track":
        start, state, slope = (
            np.concatenate([getattr(part, name) for part in parts]) for name in ("start", "state", "slope")
        )
        return cls(start, state, slope, parts[-1].end)
