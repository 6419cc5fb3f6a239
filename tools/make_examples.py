"""Saves the example scenes in build/examples, and renders the pictures of the docs.

Usage: python tools/environments.py 5.2 tools/make_examples.py [SCENE ...]
"""

import sys

import installed

api = installed.install()
installed.start_gpu()

import bpy
import examples
import numpy as np
import object_examples
import pictures
from bl_ext.user_default.emberline.gpu_draw.offscreen import through_camera
from PIL import Image, ImageDraw

FOLDER, IMAGES = installed.ROOT / "build" / "examples", installed.ROOT / "docs" / "images"


def rendered(frame: int, size: tuple[int, int]) -> Image.Image:
    scene = bpy.context.scene
    scene.frame_set(frame)
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.render.filepath = str(installed.SCRATCH / "picture.png")
    bpy.ops.render.render(write_still=True)
    picture = Image.open(scene.render.filepath).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", size, "black"), picture).convert("RGB")


def side_by_side() -> None:
    """The preview beside EEVEE, under two view transforms."""
    bpy.ops.wm.read_homefile(use_empty=True)
    frame, scene, size = examples.campfire(), bpy.context.scene, (400, 300)
    bpy.data.batch_remove([obj for obj in scene.objects if obj.type == "MESH"])
    scene.eevee.taa_render_samples, scene.render.dither_intensity = 4, 0
    sheet = Image.new("RGB", (2 * size[0], 2 * size[1]))
    for row, scene.view_settings.view_transform in enumerate(("Standard", "AgX")):
        render = rendered(frame, size)
        sky = np.array(render)[0, 0]
        light = pictures.picture(api, *through_camera(scene, *size), size, (*pictures.from_srgb(sky / 255), 1))
        preview = Image.fromarray(pictures.to_srgb(light))
        covered = np.abs(np.array(render, int) - sky).max(axis=2) > 2
        difference = np.abs(np.array(render, int) - np.array(preview))[covered].mean()
        print(f"{scene.view_settings.view_transform}: preview and EEVEE differ by {difference:.2f}/255")
        for column, (name, picture) in enumerate((("Preview", preview), ("EEVEE", render))):
            ImageDraw.Draw(picture).text((10, 8), f"{name}, {scene.view_settings.view_transform}", font_size=14)
            sheet.paste(picture, (column * size[0], row * size[1]))
    sheet.save(IMAGES / "preview_and_eevee.jpg", quality=92, subsampling=0)


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    every = (*examples.GUIDES, *object_examples.SHOTS)
    for build in [each for each in every if each.__name__ in sys.argv[1:]] or every:
        bpy.ops.wm.read_homefile(use_empty=True)
        best, scene = build(), bpy.context.scene
        scene.frame_set(best)
        bpy.ops.wm.save_as_mainfile(filepath=str(FOLDER / f"{build.__name__}.blend"), compress=True)
        scene.render.engine, scene.cycles.samples = "CYCLES", 16
        rendered(best, (640, 360)).save(IMAGES / f"{build.__name__}.jpg", quality=88)
    if not sys.argv[1:]:
        side_by_side()
