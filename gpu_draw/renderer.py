"""Draws effects into the bound framebuffer: the law pass, any sort, and a draw call for each group of drawables."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import compress
from typing import NamedTuple

import gpu
from bpy.types import Image
from gpu.types import GPUTexture, GPUUniformBuf

from .. import state
from ..core.evaluation.drawables import Drawable
from ..core.history.track import COLUMNS
from ..core.law.styles import ROUND_MASKS, Picture
from ..properties.stubs import MatrixLike
from ..timeline.playback import Playing
from . import replay_pass, resources, sort_pass
from .accumulator import Stamp, lasting
from .display import Display, accumulating
from .items import Item, box_around, items
from .law_pass import LawPass
from .lights import Lights, Stage
from .members import Member
from .passes import Data, Output, a_step_later
from .programs import Given, view_block
from .record import MAX_STYLES
from .replay_pass import Present
from .resources import restoring_blend_and_depth
from .shapes import Outline, shape
from .sources import Postponed, ShaderError
from .sprite_pass import MAX_PICTURES, SpritePass
from .tool_block import MAX_TOOLS
from .view import View

_CHUNK = 2**17  # unsorted particles pass through the sprite buffer this many at a time, so its size is fixed
_MOST_SLOTS = 2**23
_TRIANGLE_PIXELS = 12
_POINT_PIXELS = 48  # every GPU draws points of 63


@contextmanager
def _particle_state(found: Sequence[Item]) -> Iterator[None]:
    with restoring_blend_and_depth():
        gpu.state.blend_set("ALPHA_PREMULT")
        gpu.state.depth_test_set("LESS_EQUAL")
        gpu.state.depth_mask_set(False)
        gpu.state.program_point_size_set(True)
        try:
            yield
        except ShaderError as error:
            _blame(found, error)
        finally:
            gpu.shader.unbind()  # Blender 5.2 would bind it again after making mipmaps, even once it has been freed
            gpu.state.program_point_size_set(False)


def _blame(group: Sequence[Item], error: ShaderError) -> None:
    """One effect's shader must not take the other effects with it."""
    for item in () if isinstance(error, Postponed) else group:
        cause = f'The GPU cannot draw "{item.drawable.layer.name}": {error}'
        state.drawing_failures[item.playing.tree.session_uid] = cause


def _is_sortable(drawable: Drawable) -> bool:
    return drawable.layer.sort and drawable.mesh is None and drawable.is_previewed


def _groups(found: Sequence[Item]) -> list[list[Item]]:
    """Opaque meshes, then each item that is drawn by itself, then all the sorted sprites together."""
    solid = [item for item in found if item.schedule.is_opaque_mesh]
    rest = [item for item in found if not item.schedule.is_opaque_mesh]
    sortable = [_is_sortable(item.drawable) for item in rest]
    if not any(is_in and item.drawable.is_alpha_blended for item, is_in in zip(rest, sortable, strict=True)):
        return [[item] for item in solid + rest]  # light adds up the same in any order
    shared: list[list[Item]] = [[]]
    images: set[tuple[Picture, Image]] = set()
    with_tools = 0
    for item in compress(rest, sortable):
        images |= item.member.images.items()
        with_tools += item.drawable.surface.has_tools
        if len(shared[-1]) == MAX_STYLES or len(images) > MAX_PICTURES or with_tools > MAX_TOOLS:
            shared.append([])
            images, with_tools = set(item.member.images.items()), item.drawable.surface.has_tools
        shared[-1].append(item)
    return [[item] for item in solid + [item for item, is_in in zip(rest, sortable, strict=True) if not is_in]] + shared


def _outline(group: Sequence[Item], view: View, may_be_points: bool) -> Outline:
    """Small sprites cost by the vertex and the triangle, and large ones by the pixel."""
    if meshes := group[0].drawable.meshes:
        return len(meshes.heaviest.triangles)
    largest = min(_POINT_PIXELS, view.width - 1, view.height - 1)
    if view.is_perspective:  # a point has no perspective of its own, which shifts its edge by under 0.2 pixels
        largest = min(largest, math.sqrt(view.per_unit))
    if may_be_points and all(
        item.drawable.is_billboard and item.most_pixels * math.sqrt(2) < largest for item in group
    ):
        return "POINT"
    pixels = max(item.pixels for item in group)
    is_round = all(item.drawable.mask in ROUND_MASKS and not item.drawable.surface.moves_uv for item in group)
    if pixels < _TRIANGLE_PIXELS and is_round:
        return group[0].drawable.mesh or "TRIANGLE"
    is_tiny = pixels < _TRIANGLE_PIXELS / 2 and all(item.drawable.is_billboard for item in group)
    return group[0].drawable.mesh or ("WEDGE" if is_tiny else "QUAD")


class _Shared(NamedTuple):
    """What all the groups of a draw have in common."""

    view: View
    view_block: GPUUniformBuf
    others: Sequence[Member]
    lights: Lights | None
    scene_depth: GPUTexture | None
    owns_depth: bool
    data: Data | None


_Run = Callable[[GPUTexture, int, int, int, int], None]


class _Law(NamedTuple):
    total: int
    style: int
    now: _Run
    later: _Run | None  # for a motion pass


def _ready(law: LawPass, drawable: Drawable, present: Present, shared: _Shared) -> _Run:
    """Runs the replays that it reads."""
    records = replay_pass.records(drawable, present, law.reads_track, law.replays) if law.replays else {}
    return partial(law.run, Given(present.rows, records, shared.view_block))


def _a_step_later(item: Item, shared: _Shared) -> _Run:
    spans = a_step_later(item.drawable, item.spans)
    present = Present(spans, slice(0, len(spans.ticks)), spans.query)
    return _ready(LawPass(item.drawable, spans), item.drawable, present, shared)


def _laws(group: Sequence[Item], shared: _Shared) -> Iterator[_Law]:
    for style, item in enumerate(group):
        try:
            now = _ready(
                item.schedule.law, item.drawable, Present(item.schedule.spans, item.rows, item.playing.query), shared
            )
            yield _Law(item.total, style, now, _a_step_later(item, shared) if shared.data == "motion" else None)
        except ShaderError as error:
            _blame([item], error)


def _draw_group(group: Sequence[Item], shared: _Shared) -> None:
    view, _, others, lights, scene_depth, owns_depth, data = shared
    writes_depth = owns_depth and group[0].schedule.is_opaque_mesh
    is_sorted = not writes_depth and any(item.drawable.is_alpha_blended and item.drawable.layer.sort for item in group)
    drawing = SpritePass(group, others, view, lights, scene_depth, is_sorted, data)
    if not (laws := list(_laws(group, shared))):
        return
    geometry = shape(_outline(group, view, may_be_points=data is None))
    total, variant = min(sum([each.total for each in laws]), _MOST_SLOTS), drawing.variant
    step = total if is_sorted or len(group) > 1 else _CHUNK
    for first in range(0, total, step):
        count, slot = min(step, total - first), 0
        sprites = resources.sprite_buffer(count, variant.tools is not None)
        later = resources.later_buffer(count, variant.tools is not None) if data == "motion" else None
        for each in laws:
            if own := min(each.total, count - slot):
                each.now(sprites, first, own, slot, each.style if variant.detailed else -1)
                if later is not None and each.later:
                    each.later(later, first, own, slot, -1)
            slot += own
        order = sort_pass.sort(sprites, count, view.matrix[2].tolist()) if is_sorted else None
        gpu.state.depth_mask_set(writes_depth)
        drawing.draw(geometry, sprites, order, count, later)
        gpu.state.depth_mask_set(False)


def _survives_eight_bits(item: Item) -> bool:
    """Whether drawing straight into the viewport loses nothing: no faint light is piled up."""
    layer, batch = item.drawable.layer, item.batch
    if item.drawable.surface.has_tools or not item.drawable.covers_wholly(batch):
        return False
    if item.drawable.is_alpha_blended:
        return True
    if item.drawable.is_lit or any(
        each in item.drawable.lineage.varying() for each in ("colors", "end_colors", "intensity")
    ):
        return False
    colors = layer.colors + layer.end_colors if layer.use_end_colors else layer.colors
    dimmest = min(map(max, colors), default=1) * layer.intensity * batch.extremes.low[:, COLUMNS.tint].min()
    return dimmest >= 0.25 and not (layer.use_color_ramp or layer.use_color_by_speed or layer.inherit_color)


def draw(
    playing: Sequence[Playing],
    view_matrix: MatrixLike,
    projection_matrix: MatrixLike,
    display: Display | None,
    *,
    is_complete: bool = False,
    stage: Stage | None = None,
    output: Output = "color",
    stamp: Stamp | None = None,
) -> int:
    """With no `display`, draws straight into the framebuffer. Returns 1, or the stride of the most thinned item.

    Lit layers take the light of the `stage`, and with none the studio light. Any `output` but the colour needs a float
    target with a depth of its own. With no `stamp`, the framebuffer's depth is read afresh.
    """
    view = View(view_matrix, projection_matrix, *gpu.state.viewport_get()[2:])
    found = items(playing, view, is_complete)
    replay_pass.turn_over()
    if not found:
        return 1
    data = output if output == "normal" or output == "motion" else None
    lights = None
    if data is None and any(item.drawable.is_lit for item in found):
        lights = Lights.of_studio(0) if output == "emission" else Lights.of(stage, playing, view)
    is_soft = display is not None and any(item.drawable.reads_depth for item in found)
    has_solids = any(item.schedule.is_opaque_mesh for item in found)
    display = display or Display.fastest()
    if display and display.is_neutral and not (is_soft or has_solids):
        display = None if display.is_float or all(map(_survives_eight_bits, found)) else display

    groups, others = _groups(found), []
    if len(groups) < len(found):
        others = [Member.of(each, it) for each in playing for it in each.drawables if _is_sortable(it)]

    def draw_all(view: View, scene_depth: GPUTexture | None, owns_depth: bool) -> None:
        shared = _Shared(view, view_block(view.inputs), others, lights, scene_depth, owns_depth, data)
        for group in groups:
            try:
                _draw_group(group, shared)
            except ShaderError as error:
                _blame(group, error)

    with _particle_state(found):
        if display is None or data:  # a display would clip what is negative
            draw_all(view, None, owns_depth=data is not None)
        else:
            is_bounded = all(item.drawable.lineage.has_bounds for item in found)
            area = lasting(view.around(box_around(found)) if is_bounded else (0, 0, view.width, view.height), stamp)
            with accumulating(view, area, display, is_soft, has_solids, stamp) as scene_depth:
                draw_all(view.cropped(area), scene_depth, owns_depth=True)
    return max(item.schedule.spans.stride for item in found)
