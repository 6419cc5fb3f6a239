"""The times at which an effect's varying settings bend or jump, for each way that its emitters play it."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .batch import Pieces
from .clock import EmitterClock
from .signal import Varying, starts_of
from .track import Floats, Indices

SLACK = 4e-6  # seconds by which a birth that is meant to fall on a key may come before it
# A freeze has no length on the clock, so it is given this much. A birth on a freeze then reads the keys at its start.
_FREEZE = 2e-5

Controls = tuple[Varying, ...]  # an emitter's value for each of its effect's


class Variant(NamedTuple):
    """Emitters that agree in these share their tables."""

    clock: EmitterClock
    controls: Controls


class Knots:
    """Each variant's time within a window, cut into pieces in which every setting is straight and the clock even."""

    def __init__(self, variants: Sequence[Variant], keys: Sequence[Varying], window: tuple[float, float]) -> None:
        self.variants = variants
        shared, starts, readings, frozen = starts_of(*keys), [], [], []
        for clock, controls in variants:
            start = np.unique(np.concatenate([shared, starts_of(*controls), clock.pace.start]))
            starts.append(start := np.append(window[0], start[(window[0] < start) & (start <= window[1])]))
            frozen.append(clock.pace.at(start) == 0)
            is_after_freeze = np.append(False, frozen[-1][:-1])
            readings.append(np.maximum.accumulate(clock.read(start) + _FREEZE * is_after_freeze))
        owner = np.arange(len(variants)).repeat([len(each) for each in starts])
        self.scene, self.clock = Pieces(owner, np.concatenate(starts)), Pieces(owner, np.concatenate(readings))
        self.clock.inverse_length[np.concatenate(frozen)] = 0

    def __len__(self) -> int:
        return len(self.scene.start)

    @cached_property
    def times(self) -> Floats:
        """The scene's, at the start and at the end of each piece."""
        return np.array([self.scene.start, self.scene.end])

    def by_clock(self, variant: Indices, reading: Floats) -> tuple[Indices, Floats]:
        """The piece that a reading lies in, and the fraction of it."""
        return self.clock.place(variant, reading, SLACK)

    def by_scene(self, variant: Indices, time: Floats | float) -> tuple[Indices, Floats]:
        return self.scene.place(variant, time, SLACK)
