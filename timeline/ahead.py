"""Spreads the work that later frames will need over the frames that are played before them."""

import math
from collections import deque
from collections.abc import Callable, Iterable

Task = Callable[[], None]
Played = dict[int, int | None]  # by each scene's `session_uid`, the frame that is being sampled if playback came to it

LONGEST_STEP = 8  # frames. Playback that keeps up with sound skips some, and anything further is a jump
TURN = 4  # frames of other objects that are sampled at a time


def last_turn(frame: int, phase: int) -> int:
    """The latest frame on which one kind of object is sampled ahead. Each kind has a phase of its own."""
    return frame - (frame - phase) % TURN


class Playhead:
    """Tells playback from jumps, in each scene."""

    def __init__(self) -> None:
        self._frames: dict[int, int] = {}

    def clear(self) -> None:
        self._frames.clear()

    def move(self, scene_uid: int, frame: int) -> int | None:
        """By how many frames it has played on, or None after a jump."""
        step, self._frames[scene_uid] = frame - self._frames.get(scene_uid, frame + 1), frame
        return step if 0 <= step <= LONGEST_STEP else None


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
