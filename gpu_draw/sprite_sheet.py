"""Draws one emitter's frames into a sprite sheet."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from bpy.types import Object, Scene

from ..core.evaluation.drawables import Drawable
from ..core.model import srgb
from ..core.model.effect import Effect
from ..core.model.lineage import lineage
from ..core.model.working_space import to_rec709
from ..formats import files, sheets
from ..formats.errors import FieldError
from ..formats.sheets import SheetOptions
from ..properties.assets import Pixels
from ..properties.colors import working_space
from ..properties.effects import read_effect
from ..properties.typed import effect_of
from . import offscreen
from .capture import Capture, fit_view, front_view
from .view_transform import tone_mapped


def _looping(effect: Effect, frames: int) -> Effect:
    layers = tuple(replace(each, prewarm=True) for each in effect.layers)
    return replace(effect, use_loop=True, loop_frames=frames, layers=layers)


def _camera_size(scene: Scene, longest: int) -> tuple[int, int]:
    """A picture's width and height, in the proportions of the scene's renders."""
    x, y = scene.render.resolution_x, scene.render.resolution_y
    return max(round(longest * x / max(x, y)), 1), max(round(longest * y / max(x, y)), 1)


def _apply_view_transform(light: Pixels, scene: Scene) -> None:
    """In place. The pixels stay linear and premultiplied, and become Rec.709."""
    color, alpha = light[..., :3], np.where(light[..., 3:] > 0, light[..., 3:], 1)
    color[:] = srgb.decode(tone_mapped(color / alpha, scene)) * alpha * color.any(axis=2, keepdims=True)


def _check_shading(effect: Effect) -> None:
    """A sheet is drawn as the preview is, which cannot run a material."""
    for index, ancestry in effect.playing():
        layer, drawable = ancestry[0], Drawable(index, lineage(ancestry, {}, None), False, None)
        if drawable.shading == "MATERIAL" and not drawable.is_light:
            raise FieldError(
                "",
                f'a sprite sheet cannot show the material "{layer.material}" of the layer "{layer.name}". Set its '
                "Shading to Emissive or Lit, mute it, or render the effect with a transparent film",
            )


def export(emitter: Object, scene: Scene, path: Path, options: SheetOptions, start: float | None) -> Iterator[float]:
    """Yields the fraction done. Nothing is written until the last picture is drawn."""
    options.check(path)
    _check_shading(read_effect(effect_of(emitter)))
    capture = Capture(emitter, scene)
    if capture.period and not options.seconds:
        options = replace(options, loop=True)
    per_second, start = capture.frames_per_second, capture.start if start is None else start
    count = options.seconds * per_second or (capture.length * per_second if capture.length else options.frames)
    if options.loop:
        count = max(round(count), 1)
        capture = Capture(emitter, scene, partial(_looping, frames=count))
    frames = (start + np.arange(options.frames) * count / options.frames).tolist()
    about: dict[str, object] = {"fps": round(options.frames / count * per_second, 6)}

    size = (options.size, options.size)
    if options.framing == "CAMERA":
        if scene.camera is None:
            raise FieldError("framing", "the scene has no camera")
        size = _camera_size(scene, options.size)
        view, projection = offscreen.through_camera(scene, *size)
    else:
        turn, ends = front_view(options.elevation), []
        for index, frame in enumerate(frames):
            points, alpha = capture.corners(frame, turn)
            if len(points := points[alpha > 2e-3]):
                ends += [points.min(axis=0), points.max(axis=0)]
            yield 0.2 * index / len(frames)
        if not ends:
            raise FieldError("", f'"{emitter.name}" shows no particles in frames {frames[0]:g} to {frames[-1]:g}')
        view, projection, meters = fit_view(turn, np.min(ends, axis=0), np.max(ends, axis=0))
        x, y, _ = view @ emitter.matrix_world.translation / meters
        about |= {"meters": meters, "pivot": [round(0.5 + x, 6), round(0.5 - y, 6)]}

    pictures, is_float = [], path.suffix.lower() == ".exr"
    for frame in frames:
        light = capture.light(frame, view, projection, size)
        if options.use_view_transform and not is_float:
            _apply_view_transform(light, scene)
        elif space := working_space():
            light[..., :3] = np.maximum(to_rec709(light[..., :3], space), 0)
        pictures.append(sheets.stored(light, options, is_float))
        yield 0.2 + 0.8 * len(pictures) / len(frames)
    files.write(sheets.encode(pictures, options, path, about))
