"""The law's results as numpy arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import law
from .cast import Cast
from .effect import Effect, Layer
from .expr import Expr
from .law.inputs import features, layer_input, tables
from .numpy_backend import Array, evaluate
from .schedule import Spans, spans, spans_within
from .track import AXES, STATE

MAX_PARTICLES = 20_000_000
_CHUNK = 16_384  # intermediate arrays of this length stay in the processor's cache
_COUNTED = 16_384


@dataclass(frozen=True)
class Particles:
    """Live particles in world space, by layer and then oldest first within each play."""

    position: NDArray[np.float32]  # (n, 3)
    velocity: NDArray[np.float32]  # (n, 3)
    size: NDArray[np.float32]  # (n,), the visible width in metres
    color: NDArray[np.float32]  # (n, 4), linear with straight alpha
    age: NDArray[np.float32]  # (n,), seconds
    layer: NDArray[np.int32]  # (n,), the position in the effect's list of layers

    def __len__(self) -> int:
        return len(self.age)

    @classmethod
    def empty(cls, count: int = 0) -> "Particles":
        position, velocity, size, color, age = (np.empty((count, *row), np.float32) for row in ([3], [3], [], [4], []))
        return cls(position, velocity, size, color, age, np.empty(count, np.int32))


def _in_chunks(outputs: Sequence[Expr], layer: Layer, found: Spans) -> Iterator[list[Array]]:
    """The outputs for every particle of the spans, dead ones too, with the particles along the last axis."""
    for begin in range(0, found.total, _CHUNK):
        number = np.arange(begin, min(begin + _CHUNK, found.total))
        span = np.searchsorted(found.first_number, number, "right") - 1
        rows = span[:1] if span[0] == span[-1] else span

        def supply(scope: str, name: str, number: Array = number, rows: Array = rows) -> Any:
            if scope == "layer":
                return layer_input(layer, name)
            return found.column(name)[rows] if scope == "span" else number - found.first_number[rows]

        values = evaluate(outputs, supply, tables(layer))
        yield [np.broadcast_to(value, (*value.shape[:-1], len(number))) for value in values]


def _carried(position: Array, cast: Cast, now: float) -> Array:
    """The velocity that riding on the emitter gives to particles at these positions."""
    segment = cast.segment(np.zeros(1, np.intp), now)
    state, slope = cast.state_in(segment, now)[0], cast.slope[segment[0]]
    turning = np.linalg.pinv(state[AXES].reshape(3, 3)) @ slope[AXES].reshape(3, 3)
    return state[STATE["velocity"]] + (position - state[STATE["origin"]]) @ turning


def particles(effect: Effect, cast: Cast, now: float, period: float | None) -> Particles:
    """The live particles of a cast of one."""
    scheduled = [(index, layer, spans(layer, cast, now, period)) for index, layer in effect.playing()]
    total = sum(found.total for _, _, found in scheduled)
    if total > MAX_PARTICLES:
        raise ValueError(f'"{effect.name}" has up to {total:,} particles at this frame; the limit is {MAX_PARTICLES:,}')
    out = Particles.empty(total)
    targets = (out.position, out.velocity, out.size, out.color[:, :3], out.color[:, 3], out.age)
    end = 0
    for index, layer, found in scheduled:
        each = law.particle(features(layer), found.animated)
        outputs = (each.alive, each.position, each.velocity, each.size, each.color, each.alpha, each.age)
        layer_start = end
        for alive, *values in _in_chunks(outputs, layer, found):
            begin, end = end, end + int(alive.sum())
            for target, value in zip(targets, values, strict=True):
                target[begin:end] = value.compress(alive, axis=-1).T
        out.layer[layer_start:end] = index
        if layer.space == "LOCAL" and cast.animated:
            out.velocity[layer_start:end] += _carried(out.position[layer_start:end], cast, now)
    return Particles(**{name: array[:end] for name, array in vars(out).items()})


class Count(NamedTuple):
    live: int
    is_exact: bool
    scheduled: int  # the dead that the law still has to look at, too


def live_count(layer: Layer, cast: Cast, now: float, period: float | None) -> Count:
    """A large layer is estimated from a subset, so that counting costs the same at any size."""
    complete = spans(layer, cast, now, period)
    subset = complete if complete.total <= _COUNTED else spans_within(_COUNTED, layer, cast, now, period)
    alive = law.particle(features(layer), subset.animated).alive
    counted = sum(int(chunk.sum()) for (chunk,) in _in_chunks([alive], layer, subset))
    return Count(round(counted * complete.total / max(subset.total, 1)), subset is complete, complete.total)
