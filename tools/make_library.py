"""Writes the bundled presets, their thumbnails and the README's gallery.

Usage: python tools/environments.py 5.2 tools/make_library.py
"""

import math
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import installed

api = installed.install()
installed.start_gpu()

import bpy
import numpy as np
import pictures
from bl_ext.user_default.emberline.core.model.assets import Preset, Texture
from bl_ext.user_default.emberline.core.model.effect import Effect
from bl_ext.user_default.emberline.core.schedule.reach import Reach
from bl_ext.user_default.emberline.formats import files, images, native
from library import fire, magic, nature, textures
from library.controls import controls_of
from PIL import Image, ImageDraw

EFFECTS = fire.EFFECTS | nature.EFFECTS | magic.EFFECTS
# The frame that shows each best, the height of the point to look at, and the height of the view there.
SHOTS = {
    "Sparks": (40, 0.9, 3.4),
    "Steam": (50, 1.1, 2.6),
    "Smoke": (60, 2, 4.8),
    "Campfire": (50, 0.85, 2.3),
    "Torch": (41, 0.3, 0.95),
    "Explosion": (12, 2, 9.5),
    "Muzzle Flash": (1, 0.3, 1.1),
    "Fireworks": (55, 14.5, 19),
    "Rocket Trail": (40, 1.9, 4.8),
    "Rain": (30, 1.2, 4),
    "Snow": (30, 1.8, 4.5),
    "Dust Motes": (30, 1.2, 2),
    "Fountain": (40, 1.15, 3.6),
    "Falling Leaves": (60, 1.8, 4.2),
    "Fireflies": (60, 1.2, 3),
    "Confetti": (22, 2, 4.2),
    "Magic Spell": (28, 0.5, 3.3),
    "Portal": (40, 0, 3.2),
}
BACKGROUND = (0.012, 0.013, 0.018, 1)
TILE, COLUMNS = 256, 6


@cache
def texture(name: str) -> Texture:
    return Texture(images.png(images.to_bytes(textures.TEXTURES[name]()), level=9))


def write(name: str) -> Path:
    layers = tuple(replace(layer, seed=seed) for seed, layer in enumerate(EFFECTS[name]))
    is_endless = Reach.of(Effect(name, layers), None).emission == math.inf
    effect = Effect(name, layers, use_restart=is_endless, controls=controls_of(name, layers))
    preset = Preset(effect, {layer.texture: texture(layer.texture) for layer in layers if layer.texture})
    path = installed.ROOT / "presets" / f"{name.lower().replace(' ', '_')}.json"
    files.write({path: files.dump(native.encode(native.decode(native.encode(preset), name)))})
    return path


def portrait(name: str, frame: float | None = None, size: int = TILE) -> Image.Image:
    """Of the scene as it is, through AgX, drawn large and scaled down for smooth edges."""
    best, height, view = SHOTS[name]
    bpy.context.scene.frame_set(frame or best)
    eye = (0, -0.9, 1.3) if name == "Portal" else (0, -1.5, 0.35)
    matrix = pictures.look_at([view * eye[0], view * eye[1], height + view * eye[2]], (0, 0, height))
    pixels = pictures.picture(api, matrix, pictures.perspective(36), (3 * size,) * 2, BACKGROUND)
    return Image.fromarray(pictures.to_srgb(pixels.reshape(size, 3, size, 3, 4).mean(axis=(1, 3))))


def main() -> None:
    gallery = Image.new(
        "RGB",
        (COLUMNS * TILE, -(-len(EFFECTS) // COLUMNS) * TILE),
        tuple(pictures.to_srgb(np.array(BACKGROUND))),
    )
    for number, name in enumerate(sorted(EFFECTS)):
        path = write(name)
        bpy.ops.wm.read_homefile(use_empty=True)
        api.import_preset(path)
        tile = portrait(name)
        tile.save(path.with_suffix(".png"), optimize=True)
        ImageDraw.Draw(tile).text((10, TILE - 24), name, font_size=14)
        gallery.paste(tile, (number % COLUMNS * TILE, number // COLUMNS * TILE))
    (installed.ROOT / "docs" / "images").mkdir(exist_ok=True)
    gallery.save(installed.ROOT / "docs" / "images" / "gallery.jpg", quality=90, subsampling=0)


if __name__ == "__main__":
    sys.exit(main())
