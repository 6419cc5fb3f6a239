"""Compute shaders that run some of the law once for each particle of some spans, and store a record for each."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple, cast
from weakref import WeakKeyDictionary

import numpy as np
from gpu.types import GPUShaderCreateInfo, GPUTexture, GPUUniformBuf

from .. import state
from ..core.caching import Results, with_first_argument
from ..core.environment.groups import EDGE_SLACK, MISS
from ..core.environment.texels import PART_TEXELS, ROW_TREES
from ..core.evaluation.compiled import inputs_of
from ..core.expressions.expr import Expr, Input, Kind, variable
from ..core.expressions.glsl_backend import Writer
from ..core.expressions.packing import Layout, Rows
from ..core.history.batch import EmitterBatch
from ..core.law.inputs import NUMBER, SKIPPED, VIEW, ChannelInput, SpanInput, ViewInput, ViewValues, span_input
from ..core.law.layer_inputs import MESHES, LayerInput
from ..core.model.lineage import Lineage
from ..core.schedule.spans import Spans
from ..properties.stubs import present
from ..state import Until
from . import collider_textures, resources, sources, track_table
from .record import for_each, unpacked
from .resources import ROW_SLOTS, ROW_SPANS

_MOST_TABLE_ROWS = ROW_SLOTS * (2**14 - 1)  # every GPU takes a texture of this height
_FIRST_NUMBER = span_input("first number", lambda spans: spans.first_in_moment)
_VIEW_INPUTS = [cast(ViewInput, each.input) for each in vars(VIEW).values()]
_VIEW = Layout(_VIEW_INPUTS)


@dataclass(frozen=True)
class _Text:
    """All that a shader is made from, so that features which leave the law as it is share one."""

    functions: str
    skip: str
    search: str  # empty if it does not read the tracks
    law: str
    uniform_texels: int
    span_texels: int
    record_texels: tuple[int, int]  # that are always written, and in all
    samplers: tuple[str, ...]
    reads_view: bool


def _stored(samplers: tuple[str, ...]) -> str:
    buffers = [each for each in samplers if each.startswith("records")]
    cases = "".join(
        f"  if (which == {place}) {{ return texelFetch({name}, record_texel(number, texel), 0); }}\n"
        for place, name in enumerate(buffers)
    )
    return f"vec4 stored(int which, int number, int texel)\n{{\n{cases}  return vec4(0.0);\n}}\n" if buffers else ""


@sources.compiled_once
def _shader(text: _Text) -> GPUShaderCreateInfo:
    trees = {"ROW_TREES": ROW_TREES, "PART_TEXELS": PART_TEXELS, "EDGE_SLACK": EDGE_SLACK, "MISS": MISS}
    info = sources.new_info(
        dict.fromkeys(("first_span", "last_span", "count", "first_number", "first_slot", "style"), "INT"),
        ROW_SPANS=ROW_SPANS,
        SPAN_TEXELS=text.span_texels,
        TRACK=bool(text.search),
        TRACK_TEXELS=track_table.TEXELS,
        TABLES="tables" in text.samplers,
        DEFORMS="deformed" in text.samplers,
        **trees,
    )
    sizes = {"LayerValues": text.uniform_texels, "ViewValues": _VIEW.rows}
    info.typedef_source("\n".join(f"struct {name} {{ vec4 texels[{size}]; }};" for name, size in sizes.items()))
    info.uniform_buf(0, "LayerValues", "values")
    if text.reads_view:
        info.uniform_buf(1, "ViewValues", "view")
    info.image(0, "RGBA32F", "FLOAT_2D", "sprites", qualifiers={"WRITE"})
    for slot, name in enumerate(text.samplers, 1):
        info.sampler(slot, "FLOAT_2D", name)
    basic, texels = text.record_texels
    source = sources.source(
        "law_comp",
        FUNCTIONS=sources.text("raycast_lib") * ("meshes" in text.samplers) + _stored(text.samplers) + text.functions,
        SKIP=text.skip,
        SEARCH=text.search,
        LAW=for_each(range(texels), "vec4 record{0};") + text.law,
        BASIC=for_each(range(basic), "STORE({0}, record{0});"),
        DETAIL=for_each(range(basic, texels), "STORE({0}, record{0});"),
    )
    return sources.with_compute(info, source)


class Program:
    """A shader's text, and where each of its inputs lies. `outputs` assign `shown` and the texels `record0` and on."""

    def __init__(
        self, outputs: Mapping[str, Expr], texels: tuple[int, int], reads_track: bool, skips: bool, deforms: bool
    ) -> None:
        self._reads_track, read = reads_track, inputs_of(list(outputs.values()), Input)
        self.settings = [each for each in read if isinstance(each, LayerInput)]
        self.buffers = [each for each in read if each.kind is Kind.BUFFER and each != MESHES]
        self.columns = [_FIRST_NUMBER, *[SKIPPED] * skips, *(each for each in read if isinstance(each, SpanInput))]
        if reads_track:
            own = [each for each in self.columns if not track_table.holds(each)]
            self.columns = list(dict.fromkeys([*own, *track_table.SPAN_INPUTS]))
        self.uniforms, self.span = Layout(self.settings), Layout(self.columns)

        # Vulkan crashes on a sampler that is not bound, and OpenGL refuses to bind one that is not read.
        has_tables = any(each.kind is Kind.TABLE for each in self.settings)
        samplers = ["spans", *["tables"] * has_tables, *["track"] * reads_track]
        samplers += [f"records{each}" for each in range(len(self.buffers))]
        samplers += ["parts", "meshes", *["deformed"] * deforms] if MESHES in read else []
        writer = Writer(self._read)
        skip = writer.statements({"index": variable("index", Kind.INT) + SKIPPED.expr}) if skips else ""
        search = writer.statements(track_table.BEFORE_SEARCH) if reads_track else ""
        law = writer.statements(outputs)
        reads_view = any(isinstance(each, ViewInput) for each in read)
        sizes = self.uniforms.rows, self.span.rows, texels
        self.text = _Text(writer.definitions, skip, search, law, *sizes, tuple(samplers), reads_view)

    def _read(self, expr: Expr) -> Expr:
        match expr.detail:
            case ChannelInput() as given if self._reads_track and track_table.holds(given):
                return track_table.at_birth(given)
            case SpanInput() as given:  # fetched where it is used, which compiles sooner than all at the start
                return unpacked(self.span, given, "span_texel(span, {})")
            case ViewInput() as given:
                return unpacked(_VIEW, given, "view.texels[{}]")
            case LayerInput() as given:
                return unpacked(self.uniforms, given, "values.texels[{}]")
            case Input(kind=Kind.BUFFER) as given:
                return variable(str(0 if given == MESHES else self.buffers.index(given)), Kind.BUFFER)
        return variable("uint(number)", Kind.INT) if expr is NUMBER.expr else expr


class Settled(NamedTuple):
    """What only an edit changes."""

    tables: GPUTexture
    uniforms: GPUUniformBuf
    digest: int  # of the layer's own values


def _settled(lineage: Lineage, program: Program) -> Settled:
    values = {each: np.asarray(each.of(lineage)) for each in program.settings}
    of_scene = lineage.environment.inputs if lineage.environment else {}
    own = (value.tobytes() for each, value in values.items() if each.name not in of_scene)
    digest, tables, rows = hash(tuple(own)) if lineage.replayed else 0, [], 0
    for each in program.settings:
        if each.kind is Kind.TABLE:
            tables.append(values[each])
            values[each], rows = np.array((rows, rows + len(tables[-1]) - 1, 0)), rows + len(tables[-1])
    if rows > _MOST_TABLE_ROWS:
        raise sources.ShaderError(f"its tables have {rows:,} rows; the limit is {_MOST_TABLE_ROWS:,}")
    uniforms = program.uniforms.fill(program.uniforms.new(), program.settings, values.__getitem__)
    texture = resources.in_rows(ROW_SLOTS, np.concatenate(tables or [np.zeros((1, 3))]))
    return Settled(texture, resources.uniforms(uniforms), digest)


_steady = resources.cached(256)(_settled)
_of_lineages: Results = state.container(Until.DISABLE, WeakKeyDictionary())
_weak = with_first_argument(_of_lineages)(_settled)


def settled(lineage: Lineage, program: Program) -> Settled:
    return (_weak if lineage.is_transient else _steady)(lineage, program)


def span_rows(program: Program, spans: Spans) -> Rows:
    return program.span.fill(program.span.new(len(spans.ticks)), program.columns, lambda each: each.of(spans))


def view_block(view: ViewValues) -> GPUUniformBuf:
    return resources.uniforms(_VIEW.fill(_VIEW.new(), _VIEW_INPUTS, lambda each: view[each.name]))


class Given(NamedTuple):
    """What a pass is given for one time."""

    spans: slice  # the rows of its table
    buffers: Mapping[Input, GPUTexture]
    view: GPUUniformBuf | None = None


class Pass:
    """A program with its values on the GPU, ready to be run in one go or in several."""

    def __init__(self, program: Program, lineage: Lineage, batch: EmitterBatch, table: GPUTexture) -> None:
        self._program, self._shader = program, _shader(program.text)
        tables, self._values, _ = settled(lineage, program)
        self._textures = {"spans": table, "tables": tables} if "tables" in program.text.samplers else {"spans": table}
        if program.text.search:
            self._textures["track"] = track_table.texture(batch)
        if "meshes" in program.text.samplers:
            own = collider_textures.textures(present(present(lineage.environment).colliders).groups)
            self._textures |= {name: each for name, each in own.items() if name in program.text.samplers}

    def run(
        self,
        given: Given,
        target: GPUTexture,
        first_number: int,
        count: int,
        first_slot: int,
        style: int,
    ) -> None:
        """With a `style` of -1, only the record's basic texels are written."""
        shader = self._shader
        shader.bind()
        shader.uniform_block("values", self._values)
        if given.view is not None and self._program.text.reads_view:
            with suppress(ValueError):  # OpenGL drops a block that the result does not depend on
                shader.uniform_block("view", given.view)
        for name, texture in self._textures.items():
            shader.uniform_sampler(name, texture)
        for place, each in enumerate(self._program.buffers):
            shader.uniform_sampler(f"records{place}", given.buffers[each])
        shader.image("sprites", target)
        shader.uniform_int("first_span", given.spans.start)
        shader.uniform_int("last_span", given.spans.stop - 1)
        shader.uniform_int("count", count)
        shader.uniform_int("first_number", first_number)
        shader.uniform_int("first_slot", first_slot)
        shader.uniform_int("style", style)
        if first_slot == 0:  # the last draw, of any frame or viewport, read these slots
            sources.memory_barrier(shader)
        sources.dispatch(shader, count)
