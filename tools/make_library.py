"""Writes the bundled presets, their small textures, their thumbnails and the gallery.

`make_flipbooks.py` writes the large textures.

Usage: python tools/environments.py 5.2 tools/make_library.py [NAME...]
"""

import sys
from functools import cache
from pathlib import Path

import installed

api = installed.install()
installed.start_gpu()

import bpy
import numpy as np
import pictures
from bl_ext.user_default.emberline.core.model.assets import Preset, Texture
from bl_ext.user_default.emberline.core.model.layer import IMAGES
from bl_ext.user_default.emberline.formats import files, images, native
from bl_ext.user_default.emberline.properties.library import CATEGORIES
from library import catalog, meshes, textures
from PIL import Image, ImageDraw

FOLDER = installed.ROOT / "presets"
DARK, PALE = (0.02, 0.022, 0.03, 1), (0.3, 0.37, 0.47, 1)
ON_PALE = ("Smoke", "Swarm", "Dust Puff", "Footstep")
TILE, COLUMNS = 256, 9


def _stem(name: str) -> str:
    return name.lower().replace(" ", "_")


@cache
def texture(name: str) -> dict[str, str]:
    """Its entry in a preset. Presets share its file."""
    file = f"textures/{_stem(name)}.png"
    if name not in textures.TEXTURES:
        return {"file": file, "color_space": "Non-Color", "alpha_mode": "CHANNEL_PACKED"}
    (FOLDER / file).write_bytes(images.png(images.to_bytes(textures.TEXTURES[name]()), level=9))
    return {"file": file, "color_space": Texture.color_space, "alpha_mode": Texture.alpha_mode}


def write(name: str) -> Path:
    effect, path = catalog.effect(name), FOLDER / f"{_stem(name)}.json"
    shapes = {it: meshes.MESHES[it]() for each in effect.layers for it in (each.shape_object, each.mesh) if it}
    used = {"textures": {it: texture(it) for layer in effect.layers for each in IMAGES if (it := getattr(layer, each))}}
    checked = native.decode(
        native.encode(Preset(effect, meshes=shapes)) | used, name, lambda it: files.beside(path, it)
    )
    files.write({path: files.dump(native.encode(Preset(checked.effect, meshes=shapes)) | used)})
    return path


def _through_haze(view: pictures.Matrix) -> Image.Image:
    """The preview cannot show it, so Cycles renders it before stripes."""
    scene, tree = bpy.context.scene, bpy.context.scene.world.node_tree
    stripes, place = tree.nodes.new("ShaderNodeTexWave"), tree.nodes.new("ShaderNodeTexCoord")
    stripes.bands_direction, stripes.inputs["Scale"].default_value = "Z", 7
    tree.links.new(place.outputs["Generated"], stripes.inputs["Vector"])
    tree.links.new(stripes.outputs[0], tree.nodes["Background"].inputs["Strength"])
    tree.nodes["Background"].inputs[0].default_value = (1.2, 0.55, 0.2, 1)
    bpy.ops.object.camera_add()
    scene.camera = camera = bpy.context.object
    camera.matrix_world, camera.data.angle = view.inverted(), 0.5
    scene.render.engine, scene.cycles.samples = "CYCLES", 16
    scene.render.resolution_x = scene.render.resolution_y = TILE
    scene.render.filepath = str(installed.SCRATCH / "haze.png")
    bpy.ops.render.render(write_still=True)
    return Image.open(scene.render.filepath).convert("RGB")


def portrait(name: str) -> Image.Image:
    """Of the scene as it is, through AgX, drawn large and scaled down for smooth edges."""
    frame, height, view, rise = catalog.SHOTS[name]
    bpy.context.scene.frame_set(frame)
    eye = pictures.Vector((0, -1.5, rise)).normalized() * (1.54 * view)
    matrix = pictures.look_at((0, eye.y, height + eye.z), (0, 0, height))
    if name == "Heat Haze":
        return _through_haze(matrix)
    pixels = pictures.picture(api, matrix, pictures.perspective(36), (3 * TILE,) * 2, PALE if name in ON_PALE else DARK)
    return Image.fromarray(pictures.to_srgb(pixels.reshape(TILE, 3, TILE, 3, 4).mean(axis=(1, 3))))


def swing(emitter: bpy.types.Object) -> None:
    """A blade that stands still leaves no trail."""
    for frame, emitter.rotation_euler.y in ((12, -2.2), (23, 2)):
        emitter.keyframe_insert("rotation_euler", frame=frame)


def icons() -> None:
    """For the picker of textures: one tile of each, and of a six-way map its light from the top."""
    (FOLDER / "textures" / "icons").mkdir(exist_ok=True)
    layers = {it.texture: it for name in catalog.SHOTS for it in catalog.effect(name).layers if it.texture}
    for name, layer in layers.items():
        pixels = np.array(Image.open(FOLDER / texture(name)["file"]).convert("RGBA"))
        if layer.use_flipbook:
            pixels = np.hsplit(np.vsplit(pixels, layer.rows)[layer.rows // 3], layer.columns)[0]
        pixels = pixels[..., [1, 1, 1, 3]] if (FOLDER / f"textures/{_stem(name)}_light.png").exists() else pixels
        tile = Image.fromarray(np.ascontiguousarray(pixels)).resize((96, 96), Image.Resampling.LANCZOS)
        tile.save(FOLDER / "textures" / "icons" / f"{_stem(name)}.png", optimize=True)


def gallery() -> None:
    names, side = [name for each in CATEGORIES.values() for name in each], TILE * 3 // 4
    sheet = Image.new("RGB", (COLUMNS * side, -(-len(names) // COLUMNS) * side))
    for number, name in enumerate(names):
        tile = Image.open(FOLDER / f"{_stem(name)}.png").resize((side, side), Image.Resampling.LANCZOS)
        ImageDraw.Draw(tile).text((8, side - 22), name, font_size=14)
        sheet.paste(tile, (number % COLUMNS * side, number // COLUMNS * side))
    sheet.save(installed.ROOT / "docs" / "images" / "gallery.jpg", quality=90, subsampling=0)


def main(names: list[str]) -> None:
    for name in names or catalog.SHOTS:
        path = write(name)
        bpy.ops.wm.read_homefile(use_empty=True)
        emitter = api.import_preset(path)
        if name == "Sword Trail":
            swing(emitter)
        pictures.add_lights("STUDIO")
        portrait(name).save(path.with_suffix(".png"), optimize=True)
    icons()
    gallery()


if __name__ == "__main__":
    main(sys.argv[1:])
