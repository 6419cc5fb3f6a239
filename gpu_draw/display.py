"""Accumulates particles in floating point, and shows them through the scene's view transform."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import cast

import gpu
import numpy as np
from bpy.types import NodeSocketColor, NodeSocketFloat, Scene, World
from gpu.types import GPUBatch, GPUShaderCreateInfo, GPUTexture
from mathutils import Matrix

from ..core.model.working_space import WorkingSpace
from ..properties.colors import working_space
from ..properties.stubs import as_floats, present
from . import resources, sources, view_transform
from .accumulator import Stamp, accumulator
from .view import Rectangle, View
from .view_transform import Transform

_BRIGHT = 0.1  # a world past this takes a second look-up for each pixel


@dataclass(frozen=True)
class Display:
    """How scene-linear light is to be written into the target. The default only makes it Rec.709."""

    transform: Transform | None = None  # None for Standard
    exposure: float = 1
    world: tuple[float, ...] | None = None  # its colour, if that is what lies behind the scene
    is_overlay: bool = False  # the target is a viewport's overlay
    is_float: bool = False  # the target is known to keep floats, so the scene's light can be added up in it
    has_depth: bool = True  # the target's depth buffer is the scene's

    @classmethod
    def of(cls, scene: Scene, transform: Transform | None, shows_world: bool, is_overlay: bool) -> "Display":
        exposure = 2 ** (present(scene.view_settings).exposure - (transform.exposure if transform else 0))
        world = _world_color(scene.world) if shows_world and not scene.render.film_transparent else None
        return cls(None if transform is None or transform.is_standard else transform, exposure, world, is_overlay)

    @classmethod
    def fastest(cls) -> "Display | None":
        """None if sprites can be drawn straight into the target."""
        return cls() if working_space() else None

    @property
    def converts_from(self) -> WorkingSpace | None:
        return None if self.is_float else working_space()

    @property
    def is_neutral(self) -> bool:
        return self.transform is None and self.exposure == 1 and self.has_depth and self.converts_from is None


def _world_color(world: World | None) -> tuple[float, ...] | None:
    output = world.node_tree.get_output_node("ALL") if world and world.node_tree else None
    links = output.inputs[0].links if output else ()
    node = links[0].from_node if links else None
    if node is None or node.type != "BACKGROUND":
        return None
    color, strength = cast("tuple[NodeSocketColor, NodeSocketFloat]", node.inputs[:2])
    found = tuple(channel * strength.default_value for channel in as_floats(color.default_value)[:3])
    return None if color.is_linked or strength.is_linked else found


@sources.compiled_once
def _shader(has_table: bool, is_overlay: bool, is_bright: bool, is_wide: bool) -> GPUShaderCreateInfo:
    constants: dict[str, sources.ConstantType] = {"area": "VEC4", "backdrop": "VEC4"}
    if has_table or is_overlay:
        constants |= {"backdrop_shown": "VEC3"}
    if is_wide:
        constants |= {"to_rec709": "MAT4"}
    sizes = {name: getattr(view_transform, name) for name in ("LUT_SIZE", "LUT_TOP", "LUT_GAIN")}
    info = sources.new_info(
        constants,
        TABLE=has_table,
        OVERLAY=is_overlay,
        BRIGHT=is_bright,
        WIDE=is_wide,
        **{name: float(n) for name, n in sizes.items()},
    )
    info.sampler(0, "FLOAT_2D", "accumulated")
    if has_table:
        info.sampler(1, "FLOAT_3D", "view_transform")
    info.vertex_in(0, "VEC2", "corner")
    varyings = sources.interface()
    varyings.smooth("VEC2", "uv")
    info.vertex_out(varyings)
    info.fragment_out(0, "VEC4", "result")
    info.vertex_source(sources.source("screen_vert"))
    info.fragment_source(sources.source("display_frag"))
    return info


@resources.cached(1)
def _square() -> GPUBatch:
    vertices = resources.vertex_buffer(corner=np.array([(0, 0), (1, 0), (0, 1), (1, 1)]))
    return gpu.types.GPUBatch(type="TRI_STRIP", buf=vertices)


def _composite(accumulated: GPUTexture, view: View, area: Rectangle, display: Display) -> None:
    x, y, width, height = area
    space, world = display.converts_from, display.world or (0, 0, 0)
    backdrop = tuple(channel * display.exposure for channel in (space.color_to_rec709(world) if space else world))
    shader = _shader(display.transform is not None, display.is_overlay, max(world) > _BRIGHT, space is not None)
    shader.bind()
    if space:
        shader.uniform_float("to_rec709", as_floats(Matrix(space.to_rec709).to_4x4()))
    shader.uniform_sampler("accumulated", accumulated)
    edges = x / view.width, y / view.height, (x + width) / view.width, (y + height) / view.height
    shader.uniform_float("area", [edge * 2 - 1 for edge in edges])
    shader.uniform_float("backdrop", (*backdrop, display.exposure))
    if display.transform:
        shader.uniform_sampler("view_transform", view_transform.table(display.transform, display.is_overlay))
    if display.transform or display.is_overlay:
        shader.uniform_float("backdrop_shown", view_transform.shown(display.transform, display.is_overlay, backdrop))
    gpu.state.depth_test_set("NONE")
    _square().draw(shader)


@contextmanager
def accumulating(
    view: View, area: Rectangle, display: Display, is_soft: bool, writes_depth: bool, stamp: Stamp | None
) -> Iterator[GPUTexture | None]:
    """What is drawn inside, with `view.cropped(area)`, reaches the bound framebuffer at the end.

    Gives the scene's depth as a texture if it `is_soft`.
    """
    target = accumulator(*area[2:], stamp and stamp.region)
    target.read_depth(*area[:2], display.has_depth, stamp)
    depth_buffer = target.depth_buffer(writes_depth)  # a framebuffer does not keep its textures alive
    framebuffer = gpu.types.GPUFrameBuffer(depth_slot=depth_buffer, color_slots=target.color)
    with resources.bound(framebuffer):
        framebuffer.clear(color=(0, 0, 0, 0))
        yield target.depth("R32F") if is_soft else None
    _composite(target.color, view, area, display)
