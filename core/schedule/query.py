"""What a schedule is asked for."""

from dataclasses import dataclass
from functools import cached_property

from ..history.batch import EmitterBatch
from ..history.track import Floats


@dataclass(frozen=True)
class ScheduleQuery:
    """The particles of some emitters that are alive at a time, in the scene's seconds."""

    batch: EmitterBatch
    time: float
    period: float | None = None  # the length of the effect's exact loop
    lasting: float = 0  # seconds after that time that the spans must also serve
    restarts: bool = False  # a play ends the emission of the one before

    @property
    def last_time(self) -> float:
        return self.time + self.lasting

    @cached_property
    def now(self) -> Floats:
        """What each emitter's clock reads at that time."""
        return self.batch.readings(self.time)

    @cached_property
    def until(self) -> Floats:
        return self.batch.readings(self.last_time) if self.lasting else self.now

    @cached_property
    def present(self) -> Floats:
        """Each emitter's state at that time."""
        return self.batch.present(self.time)
