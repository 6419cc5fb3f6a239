"""Runs the law on the GPU, once for each particle, into the sprite buffer."""

from ..core.evaluation.compiled import compiled
from ..core.evaluation.drawables import Drawable
from ..core.expressions.expr import variable
from ..core.law.replay import Replay
from ..core.model.lineage import Features
from ..core.schedule.spans import Spans
from . import resources, sources
from .programs import Pass, Program, span_rows
from .record import BASIC_TEXELS, DETAILED_TEXELS, RECORD, STYLE_NUMBER, packed


@resources.cached(1024)
def _program(
    features: tuple[Features, ...], animated: bool, is_trail: bool, reads_track: bool, skips: bool, has_tools: bool
) -> Program:
    sources.take_turn("law")
    layer = compiled(features, animated, is_trail, has_calls=False, has_live_controls=True)
    texels, values = RECORD.rows if has_tools else DETAILED_TEXELS, {STYLE_NUMBER: variable("float(style)")}
    values = {each: value for each, value in layer.record.items() if RECORD.row(each) < texels} | values
    record = packed(RECORD, values, "record{}")
    return Program({"shown": layer.sprite.shown, **record}, (BASIC_TEXELS, texels), reads_track, skips, False)


class LawPass:
    """One drawable's spans and values on the GPU."""

    def __init__(self, drawable: Drawable, spans: Spans) -> None:
        self.reads_track = spans.animated and not spans.behind
        law = drawable.lineage.features, spans.animated, drawable.is_trail
        program = _program(*law, self.reads_track, spans.skip is not None, drawable.surface.has_tools)
        table = resources.in_rows(resources.ROW_SPANS, span_rows(program, spans))
        self.run = Pass(program, drawable.lineage, spans.batch, table).run
        self.replays = [each for each in program.buffers if isinstance(each, Replay)]  # which must be run first
