"""Runs the law on the GPU, once for each particle, into the sprite buffer."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from gpu.types import GPUShaderCreateInfo, GPUTexture

from .. import state
from ..core.caching import Results, with_first_argument
from ..core.evaluation.compiled import CompiledLayer
from ..core.evaluation.drawables import Drawable
from ..core.expressions.expr import Expr, Kind, variable
from ..core.expressions.glsl_backend import Writer
from ..core.expressions.packing import Layout, Rows
from ..core.law.inputs import ChannelInput, SpanInput, ViewInput, ViewValues, span_input
from ..core.law.layer_inputs import LayerInput
from ..core.model.lineage import Lineage
from ..core.schedule.spans import Spans
from ..state import Until
from . import resources, sources, track_table
from .record import BASIC_TEXELS, RECORD, STYLE_NUMBER, for_each, packed, unpacked
from .resources import ROW_SLOTS, ROW_SPANS

_FIRST_NUMBER = span_input("first number", lambda spans: spans.first_number)


@dataclass(frozen=True)
class _Text:
    """All that a shader is made from, so that features which leave the law as it is share one."""

    functions: str
    search: str  # empty if it does not read the tracks
    law: str
    uniform_texels: int
    span_texels: int


@sources.compiled_once
def _shader(text: _Text) -> GPUShaderCreateInfo:
    info = sources.new_info(
        dict.fromkeys(("span_count", "count", "first_number", "first_slot", "style"), "INT"),
        ROW_SPANS=ROW_SPANS,
        SPAN_TEXELS=text.span_texels,
        TRACK=bool(text.search),
        TRACK_TEXELS=track_table.TEXELS,
    )
    info.typedef_source(f"struct LayerValues {{ vec4 texels[{text.uniform_texels}]; }};")
    info.uniform_buf(0, "LayerValues", "values")
    info.sampler(0, "FLOAT_2D", "spans")
    info.sampler(1, "FLOAT_2D", "tables")
    info.image(2, "RGBA32F", "FLOAT_2D", "sprites", qualifiers={"WRITE"})
    if text.search:
        info.sampler(3, "FLOAT_2D", "track")
    source = sources.source(
        "law_comp",
        FUNCTIONS=text.functions,
        SEARCH=text.search,
        LAW=for_each(range(RECORD.rows), "vec4 record{0};") + text.law,
        BASIC=for_each(range(BASIC_TEXELS), "STORE({0}, record{0});"),
        DETAIL=for_each(range(BASIC_TEXELS, RECORD.rows), "STORE({0}, record{0});"),
    )
    return sources.with_compute(info, source)


class _Program:
    """A compiled layer's shader text, and where each of its inputs lies."""

    def __init__(self, layer: CompiledLayer, reads_track: bool) -> None:
        self._reads_track = reads_track
        self.settings, self.view = layer.inputs(LayerInput), layer.inputs(ViewInput)
        self.columns = [_FIRST_NUMBER, *layer.inputs(SpanInput)]
        if reads_track:
            own = [each for each in self.columns if not track_table.holds(each)]
            self.columns = list(dict.fromkeys([*own, *track_table.SPAN_INPUTS]))
        self.uniforms, self.span = Layout([*self.settings, *self.view]), Layout(self.columns)

        record = packed(RECORD, {**layer.record, STYLE_NUMBER: variable("float(style)")}, "record{}")
        writer = Writer(self._read)
        search = writer.statements(track_table.BEFORE_SEARCH) if reads_track else ""
        law = writer.statements({"shown": layer.sprite.shown, **record})
        self.text = _Text(writer.definitions, search, law, self.uniforms.rows, self.span.rows)

    def _read(self, expr: Expr) -> Expr:
        match expr.detail:
            case ChannelInput() as given if self._reads_track and track_table.holds(given):
                return track_table.at_birth(given)
            case SpanInput() as given:  # fetched where it is used, which compiles sooner than all at the start
                return unpacked(self.span, given, "span_texel(span, {})")
            case LayerInput() | ViewInput() as given:
                return unpacked(self.uniforms, given, "values.texels[{}]")
        return expr


_program = resources.cached(512)(_Program)


def _settled(lineage: Lineage, program: _Program) -> tuple[GPUTexture, Rows]:
    """What only an edit changes: the tables as a texture, and the uniforms but for the view's."""
    values = {each: np.asarray(each.of(lineage)) for each in program.settings}
    tables, rows = [], 0
    for each in program.settings:
        if each.kind is Kind.TABLE:
            tables.append(values[each])
            values[each], rows = np.array((rows, rows + len(tables[-1]) - 1, 0)), rows + len(tables[-1])
    uniforms = program.uniforms.fill(program.uniforms.new(), program.settings, values.__getitem__)
    return resources.in_rows(ROW_SLOTS, np.concatenate(tables)), uniforms


_steady = resources.cached(256)(_settled)
_of_lineages: Results = state.container(Until.DISABLE, WeakKeyDictionary())
_keyed = with_first_argument(_of_lineages)(_settled)


def _span_table(program: _Program, spans: Spans) -> GPUTexture:
    if spans not in resources.attached:
        rows = program.span.fill(program.span.new(len(spans.ticks)), program.columns, lambda each: each.of(spans))
        resources.attached[spans] = resources.in_rows(ROW_SPANS, rows)
    return resources.attached[spans]


class LawPass:
    """One drawable's spans and values on the GPU, ready to be run in one go or in several."""

    def __init__(self, drawable: Drawable, spans: Spans, view: ViewValues) -> None:
        program = _program(drawable.compiled(spans.animated), spans.animated and not spans.behind)
        self._shader = _shader(program.text)
        self._track = track_table.texture(spans.batch) if program.text.search else None
        self._tables, values = (_keyed if drawable.lineage.keys else _steady)(drawable.lineage, program)
        self._values = resources.uniforms(program.uniforms.fill(values, program.view, lambda each: view[each.name]))

        self._span_count = len(spans.ticks)
        self._spans = _span_table(program, spans)

    def run(self, sprites: GPUTexture, first_number: int, count: int, first_slot: int, style: int) -> None:
        """With a `style` of -1, only the record's basic texels are written."""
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
        shader.uniform_int("style", style)
        if first_slot == 0:  # the last draw, of any frame or viewport, read these slots
            sources.memory_barrier(shader)
        sources.dispatch(shader, count)
