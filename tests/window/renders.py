"""Renders from the real window, and on a farm. Pictures are eight-bit RGB, bottom row first, like `ui.screen`'s."""

import os
import subprocess
from pathlib import Path

import bpy
import numpy as np
import ui
from mathutils import Vector


def set_up(engine, size=(160, 90), samples=2):
    """A quick render that comes out the same each time. `engine` is BLENDER_EEVEE or CYCLES."""
    scene = bpy.context.scene
    render = scene.render
    render.engine, render.dither_intensity = engine, 0
    render.resolution_x, render.resolution_y, render.resolution_percentage = *size, 100
    scene.eevee.taa_render_samples = scene.cycles.samples = samples
    scene.cycles.use_denoising = False


def aim_camera(eye, target):
    camera = bpy.context.scene.camera
    camera.location, camera.rotation_euler = eye, (Vector(eye) - Vector(target)).to_track_quat("Z", "Y").to_euler()


def load(path):
    image = bpy.data.images.load(str(Path(path).resolve()))
    pixels = np.array(image.pixels[:]).reshape(image.size[1], image.size[0], 4)
    bpy.data.images.remove(image)
    return np.rint(pixels[..., :3] * 255).astype(int)


def press_f12(**modifiers):
    """Waits for the render to complete, and closes its window. `ctrl=True` renders the animation."""
    completed, others = [], set(bpy.context.window_manager.windows)

    def note(*_):
        completed.append(True)

    bpy.app.handlers.render_complete.append(note)
    yield from ui.move(400, 400)
    ui.event("F12", "PRESS", **modifiers)
    ui.event("F12", "RELEASE", **modifiers)
    yield from ui.wait_for(lambda: completed or bpy.app.is_job_running("RENDER"), "F12 started no render")
    while bpy.app.is_job_running("RENDER"):
        yield 0.1
    bpy.app.handlers.render_complete.remove(note)
    assert completed, "The render was cancelled"
    for window in set(bpy.context.window_manager.windows) - others:
        with bpy.context.temp_override(window=window):
            bpy.ops.wm.window_close()
    yield from ui.settle()


def result(name):
    """The Render Result, which is also saved as a picture."""
    path = Path(f"{name}.png").resolve()
    bpy.data.images["Render Result"].save_render(str(path))
    return load(path)


def f12(name):
    """Gives the picture: `picture = yield from f12(name)`."""
    yield from press_f12()
    return result(name)


def save(name):
    path = Path(f"{name}.blend").resolve()
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    return path


def on_farm(path, frame):
    """Renders a saved file in another Blender, which has no extension, no scripts and no display."""
    stem = path.with_name(f"{path.stem}_farm")
    environment = os.environ | {"BLENDER_USER_RESOURCES": f"{stem}_preferences"}
    del environment["DISPLAY"]
    command = ["blender", "-b", "--factory-startup", "-Y", path, "-o", f"{stem}_#", "-F", "PNG", "-f", str(frame)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return load(f"{stem}_{frame}.png")


def check_f12_and_farm(name, least_pixels):
    """F12 shows the particles, and so does a farm. They are what goes when the emitters are disabled in renders."""
    scene = bpy.context.scene
    picture = yield from f12(name)
    farmed = on_farm(save(name), scene.frame_current)
    emitters = [obj for obj in scene.objects if obj.emberline.effect and not obj.hide_render]
    for obj in emitters:
        obj.hide_render = True
    backdrop = yield from f12(f"{name}_backdrop")
    for obj in emitters:
        obj.hide_render = False
    shown = ui.changed(picture, backdrop)
    assert shown >= least_pixels, f"Particles cover {shown} pixels"
    error = np.abs(farmed - picture).sum() / np.abs(picture - backdrop).sum()
    assert error < 0.01, f"The farm differs by {error:.1%} of what the particles add"
