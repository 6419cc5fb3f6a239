"""Runs the law on the GPU, once for each particle, into the sprite buffer."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import gpu
import numpy as np

from ..core import glsl_backend, law
from ..core.effect import Layer
from ..core.expr import Expr, in_order, variable
from ..core.law.inputs import TABLES, features, layer_input, tables
from ..core.schedule import Spans
from ..core.settings import CURVE_SAMPLES
from . import resources, sources
from .packing import Layout

ROW_SPANS = 128

_FIRST_NUMBER = variable("span", "first_number")


@dataclass(frozen=True)
class Program:
    shader: Any
    uniforms: Layout
    span: Layout


@resources.cached(256)
def _compile(text: str, uniform_texels: int, span_texels: int) -> Any:
    """Keyed on the text, so that features which leave the law as it is share a shader."""
    constants = dict.fromkeys(("span_count", "count", "first_number", "first_slot"), "INT")
    info = sources.new_info(constants, ROW_SPANS=ROW_SPANS, SPAN_TEXELS=span_texels, TABLE_ROWS=CURVE_SAMPLES)
    info.typedef_source(f"struct LayerValues {{ vec4 texels[{uniform_texels}]; }};")
    info.uniform_buf(0, "LayerValues", "values")
    info.sampler(0, "FLOAT_2D", "spans")
    info.sampler(1, "FLOAT_2D", "tables")
    info.image(2, "RGBA32F", "FLOAT_2D", "sprites", qualifiers={"WRITE"})
    return sources.compute_shader(info, sources.source("law_comp", text, glsl_backend.PRELUDE))


@resources.cached(512)
def _program(particle: law.Particle) -> Program:
    outputs = {"alive": particle.alive, "centre": particle.position, "rgb": particle.color, "alpha": particle.alpha}
    outputs |= zip(("x_axis", "y_axis", "z_axis"), particle.axes, strict=True)
    inputs = [each for each in in_order(outputs.values()) if each.op == "input"]
    uniforms = Layout(each for each in inputs if each.detail[0] in ("layer", "view"))
    span = Layout([_FIRST_NUMBER, *(each for each in inputs if each.detail[0] == "span")])

    def supply(each: Expr) -> str:
        if each.detail[0] == "particle":
            return "index"
        return span.glsl(each, "span{}") if each.detail[0] == "span" else uniforms.glsl(each, "values.texels[{}]")

    fetches = "".join(f"  vec4 span{part} = span_texel(span, {part});\n" for part in range(span.texels))
    text = fetches + glsl_backend.statements(outputs, supply, {name: row for row, name in enumerate(TABLES)})
    return Program(_compile(text, uniforms.texels, span.texels), uniforms, span)


@resources.cached(256)
def _tables(layer: Layer) -> Any:
    return resources.upload(np.pad(np.stack(list(tables(layer).values())), ((0, 0), (0, 0), (0, 1))))


class LawPass:
    """One layer's spans and values on the GPU, ready to be run in one piece or in several."""

    def __init__(self, layer: Layer, spans: Spans, view: Mapping[str, Any]) -> None:
        self._program = program = _program(law.particle(features(layer), spans.animated))
        self._tables = _tables(layer)

        values = np.zeros(program.uniforms.texels * 4, np.float32)
        program.uniforms.fill(values, lambda scope, name: view[name] if scope == "view" else layer_input(layer, name))
        self._values = gpu.types.GPUUniformBuf(values)

        self._span_count = count = len(spans.ticks)
        rows = np.zeros((-(-count // ROW_SPANS), min(count, ROW_SPANS), program.span.texels * 4), np.float32)
        program.span.fill(rows.reshape(-1, rows.shape[2])[:count], lambda _, name: spans.column(name))
        self._spans = resources.upload(rows.reshape(len(rows), -1, 4))

    def run(self, sprites: Any, first_number: int, count: int, first_slot: int = 0) -> None:
        shader = self._program.shader
        shader.bind()
        shader.uniform_block("values", self._values)
        shader.uniform_sampler("spans", self._spans)
        shader.uniform_sampler("tables", self._tables)
        shader.image("sprites", sprites)
        shader.uniform_int("span_count", self._span_count)
        shader.uniform_int("count", count)
        shader.uniform_int("first_number", first_number)
        shader.uniform_int("first_slot", first_slot)
        sources.dispatch(shader, count)
