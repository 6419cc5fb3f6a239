"""Encodes pictures as a movie, through a temporary scene's sequencer."""

from collections.abc import Sequence
from pathlib import Path
from typing import cast

import bpy
from bpy.types import ImageStrip, Scene

from ..properties import handlers
from ..properties.stubs import present, set_enum
from ..properties.versions import remove_scene


def _keep_colors(scene: Scene, strip: ImageStrip) -> None:
    """Makes the strip data, which passes through no transform in any OpenColorIO config."""
    present(strip.colorspace_settings).is_data = True
    present(scene.sequencer_colorspace_settings).name = present(strip.colorspace_settings).name
    if bpy.app.version < (5, 0):  # which puts even data through the view
        strip.use_float = True
        try:
            set_enum(present(scene.view_settings), "view_transform", "Raw")
        except TypeError:
            raise ValueError('A movie needs an OpenColorIO config with a "Raw" view. Save a PNG sequence') from None


def make_movie(pictures: Sequence[Path], size: Sequence[int], fps: int, fps_base: float) -> Path:
    """Encodes sRGB pictures that lie in one folder, and returns the file, which is in it too."""
    scene = bpy.data.scenes.new(".Emberline Movie")
    try:
        strips = scene.sequence_editor_create().strips
        strip = cast(ImageStrip, strips.new_image("", str(pictures[0]), 1, 1))
        for picture in pictures[1:]:
            strip.elements.append(picture.name)
        _keep_colors(scene, strip)
        render = scene.render
        scene.frame_end, render.dither_intensity = len(pictures), 0
        render.resolution_x, render.resolution_y, render.fps, render.fps_base = *size, fps, fps_base
        if bpy.app.version >= (5, 0):
            render.image_settings.media_type = "VIDEO"
        movie, render.image_settings.file_format = pictures[0].with_name("movie.mp4"), "FFMPEG"
        render.filepath = str(movie).replace("{", "{{").replace("}", "}}")  # it is read as a template
        ffmpeg = present(render.ffmpeg)
        ffmpeg.format, ffmpeg.codec, ffmpeg.constant_rate_factor = "MPEG4", "H264", "HIGH"
        # Add-ons' handlers would take this scene for the user's. And a render ends by evaluating the context's scene
        # anew, which would discard the user's unkeyed edits.
        with handlers.muted(), bpy.context.temp_override(scene=scene):
            bpy.ops.render.render(animation=True)
        return movie
    finally:
        remove_scene(scene)
