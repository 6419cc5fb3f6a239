"""Measures Cycles' noise and the time that an effect adds, and prints a line of JSON. It runs on the first release too.

Usage: python renders.py CHECKOUT
"""

import json
import sys
import time
from pathlib import Path
from runpy import run_path

sys.path.insert(0, f"{sys.argv[1]}/tools")

import installed

api = installed.install()

import bpy
import numpy as np

examples = run_path(str(Path(__file__).resolve().parent.parent / "tools" / "examples.py"))
# The frames to render, the height of the point to look at, and the height of the view there.
SHOTS = {"Campfire": ((30, 50), 0.85, 2.3), "Smoke": ((40, 60), 2, 4.8), "Explosion": ((5, 12, 24, 48), 2, 9.5)}


def in_cycles(samples: int) -> bpy.types.Scene:
    scene = bpy.context.scene
    scene.render.engine, scene.render.resolution_x, scene.render.resolution_y = "CYCLES", 320, 180
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.use_adaptive_sampling = samples, False, False
    return scene


def seconds(frame: int) -> float:
    """Of processor time."""
    bpy.context.scene.frame_set(frame)
    started = time.process_time()
    bpy.ops.render.render()
    return time.process_time() - started


def added_time(preset: str) -> float:
    """To a frame of a floor under a sun, on average."""
    frames, height, view = SHOTS[preset]
    bpy.ops.wm.read_homefile(use_empty=True)
    examples.get("new_set", examples.get("_set"))((0, -2 * view, height + 0.35 * view), (0, 0, height), 100)
    in_cycles(32)
    empty = min(seconds(1) for _ in range(3))
    api.add_emitter(preset)
    seconds(1)  # which builds the nodes
    return float(np.mean(list(map(seconds, frames)))) - empty


def figure_light(seed: int) -> np.ndarray:
    scene = bpy.context.scene
    scene.cycles.seed, scene.render.filepath = seed, str(installed.SCRATCH / "figure.exr")
    bpy.ops.render.render(write_still=True)
    image = bpy.data.images.load(scene.render.filepath)
    pixels = np.array(image.pixels[:]).reshape(-1, 4)
    bpy.data.images.remove(image)
    return np.where(pixels[:, 3] > 0.99, pixels[:, :3].mean(axis=1), np.nan)


def noise() -> dict[str, float]:
    """On the figure of the night scene: the standard deviation of a pixel over seeds, and the mean."""
    bpy.ops.wm.read_homefile(use_empty=True)
    frame, scene = examples["night"](), in_cycles(16)
    scene.frame_set(frame)
    scene.render.film_transparent, scene.render.use_compositing, scene.camera.data.dof.use_dof = True, False, False
    scene.render.image_settings.file_format = "OPEN_EXR"
    for obj in scene.objects:
        obj.visible_camera = obj.name == "Figure"
    pictures = np.array([figure_light(seed) for seed in range(6)])
    pictures = pictures[:, np.isfinite(pictures).all(axis=0)]
    return {"noise": float(np.sqrt(pictures.var(axis=0, ddof=1).mean())), "light": float(pictures.mean())}


print(json.dumps(noise() | {preset: added_time(preset) for preset in SHOTS}), flush=True)
