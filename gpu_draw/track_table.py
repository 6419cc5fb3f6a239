"""A batch's tracks on the GPU, where each particle looks its own birth up. So spans need not be cut at pieces."""

from dataclasses import replace
from operator import methodcaller

from gpu.types import GPUTexture

from ..core.expressions.expr import Expr, Input, Kind, lift, to_float, variable
from ..core.expressions.packing import Layout
from ..core.history.batch import EmitterBatch
from ..core.history.track import CHANNELS
from ..core.law import inputs
from ..core.law.inputs import TRACK_SLOPE, TRACK_STATE, ChannelInput, TrackInput, span_input
from . import resources
from .record import unpacked

_COLUMNS = (
    TrackInput("start sixteenths", Kind.FLOAT, lambda track: inputs.sixteenths(track.start)),
    TrackInput("start rest", Kind.FLOAT, lambda track: track.start % (1 / 16)),
    *(TRACK_STATE[each] for each in CHANNELS),
    *(TRACK_SLOPE[each] for each in CHANNELS),
)
_LAYOUT = Layout(_COLUMNS)
TEXELS = _LAYOUT.rows
_CACHED_ROWS = 1024  # columns are written several times as fast while their rows fit the processor's cache

_FIRST_PIECE, _PER_TICK = (replace(each, kind=Kind.INT) for each in (inputs.PIECE, inputs.PER_TICK))
_LAST_PIECE = span_input("last piece", lambda spans: spans.last_piece, Kind.INT)
# What the search needs of each span.
SPAN_INPUTS = (_FIRST_PIECE, _LAST_PIECE, inputs.BIRTH_SIXTEENTHS, inputs.BIRTH_REST, _PER_TICK, inputs.INTERVAL)

# The assignments that come before the search.
BEFORE_SEARCH = {
    "first_piece": _FIRST_PIECE.expr,
    "last_piece": _LAST_PIECE.expr,
    "birth.x": inputs.BIRTH_SIXTEENTHS.expr,
    "birth.y": inputs.BIRTH_REST.expr + to_float(inputs.INDEX.expr // _PER_TICK.expr) * inputs.INTERVAL.expr,
}


def texture(batch: EmitterBatch) -> GPUTexture:
    if batch not in resources.attached:
        rows = _LAYOUT.new(len(batch.start))
        for first in range(0, len(rows), _CACHED_ROWS):
            some = slice(first, first + _CACHED_ROWS)
            _LAYOUT.fill(rows[some], _COLUMNS, methodcaller("reader", batch.track.pieces(some)))
        resources.attached[batch] = resources.in_rows(resources.ROW_SPANS, rows)
    return resources.attached[batch]


def holds(given: Input) -> bool:
    return isinstance(given, ChannelInput) and not given.is_now


def at_birth(given: ChannelInput) -> Expr:
    """The law is given the state at the particle's own birth, and so no slope."""
    if given.is_slope:
        return lift(0, given.kind)
    state, slope = (
        unpacked(_LAYOUT, each[given.channel], "track_texel(piece, {})") for each in (TRACK_STATE, TRACK_SLOPE)
    )
    return state + slope * variable("into_piece")
