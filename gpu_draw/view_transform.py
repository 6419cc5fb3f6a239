"""The scene's view transform, as a table that Blender itself computes."""

import tempfile
from dataclasses import dataclass
from typing import Literal

import bpy
import numpy as np
from bpy.types import Scene
from gpu.types import GPUTexture

from .. import state
from ..core.model import srgb
from ..properties import assets
from ..properties.assets import Pixels
from ..properties.stubs import present, set_enum, temporary_data
from ..state import Until
from . import resources

_Points = tuple[tuple[float, float, Literal["AUTO", "AUTO_CLAMPED", "VECTOR"]], ...]

LUT_SIZE = 48
LUT_TOP = 256  # the brightest value in the table
LUT_GAIN = 512  # the table's steps are even in log2(1 + gain * light)

_COPIED = ("view_transform", "look", "gamma", "use_white_balance", "white_balance_temperature", "white_balance_tint")
_CURVE_SETTINGS = ("black_level", "white_level", "tone", "extend", "use_clip")


def _points(curve: bpy.types.CurveMap) -> _Points:
    return tuple((each.location.x, each.location.y, each.handle_type) for each in curve.points)


@dataclass(frozen=True)
class Transform:
    """The settings that the table depends on. The exposure is a plain factor, unless curves come before it."""

    display: str
    settings: tuple[str | float, ...]  # the values of _COPIED
    curves: tuple[tuple[object, ...], tuple[_Points, ...]] | None  # the values of _CURVE_SETTINGS, and each curve
    exposure: float

    @classmethod
    def of(cls, scene: Scene) -> "Transform":
        view, curves = present(scene.view_settings), None
        if view.use_curve_mapping:
            mapping = present(view.curve_mapping)
            values = (getattr(mapping, name) for name in _CURVE_SETTINGS)
            points = map(_points, mapping.curves)
            curves = tuple(each if isinstance(each, str | bool) else each[:] for each in values), tuple(points)
        settings = tuple(getattr(view, name) for name in _COPIED)
        return cls(present(scene.display_settings).display_device, settings, curves, view.exposure if curves else 0)

    @property
    def is_standard(self) -> bool:
        return self.display == "sRGB" and self.settings[:4] == ("Standard", "None", 1, False) and not self.curves

    def apply_to(self, scene: Scene) -> None:
        view = present(scene.view_settings)
        set_enum(present(scene.display_settings), "display_device", self.display)
        view.exposure = self.exposure
        for name, value in zip(_COPIED, self.settings, strict=True):
            setattr(view, name, value)
        if self.curves:
            view.use_curve_mapping = True
            for name, value in zip(_CURVE_SETTINGS, self.curves[0], strict=True):
                setattr(present(view.curve_mapping), name, value)
            for curve, points in zip(present(view.curve_mapping).curves, self.curves[1], strict=True):
                for _ in points[2:]:
                    curve.points.new(0.5, 0.5)
                for point, (x, y, handle) in zip(curve.points, points, strict=True):
                    point.location, point.handle_type = (x, y), handle
            present(view.curve_mapping).update()


def encoded(light: Pixels, transform: Transform) -> Pixels:
    """What the display is sent for an (height, width, 3) array of scene-linear light. Not for use while drawing."""
    height, width, _ = light.shape
    with tempfile.TemporaryDirectory() as folder, temporary_data() as data:
        scene = data.scenes.new("View")
        transform.apply_to(scene)
        scene.render.dither_intensity = 0
        file = scene.render.image_settings
        file.file_format, file.color_depth, file.compression = "PNG", "16", 0
        image = data.images.new("Light", width, height, float_buffer=True)
        assets.write_pixels(image, np.pad(light, ((0, 0), (0, 0), (0, 1)), constant_values=1).astype(np.float32))
        image.save_render(f"{folder}/view.png", scene=scene)
        image = data.images.load(f"{folder}/view.png")
        present(image.colorspace_settings).is_data = True
        return assets.read_pixels(image)[..., :3]


def tone_mapped(light: Pixels, scene: Scene) -> Pixels:
    """As `encoded`, through the scene's own exposure and view transform."""
    transform = Transform.of(scene)
    return encoded(light * 2 ** (present(scene.view_settings).exposure - transform.exposure), transform)


_arrays: dict[Transform, Pixels] = state.container(Until.DISABLE, {})


def prepare(transform: Transform) -> None:
    if transform.is_standard or transform in _arrays:
        return
    steps = (np.logspace(0, 1, LUT_SIZE, base=1 + LUT_TOP * LUT_GAIN) - 1) / LUT_GAIN
    light = np.stack(np.meshgrid(steps, steps, steps, indexing="ij")[::-1], axis=-1)
    if len(_arrays) >= 4:
        del _arrays[next(iter(_arrays))]
    _arrays[transform] = encoded(light.reshape(LUT_SIZE, -1, 3), transform).reshape(light.shape)


def stand_in(transform: Transform) -> Transform | None:
    """This transform if its table is ready, and otherwise the last one that is."""
    return transform if transform.is_standard or transform in _arrays else next(reversed(_arrays), None)


def _to_hold(sent: Pixels, is_overlay: bool) -> Pixels:
    """The linear light that a target must hold for the display to be sent this. An overlay has a gamma of 2.2."""
    return sent**2.2 if is_overlay else srgb.decode(sent)


@resources.cached(4)
def table(transform: Transform, is_overlay: bool) -> GPUTexture:
    texels = np.pad(_to_hold(_arrays[transform], is_overlay), ((0, 0), (0, 0), (0, 0), (0, 1)))
    return resources.upload(texels.astype(np.float32), "RGBA16F")


@state.cached(8)
def shown(transform: Transform | None, is_overlay: bool, light: tuple[float, ...]) -> list[float]:
    """One colour, as `displayed` in `shaders/display_frag.glsl` gives it."""
    if transform is None:
        return _to_hold(srgb.encode(np.array(light)), is_overlay).tolist()
    value = _to_hold(_arrays[transform], is_overlay)
    for place in (np.log2(1 + np.clip(light, 0, LUT_TOP) * LUT_GAIN) / np.log2(1 + LUT_TOP * LUT_GAIN))[::-1]:
        index = min(int(place * (LUT_SIZE - 1)), LUT_SIZE - 2)
        value = value[index] + (value[index + 1] - value[index]) * (place * (LUT_SIZE - 1) - index)
    return value.tolist()
