"""The law's results as numpy arrays."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..expressions.arrays import Array
from ..expressions.expr import Expr, Input, vector
from ..expressions.numpy_backend import evaluate
from ..history.track import AXES, COLUMNS, Indices
from ..law import look
from ..law.birth import transform
from ..law.inputs import INDEX, NUMBER, ROW, SpanInput, ViewValues
from ..law.layer_inputs import MESHES, LayerInput
from ..law.stepping import STEPS_PER_SECOND
from ..model.limits import MAX_STEPS
from ..model.lineage import Features, Lineage
from ..schedule.births import stride_for
from ..schedule.query import ScheduleQuery
from ..schedule.spans import Spans, StepsError
from .compiled import particle, replays_of
from .drawables import Drawable

MAX_PARTICLES = 20_000_000
_CHUNK = 16_384  # intermediate arrays of this length stay in the processor's cache
_COUNTED = 16_384
RANKED = 2048  # particles of a Light layer among which the brightest are looked for


@dataclass(frozen=True)
class Particles:
    """Live particles in world space, by layer and then oldest first within each play."""

    position: NDArray[np.float32]  # (n, 3)
    velocity: NDArray[np.float32]  # (n, 3), for each second of the scene's
    size: NDArray[np.float32]  # (n,), the visible width in meters
    color: NDArray[np.float32]  # (n, 4), linear with straight alpha
    age: NDArray[np.float32]  # (n,), in seconds of the emitter's clock
    layer: NDArray[np.int32]  # (n,), the position in the effect's list of layers

    def __len__(self) -> int:
        return len(self.age)

    @classmethod
    def empty(cls, count: int = 0) -> "Particles":
        position, velocity, size, color, age = (np.empty((count, *row), np.float32) for row in ([3], [3], [], [4], []))
        return cls(position, velocity, size, color, age, np.empty(count, np.int32))


@dataclass(frozen=True)
class Quads:
    """What is drawn, as seen from one view: sprites, and the segments of trails and ribbons."""

    corners: NDArray[np.float32]  # (n, 4, 3), anticlockwise from the bottom left. For a mesh, its XY square.
    color: NDArray[np.float32]  # (n, 4)
    tile: NDArray[np.float32]  # (n,)
    layer: NDArray[np.int32]  # (n,)
    is_trail: NDArray[np.bool_]  # (n,)


def _in_chunks(
    outputs: Sequence[Expr], lineage: Lineage, found: Spans, known: Mapping[Input, Array], view: ViewValues | None
) -> Iterator[tuple[Indices, list[Array]]]:
    columns: dict[Input, Array] = {}
    for begin in range(0, found.total, _CHUNK):
        number = np.arange(begin, min(begin + _CHUNK, found.total))
        span = np.searchsorted(found.first_number, number, "right") - 1
        rows = span[:1] if span[0] == span[-1] else span

        def supply(given: Input, number: Array = number, rows: Array = rows) -> ArrayLike:
            if isinstance(given, SpanInput):
                if given not in columns:
                    columns[given] = given.of(found)
                return columns[given][rows]
            if isinstance(given, LayerInput):
                return given.of(lineage)
            if given == INDEX:
                return number - (found.first_number - found.skipped)[rows]
            return number if given == NUMBER else known[given] if given in known else (view or {})[given.name]

        yield number, evaluate(outputs, supply)


def check_steps(drawable: Drawable, query: ScheduleQuery, count: float) -> None:
    if (steps := count * drawable.replayed_seconds(query) * STEPS_PER_SECOND) > MAX_STEPS:
        raise StepsError(
            f'"{drawable.layer.name}" needs up to {steps:,.0f} steps for a frame; the limit is {MAX_STEPS:,}'
        )


def _replayed(outputs: Sequence[Expr], lineage: Lineage, found: Spans) -> dict[Input, Array]:
    """The records that they read."""
    known: dict[Input, Array] = {}
    if lineage.environment and lineage.environment.colliders:
        known[MESHES] = np.array(lineage.environment.colliders.groups)
    for each in replays_of(tuple(outputs)) if lineage.replayed else ():
        spans = found.of_generation(each.generation, each.has_trail)
        records = np.empty((each.texels, 4, spans.total), np.float32)
        for number, values in _in_chunks(each.results, lineage, spans, known, None):
            for texel, vectors, floats in zip(
                records[..., number[0] : number[-1] + 1], values[::2], values[1::2], strict=True
            ):
                texel[:3], texel[3] = vectors, floats
        known[each] = records
    return known


def evaluated(
    test: Expr, outputs: Sequence[Expr], lineage: Lineage, found: Spans, view: ViewValues | None = None
) -> Iterator[tuple[int, list[Array]]]:
    """In chunks: how many particles pass the test, and the outputs for those, with a row for each."""
    outputs = [test, *outputs]
    for number, values in _in_chunks(outputs, lineage, found, _replayed(outputs, lineage, found), view):
        passed, *values = (np.broadcast_to(value, (*value.shape[:-1], len(number))) for value in values)
        count = int(passed.sum())
        yield count, [(value if count == len(number) else value.compress(passed, axis=-1)).T for value in values]


def _carried(position: Array, query: ScheduleQuery) -> Array:
    """The velocity that riding on the emitter gives to particles at these positions."""
    state, slope = query.present[0], query.batch.scene_track.slope[query.batch.pieces_now(query.time)[0]]
    turning = np.linalg.pinv(state[AXES].reshape(3, 3)) @ slope[AXES].reshape(3, 3)
    return state[COLUMNS.velocity] + (position - state[COLUMNS.origin]) @ turning


def with_spans(
    drawables: Sequence[Drawable], query: ScheduleQuery, most: float = math.inf
) -> list[tuple[Drawable, Spans]]:
    scheduled = [(drawable, drawable.spans(query)) for drawable in drawables]
    scheduled = [
        (drawable, drawable.spans(query, stride_for(found.total, most)) if found.total > most else found)
        for drawable, found in scheduled
    ]
    for drawable, found in scheduled:
        check_steps(drawable, query, found.total)
    total = sum(found.total for _, found in scheduled)
    if total > MAX_PARTICLES:
        raise ValueError(f"The effect has up to {total:,} particles at this frame; the limit is {MAX_PARTICLES:,}")
    return scheduled


@lru_cache(maxsize=512)
def _outputs(features: tuple[Features, ...], animated: bool, has_live_controls: bool) -> tuple[Expr, ...]:
    """Whether a particle is alive, and then its values in the order of `Particles`."""
    p = particle(features, animated)
    width = look.size(p) * (p.layer.proportions.x if p.layer.use_proportions else 1)
    rgba = look.live(p, look.color(p), look.alpha(p)) if has_live_controls else (look.color(p), look.alpha(p))
    return p.flight.alive, p.flight.position, p.flight.velocity, width, *rgba, p.birth.age


def _of_particles(found: Spans) -> Spans:
    """One for each, where a beam has a sprite for each segment."""
    return found.of_generation(0, has_trail=False)


def particles(drawables: Sequence[Drawable], query: ScheduleQuery) -> Particles:
    """The live particles of one emitter."""
    scheduled = with_spans([drawable for drawable in drawables if not drawable.is_trail], query)
    scheduled = [(drawable, _of_particles(found)) for drawable, found in scheduled]
    out = Particles.empty(sum(found.total for _, found in scheduled))
    targets = (out.position, out.velocity, out.size, out.color[:, :3], out.color[:, 3], out.age)
    end = 0
    for drawable, found in scheduled:
        alive, *outputs = _outputs(drawable.lineage.features, found.animated, query.batch.has_live_controls)
        layer_start = end
        for count, values in evaluated(alive, outputs, drawable.lineage, found):
            begin, end = end, end + count
            for target, value in zip(targets, values, strict=True):
                target[begin:end] = value
        out.layer[layer_start:end] = drawable.index
        if query.batch.is_retimed:
            out.velocity[layer_start:end] *= query.batch.pace[query.batch.pieces_now(query.time)[0]]
        if drawable.lineage.root.rides_emitter and found.animated:
            out.velocity[layer_start:end] += _carried(out.position[layer_start:end], query)
    return Particles(**{name: array[:end] for name, array in vars(out).items()})


def quads(
    drawables: Sequence[Drawable], query: ScheduleQuery | None, view: ViewValues, most: float = math.inf
) -> Quads:
    """A drawable with more than `most` gives an even subset."""
    rows = [(np.empty((0, 4, 3), np.float32), np.empty((0, 4), np.float32), *(np.empty(0, kind) for kind in "fi?"))]
    drawn = [drawable for drawable in drawables if not drawable.is_light]
    for drawable, found in with_spans(drawn, query, most) if query else ():
        sprite = drawable.compiled(found.animated, has_live_controls=found.batch.has_live_controls).sprite
        square = ((-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5))
        corners = [sprite.center + transform(sprite.axes, vector(x, y, x * y * drawable.is_strip)) for x, y in square]
        outputs = (sprite.color, sprite.alpha, sprite.tile, *corners)
        for count, (rgb, alpha, tile, *points) in evaluated(sprite.shown, outputs, drawable.lineage, found, view):
            labels = np.full(count, drawable.index, np.int32), np.full(count, drawable.is_trail)
            rows.append((np.stack(points, axis=1), np.column_stack([rgb, alpha]), tile, *labels))
    return Quads(*(np.concatenate(column) for column in zip(*rows, strict=True)))


class Lamps(NamedTuple):
    position: NDArray[np.float32]  # (n, 3)
    power: NDArray[np.float32]  # (n, 3), in watts
    radius: NDArray[np.float32]  # (n,)


def _lamps_and_owners(
    drawables: Sequence[Drawable], query: ScheduleQuery, view: ViewValues, most: float
) -> tuple[Lamps, Array]:
    rows: list[tuple[Array, ...]] = [tuple(np.empty((0, *row), np.float32) for row in ([3], [3], [], []))]
    for drawable, found in with_spans([drawable for drawable in drawables if drawable.is_light], query, most):
        sprite = drawable.compiled(found.animated, has_live_controls=found.batch.has_live_controls).sprite
        outputs = (sprite.center, sprite.color, sprite.alpha, sprite.axes[0], ROW.expr)
        for _, (center, color, alpha, axis, owner) in evaluated(sprite.shown, outputs, drawable.lineage, found, view):
            rows.append((center, color * alpha[:, None] * found.stride, axis[:, 0] / 2, owner))
    position, power, radius, owners = (np.concatenate(column) for column in zip(*rows, strict=True))
    return Lamps(position, power, radius), owners


def lamps(drawables: Sequence[Drawable], query: ScheduleQuery, view: ViewValues, most: int) -> Lamps:
    """The particles of Light layers. A drawable with more than `most` gives an even subset, which is as bright."""
    return _lamps_and_owners(drawables, query, view, most)[0]


def _merged(found: Lamps, watts: Array, owners: Array) -> tuple[Lamps, Indices]:
    """One for each emitter, at the centre of its light."""
    columns = np.column_stack([watts, found.position * watts[:, None], found.power, found.radius * watts])
    sums = np.zeros((int(owners.max(initial=0)) + 1, columns.shape[1]), np.float32)
    np.add.at(sums, owners.astype(np.intp), columns)
    sums = sums[kept := np.flatnonzero(sums[:, 0] > 0)]
    return Lamps(sums[:, 1:4] / sums[:, :1], sums[:, 4:7], sums[:, 7] / sums[:, 0]), kept


def brightest_lamps(drawable: Drawable, query: ScheduleQuery, view: ViewValues) -> tuple[Lamps, Indices]:
    """A Light layer's Most Lamps for each emitter, which take over the light of its other particles.

    They are in the order of the query's rows, and each comes with its own. Several times are never thinned.
    """
    found, owners = _lamps_and_owners([drawable], query, view, math.inf if query.later else RANKED)
    watts = found.power.max(axis=1)
    if drawable.layer.max_lights == 1:
        return _merged(found, watts, owners)
    order = np.lexsort((-watts, owners))
    owners, watts = owners[order].astype(np.intp), watts[order]
    is_kept = (np.arange(len(order)) - np.searchsorted(owners, owners) < drawable.layer.max_lights) & (watts > 0)
    gains = np.bincount(owners, watts) / np.maximum(np.bincount(owners, watts * is_kept), 1e-30)
    position, power, radius = (column[order[is_kept]] for column in found)
    return Lamps(position, (power * gains[owners[is_kept], None]).astype(np.float32), radius), owners[is_kept]


class Count(NamedTuple):
    live: int
    is_exact: bool


def live_count(drawable: Drawable, query: ScheduleQuery) -> Count:
    """A large layer is estimated from a subset, so that counting costs the same at any size."""
    complete = _of_particles(drawable.spans(query))
    stride = stride_for(complete.total, _COUNTED)
    subset = complete if stride == 1 else _of_particles(drawable.spans(query, stride))
    alive = particle(drawable.lineage.features, subset.animated).flight.alive
    counted = sum(count for count, _ in evaluated(alive, (), drawable.lineage, subset))
    return Count(round(counted * complete.total / max(subset.total, 1)), stride == 1)
