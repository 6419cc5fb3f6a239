"""Fills the memory that the nodes read: each part's values, tables, spans and tracks for a range of frames."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..core.evaluation.drawables import Drawable
from ..core.expressions.expr import Kind
from ..core.history.batch import EmitterBatch
from ..core.history.track import POSE, STATE, Floats, Indices
from ..core.schedule.births import ScheduleQuery, longest
from ..core.schedule.runs import SLACK_RATIO
from ..core.schedule.spans import ScheduleError, Spans
from ..timeline.clock import Clock
from .layout import BEHIND, HALF, HEADER_ROWS, PLACES
from .program import Program

Rows = NDArray[np.float32]

MAX_RENDERED = 20_000_000  # sprites of one layer in one frame

# Nodes work in single precision, which is good to a tenth of a millimetre only within a span that is short.
_LONGEST_SPAN = 4.0
_MOST_IN_SPAN = 2**22
_MOST_SEGMENTS = 2**24
_SLACK = 4e-6
_NEVER = 1e9


def _peak(spans: Spans, reach: float) -> float:
    """The most particles born within any stretch of `reach` seconds."""
    if not len(spans.ticks):
        return 0
    first = -spans.age
    lasting = np.maximum((spans.ticks - 1) * spans.interval, 1e-4)
    rate = spans.ticks * spans.per_tick / lasting
    order = np.argsort(times := np.concatenate([first, first + lasting]))
    times, rates = times[order], np.cumsum(np.concatenate([rate, -rate])[order])
    born = np.concatenate([[0], np.cumsum(rates[:-1] * np.diff(times))])
    return float((born - np.interp(times - max(reach, 1e-4), times, born)).max())


def _in_frames(seconds: Floats, fps: float, name: str) -> dict[str, Floats]:
    whole = np.rint(seconds * fps)
    return {f"{name}.frame": whole, f"{name}.seconds": seconds - whole / fps}


def _packed(reads: Mapping[str, Kind], scope: str, count: int, value: Callable[[str], ArrayLike]) -> dict[int, Rows]:
    """`count` rows for each row of the header that holds one of a scope's names."""
    packed: dict[int, Rows] = {}
    for name, kind in reads.items():
        if name.startswith(f"{scope}."):
            row, axis = PLACES[name]
            whole, _, half = (own := name.removeprefix(f"{scope}.")).rpartition(".")
            given = np.divmod(value(whole), np.int64(HALF))[half == "low"] if half in ("high", "low") else value(own)
            rows = packed.setdefault(row, np.zeros((count, 3), np.float32))
            rows[:, slice(None) if kind is Kind.VECTOR else axis] = given
    return packed


def track(
    batch: EmitterBatch, clock: Clock, links: tuple[Indices, Floats] | None, programs: Sequence[Program]
) -> dict[int, Rows]:
    """The segments of a cast's tracks, which all the parts of its effect share. `links` is from `linked.numbered`.

    At any time, exactly one of each emitter's segments lies between its "from" and its "until".
    """
    segments, state, slope = batch.segments, batch.state, batch.slope
    begins = np.full(len(batch.start), -_SLACK, np.float32)
    ends = np.nextafter(begins, np.float32(1))
    begins[segments.first], ends[segments.last] = -_NEVER, _NEVER
    columns: dict[str, ArrayLike] = {"from": begins, "until": ends}
    if links:
        columns["link"], inverses = (each[segments.owner] for each in links)
        state, slope = state.copy(), slope.copy()
        for each in (state, slope):
            each[:, POSE] = (inverses.swapaxes(1, 2) @ each[:, POSE].reshape(-1, 4, 3)).reshape(-1, 12)
    for name, where in STATE.items():
        columns |= {name: state[:, where], f"{name}.slope": slope[:, where]}
    columns |= _in_frames(batch.start, clock.fps, "start") | _in_frames(np.roll(batch.start, -1), clock.fps, "end")
    reads = {name: kind for program in programs for name, kind in program.reads.items()}
    return _packed(reads, "track", len(batch.start), columns.__getitem__)


class Block(NamedTuple):
    """One part's memory, by the rows of its header."""

    values: dict[int, Rows]
    columns: dict[int, Rows]


def _reach(drawable: Drawable, query: ScheduleQuery) -> tuple[Floats, float]:
    lives, delays = longest(drawable.lineage.layers)
    return lives * query.batch.longest_life, delays


def scheduled(drawable: Drawable, query: ScheduleQuery) -> Spans:
    """Raises ValueError for what is past a limit."""
    if (segments := len(query.batch.start)) > _MOST_SEGMENTS:
        raise ScheduleError(f"Its emitters' paths have {segments:,} pieces; renders take {_MOST_SEGMENTS:,}")
    spans = drawable.spans(query)
    if (peak := _peak(spans, float(_reach(drawable, query)[0].max()))) > MAX_RENDERED:
        raise ValueError(
            f'"{drawable.layer.name}" has up to {peak:,.0f} particles in a frame; renders take {MAX_RENDERED:,}'
        )
    return spans.no_longer_than(_LONGEST_SPAN, _MOST_IN_SPAN)


def block(
    program: Program, drawable: Drawable, query: ScheduleQuery, spans: Spans, clock: Clock, values: Mapping[str, float]
) -> Block:
    """All but the track. `values` are those of the part's that come from the scene."""
    reach, delays = _reach(drawable, query)
    root = drawable.lineage.root
    slack = _SLACK + SLACK_RATIO * np.abs(spans.since_play) * (root.emission == "BURST" or root.use_bursts)
    own = _in_frames(query.now - spans.age, clock.fps, "birth")
    own |= {"oldest": reach[spans.owner] + delays - slack, "newest": delays - slack}
    for behind, each in zip(BEHIND, (spans, *spans.behind), strict=False):
        own[f"{behind}into_segment"] = each.now - each.age - query.batch.start[each.segment]
    reads, count = program.reads, len(spans.ticks)
    columns = _packed(reads, "span", count, lambda name: own[name] if name in own else spans.column(name))
    tables = (name for name in reads if name.startswith("table."))
    columns |= {PLACES[name][0]: drawable.lineage.table(name.removeprefix("table.")) for name in tables}
    header = {
        "span_count": count,
        "pose_count": len(query.batch.start),
        "frame_seconds": 1 / clock.fps,
        "stretch": clock.stretch,
        "grid": drawable.grid,
        "soft": drawable.layer.soft_distance * drawable.layer.use_soft,
        **values,
    }
    return Block(
        _packed(reads, "part", 1, header.__getitem__) | _packed(reads, "layer", 1, drawable.lineage.value), columns
    )


def laid_out(blocks: Sequence[Block]) -> Rows:
    """The headers and then the columns, of which those that parts share are stored once. The nodes add the links."""
    headers = np.zeros((len(blocks), HEADER_ROWS, 3), np.float32)
    stored, size = [headers.reshape(-1, 3)], len(blocks) * HEADER_ROWS
    descriptors: dict[int, tuple[int, ...]] = {}
    for header, each in zip(headers, blocks, strict=True):
        for row, values in each.values.items():
            header[row] = values
        for row, column in sorted(each.columns.items()):
            if id(column) not in descriptors:
                varies = bool((column != column[:1]).any())
                descriptors[id(column)] = (*divmod(size, HALF), varies)
                stored.append(column if varies else column[:1])
                size += len(stored[-1])
            header[row] = descriptors[id(column)]
    headers[:, PLACES["links"][0]] = (*divmod(size, HALF), 1)
    return np.concatenate(stored)
