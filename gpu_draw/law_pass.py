"""Runs the law on the GPU, once for each particle, into the sprite buffer."""

from ..core.evaluation.compiled import CompiledLayer
from ..core.evaluation.drawables import Drawable
from ..core.expressions.expr import variable
from ..core.law.replay import Replay
from ..core.schedule.spans import Spans
from . import resources
from .programs import Pass, Program, span_table
from .record import BASIC_TEXELS, DETAILED_TEXELS, RECORD, STYLE_NUMBER, packed


@resources.cached(512)
def _program(layer: CompiledLayer, reads_track: bool, skips: bool, has_tools: bool) -> Program:
    texels, values = RECORD.rows if has_tools else DETAILED_TEXELS, {STYLE_NUMBER: variable("float(style)")}
    values = {each: value for each, value in layer.record.items() if RECORD.row(each) < texels} | values
    record = packed(RECORD, values, "record{}")
    return Program({"shown": layer.sprite.shown, **record}, (BASIC_TEXELS, texels), reads_track, skips, False)


class LawPass:
    """One drawable's spans and values on the GPU."""

    def __init__(self, drawable: Drawable, spans: Spans) -> None:
        self.reads_track = spans.animated and not spans.behind
        has_tools = drawable.surface.has_tools
        program = _program(drawable.compiled(spans.animated), self.reads_track, spans.skip is not None, has_tools)
        self.run = Pass(program, drawable.lineage, spans, span_table(program, spans, {})).run
        self.replays = [each for each in program.buffers if isinstance(each, Replay)]  # which must be run first
