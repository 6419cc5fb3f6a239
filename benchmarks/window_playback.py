"""Runs in a real window: plays an emitter with a keyed rate, and prints each stretch's frames as JSON, in milliseconds.

A frame is the time within the frame change, which is where sampling happens. Drawing is left out.
"""

import json
import os
import time
from collections.abc import Iterator
from pathlib import Path

import bpy
import numpy as np

FRAMES = 128  # two whole rounds of sampling ahead


def steps() -> Iterator[float]:
    archive = str(Path("emberline.zip").resolve())
    bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
    from bl_ext.user_default.emberline import api

    scene, emitter, marks, found = bpy.context.scene, api.add_emitter(), [], {}
    scene.frame_end = 20_000
    for frame, emitter.emberline.rate in ((1, 1), (20_000, 2)):
        emitter.keyframe_insert("emberline.rate", frame=frame)

    def mark(other: bpy.types.Scene, _depsgraph: bpy.types.Depsgraph) -> None:
        if other == scene:
            marks.append(time.perf_counter())

    bpy.app.handlers.frame_change_pre.insert(0, mark)
    bpy.app.handlers.frame_change_post.append(mark)
    window = bpy.context.window_manager.windows[0]
    for first in (200, 10_000):
        scene.frame_set(first)
        yield 1
        marks.clear()
        with bpy.context.temp_override(window=window):
            bpy.ops.screen.animation_play()
        while len(marks) < 2 * FRAMES:
            yield 0.1
        with bpy.context.temp_override(window=window):
            bpy.ops.screen.animation_cancel()
        times = 1000 * np.diff(marks[: 2 * FRAMES])[::2]
        found |= {f"mean {first}": times.mean(), f"worst {first}": times.max()}
    print(json.dumps(found), flush=True)
    os._exit(0)


script = steps()
bpy.app.timers.register(lambda: next(script), first_interval=1)
