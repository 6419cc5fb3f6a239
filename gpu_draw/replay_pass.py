"""Runs replays on the GPU. Each resumes from the last draw's checkpoints where it can, which gives the same numbers."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

import gpu
import numpy as np
from gpu.types import GPUTexture

from .. import state
from ..core.caching import Results, with_first_argument
from ..core.evaluation.compiled import replays_of
from ..core.evaluation.drawables import Drawable
from ..core.expressions.arrays import Array
from ..core.expressions.expr import TRUE, Input, Kind, select, to_float, to_int, variable
from ..core.law.inputs import INDEX, NUMBER, span_input
from ..core.law.replay import CHECKPOINT_TEXELS, STEPS_AT_ONCE, Replay
from ..core.law.stepping import STEPS_PER_SECOND
from ..core.schedule.query import ScheduleQuery
from ..core.schedule.spans import Spans
from ..state import Until
from . import resources, sources
from .programs import Given, Pass, Program, settled, span_rows
from .resources import ROW_SLOTS, ROW_SPANS

_EARLIER = Input("earlier", Kind.BUFFER)
# Of the same span in the earlier records: the number of its first particle, that one's index, and their count.
_THEN = span_input("then", lambda spans: np.zeros((len(spans.ticks), 3)), Kind.VECTOR)


@resources.cached(512)
def program(replay: Replay, reads_track: bool, deforms: bool) -> Program:
    """With a style above zero, the earlier records are of these very spans."""
    sources.take_turn("law")
    is_again, then = variable("float(style)") > 0, _THEN.expr
    place = to_float(INDEX.expr) - then.y
    is_known = (place > -0.5) & (place < then.z - 0.5)
    number = to_int(select(is_again, to_float(NUMBER.expr), select(is_known, then.x + place, 0)))
    outputs = {"shown": TRUE}
    for texel, (xyz, w) in enumerate(replay.resumed(_EARLIER.expr, number, is_again | is_known)):
        outputs |= {f"record{texel}.xyz": xyz, f"record{texel}.w": w}
    return Program(
        outputs, (replay.texels + CHECKPOINT_TEXELS, replay.texels + CHECKPOINT_TEXELS), reads_track, True, deforms
    )


class _Table:
    """A replay's spans, for one time or several."""

    def __init__(self, spans: Spans, replay: Replay, own: Program) -> None:
        spans = spans.of_generation(replay.generation, replay.has_trail)
        self.stride, self.age, self.rows = spans.stride, spans.age, span_rows(own, spans)
        # Spans keep their first tick from frame to frame. An exact loop repeats its serial numbers, so its time counts.
        self.keys = (spans.play.astype(np.int64) << 32 | spans.serial) + 1j * spans.birth.round(4)
        self.places = np.column_stack([spans.first_in_moment, spans.skipped, spans.ticks * spans.per_tick])  # as _THEN


_tables: Results = state.container(Until.LOAD, WeakKeyDictionary())
_table = with_first_argument(_tables)(_Table)


class Present(NamedTuple):
    """The spans of one time, among those of several."""

    spans: Spans
    rows: slice
    query: ScheduleQuery


class _Frame:
    """One time's part of a table."""

    def __init__(self, table: _Table, present: Present) -> None:
        self.query, self.stride, rows = present.query, table.stride, present.rows
        self.age, self.rows, self.keys, self.places = (
            table.age[rows],
            table.rows[rows],
            table.keys[rows],
            table.places[rows],
        )
        self.total = int(self.places[-1, 0] + self.places[-1, 2])

    def is_like(self, other: "_Frame") -> bool:
        return (self.query, self.total) == (other.query, other.total) and self.rows.tobytes() == other.rows.tobytes()

    def matched(self, old: "_Frame | None") -> Array:
        """The _THEN column."""
        if old is None:
            return np.zeros_like(self.places)
        order = old.keys.argsort()
        rows = order.take(old.keys[order].searchsorted(self.keys), mode="clip")
        return old.places[rows] * (old.keys[rows] == self.keys)[:, None]


@dataclass
class _Records:
    frame: _Frame
    newest: GPUTexture
    spare: GPUTexture


class _Kept:
    """Those of the last draw, by all that they depend on but the time."""

    def __init__(self) -> None:
        self.last: dict[Hashable, _Records] = {}
        self.current: dict[Hashable, _Records] = {}

    def clear(self) -> None:
        self.last, self.current = {}, {}


_kept = state.container(Until.LOAD, _Kept())


def turn_over() -> None:
    """At the start of each draw."""
    _kept.last, _kept.current = _kept.current, {}


def _with_room(texture: GPUTexture | None, own: Program, slots: int) -> GPUTexture:
    if texture and texture.height * ROW_SLOTS >= slots:
        return texture
    return gpu.types.GPUTexture(
        (ROW_SLOTS * own.text.record_texels[1], slots * 9 // 8 // ROW_SLOTS + 1), format="RGBA32F"
    )


def _seconds_to_step(drawable: Drawable, new: _Frame, old: _Frame | None, then: Array) -> float:
    """A record of a sub-emitter, or in local space, may not be resumed, and keys can lengthen a trail."""
    life, lineage = drawable.replayed_seconds(new.query), drawable.lineage
    is_steady = len(lineage.layers) == 1 and not (lineage.root.rides_emitter or lineage.keys)
    if old is None or not is_steady or old.stride != new.stride:
        return life
    passed = (new.query.now - old.query.now).tolist()
    is_new = (then[:, 2] == 0) | (new.places[:, 1] < then[:, 1])
    is_behind = min(passed) < 0 or (new.age[is_new] > max(passed) + 1e-3).any()
    return life if is_behind else min(max(passed) + 0.1, life)


def _chunk(drawable: Drawable) -> int:
    """Particles in one dispatch. With STEPS_AT_ONCE, it keeps each well short of a driver's time limit."""
    colliders = (environment := drawable.lineage.environment) and environment.colliders
    return 2**17 // (1 + int(colliders.overlap / 256 if colliders else 0))


def _run(
    own: Program, drawable: Drawable, new: _Frame, old: _Records | None, buffers: Mapping[Input, GPUTexture]
) -> _Records:
    then = new.matched(old and old.frame)
    table = resources.in_rows(ROW_SPANS, own.span.fill(new.rows.copy(), [_THEN] * (_THEN in own.span), lambda _: then))
    ready, seconds = (
        Pass(own, drawable.lineage, new.query.batch, table),
        _seconds_to_step(drawable, new, old and old.frame, then),
    )
    newest, spare = (old.newest, old.spare) if old else (_with_room(None, own, 1), _with_room(None, own, new.total))
    for again in range(max(math.ceil(seconds * STEPS_PER_SECOND / (STEPS_AT_ONCE - 2)), 1)):
        newest, spare = _with_room(spare, own, new.total), newest
        given = Given(slice(0, len(new.rows)), {**buffers, _EARLIER: spare})
        for first in range(0, new.total, chunk := _chunk(drawable)):
            ready.run(given, newest, first, min(chunk, new.total - first), first, again)
    return _Records(new, newest, spare)


def records(
    drawable: Drawable, present: Present, reads_track: bool, replays: Sequence[Replay]
) -> dict[Input, GPUTexture]:
    """Of these replays, and of those that they read."""
    found: dict[Input, GPUTexture] = {}
    lineage, spans = drawable.lineage, present.spans
    colliders = lineage.environment and lineage.environment.colliders
    history = lineage.environment and lineage.environment.history
    key: Hashable = drawable.index, drawable.is_trail, spans.batch, spans.cycle, spans.children_per_parent, history
    for each in replays_of(tuple([it.expr for it in replays])):
        own = program(each, reads_track, bool(colliders and colliders.deforms))
        key = key, own, settled(lineage, own).digest
        old = _kept.last.pop(key, None)
        new = _Frame(_table(spans, each, own), present)
        is_current = old and old.frame.is_like(new)
        _kept.current[key] = kept = old if old and is_current else _run(own, drawable, new, old, found)
        found[each] = kept.newest
    return found
