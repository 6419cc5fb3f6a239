"""Spreads the work that later frames will need over the frames that are played before them."""

import math
from collections import deque
from collections.abc import Callable, Iterable

Task = Callable[[], None]

_LONGEST_STEP = 8  # frames. Playback that keeps up with sound skips some, and anything further is a jump


class Playhead:
    """Tells playback from jumps, in each scene."""

    def __init__(self) -> None:
        self._frames: dict[int, int] = {}

    def clear(self) -> None:
        self._frames.clear()

    def move(self, scene_uid: int, frame: int) -> int | None:
        """By how many frames it has played on, or None after a jump."""
        step, self._frames[scene_uid] = frame - self._frames.get(scene_uid, frame + 1), frame
        return step if 0 <= step <= _LONGEST_STEP else None


class Job:
    """Tasks of about equal cost, which are done in order, and all by the frame `deadline`."""

    def __init__(self, tasks: Iterable[Task], deadline: int) -> None:
        self._tasks, self._deadline = deque(tasks), deadline

    def __bool__(self) -> bool:
        return bool(self._tasks)

    def advance(self, frame: int, step: int) -> None:
        """Does one played frame's share. After a failure it gives up, and the frame that needs the work reports it."""
        turns = max(self._deadline - frame, 0) // step + 1
        try:
            for _ in range(math.ceil(len(self._tasks) / turns)):
                self._tasks.popleft()()
        except ValueError:
            self._tasks.clear()
