"""Runs in the `bpy` wheel for `demo.py`: draws the demo scene to an animated picture."""

import installed

api = installed.install()
installed.start_gpu()

import bpy
import examples
import pictures
from bl_ext.user_default.emberline.gpu_draw.offscreen import through_camera
from PIL import Image

SIZE = (800, 450)

if __name__ == "__main__":
    folder = installed.build(installed.ROOT / "build" / "emberline.zip").parent
    bpy.ops.wm.read_homefile(use_empty=True)
    examples.demo()
    scene, frames = bpy.context.scene, []
    for frame in range(1, scene.frame_end + 1):
        scene.frame_set(frame)
        light = pictures.picture(api, *through_camera(scene, *SIZE), SIZE, (0.008, 0.009, 0.015, 1))
        frames.append(Image.fromarray(pictures.to_srgb(light)))
    frames[0].save(folder / "demo.webp", save_all=True, append_images=frames[1:], duration=42, quality=85)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "demo.blend"), compress=True)
    print(f"Wrote demo.webp, which any browser plays, demo.blend and emberline.zip to {folder}")
