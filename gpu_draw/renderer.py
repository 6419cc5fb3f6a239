"""Draws effects into the bound framebuffer: for each layer, the law pass, any sort, and one draw call."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import gpu

from ..core.assets import Mesh
from ..core.effect import Layer
from ..core.schedule import Spans, spans_within
from ..core.track import STATE, scale_of
from ..properties.assets import read_mesh
from ..timeline.playback import Playing
from . import resources, sort_pass, sprite_pass
from .law_pass import LawPass
from .shapes import shape
from .view import View

BUDGET = 4 * 2**20  # particles of one layer; past it an even subset is drawn
TRIANGLE_BUDGET = 16 * BUDGET
_CHUNK = 2**18  # unsorted particles pass through the sprite buffer this many at a time, so its size is fixed
_SMALL_PIXELS = 12


@contextmanager
def _particle_state() -> Iterator[None]:
    state: Any = gpu.state
    blend, depth_test, depth_mask = state.blend_get(), state.depth_test_get(), state.depth_mask_get()
    state.blend_set("ALPHA_PREMULT")
    state.depth_test_set("LESS_EQUAL")
    state.depth_mask_set(False)
    try:
        yield
    finally:
        state.blend_set(blend)
        state.depth_test_set(depth_test)
        state.depth_mask_set(depth_mask)


def _outline(layer: Layer, spans: Spans, view: View) -> str:
    """Small round sprites cost by the triangle, and large ones by the pixel. Both outlines give the same picture."""
    if layer.appearance not in ("DISC", "GLOW"):
        return "QUAD"
    newest = spans.state[-1:]
    width = max(layer.size) * float(scale_of(newest)[0] * newest[0, STATE["size"]])
    distance = float(view.distances(spans.state[:, STATE["origin"]]).min())
    return "TRIANGLE" if view.pixels(width, distance) < _SMALL_PIXELS else "QUAD"


def _draw_layer(layer: Layer, image: Any, mesh: Mesh | None, spans: Spans, view: View) -> None:
    law = LawPass(layer, spans, view.inputs)
    geometry = shape(mesh or _outline(layer, spans, view))
    total = min(spans.total, 2 * BUDGET)
    is_sorted = layer.blend == "NORMAL" and layer.sort
    step = total if is_sorted else _CHUNK
    for first in range(0, total, step):
        count = min(step, total - first)
        sprites = resources.sprite_buffer(count)
        law.run(sprites, first, count)
        order = sort_pass.sort(sprites, count, view.depth_row) if is_sorted else None
        sprite_pass.draw(layer, image, geometry, mesh is None, sprites, order, count, view.to_clip)


def draw(playing: Sequence[Playing], view_matrix: Any, projection_matrix: Any, depsgraph: Any) -> None:
    view = View(view_matrix, projection_matrix, gpu.state.viewport_get()[3])
    effects = []
    for each in playing:
        layers = []
        for index, layer in each.effect.playing():
            group = each.tree.emberline.layers[index]
            mesh = read_mesh(group.mesh, depsgraph) if layer.orientation == "MESH" and layer.mesh else None
            if mesh and not mesh.triangle_bytes:
                continue
            budget = min(BUDGET, TRIANGLE_BUDGET // len(mesh.triangles)) if mesh else BUDGET
            spans = spans_within(budget, layer, each.cast, each.now, each.period)
            if spans.total:
                layers.append((layer, group.texture, mesh, spans))
        if layers:
            effects.append((float(view.distances(layers[0][3].state[:, STATE["origin"]]).mean()), layers))
    if not effects:
        return
    with _particle_state():
        for _, layers in sorted(effects, key=lambda effect: -effect[0]):
            for layer, image, mesh, spans in layers:
                _draw_layer(layer, image, mesh, spans, view)
