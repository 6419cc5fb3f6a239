"""Draws the sprite buffer. One draw call can hold many drawables, each with its own style."""

from collections.abc import Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

import gpu
import numpy as np
from gpu.types import GPUTexture
from mathutils import Matrix

from .. import state
from ..core.caching import Results, with_first_argument
from ..core.evaluation.compiled import STYLE_INPUTS
from ..core.evaluation.drawables import Drawable
from ..core.expressions.packing import Rows
from ..properties.assets import is_premultiplied
from ..properties.stubs import as_floats
from ..properties.versions import without_anisotropy
from ..state import Until
from . import light_block, resources, shapes, sprite_shader
from .items import Item
from .lights import Lights
from .record import MAX_STYLES
from .shapes import Shape
from .sprite_shader import HAS_DEPTH, PICTURE, STYLE, Variant
from .view import View

MAX_PICTURES = 12  # with the three other textures, within the 16 that every GPU has

_rows: Results = state.container(Until.LOAD, WeakKeyDictionary())


def _can_hide_a_side(drawable: Drawable) -> bool:
    always_faces = drawable.is_billboard and not drawable.layer.use_rotation
    return drawable.sides == "BACK" or (drawable.sides == "FRONT" and not always_faces)


@with_first_argument(_rows)
def _style_row(drawable: Drawable, picture: int, premultiplied: bool, soft_distance: float) -> Rows:
    style = replace(
        drawable.style,
        soft_distance=soft_distance,
        is_premultiplied=premultiplied,
        is_tiled=not drawable.repeats_texture,  # as all of Blender's do
    )
    values = {given: getattr(style, name) for name, given in STYLE_INPUTS.items()}
    values |= {PICTURE: picture, HAS_DEPTH: bool(drawable.mesh or drawable.is_strip)}
    return STYLE.fill(STYLE.new(), values, values.__getitem__)


class SpritePass:
    def __init__(
        self,
        items: Sequence[Item],
        view: View,
        lights: Lights | None,
        scene_depth: GPUTexture | None,
        is_sorted: bool,
        is_mixed: bool,
    ) -> None:
        """A mixed pass has every feature in its shader, so that drawables can come and go without a compile.

        Light is the exception: it costs too much to leave in a shader that has no use for it.
        """
        is_lit = lights is not None and any(item.is_lit for item in items)
        self._lights = resources.uniforms(light_block.fill(lights, items, view)) if lights and is_lit else None
        images = list(dict.fromkeys(image for item in items if (image := item.image)))
        drawables = [item.drawable for item in items]
        is_flipbook = is_mixed or any(drawable.is_flipbook for drawable in drawables)
        recolors = any(item.drawable.recolors_texture(item.spans.batch) for item in items)
        self.variant = Variant(
            mask=None if is_mixed else drawables[0].mask,
            pictures=(4 if len(images) <= 4 else MAX_PICTURES) if is_mixed else len(images),
            detailed=is_flipbook or recolors or drawables[0].is_strip or drawables[0].meshes is not None,
            meshes=drawables[0].meshes is not None,
            sorted=is_sorted,
            flipbook=is_flipbook,
            recolors=recolors,
            soft=scene_depth is not None and (is_mixed or drawables[0].layer.use_soft),
            lit=is_lit,
            discards=is_mixed
            or _can_hide_a_side(drawables[0])
            or (drawables[0].mask == "DISC" and bool(drawables[0].mesh)),
            points=is_mixed or drawables[0].is_billboard,
            working_space=drawables[0].lineage.working_space,
        )
        self._meshes = (own := drawables[0].meshes) and shapes.mesh_table(own, drawables[0].shading == "OBJECT")
        self._shader = sprite_shader.shader(self.variant)
        self._to_clip, self._scene_depth = Matrix(view.to_clip.tolist()), scene_depth
        self._pictures = [gpu.texture.from_image(image) for image in images]
        rows = [
            _style_row(
                item.drawable,
                images.index(item.image) if item.image else -1,
                bool(item.image and is_premultiplied(item.image)),
                item.drawable.soft_distance(item.spans.query) * item.scale if item.drawable.layer.use_soft else 0,
            )
            for item in items
        ]
        of_view = np.concatenate([view.matrix.T.ravel(), view.projection[2:, 2:].ravel()])
        self._styles = resources.uniforms(np.concatenate([of_view, *rows, STYLE.new(MAX_STYLES - len(rows)).ravel()]))

    def draw(self, shape: Shape, sprites: GPUTexture, order: GPUTexture | None, count: int) -> None:
        shader = self._shader
        shader.bind()
        shader.uniform_block("styles", self._styles)
        if self._lights is not None:
            shader.uniform_block("lights", self._lights)
        shader.uniform_sampler("sprites", sprites)
        shader.uniform_float("to_clip", as_floats(self._to_clip))
        shader.uniform_int("count", count)
        shader.uniform_int("copies", shape.copies)
        if self.variant.points:
            shader.uniform_float("point_area", gpu.state.viewport_get() if shape.is_point else (0, 0, 0, 0))
        if self._meshes is not None:
            shader.uniform_sampler("meshes", self._meshes)
        if order is not None:
            shader.uniform_sampler("order", order)
        if self.variant.soft and self._scene_depth is not None:
            shader.uniform_sampler("scene_depth", self._scene_depth)
        with without_anisotropy(self._pictures):  # the shader picks its own mipmap level
            for number in range(self.variant.pictures):
                shader.uniform_sampler(
                    f"picture{number}", self._pictures[number] if number < len(self._pictures) else sprites
                )
            shape.batch.draw_instanced(shader, instance_start=0, instance_count=-(-count // shape.copies))
