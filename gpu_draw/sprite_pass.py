"""Draws the sprite buffer. One draw call can hold many drawables, each with its own style."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from weakref import WeakKeyDictionary

import gpu
import numpy as np
from gpu.types import GPUTexture

from .. import state
from ..core.caching import Results, with_first_argument
from ..core.evaluation.compiled import STYLE_INPUTS
from ..core.evaluation.drawables import Drawable
from ..core.expressions.packing import Rows
from ..core.law.styles import Picture, Tools
from ..properties.assets import is_premultiplied
from ..properties.stubs import as_floats
from ..properties.versions import without_anisotropy
from ..state import Until
from . import light_block, resources, shapes, sprite_shader, tool_block
from .items import Item
from .lights import Lights
from .members import Member, pictures
from .passes import Data
from .record import MAX_STYLES
from .shapes import Shape
from .sprite_shader import HAS_DEPTH, PICTURE, STYLE, TOOL_ROW, Variant
from .view import View

MAX_PICTURES = 12  # with the four other textures, within the 16 that every GPU has

_rows: Results = state.container(Until.LOAD, WeakKeyDictionary())
_tool_rows: Results = state.container(Until.LOAD, WeakKeyDictionary())


def _can_hide_a_side(drawable: Drawable) -> bool:
    always_faces = drawable.is_billboard and not drawable.layer.use_rotation
    return drawable.sides == "BACK" or (drawable.sides == "FRONT" and not always_faces)


def _roundness(drawable: Drawable) -> float:
    """For a normal pass: 0 for its own shape, 1 for a tube and 2 for a ball."""
    if drawable.is_solid or (drawable.layer.orientation in ("GROUND", "BLADE") and not drawable.is_trail):
        return 0
    return 1 if drawable.is_strip else 2


@with_first_argument(_rows)
def _style_row(drawable: Drawable, picture: int, premultiplied: bool, soft_distance: float, tool_row: int) -> Rows:
    style = replace(
        drawable.style,
        soft_distance=soft_distance,
        is_premultiplied=premultiplied,
        is_tiled=not drawable.repeats_texture,  # as all of Blender's do
    )
    values = {given: getattr(style, name) for name, given in STYLE_INPUTS.items()}
    values |= {PICTURE: picture, HAS_DEPTH: bool(drawable.mesh or drawable.is_strip), TOOL_ROW: tool_row}
    return STYLE.fill(STYLE.new(), values, values.__getitem__)


@with_first_argument(_tool_rows)
def _tool_row(drawable: Drawable, tools: Tools[bool], pictures: tuple[tuple[Picture, int], ...], scale: float) -> Rows:
    numbers = drawable.surface.numbers
    numbers = replace(numbers, intersection_distance=numbers.intersection_distance * scale)
    return tool_block.row(replace(drawable.surface, numbers=numbers), tools, dict(pictures))


def _variant(
    items: Sequence[Item], others: Sequence[Member], is_lit: bool, has_depth: bool, is_sorted: bool, data: Data | None
) -> Variant:
    """A mixed pass has every cheap feature in its shader, so that drawables can come and go without a compile.

    Light costs too much to leave in a shader that has no use for it. So do tools, which it has for `others` as well.
    """
    is_mixed, first, members = len(items) > 1, items[0].drawable, [each.member for each in items]
    images = pictures(members)
    if is_mixed:
        wider = [*members, *(each for each in others if is_lit or not each.drawable.is_lit)]
        if sum(map(len, (more := pictures(wider)).values())) <= MAX_PICTURES:
            members, images = wider, more
    tools = frozenset([each.tools for each in members if each.tools])
    counts = tuple(map(len, images.values()))
    if is_mixed and not tools:
        counts = (4 if counts[0] <= 4 else MAX_PICTURES, *counts[1:])
    is_flipbook = is_mixed or first.is_flipbook
    recolors = any(item.drawable.recolors_texture(item.batch) for item in items)
    mesh, has_table = first.mesh, first.meshes is not None
    return Variant(
        mask=None if is_mixed else first.mask,
        pictures=counts,
        detailed=is_flipbook or recolors or first.is_strip or has_table or bool(tools),
        meshes=has_table,
        smooth=has_table
        or bool(mesh and mesh.normal_bytes and (is_lit or data == "normal" or first.surface.tools.has_fresnel)),
        vertex_colors=first.has_vertex_color and (has_table or bool(mesh and mesh.color_bytes)),
        sorted=is_sorted,
        flipbook=is_flipbook,
        recolors=recolors,
        soft=has_depth and (is_mixed or first.layer.use_soft),
        lit=is_lit,
        discards=is_mixed or _can_hide_a_side(first) or (bool(mesh) and (first.mask == "DISC" or bool(tools))),
        points=(is_mixed or first.is_billboard) and data is None,
        working_space=first.lineage.working_space,
        tools=tool_block.shared(tools if has_depth else _without_depth(tools)) if tools else None,
        plain=not all(each.tools for each in members),
        data=data,
    )


def _without_depth(tools: frozenset[Tools[bool]]) -> frozenset[Tools[bool]]:
    return frozenset([replace(each, intersects=False) if each.intersects else each for each in tools])


class SpritePass:
    def __init__(
        self,
        items: Sequence[Item],
        others: Sequence[Member],
        view: View,
        lights: Lights | None,
        scene_depth: GPUTexture | None,
        is_sorted: bool,
        data: Data | None = None,
    ) -> None:
        """`others` are the drawables that may join several items on another frame."""
        is_lit = lights is not None and any(item.drawable.is_lit for item in items)
        self.variant = variant = _variant(items, others, is_lit, scene_depth is not None, is_sorted, data)
        self._shader, self._to_clip = sprite_shader.shader(variant), view.clip_matrix
        images = pictures([item.member for item in items])
        self._pictures = {
            f"{name}{number}": gpu.texture.from_image(image)
            for name, own in images.items()
            for number, image in enumerate(own)
        }

        rows, tool_rows, ramps = [], [], []
        for item in items:
            drawable, sampled, tools = item.member
            surface, texture = drawable.surface, sampled.get("texture")
            numbers: dict[Picture, int] = {name: images[name].index(image) for name, image in sampled.items()}
            soft_distance = drawable.soft_distance(item.playing.query) * item.scale if drawable.layer.use_soft else 0
            if data == "normal":  # it has no soft edges, and one more value would add a row to every style
                soft_distance = _roundness(drawable)
            own = numbers.get("texture", -1), bool(texture and is_premultiplied(texture)), soft_distance
            rows.append(_style_row(drawable, *own, len(tool_rows) if tools else -1))
            if tools:
                scale = item.scale if surface.tools.intersects else 1
                tool_rows.append(_tool_row(drawable, tools, tuple(numbers.items()), scale))
                ramps.append(surface.gradient)
        blocks = {"styles": np.concatenate([view.numbers, *rows, STYLE.new(MAX_STYLES - len(rows)).ravel()])}
        if lights and is_lit:
            blocks["lights"] = light_block.fill(lights, items, view)
        if variant.tools:
            blocks["tools"] = tool_block.filled(tool_rows, len(items) > 1)
        self._blocks = {name: resources.uniforms(each) for name, each in blocks.items()}

        self._textures = {"scene_depth": scene_depth} if variant.reads_depth and scene_depth is not None else {}
        if variant.may_have("has_gradient"):
            self._textures["gradients"] = tool_block.gradients(tuple(ramps), variant.working_space)
        if meshes := (first := items[0].drawable).meshes:
            colors = "MATERIAL" if first.shading == "OBJECT" else "VERTEX" if variant.vertex_colors else None
            self._textures["meshes"] = shapes.mesh_table(meshes, colors)

    def draw(
        self, shape: Shape, sprites: GPUTexture, order: GPUTexture | None, count: int, later: GPUTexture | None = None
    ) -> None:
        shader = self._shader
        shader.bind()
        for name, block in self._blocks.items():
            with suppress(ValueError):  # OpenGL drops the block of tools from a shader whose tools read no number
                shader.uniform_block(name, block)
        shader.uniform_sampler("sprites", sprites)
        shader.uniform_float("to_clip", as_floats(self._to_clip))
        shader.uniform_int("count", count)
        shader.uniform_int("copies", shape.copies)
        if self.variant.points:
            shader.uniform_float("point_area", gpu.state.viewport_get() if shape.is_point else (0, 0, 0, 0))
        if order is not None:
            shader.uniform_sampler("order", order)
        if later is not None:
            shader.uniform_sampler("later", later)
        for name, texture in self._textures.items():
            shader.uniform_sampler(name, texture)
        with without_anisotropy(list(self._pictures.values())):  # the shader picks its own mipmap level
            for name in (f"{picture}{number}" for picture, number in self.variant.samplers):
                shader.uniform_sampler(name, self._pictures.get(name, sprites))
            shape.batch.draw_instanced(shader, instance_start=0, instance_count=-(-count // shape.copies))
