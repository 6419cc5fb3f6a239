"""The ways in which the benchmarks' crowds move."""

import math
from typing import Any

from support import empty, key


def set_moving(emitters: list[Any], motion: str) -> None:
    for number, emitter in enumerate(emitters):
        if motion == "drifting":
            key(emitter, "location", {1: (number % 5 / 5, 0, 0), 250: (0, number % 7 / 7, 0)}, "BEZIER")
        else:  # a turn in four seconds, half a metre out
            turntable = empty()
            key(turntable, "rotation_euler", {1: (0, 0, number), 961: (0, 0, number + 10 * math.tau)})
            emitter.location = (0.5, 0, 0)
            if motion == "circling":
                emitter.parent = turntable
            else:
                emitter.constraints.new("CHILD_OF").target = turntable
                emitter.constraints[0].set_inverse_pending = False
