"""Makes one effect's every output in the open file, so that working spaces and OpenColorIO configs can be compared."""

import base64
import io
import json
import tempfile
from pathlib import Path

import bpy
import numpy as np
import rendering
from bl_ext.user_default.emberline.gpu_draw import thumbnail
from mathutils import Color
from PIL import Image
from support import PLAIN, api, layer_of, seen

SWATCH, STOP, TINT, TEXEL = (1, 0.5, 0.1), (0.2, 1, 0.6), (0.9, 0.4, 1), (255, 128, 200)


def preset_text():
    """One square whose colour is a swatch, times a ramp, times a texture."""
    file = io.BytesIO()
    Image.new("RGBA", (4, 4), (*TEXEL, 255)).save(file, "PNG")
    layer = PLAIN | {"appearance": "TEXTURE", "texture": "Flat", "use_texture_color": True, "blend": "NORMAL"}
    layer |= {"colors": [SWATCH], "use_color_ramp": True, "color_ramp": {"stops": [[0, *STOP, 1]]}}
    textures = {"Flat": {"data": base64.b64encode(file.getvalue()).decode(), "color_space": "sRGB"}}
    return json.dumps({"format": "emberline", "version": 1, "layers": [layer], "textures": textures})


def tinted(emitter):
    emitter.emberline.tint = (*Color(TINT).from_rec709_linear_to_scene_linear(), 1)
    return emitter


def middle(picture):
    picture = np.asarray(picture)
    return picture[len(picture) // 2, picture.shape[1] // 2, :3].tolist()


def playblast(format, shading="SOLID"):
    window = bpy.context.window_manager.windows[0]
    area = next(each for each in window.screen.areas if each.type == "VIEW_3D")
    area.spaces.active.region_3d.view_perspective = "CAMERA"
    area.spaces.active.shading.type = shading
    area.spaces.active.overlay.show_overlays = False
    with bpy.context.temp_override(window=window, area=area):
        assert bpy.ops.emberline.playblast(format=format) == {"FINISHED"}


def movie_pixel(path):
    movie = bpy.data.images.load(str(path))
    movie.colorspace_settings.is_data = True
    return middle(np.reshape(movie.pixels[:], (movie.size[1], movie.size[0], 4)) * 255)


def outputs(plain_view):
    """`plain_view` is this config's name for the view with no tone mapping."""
    scene = bpy.context.scene
    scene.view_settings.view_transform, scene.frame_end = plain_view, 1
    emitter = api.from_text(preset_text())
    found = {"swatch": layer_of(emitter).colors[0].color[:]}
    found |= {format: api.to_text(emitter, format)[0] for format in ("EMBERLINE", "WAWA", "QUARKS")}
    tinted(emitter)
    found["particle"] = api.particles(emitter, 1).color[0, :3].tolist()
    found["light"], found["preview"] = middle(seen(size=8)), middle(seen(size=8, linear=False))
    scene.emberline.preview = "DIRECT"
    found["fastest"], scene.emberline.preview = middle(seen(size=8, linear=False)), "MATCH"
    found["thumbnail"] = middle(thumbnail.draw(emitter, scene))
    rendering.camera(width=2)
    rendering.set_up("cycles", 16, 1)
    found["cycles"] = middle(rendering.render(1))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for key, is_viewed in (("sheet", False), ("viewed sheet", True)):
            api.export_sheet(emitter, folder / "sheet.png", frames=1, size=8, use_view_transform=is_viewed)
            found[key] = middle(Image.open(folder / "sheet.png"))
        scene.render.engine, scene.render.filepath = "BLENDER_WORKBENCH", f"{folder}/"
        playblast("PNG")
        playblast("MOVIE")
        found["playblast"] = middle(Image.open(folder / "playblast0001.png"))
        found["movie"] = movie_pixel(folder / "playblast.mp4")
    found["library"] = {
        name: [each["color_space"] for each in json.loads(api.to_text(api.add_emitter(name))[0])["textures"].values()]
        for name in api.library()
    }
    return found
