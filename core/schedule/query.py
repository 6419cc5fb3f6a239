"""What a schedule is asked for."""

from dataclasses import dataclass

from ..history.batch import EmitterBatch


@dataclass(frozen=True)
class ScheduleQuery:
    """The particles of some emitters that are alive at a time, in seconds."""

    batch: EmitterBatch
    now: float
    period: float | None = None  # the length of the effect's exact loop
    lasting: float = 0  # seconds after `now` that the spans must also serve
