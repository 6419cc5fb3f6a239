"""Runs in a real window, with cold shaders: times presets in a tiny view, and prints JSON, in milliseconds.

A frame is the frame change and our draw handler, with the wait for the GPU. The presets are in `presets/`.
"""

import json
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
import gpu
import numpy as np
from mathutils import Matrix, Quaternion

sys.path.insert(0, str(Path(__file__).parent))
from timing import timing_gpu_calls

PRESETS = sorted(Path("presets").glob("*.json"))
FIRST, WARM_UP, FRAMES = 73, 26, 64
Steps = Iterator[float]


class Meter:
    """Its handlers stand on either side of Emberline's."""

    def __init__(self, gpu_calls: list[float]) -> None:
        self.redraws: list[tuple[float, float]] = []  # each in all, and less the calls that run the GPU or wait for it
        self._gpu_calls, self._began, self._changing = gpu_calls, 0.0, 0.0

    def before_frame(self) -> None:
        self._changing -= time.perf_counter()

    def after_frame(self) -> None:
        self._changing += time.perf_counter()

    def before_draw(self) -> None:
        gpu.state.active_framebuffer_get().read_color(0, 0, 1, 1, 4, 0, "UBYTE")
        self._gpu_calls.clear()
        self._began = time.perf_counter()

    def after_draw(self) -> None:
        gpu.state.active_framebuffer_get().read_color(0, 0, 1, 1, 4, 0, "UBYTE")
        whole = time.perf_counter() - self._began + self._changing
        self.redraws.append((1000 * whole, 1000 * (whole - sum(self._gpu_calls))))
        self._changing = 0

    def settled(self) -> Steps:
        before = -1
        while before < len(self.redraws):
            before = len(self.redraws)
            yield from (0.03,) * 3


def add(api: Any, path: Path, place: int) -> None:
    """One that would end is triggered every second, so that it always has particles."""
    emitter = api.import_preset(path.resolve(), lambda _: None)
    emitter.location = (place % 9 - 4, place // 9, 0)
    if not any(each.loop for each in emitter.emberline.effect.emberline.layers):
        for frame in range(1, 250, 24):
            api.trigger(emitter, frame)


def measured(api: Any, meter: Meter, paths: list[Path], found: dict[str, float]) -> Steps:
    window, scene = bpy.context.window_manager.windows[0], bpy.context.scene
    view = next(each for each in window.screen.areas if each.type == "VIEW_3D").spaces.active.region_3d
    bpy.data.batch_remove([each for each in bpy.data.objects if each.type in ("EMPTY", "MESH")])
    scene.frame_set(FIRST + 7)
    yield from meter.settled()
    meter.redraws.clear()
    started = time.perf_counter()
    for place, path in enumerate(paths):
        add(api, path, place if paths[1:] else 4)
    adding = 1000 * (time.perf_counter() - started)
    yield from meter.settled()
    cold = [whole for whole, _ in meter.redraws]
    found |= {"first layer": adding + cold[0], "first picture": adding + sum(cold), "longest block": max(cold)}

    scene.frame_set(FIRST)
    meter.redraws.clear()
    with bpy.context.temp_override(window=window):
        bpy.ops.screen.animation_play()
    while len(meter.redraws) < WARM_UP + FRAMES:
        yield 0.05
    whole, python = np.array(meter.redraws[WARM_UP : WARM_UP + FRAMES]).T
    found |= {"frame": whole.mean(), "python": python.mean(), "worst": whole.max() / np.median(whole)}
    with bpy.context.temp_override(window=window):
        bpy.ops.screen.animation_cancel(restore_frame=False)
    yield from meter.settled()
    meter.redraws.clear()
    for turn in (0.01, -0.01) * 4:
        view.view_rotation = Quaternion((0, 0, 1), turn) @ view.view_rotation
        yield 0.03
    yield from meter.settled()
    found["orbit"] = np.median([python for _, python in meter.redraws])


def shrink() -> None:
    area = next(each for each in bpy.context.window_manager.windows[0].screen.areas if each.type == "VIEW_3D")
    space = area.spaces.active
    space.show_region_header = space.show_region_toolbar = space.show_gizmo = space.overlay.show_overlays = False
    space.region_3d.view_matrix = Matrix.Translation((0, 0, -20)) @ Matrix.Rotation(-1.37, 4, "X")
    space.region_3d.view_distance = 20


def steps() -> Steps:
    found: dict[str, dict[str, float]] = {}
    with timing_gpu_calls() as gpu_calls:
        meter, archive = Meter(gpu_calls), str(Path("emberline.zip").resolve())
        bpy.types.SpaceView3D.draw_handler_add(meter.before_draw, (), "WINDOW", "POST_VIEW")
        bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
        from bl_ext.user_default.emberline import api

        bpy.types.SpaceView3D.draw_handler_add(meter.after_draw, (), "WINDOW", "POST_VIEW")
        before_frame, after_frame = (lambda *_: meter.before_frame()), (lambda *_: meter.after_frame())
        before_frame.__module__ = after_frame.__module__ = api.__name__  # or it takes them for another add-on's
        bpy.app.handlers.frame_change_pre.insert(0, before_frame)
        bpy.app.handlers.frame_change_post.append(after_frame)
        shrink()
        for name, paths in ({path.stem: [path] for path in PRESETS} | {"all": PRESETS * 3}).items():
            yield from measured(api, meter, paths, found.setdefault(name, {}))
    print(json.dumps({f"{name} {it}": float(own[it]) for name, own in found.items() for it in own}), flush=True)
    os._exit(0)


script = steps()
bpy.app.timers.register(lambda: next(script), first_interval=1)
