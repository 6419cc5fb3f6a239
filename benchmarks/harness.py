"""What the benchmarks share: the fountain, the peers' view and size, and timing."""

import cProfile
import json
import re
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

sys.path[:0] = [str(Path(__file__).resolve().parent.parent / folder) for folder in ("tools", "tests")]

import installed

api = installed.install()
installed.start_gpu()

import bpy
import gpu
import numpy as np
from rendering import matrices
from scenes import SCENES, SIZE

_GPU_WORK = re.compile(r"compute\.dispatch|of 'GPU(Batch|FrameBuffer)'")


def milliseconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - started)


def median(work: Callable[[Any], object], over: Iterable[Any]) -> float:
    return float(np.median([milliseconds(lambda each=each: work(each)) for each in over]))


def fountain(live: int) -> Any:
    return api.from_text(json.dumps(SCENES["Fountain"].settings(live)))


class Bench:
    """Blender's default scene less its cube, with every setting at its default, seen as the peers see it."""

    def __init__(self) -> None:
        bpy.ops.wm.read_homefile()
        bpy.data.objects.remove(bpy.data.objects["Cube"])
        self.scene = bpy.context.scene
        self.scene.render.resolution_x, self.scene.render.resolution_y = SIZE
        self.view = matrices(self.scene)
        self.target = gpu.types.GPUOffScreen(*SIZE)

    def draw(self) -> None:
        with self.target.bind():
            framebuffer = gpu.state.active_framebuffer_get()
            framebuffer.clear(color=(0, 0, 0, 1), depth=1)
            api.draw(self.scene, *self.view)
            framebuffer.read_color(0, 0, 1, 1, 4, 0, "UBYTE")  # waits for the GPU

    def frame(self, frame: int) -> None:
        self.scene.frame_set(frame)
        self.draw()

    def playback(self, first: int = 101, count: int = 9) -> float:
        """The median frame, once shaders are compiled."""
        self.frame(first - 1)
        return median(self.frame, range(first, first + count))

    def python_time(self, first: int = 101, count: int = 15) -> float:
        """The median frame less the time inside calls that make the GPU work, which a software GPU does at once."""
        self.frame(first - 1)
        times = []
        for frame in range(first, first + count):
            with cProfile.Profile() as profile:
                self.frame(frame)
            calls = profile.getstats()
            times.append(1000 * sum(call.inlinetime for call in calls if not _GPU_WORK.search(str(call.code))))
        return float(np.median(times))


def resident_megabytes(field: str = "VmRSS") -> float:
    """`VmHWM` is the peak."""
    return (
        next(
            int(line.split()[1])
            for line in Path("/proc/self/status").read_text().splitlines()
            if line.startswith(field)
        )
        / 1024
    )
