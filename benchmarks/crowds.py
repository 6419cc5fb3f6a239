"""Times adding and playing many emitters, and prints a line of JSON. It runs on the first release too.

Usage: python crowds.py CHECKOUT CASE, where CASE is a number of emitters to add, or a motion of `motions.py`.
"""

import json
import sys

import scenes  # noqa: F401  this checkout's, which can find the samples

sys.path.insert(0, f"{sys.argv[1]}/benchmarks")

from harness import Bench, api, fountain, milliseconds

# isort: split
import numpy as np
from motions import set_moving

PLAYED = range(101, 241)  # the drifting ones stop at 250


def adding(count: int) -> dict[str, float]:
    Bench()
    effect = api.load_effect("Sparks")
    return {"seconds": milliseconds(lambda: [api.add_emitter(effect) for _ in range(count)]) / 1000}


def playing(motion: str) -> dict[str, float]:
    """In milliseconds, for 500 emitters of 400 particles, from a jump on."""
    bench, emitters = Bench(), [fountain(400)]
    emitters += [api.add_emitter(emitters[0].emberline.effect) for _ in range(499)]
    set_moving(emitters, motion)
    bench.frame(3000)  # compiles the shaders
    jump, *frames = (milliseconds(lambda frame=frame: bench.frame(frame)) for frame in (PLAYED[0] - 1, *PLAYED))
    return {"jump": jump, "median": np.median(frames), "mean": np.mean(frames), "worst": max(frames)}


if __name__ == "__main__":
    case = sys.argv[2]
    print(json.dumps(adding(int(case)) if case.isdigit() else playing(case)), flush=True)
