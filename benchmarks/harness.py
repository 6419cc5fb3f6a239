"""What the benchmarks share: the fountain, the peers' view and size, and timing."""

import json
import sys
from functools import partial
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
from timing import median, milliseconds, timing_gpu_calls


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

    def viewport(self) -> None:
        """Blender's own fastest one."""
        area = next(each for each in bpy.data.screens["Layout"].areas if each.type == "VIEW_3D")
        space, region = area.spaces[0], next(each for each in area.regions if each.type == "WINDOW")
        space.overlay.show_overlays, space.shading.light, space.shading.show_object_outline = False, "FLAT", False
        self.target.draw_view3d(self.scene, bpy.context.view_layer, space, region, *self.view)
        with self.target.bind():
            gpu.state.active_framebuffer_get().read_color(0, 0, 1, 1, 4, 0, "UBYTE")

    def facing_quad(self, width: float) -> Any:
        """For a peer to instance."""
        bpy.ops.mesh.primitive_plane_add(size=width, location=(0, 0, -50))
        bpy.context.object.data.transform(self.scene.camera.matrix_world.to_3x3().to_4x4())
        return bpy.context.object

    def frame(self, frame: int) -> None:
        self.scene.frame_set(frame)
        self.draw()

    def playback(self, first: int = 101, count: int = 9) -> float:
        """The median frame, once shaders are compiled."""
        self.frame(first - 1)
        return median(self.frame, range(first, first + count))

    def python_time(self, first: int = 101, count: int = 15) -> float:
        """The median frame less the time inside calls that make the GPU work, which a software GPU does at once."""
        times = []
        with timing_gpu_calls() as spent:
            self.frame(first - 1)
            for frame in range(first, first + count):
                spent.clear()
                times.append(milliseconds(partial(self.frame, frame)) - 1000 * sum(spent))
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
