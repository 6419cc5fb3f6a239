"""The scene's view transform, as a table that Blender itself computes."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import bpy
import numpy as np
from bpy.types import Image, Scene
from gpu.types import GPUTexture

from .. import state
from ..core.model import srgb
from ..core.model.working_space import WorkingSpace, from_rec709, to_rec709
from ..properties import assets, color_spaces
from ..properties.assets import Pixels
from ..properties.colors import working_space
from ..properties.stubs import present, set_enum, temporary_data
from ..state import Until
from . import resources

_Points = tuple[tuple[float, float, Literal["AUTO", "AUTO_CLAMPED", "VECTOR"]], ...]

# The table's axes are Rec.709 in any working space, so that the edges of sRGB, where most views clip, lie on its steps.
LUT_SIZE = 48  # steps from zero up. For the colours of a wider working space, they are mirrored below zero
LUT_TOP = 256  # the brightest value in the table
LUT_GAIN = 543  # the table's steps are even in log2(1 + gain * light), and with this gain one of them is white

# Blender 5 puts white at 203 nits in a PQ or HLG file, which a PNG's header names, but at 100 nits in the window.
_REC2100_TAGS, _HEADER_BYTES = (b"cICP\x09\x10", b"cICP\x09\x12"), 1024
_HDR_WHITE = 100 / 203

_COPIED = ("view_transform", "look", "use_white_balance", "white_balance_temperature", "white_balance_tint")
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
    gamma: float
    working_space: WorkingSpace | None
    is_emulated: bool  # the window converts the display's signal to sRGB, as Blender 5 does by default

    @classmethod
    def of(cls, scene: Scene) -> "Transform":
        view, curves = present(scene.view_settings), None
        if view.use_curve_mapping:
            mapping = present(view.curve_mapping)
            values = (getattr(mapping, name) for name in _CURVE_SETTINGS)
            points = map(_points, mapping.curves)
            curves = tuple(each if isinstance(each, str | bool) else each[:] for each in values), tuple(points)
        settings = tuple(getattr(view, name) for name in _COPIED)
        display, exposure = present(scene.display_settings), view.exposure if curves else 0
        is_emulated = bpy.app.version >= (5, 0) and display.emulation == "AUTO" and view.support_emulation
        return cls(display.display_device, settings, curves, exposure, view.gamma, working_space(), is_emulated)

    @property
    def is_standard(self) -> bool:
        """Whether the window shows light as plain sRGB, which needs no table."""
        is_plain = self.settings[:3] == ("Standard", "None", False) and self.gamma == 1 and not self.curves
        return is_plain and self.display == "sRGB"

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


def _as_srgb(image: Image, scene: Scene) -> Pixels | None:
    """A saved view's colours. None if its display has no known colour space, or if it shows data, as Raw does."""
    is_named = color_spaces.try_to_set(image, present(scene.display_settings).display_device)
    # Blender 5 also tags the file with its space.
    is_known = present(scene.view_settings).support_emulation if bpy.app.version >= (5, 0) else is_named
    return srgb.encode(to_rec709(assets.read_pixels(image)[..., :3], working_space())) if is_known else None


def _as_signal(image: Image) -> Pixels:
    """What the display is sent for a saved view."""
    if any(tag in Path(image.filepath).read_bytes()[:_HEADER_BYTES] for tag in _REC2100_TAGS):
        assets.write_pixels(image, assets.read_pixels(image) * np.array((*[_HDR_WHITE] * 3, 1), np.float32))
        image.save()
    present(image.colorspace_settings).is_data = True
    return assets.read_pixels(image)[..., :3]


def encoded(light: Pixels, transform: Transform, as_srgb: bool = True) -> Pixels:
    """The display's signal for an (height, width, 3) array of scene-linear light, or else the same colours in sRGB."""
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
        if not as_srgb or (signal := _as_srgb(image, scene)) is None:
            signal = _as_signal(image)
    return np.minimum(signal, 1) ** (1 / max(transform.gamma, 1e-6))  # the window applies the gamma last


def tone_mapped(light: Pixels, scene: Scene) -> Pixels:
    """An (height, width, 3) array of the scene's light, as sRGB after its view transform. Not for use while drawing."""
    transform = Transform.of(scene)
    return encoded(light * 2 ** (present(scene.view_settings).exposure - transform.exposure), transform)


_arrays: dict[Transform, Pixels] = state.container(Until.DISABLE, {})


def prepare(transform: Transform) -> None:
    if transform.is_standard or transform in _arrays:
        return
    steps = (np.logspace(0, 1, LUT_SIZE, base=1 + LUT_TOP * LUT_GAIN, dtype=np.float32) - 1) / LUT_GAIN
    if transform.working_space:
        steps = np.concatenate([-steps[:0:-1], steps])
    light = np.stack(np.meshgrid(steps, steps, steps, indexing="ij")[::-1], axis=-1)
    if len(_arrays) >= 4:
        del _arrays[next(iter(_arrays))]
    rows = from_rec709(light.reshape(len(steps), -1, 3), transform.working_space)
    _arrays[transform] = encoded(rows, transform, as_srgb=transform.is_emulated).reshape(light.shape)


def stand_in(transform: Transform) -> Transform | None:
    """This transform if its table is ready, and otherwise the last one for its working space that is."""
    ready = (each for each in reversed(_arrays) if each.working_space == transform.working_space)
    return transform if transform.is_standard or transform in _arrays else next(ready, None)


def _to_hold(sent: Pixels, is_overlay: bool) -> Pixels:
    """The linear light that a target must hold for the display to be sent this. An overlay has a gamma of 2.2."""
    return sent**2.2 if is_overlay else srgb.decode(sent)


@resources.cached(4)
def table(transform: Transform, is_overlay: bool) -> GPUTexture:
    texels = np.pad(_to_hold(_arrays[transform], is_overlay), ((0, 0), (0, 0), (0, 0), (0, 1)))
    return resources.upload(texels.astype(np.float32), "RGBA16F")


@state.cached(8)
def shown(transform: Transform | None, is_overlay: bool, light: tuple[float, ...]) -> list[float]:
    """One Rec.709 colour, as `displayed` in `shaders/display_frag.glsl` gives it."""
    if transform is None:
        return _to_hold(srgb.encode(np.array(light)), is_overlay).tolist()
    value = _to_hold(_arrays[transform], is_overlay)
    zero = len(value) - LUT_SIZE
    for channel in light[::-1]:
        share = np.log2(1 + min(abs(channel), LUT_TOP) * LUT_GAIN) / np.log2(1 + LUT_TOP * LUT_GAIN)
        place = max(zero + np.sign(channel) * share * (LUT_SIZE - 1), 0)
        index = min(int(place), len(value) - 2)
        value = value[index] + (value[index + 1] - value[index]) * (place - index)
    return value.tolist()
