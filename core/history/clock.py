"""An emitter's clock: the integral of its time scale, on which all of its effect runs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .track import Floats, Indices

SLOWEST = 1e-4  # a lower time scale freezes: single precision could not place a birth within so short a piece


@dataclass(frozen=True, eq=False)
class Steps:
    """A value that holds from each start to the next. The first also stands for all earlier times."""

    start: Floats
    value: Floats

    @classmethod
    def steady(cls, value: float) -> "Steps":
        return cls(np.zeros(1), np.full(1, value, float))

    def step_at(self, time: Floats | float) -> Indices:
        return np.maximum(np.searchsorted(self.start, time, "right") - 1, 0)

    def at(self, time: Floats | float) -> Floats:
        return self.value[self.step_at(time)]

    def merged(self) -> "Steps":
        is_new = np.diff(self.value, prepend=np.nan) != 0
        return Steps(self.start[is_new], self.value[is_new])


@dataclass(frozen=True, eq=False)
class EmitterClock:
    """Until the first play it reads the scene's seconds. So no key before that matters, and a prewarm has a past."""

    pace: Steps  # over the scene's seconds

    @classmethod
    def of(cls, own: Steps, scenes: Steps, first_play: float) -> "EmitterClock":
        start = np.union1d(own.start, scenes.start)
        start = np.append(first_play, start[start > first_play])
        pace = own.at(start) * scenes.at(start)
        steps = Steps(np.append(first_play - 1, start), np.append(1, np.where(pace < SLOWEST, 0, pace))).merged()
        return cls(steps) if len(steps.start) > 1 else SCENE_CLOCK

    @cached_property
    def _readings(self) -> Floats:
        """At the start of each step."""
        start = self.pace.start
        return np.cumsum(np.append(start[0], np.diff(start) * self.pace.value[:-1]))

    @cached_property
    def key(self) -> tuple[bytes, bytes]:
        return self.pace.start.tobytes(), self.pace.value.tobytes()

    def read(self, time: Floats | float) -> Floats:
        step = self.pace.step_at(time)
        return self._readings[step] + self.pace.value[step] * (time - self.pace.start[step])

    def first_time(self, reading: float) -> float:
        """The scene's time at which it first reads this. Infinity if it stops before that."""
        step = max(int(np.searchsorted(self._readings, reading)) - 1, 0)
        pace = self.pace.value[step]
        return float(self.pace.start[step] + (reading - self._readings[step]) / pace) if pace else np.inf


SCENE_CLOCK = EmitterClock(Steps.steady(1))
