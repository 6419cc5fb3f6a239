"""Fills the memory that the nodes read: each drawable's values, tables, spans and tracks for a range of frames."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from ..core.evaluation.drawables import Drawable
from ..core.expressions.expr import Input, Kind
from ..core.expressions.packing import HALF, Layout, Rows
from ..core.history.batch import EmitterBatch
from ..core.history.track import POSE, Floats, Track
from ..core.law.inputs import SpanInput, TrackInput
from ..core.law.layer_inputs import LayerInput
from ..core.model.lineage import longest_life
from ..core.schedule.query import ScheduleQuery
from ..core.schedule.spans import ScheduleError, Spans
from . import layout
from .layout import HEADER_ROWS, Contents, RenderInput
from .program import Program

MAX_RENDERED = 20_000_000  # sprites of one layer in one frame

# Nodes work in single precision, which is good to a tenth of a millimeter only within a span that is short.
_LONGEST_SPAN = 4.0
_MOST_IN_SPAN = 2**22
_MOST_PIECES = 2**24

Descriptor = tuple[int, int, int]  # the halves of a column's first row, and 1 unless that row stands for them all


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


def scheduled(drawable: Drawable, query: ScheduleQuery) -> Spans:
    """Raises ValueError for what is past a limit."""
    if (pieces := len(query.batch.start)) > _MOST_PIECES:
        raise ScheduleError(f"Its emitters' paths have {pieces:,} pieces; renders take {_MOST_PIECES:,}")
    spans = drawable.spans(query)
    reach = longest_life(drawable.lineage.layers)[0] * float(query.batch.longest_life.max())
    if (peak := _peak(spans, reach)) > MAX_RENDERED:
        raise ValueError(
            f'"{drawable.layer.name}" has up to {peak:,.0f} particles in a frame; renders take {MAX_RENDERED:,}'
        )
    return spans.no_longer_than(_LONGEST_SPAN, _MOST_IN_SPAN)


def unlinked(batch: EmitterBatch, inverses: Floats) -> Track:
    """A batch's tracks, less a matrix for each emitter."""
    state, slope, of_pieces = batch.state.copy(), batch.slope.copy(), inverses[batch.pieces.owner].swapaxes(1, 2)
    for each in (state, slope):
        each[:, POSE] = (of_pieces @ each[:, POSE].reshape(-1, 4, 3)).reshape(-1, 12)
    return replace(batch.track, state=state, slope=slope)


def _value(given: Input, contents: Contents) -> ArrayLike:
    match given:
        case SpanInput():
            return given.of(contents.spans)
        case TrackInput():
            return given.reader(contents.track)
        case RenderInput():
            return given.reader(contents)
    raise TypeError(given)


class _Memory:
    """The headers, and after them the columns."""

    def __init__(self, count: int) -> None:
        self.headers = np.zeros((count, HEADER_ROWS, 3), np.float32)
        self._columns: list[Rows] = []
        self._tables: dict[int, tuple[Rows, Descriptor]] = {}
        self._size = count * HEADER_ROWS

    def _store(self, column: Rows) -> Descriptor:
        varies, start = bool((column != column[:1]).any()), self._size
        self._columns.append(column if varies else column[:1])
        self._size += len(self._columns[-1])
        return *divmod(start, HALF), varies

    def _table(self, table: Rows) -> Descriptor:
        """One that layers share is stored once."""
        if id(table) not in self._tables:
            self._tables[id(table)] = table, self._store(table)
        return self._tables[id(table)][1]

    def columns(self, own: Layout, reads: Iterable[Input], count: int, value: Callable[[Input], ArrayLike]) -> Rows:
        """Stores each row of a layout that is read as a column, and returns the descriptors."""
        by_row: dict[int, list[Input]] = {}
        for each in reads:
            if each in own:
                by_row.setdefault(own.row(each), []).append(each)
        descriptors = np.zeros((own.rows, 3), np.float32)
        for row, members in sorted(by_row.items()):
            descriptors[row] = self._store(own.fill(np.zeros((count, 3), np.float32), members, value, row))
        return descriptors

    def fill(self, header: Rows, program: Program, contents: Contents) -> None:
        """All but the track."""
        values = [each for each in program.reads if isinstance(each, RenderInput) and each in layout.VALUES]
        layout.VALUES.fill(header.reshape(-1), values, lambda each: each.reader(contents))
        for behind, spans in enumerate((contents.spans, *contents.spans.behind)):
            reads = [each.earlier(0) for each in program.reads if isinstance(each, SpanInput) and each.behind == behind]
            of_render = [] if behind else [each for each in program.reads if isinstance(each, RenderInput)]
            value = partial(_value, contents=replace(contents, spans=spans))
            descriptors = self.columns(layout.SPAN, [*reads, *of_render], len(spans.ticks), value)
            header[layout.SPAN_ROWS[behind] :][: len(descriptors)] = descriptors
        for each in program.reads:
            if isinstance(each, LayerInput):
                value = np.asarray(each.of(contents.drawable.lineage))
                value = self._table(value) if each.kind is Kind.TABLE else value
                into = header[layout.SETTINGS_ROWS[each.generation] :].reshape(-1)
                layout.SETTINGS.fill(into, [replace(each, generation=0)], lambda _, value=value: value)

    def rows(self) -> Rows:
        self.headers[:, layout.VALUES.row(layout.LINKED_MATRICES)] = (*divmod(self._size, HALF), 1)
        return np.concatenate([self.headers.reshape(-1, 3), *self._columns])


def laid_out(drawables: Sequence[tuple[Program, Contents]]) -> Rows:
    """The drawables of one effect share a track, which is stored once."""
    memory = _Memory(len(drawables))
    sharing: dict[Track, list[int]] = {}
    for place, (program, contents) in enumerate(drawables):
        memory.fill(memory.headers[place], program, contents)
        sharing.setdefault(contents.track, []).append(place)
    for track, places in sharing.items():
        reads, first = (
            frozenset[Input]().union(*(drawables[place][0].reads for place in places)),
            drawables[places[0]][1],
        )
        descriptors = memory.columns(layout.TRACK, reads, len(track.start), partial(_value, contents=first))
        memory.headers[places, layout.TRACK_ROW : layout.TRACK_ROW + len(descriptors)] = descriptors
    return memory.rows()
