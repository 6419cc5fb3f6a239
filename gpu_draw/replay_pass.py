"""Runs replays on the GPU. Each resumes from the last draw's checkpoints where it can, which gives the same numbers."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

import gpu
import numpy as np
from gpu.types import GPUTexture

from .. import state
from ..core.evaluation.compiled import replays_of
from ..core.evaluation.drawables import Drawable
from ..core.expressions.arrays import Array
from ..core.expressions.expr import TRUE, Input, Kind, select, to_float, to_int, variable
from ..core.law.inputs import INDEX, NUMBER, span_input
from ..core.law.replay import CHECKPOINT_TEXELS, STEPS_AT_ONCE, Replay
from ..core.law.stepping import STEPS_PER_SECOND
from ..core.schedule.spans import Spans
from ..state import Until
from . import resources, sources
from .programs import Given, Pass, Program, settled, span_table
from .resources import ROW_SLOTS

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


@dataclass
class _Records:
    spans: Spans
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


def _matched(spans: Spans, old: Spans | None) -> Array:
    """Spans keep their first tick from frame to frame. An exact loop repeats its serial numbers, so its time counts."""
    if old is None:
        return np.zeros((len(spans.ticks), 3))
    keys, old_keys = ((it.play.astype(np.int64) << 32 | it.serial) + 1j * it.birth.round(4) for it in (spans, old))
    order = np.argsort(old_keys)
    rows = order[np.minimum(np.searchsorted(old_keys[order], keys), len(order) - 1)]
    counts = (old.ticks * old.per_tick)[rows] * (old_keys[rows] == keys)
    return np.column_stack([old.first_number[rows], old.skipped[rows], counts])


def _seconds_to_step(drawable: Drawable, spans: Spans, old: Spans | None) -> float:
    """A record of a sub-emitter, or in local space, may not be resumed, and keys can lengthen a trail."""
    life, lineage = drawable.replayed_seconds(spans.query), drawable.lineage
    is_steady = len(lineage.layers) == 1 and not (lineage.root.rides_emitter or lineage.keys)
    if old is None or not is_steady or old.stride != spans.stride:
        return life
    passed, shares = spans.query.now - old.query.now, _matched(spans, old)
    is_new = (shares[:, 2] == 0) | (spans.skipped < shares[:, 1])
    is_behind = passed.min() < 0 or (spans.age[is_new] > passed.max() + 1e-3).any()
    return life if is_behind else min(passed.max() + 0.1, life)


def _chunk(drawable: Drawable) -> int:
    """Particles in one dispatch. With STEPS_AT_ONCE, it keeps each well short of a driver's time limit."""
    colliders = (environment := drawable.lineage.environment) and environment.colliders
    return 2**17 // (1 + int(colliders.overlap / 256 if colliders else 0))


def _run(
    own: Program, drawable: Drawable, spans: Spans, old: _Records | None, buffers: Mapping[Input, GPUTexture]
) -> _Records:
    table = span_table(own, spans, {_THEN: _matched(spans, old and old.spans)})
    ready, seconds = Pass(own, drawable.lineage, spans, table), _seconds_to_step(drawable, spans, old and old.spans)
    newest, spare = (old.newest, old.spare) if old else (_with_room(None, own, 1), _with_room(None, own, spans.total))
    for again in range(max(math.ceil(seconds * STEPS_PER_SECOND / (STEPS_AT_ONCE - 2)), 1)):
        newest, spare = _with_room(spare, own, spans.total), newest
        given = Given(slice(0, len(spans.ticks)), {**buffers, _EARLIER: spare})
        for first in range(0, spans.total, chunk := _chunk(drawable)):
            ready.run(given, newest, first, min(chunk, spans.total - first), first, again)
    return _Records(spans, newest, spare)


def records(drawable: Drawable, spans: Spans, reads_track: bool, replays: Sequence[Replay]) -> dict[Input, GPUTexture]:
    """Of these replays, and of those that they read."""
    found: dict[Input, GPUTexture] = {}
    lineage = drawable.lineage
    colliders = lineage.environment and lineage.environment.colliders
    history = lineage.environment and lineage.environment.history
    key: Hashable = drawable.index, drawable.is_trail, spans.batch, spans.cycle, spans.children_per_parent, history
    for each in replays_of(tuple([it.expr for it in replays])):
        own = program(each, reads_track, bool(colliders and colliders.deforms))
        key = key, own, settled(lineage, own).digest
        old = _kept.last.pop(key, None)
        new = spans.of_generation(each.generation, each.has_trail)
        is_current = old and old.spans.query == new.query and old.spans.is_like(new)
        _kept.current[key] = kept = old if old and is_current else _run(own, drawable, new, old, found)
        found[each] = kept.newest
    return found
