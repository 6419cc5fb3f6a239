"""Frames of the first release's presets, where Python sets the pace. Prints a line of JSON, in milliseconds.

Usage: python frames.py CHECKOUT PRESETS CASE, where CASE is many, each or cold, and then a preset's name for cold.
"""

import json
import sys
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

sys.path.insert(0, f"{sys.argv[1]}/tools")
import installed

api = installed.install()
installed.start_gpu()

import bpy
import gpu
import numpy as np
import pictures
from timing import milliseconds, timing_gpu_calls

PRESETS = sorted(Path(sys.argv[2]).glob("*.json"))
TINY, FRAMES = (64, 36), range(101, 229)


def add(path: Path, place: int = 0) -> None:
    """One that would end is triggered every second, so that it always has particles."""
    emitter = api.import_preset(path, lambda _: None)
    emitter.location = (place % 9 - 4, place // 9, 0)
    if not any(each.loop for each in emitter.emberline.effect.emberline.layers):
        for frame in range(1, FRAMES.stop, 24):
            api.trigger(emitter, frame)


def clear() -> None:
    bpy.data.batch_remove([each for each in bpy.data.objects if each.type in ("EMPTY", "MESH")])


def draw(target: gpu.types.GPUOffScreen, turn: float = 0) -> None:
    view = pictures.look_at((20 * np.sin(turn), -20 * np.cos(turn), 4))
    with target.bind():
        gpu.state.active_framebuffer_get().clear(color=(0, 0, 0, 1), depth=1)
        api.draw(bpy.context.scene, view, pictures.perspective(aspect=TINY[0] / TINY[1]))
        gpu.state.active_framebuffer_get().read_color(0, 0, 1, 1, 4, 0, "UBYTE")


def timed(step: Callable[[int], None], over: Iterable[int]) -> tuple[list[float], list[float]]:
    """Each step, and each less the calls that run the GPU or wait for it."""
    whole, python = [], []
    with timing_gpu_calls() as spent:
        for each in over:
            spent.clear()
            whole.append(milliseconds(partial(step, each)))
            python.append(whole[-1] - 1000 * sum(spent))
    return whole, python


def played() -> dict[str, float]:
    """Means, so that work which is done once for many frames counts."""
    target = gpu.types.GPUOffScreen(*TINY)

    def frame(number: int) -> None:
        bpy.context.scene.frame_set(number)
        draw(target)

    timed(frame, range(FRAMES.start - 48, FRAMES.start))  # compiles the shaders
    whole, python = timed(frame, FRAMES)
    found = {"frame": np.mean(whole), "python": np.mean(python), "worst": max(whole) / np.median(whole)}
    orbit = timed(lambda step: draw(target, step / 100), range(16))[1]
    jump = timed(frame, (200, 60, 150, 30, 180))[0]
    return found | {"orbit": np.median(orbit), "jump": np.median(jump)}


def many() -> dict[str, float]:
    for place, path in enumerate(PRESETS * 3):
        add(path, place)
    return played()


def each() -> dict[str, float]:
    found = {}
    for path in PRESETS:
        add(path, 4)
        found |= {f"{path.stem} {name}": value for name, value in played().items()}
        clear()
    return found


def cold(name: str) -> dict[str, float]:
    """From adding it to its picture, in a process that has drawn nothing."""
    target, started = gpu.types.GPUOffScreen(*TINY), time.perf_counter()
    add(Path(sys.argv[2], f"{name}.json"), 4)
    bpy.context.scene.frame_set(40)
    draw(target)
    return {"first": 1000 * (time.perf_counter() - started)}


if __name__ == "__main__":
    clear()
    print(json.dumps(globals()[sys.argv[3]](*sys.argv[4:])))
