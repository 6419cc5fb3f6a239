"""Reads back what the GPU's law pass wrote: the very buffer that is drawn."""

import bpy
import gpu
import numpy as np
import pictures
from bl_ext.user_default.emberline.gpu_draw import resources
from support import FRONT, api


def read_texture(texture, channels=4):
    with gpu.types.GPUFrameBuffer(color_slots=texture).bind():
        return pictures.read_pixels(texture.width, texture.height, channels)[::-1]


def records(frame, view=FRONT, projection=None):
    """The visible particles of a scene with one layer."""
    bpy.context.scene.frame_set(int(frame // 1), subframe=frame % 1)
    resources.sprite_buffer(1).clear(format="FLOAT", value=(0, 0, 0, 0))
    pictures.picture(api, view, projection or pictures.orthographic(4000, 1e5), (8, 8))
    texels = read_texture(resources.sprite_buffer(1))
    rows = texels.reshape(len(texels), resources.PLANES, -1, 4).transpose(0, 2, 1, 3).reshape(-1, resources.PLANES, 4)
    rows = rows[rows[:, 0, 3] > 0]
    return {"position": rows[:, 0, :3], "axes": rows[:, 1:4, :3], "color": np.roll(rows[:, :4, 3], -1, axis=1)}
