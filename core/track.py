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
    return np.linalg.norm(state[:, AXES].reshape(-1, 3, 3), axis=2).mean(axis=1)


@dataclass(frozen=True, eq=False)
class Track:
    """Segment i covers `start[i] <= t < start[i + 1]`, in seconds. The first and the last go on for ever.

    Within it the state is `state[i] + slope[i] * (t - start[i])`. Neighbours need not meet: that is a jump.
    """

    start: Floats
    state: Floats
    slope: Floats
    is_sampled: bool = True

    @classmethod
    def still(cls, state: Floats) -> "Track":
        return cls(np.zeros(1), state.reshape(1, WIDTH), np.zeros((1, WIDTH)), is_sampled=False)

    @cached_property
    def lengths(self) -> Floats:
        """Each segment's duration. The last one's is given as 0."""
        return np.append(np.diff(self.start), 0)

    @cached_property
    def longest_life(self) -> float:
        """The greatest life factor."""
        life = STATE["life"]
        return float((self.state[:, life] + np.maximum(self.slope[:, life], 0) * self.lengths).max())

    def at(self, time: float) -> Floats:
        index = max(int(np.searchsorted(self.start, time, "right")) - 1, 0)
        return self.state[index] + self.slope[index] * (time - self.start[index])

    def between(self, begin: float, end: float) -> "Track":
        """The segments that start in `begin <= t < end`."""
        rows = slice(*np.searchsorted(self.start, (begin, end)))
        return Track(self.start[rows], self.state[rows], self.slope[rows])

    @classmethod
    def joined(cls, *parts: "Track") -> "Track":
        start, state, slope = (
            np.concatenate([getattr(part, name) for part in parts]) for name in ("start", "state", "slope")
        )
        return cls(start, state, slope)
