"""Runs the law on the GPU, once for each particle, into the sprite buffer."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..core import law
from ..core.evaluation.drawables import Drawable
from ..core.expressions import glsl_backend
from ..core.expressions.expr import Expr, in_order, variable, vector
from ..core.model.lineage import Lineage
from ..core.schedule.spans import Spans
from . import resources, sources, track_table
from .packing import Layout
from .resources import ROW_SLOTS, ROW_SPANS

_FIRST_NUMBER = variable("span", "first_number")


@dataclass(frozen=True, eq=False)
class Program:
    text: str
    uniforms: Layout
    span: Layout
    tables: tuple[str, ...]
    reads_track: bool


@sources.compiled_once
def _shader(text: str, uniform_texels: int, span_texels: int, reads_track: bool) -> Any:
    """Keyed on the text, so that features which leave the law as it is share a shader."""
    constants = dict.fromkeys(("span_count", "count", "first_number", "first_slot", "look"), "INT")
    info = sources.new_info(
        constants, ROW_SPANS=ROW_SPANS, SPAN_TEXELS=span_texels, TRACK=reads_track, TRACK_TEXELS=track_table.TEXELS
    )
    info.typedef_source(f"struct LayerValues {{ vec4 texels[{uniform_texels}]; }};")
    info.uniform_buf(0, "LayerValues", "values")
    info.sampler(0, "FLOAT_2D", "spans")
    info.sampler(1, "FLOAT_2D", "tables")
    info.image(2, "RGBA32F", "FLOAT_2D", "sprites", qualifiers={"WRITE"})
    if reads_track:
        info.sampler(3, "FLOAT_2D", "track")
    return sources.with_compute(info, sources.source("law_comp", glsl_backend.PRELUDE, LAW=text))


@resources.cached(512)
def _program(sprite: law.Sprite, reads_track: bool) -> Program:
    outputs = {"shown": sprite.shown, "centre": sprite.centre, "rgb": sprite.color, "alpha": sprite.alpha}
    outputs |= zip(
        ("x_axis", "y_axis", "z_axis", "detail"), (*sprite.axes, vector(sprite.tile, *sprite.v_range)), strict=True
    )
    used = in_order(outputs.values())
    tables = tuple(dict.fromkeys(each.detail for each in used if each.op == "lookup"))
    inputs = [each for each in used if each.op == "input"]
    uniforms = Layout(
        [*(each for each in inputs if each.detail[0] in ("layer", "view")), *map(glsl_backend.table_extent, tables)]
    )
    of_spans = [each for each in inputs if each.detail[0] == "span" and not (reads_track and track_table.holds(each))]
    span = Layout(dict.fromkeys([_FIRST_NUMBER, *of_spans, *track_table.INPUTS * reads_track]))

    def supply(each: Expr) -> str:
        if each is law.INDEX:
            return "index"
        if reads_track and track_table.holds(each):
            return track_table.glsl(each)
        return span.glsl(each, "span{}") if each.detail[0] == "span" else uniforms.glsl(each, "values.texels[{}]")

    text = "".join(f"  vec4 span{part} = span_texel(span, {part});\n" for part in range(span.texels))
    text += track_table.search(supply) if reads_track else ""
    return Program(text + glsl_backend.statements(outputs, supply), uniforms, span, tables, reads_track)


@resources.cached(256)
def _settled(program: Program, lineage: Lineage) -> tuple[Any, Any]:
    """What only an edit changes: the tables as a texture, and the uniforms but for the view's."""
    tables = [lineage.table(name) for name in program.tables]
    ends = np.cumsum([len(table) for table in tables])
    extents = {
        name: (end - len(table), end - 1, 0) for name, table, end in zip(program.tables, tables, ends, strict=True)
    }
    values = np.zeros(program.uniforms.texels * 4, np.float32)
    program.uniforms.fill(values, "layer", lineage.value)
    program.uniforms.fill(values, "table", extents.__getitem__)
    return resources.in_rows(ROW_SLOTS, np.concatenate(tables)), values


def _span_table(program: Program, spans: Spans) -> Any:
    if spans not in resources.attached:
        rows = np.zeros((len(spans.ticks), program.span.texels * 4), np.float32)
        program.span.fill(rows, "span", partial(track_table.column, spans))
        resources.attached[spans] = resources.in_rows(ROW_SPANS, rows)
    return resources.attached[spans]


class LawPass:
    """One part's spans and values on the GPU, ready to be run in one piece or in several."""

    def __init__(self, drawable: Drawable, spans: Spans, view: Mapping[str, Any]) -> None:
        program = _program(drawable.sprite(spans.animated), spans.animated and not spans.behind)
        self._shader = _shader(program.text, program.uniforms.texels, program.span.texels, program.reads_track)
        self._track = track_table.texture(spans.batch) if program.reads_track else None
        self._tables, values = _settled(program, drawable.lineage)
        program.uniforms.fill(values, "view", view.__getitem__)
        self._values = resources.uniforms(values)

        self._span_count = len(spans.ticks)
        self._spans = _span_table(program, spans)

    def run(self, sprites: Any, first_number: int, count: int, first_slot: int, look: int) -> None:
        """With a `look` of -1, the record's last texel is not written."""
        shader = self._shader
        shader.bind()
        shader.uniform_block("values", self._values)
        shader.uniform_sampler("spans", self._spans)
        shader.uniform_sampler("tables", self._tables)
        if self._track:
            shader.uniform_sampler("track", self._track)
        shader.image("sprites", sprites)
        shader.uniform_int("span_count", self._span_count)
        shader.uniform_int("count", count)
        shader.uniform_int("first_number", first_number)
        shader.uniform_int("first_slot", first_slot)
        shader.uniform_int("look", look)
        if first_slot == 0:  # the last draw, of any frame or viewport, read these slots
            sources.memory_barrier(shader)
        sources.dispatch(shader, count)
